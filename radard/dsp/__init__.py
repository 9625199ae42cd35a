"""The front end: frames in, maps and tracks out."""
