"""What a recording or a live sensor delivers, in figures and in a picture."""
