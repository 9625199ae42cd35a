"""Who comes when, what they do, and what goes on around them."""
