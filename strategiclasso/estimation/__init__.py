"""The statistician's side: the Lasso solver, estimators, and policies that choose λ."""

from strategiclasso.estimation import (  # noqa: F401  (registers the kinds)
    best_subset,
    boosting,
    committed,
    lasso,
    logistic,
    policies,
    ridge,
)
from strategiclasso.estimation.collinearity import collinear_columns
from strategiclasso.estimation.estimator import Estimator, Samples
from strategiclasso.estimation.fits import Fits, Fitter, Path
from strategiclasso.estimation.policy import Policy
from strategiclasso.estimation.procedure import Procedure

__all__ = [
    "Estimator",
    "Fits",
    "Fitter",
    "Path",
    "Policy",
    "Procedure",
    "Samples",
    "collinear_columns",
]
