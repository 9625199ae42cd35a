"""The checks of `radard doctor`."""
