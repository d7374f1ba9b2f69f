"""The view of `compare`."""
