"""Samples, and slow, obvious versions of the estimators, built on scikit-learn and NumPy."""

import numpy as np
from sklearn.linear_model import Lasso, Ridge

from strategiclasso.estimation import Procedure


def draw(n, p, effects=3, seed=0, noise=1.0):
    """Correlated columns with different means and scales."""
    rng = np.random.default_rng(seed)
    z = rng.standard_t(5, (n, p)) + 0.5 * rng.normal(size=(n, 1))
    y = 1 + z[:, :effects].sum(axis=1) + noise * rng.normal(size=n)
    return z * rng.uniform(0.5, 2, p) + rng.normal(size=p), y


def fit(x, y, estimator="lasso", policy=None, groups=None, **options):
    """Our fit to one sample: coefficients, intercept and λ. It must converge."""
    fits = Procedure(estimator, policy, **options).fit(
        x[None], y[None], np.random.default_rng(0), groups
    )
    assert fits.converged[0]
    return fits.coef[0], fits.intercept[0], fits.lam[0]


def fixed(value):
    return {"kind": "fixed", "value": float(value)}


def lasso(z, y, lam):
    return Lasso(lam, fit_intercept=False, tol=1e-13, max_iter=10**6).fit(z, y).coef_


def least_squares(z, y, support):
    coef = np.zeros(z.shape[1])
    coef[support] = np.linalg.lstsq(z[:, support], y)[0]
    return coef


def post_lasso(z, y, lam):
    return least_squares(z, y, np.abs(lasso(z, y, lam)) > 1e-10)


def conservative_lasso(z, y, lam):
    precision = lam / np.where(z.any(axis=0), (z**2).mean(axis=0), 1)
    weights = precision / np.maximum(np.abs(lasso(z, y, lam)), precision)
    return lasso(z / weights, y, lam) / weights


def ridge(z, y, lam):
    return Ridge(len(y) * lam, fit_intercept=False, solver="svd").fit(z, y).coef_


SOLVERS = {solve.__name__: solve for solve in (lasso, post_lasso, conservative_lasso, ridge)}


def slow_fit(x, y, estimator, lam, standardize=True, intercept=True):
    """Coefficients in the original units, and the intercept."""
    x_mean, y_mean = intercept * x.mean(axis=0), intercept * y.mean()
    scale = np.sqrt(((x - x_mean) ** 2).mean(axis=0)) if standardize else np.ones(x.shape[1])
    scale[scale == 0] = 1
    coef = SOLVERS[estimator]((x - x_mean) / scale, y - y_mean, lam) / scale
    return coef, y_mean - x_mean @ coef


def duality_gap(x, y, coef, lam):
    """Of the standardised Lasso with an intercept, from residuals, over the objective at 0."""
    sd = np.where(np.ptp(x, axis=0) > 0, x.std(axis=0), 1)
    z, y, n = (x - x.mean(axis=0)) / sd, y - y.mean(), len(y)
    residuals = y - z @ (coef * sd)
    dual = residuals / max(1, np.abs(z.T @ residuals).max() / (n * lam))
    primal = residuals @ residuals / 2 + n * lam * np.abs(coef * sd).sum()
    return (primal - dual @ y + dual @ dual / 2) / (y @ y / 2)
