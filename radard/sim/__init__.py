"""Raw radar frames from simulated bodies in simulated rooms."""
