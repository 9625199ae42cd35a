"""Clips: the frames around each alarm, kept as recordings, and what they say of a change."""
