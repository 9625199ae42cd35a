"""What `radard bench` measures."""
