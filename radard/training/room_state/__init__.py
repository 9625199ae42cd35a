"""The room-state network: its pool of simulated days, and its training."""
