"""Scores and the benchmark. The daemon never imports this."""
