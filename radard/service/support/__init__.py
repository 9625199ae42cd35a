"""What goes into a bug report, and what must not."""
