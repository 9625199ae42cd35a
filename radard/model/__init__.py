"""Bundles, and running them."""
