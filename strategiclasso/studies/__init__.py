"""The public functions: each takes a scenario and returns a typed result."""
