"""Bathroom activity labels and fall alarms from a 60 GHz radar."""
