"""This package's estimators and policies as one scikit-learn regressor."""

import warnings
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils.validation import check_is_fitted, check_random_state, validate_data

from strategiclasso.estimation import Procedure
from strategiclasso.runtime.arrays import Floats
from strategiclasso.runtime.errors import InputError


class PolicyRegressor(RegressorMixin, BaseEstimator):
    """A linear model whose λ is chosen by a policy.

    `estimator` and `policy` are written as in a scenario, such as `"post_lasso"` and
    `"fixed(value=0.1)"`, or given as objects. `"ols"` takes `policy=None`. `random_state` seeds
    the folds. Fitting sets `coef_`, `intercept_`, `lambda_` and `converged_`.
    """

    def __init__(
        self,
        estimator: Any = "lasso",
        policy: Any = "cv",
        *,
        standardize: bool = True,
        fit_intercept: bool = True,
        random_state: Any = 0,
    ) -> None:
        self.estimator = estimator
        self.policy = policy
        self.standardize = standardize
        self.fit_intercept = fit_intercept
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        """Choose λ and fit. Rows that share one of `groups` share a fold."""
        procedure = Procedure(self.estimator, self.policy, self.standardize, self.fit_intercept)
        x, outcome = validate_data(self, X, y, dtype=np.float64, y_numeric=True)
        try:
            procedure.require(*x.shape)
        except InputError as error:
            raise InputError(f"n_samples={len(x)}, n_features={x.shape[1]}: {error}") from None
        rng = np.random.default_rng(check_random_state(self.random_state).randint(2**31 - 1))
        fits = procedure.fit(x[None], outcome[None], rng, groups)
        self.coef_, self.intercept_ = fits.coef[0], float(fits.intercept[0])
        self.lambda_, self.converged_ = float(fits.lam[0]), bool(fits.converged[0])
        if not self.converged_:
            message = "the fit did not converge; some columns may be nearly collinear"
            warnings.warn(message, ConvergenceWarning, stacklevel=2)
        return self

    def predict(self, X: ArrayLike) -> Floats:
        """The intercept plus the weighted sum of each row's attributes."""
        check_is_fitted(self)
        return validate_data(self, X, dtype=np.float64, reset=False) @ self.coef_ + self.intercept_
