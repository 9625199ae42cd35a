"""Lets tools on the device read the frames of the running service."""
