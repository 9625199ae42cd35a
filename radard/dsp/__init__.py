"""The front end: frames in, maps and range profiles out."""
