"""The guided routines of `radard calibrate` and `radard record`, what they store, and the set-up page."""
