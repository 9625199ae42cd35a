"""From bodies and things in a room to raw frames."""
