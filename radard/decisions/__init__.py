"""From what is seen to what it means here: walls and zones."""
