"""The view of `audit`."""
