"""The built-in policies. Importing a module registers its kinds."""

from strategiclasso.estimation.policies import criteria, formulas, noise_level, truthful, validation

__all__ = ["criteria", "formulas", "noise_level", "truthful", "validation"]
