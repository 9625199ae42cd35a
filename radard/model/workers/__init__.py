"""Scripts that run a GPU in a process of their own, so that its crashes and hangs spare the daemon."""
