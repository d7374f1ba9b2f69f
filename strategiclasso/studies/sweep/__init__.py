"""`sweep`: `check`, or `run`, over a grid of scenarios."""
