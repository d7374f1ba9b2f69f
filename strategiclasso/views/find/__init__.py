"""The view of `sweep` with `find`."""
