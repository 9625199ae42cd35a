"""The guided routines of `radard calibrate` and `radard record`, and what they store."""
