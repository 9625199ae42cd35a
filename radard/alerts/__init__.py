"""Alerts, as a pure function of events and time."""
