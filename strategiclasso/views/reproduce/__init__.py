"""The view of `reproduce`."""
