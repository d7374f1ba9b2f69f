"""Regret, its bounds, and the verdict on whether telling the truth is an equilibrium."""
