"""The view of `sweep`."""
