"""scikit-learn's `LassoCV`, fitted by this package's solver.

It is the same procedure: the same folds, grid and rule, on columns as they come. Only the solver
differs, and it is tens of times faster. `External` uses it where a trial shows that the two agree.
"""

import warnings
from typing import Any, Self

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LassoCV
from sklearn.model_selection import KFold, check_cv
from sklearn.pipeline import Pipeline

from strategiclasso.estimation.estimator import Samples
from strategiclasso.estimation.lasso import Lasso
from strategiclasso.runtime.arrays import Floats
from strategiclasso.runtime.seeds import stream


def _dense(x: Any) -> Floats:
    return np.asarray(x.toarray() if sparse.issparse(x) else x, float)


class _OnOurSolver(RegressorMixin, BaseEstimator):
    def __init__(self, model: LassoCV) -> None:
        self.model = model

    def fit(self, x: Any, y: Floats) -> Self:
        model, folds = self.model, np.empty(len(y), np.int64)
        for number, (_, held_out) in enumerate(check_cv(model.cv).split(folds)):
            folds[held_out] = number
        samples = Samples(_dense(x)[None], y[None], stream(0), Lasso(), False, model.fit_intercept)
        if isinstance(model.alphas, int):
            grid = samples.grid(model.alphas, model.eps)[0]
        else:
            grid = np.sort(model.alphas)[::-1]
        best = samples.held_out_errors(grid, folds[None])[0].mean(axis=0).argmin()
        fit = samples.fit(grid[[best]])
        if not fit.converged.all():
            warnings.warn("the Lasso did not converge", ConvergenceWarning, stacklevel=1)
        self.coef_, self.intercept_ = fit.coef[0], fit.intercept[0]
        return self

    def predict(self, x: Any) -> Floats:
        return _dense(x) @ self.coef_ + self.intercept_


def on_our_solver(model: Any) -> Any:
    """The model with its last step replaced, if that is a plain `LassoCV`; otherwise itself."""
    if type(model) is Pipeline:
        (name, last), steps = model.steps[-1], model.steps[:-1]
        return model if (new := on_our_solver(last)) is last else Pipeline([*steps, (name, new)])
    plain = type(model) is LassoCV and not model.positive and model.tol <= LassoCV().tol
    if plain and (model.cv is None or type(model.cv) in (int, KFold)):
        return _OnOurSolver(model)
    return model
