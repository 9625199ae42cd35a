"""From the network's probabilities to what has happened: evidence, the backstop, walls and zones."""
