"""Threads, retries and systemd around the pipeline."""
