"""Against an affine model a user's expected loss is quadratic in her report."""
