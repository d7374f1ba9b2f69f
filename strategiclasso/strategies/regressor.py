"""This package's estimators and policies as one scikit-learn regressor."""

import warnings
from dataclasses import replace
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import issparse
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import Tags
from sklearn.utils.validation import (
    _check_sample_weight,
    check_is_fitted,
    check_random_state,
    validate_data,
)

from strategiclasso.estimation import Procedure
from strategiclasso.runtime.arrays import Floats
from strategiclasso.runtime.errors import InputError
from strategiclasso.strategies.truthful import Truthful, default_users


class PolicyRegressor(RegressorMixin, BaseEstimator):
    """A linear model whose λ is chosen by a policy, as a scikit-learn regressor.

    Parameters
    ----------
    estimator : str or Estimator, default "lasso"
        As in a scenario, such as `"post_lasso"` or `"ridge"`.
    policy : str, Policy or None, default "cv"
        As in a scenario, such as `"ebic"` or `"fixed(value=0.1)"`. `"ols"` takes None.
    standardize : bool, default True
        Whether columns are scaled before they are penalised.
    fit_intercept : bool, default True
        Whether to fit an intercept.
    random_state : int, RandomState or None, default 0
        Seeds the folds.

    Attributes
    ----------
    coef_ : ndarray of shape (p,)
    intercept_ : float
    lambda_ : float
        The λ that the policy chose; NaN for `"ols"`.
    converged_ : bool

    Examples
    --------
    >>> model = sl.PolicyRegressor("lasso", "fixed(value=0.5)").fit([[-1], [1]], [-2, 2])
    >>> model.coef_.round(6)
    array([1.5])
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

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags

    def _procedure(self, n: int, p: int) -> Procedure:
        procedure = Procedure(self.estimator, self.policy, self.standardize, self.fit_intercept)
        try:
            procedure.require(n, p)
        except InputError as error:
            raise InputError(f"n_samples={n}, n_features={p}: {error}") from None
        if not isinstance(procedure.policy, Truthful):
            return procedure
        if not self.standardize:
            raise InputError("outside a scenario, the policy 'truthful' needs standardize=True")
        return replace(procedure, policy=procedure.policy.with_users(default_users(p)))

    def fit(
        self,
        X: ArrayLike,
        y: ArrayLike,
        groups: ArrayLike | None = None,
        sample_weight: ArrayLike | None = None,
    ) -> Self:
        """Choose λ and fit.

        Parameters
        ----------
        X : array-like or sparse matrix of shape (n, p)
            Sparse input is made dense.
        y : array-like of shape (n,)
        groups : array-like of shape (n,), optional
            Rows that share a value share a fold.
        sample_weight : array-like of shape (n,), optional
            As in scikit-learn's `Lasso`: each squared error counts by its weight over their mean.

        Returns
        -------
        self
        """
        x, outcome = validate_data(self, X, y, accept_sparse="csr", dtype=float, y_numeric=True)
        x = x.toarray() if issparse(x) else x
        weights = _check_sample_weight(sample_weight, x, dtype=float, ensure_non_negative=True)
        if not (kept := weights > 0).all():
            x, outcome, weights = x[kept], outcome[kept], weights[kept]
            groups = None if groups is None else np.asarray(groups)[kept]
        procedure, x_mean, y_mean = self._procedure(*x.shape), np.zeros(x.shape[1]), 0.0
        if np.ptp(weights):  # weighted least squares is plain least squares on rescaled rows
            if self.fit_intercept:
                x_mean, y_mean = np.average(x, 0, weights), float(np.average(outcome, 0, weights))
                x_mean = np.where(np.ptp(x, axis=0) > 0, x_mean, x[0])  # a constant leaves zeros
            roots = np.sqrt(weights / weights.mean())
            x, outcome = (x - x_mean) * roots[:, None], (outcome - y_mean) * roots
            procedure = replace(procedure, intercept=False)
        rng = np.random.default_rng(check_random_state(self.random_state).randint(2**31 - 1))
        fits = procedure.fit(x[None], outcome[None], rng, groups)
        self.coef_ = fits.coef[0]
        self.intercept_ = float(fits.intercept[0] + y_mean - x_mean @ self.coef_)
        self.lambda_, self.converged_ = float(fits.lam[0]), bool(fits.converged[0])
        if not self.converged_:
            message = "the fit did not converge; some columns may be nearly collinear"
            warnings.warn(message, ConvergenceWarning, stacklevel=2)
        return self

    def predict(self, X: ArrayLike) -> Floats:
        """The intercept plus the weighted sum of each row's attributes."""
        check_is_fitted(self)
        x = validate_data(self, X, accept_sparse="csr", dtype=float, reset=False)
        return x @ self.coef_ + self.intercept_
