"""File formats, and the activity labels."""
