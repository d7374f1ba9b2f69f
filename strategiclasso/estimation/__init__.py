"""The statistician's side: the Lasso solver, estimators, and policies that choose λ."""

from strategiclasso.estimation import boosting, lasso, logistic, policies, ridge  # noqa: F401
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
