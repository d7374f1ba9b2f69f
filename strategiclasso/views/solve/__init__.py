"""The view of `solve`."""
