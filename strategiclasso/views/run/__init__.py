"""The view of `run`."""
