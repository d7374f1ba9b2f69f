"""The solver run over a batch of samples and their folds, without the interpreter lock."""

from typing import NamedTuple

import numpy as np

from strategiclasso.estimation.fits import Path
from strategiclasso.estimation.gram import Gram, clear, empty_gram
from strategiclasso.estimation.moments import Moments, add_products
from strategiclasso.estimation.solver import (
    DEPENDENT,
    ROUNDING,
    TOLERANCE,
    ActiveSet,
    Problem,
    Solution,
    empty_active_set,
    solve_path,
)
from strategiclasso.runtime.arrays import Floats, Ints
from strategiclasso.runtime.compiled import compiled

STEPS = 1000
"""The most steps at one λ, after which the fit is reported as not converged."""


class _Settings(NamedTuple):
    intercept: bool
    standardize: bool
    refit: bool
    conservative: bool
    max_size: int
    steps: int


class _Data(NamedTuple):
    x: Floats
    y: Floats
    x_variance: Floats
    y_variance: Floats
    covariance: Floats
    loadings: Floats


class _Fold(NamedTuple):
    """Space for one fold."""

    x: Floats
    y: Floats
    predictions: Floats
    variance: Floats
    covariance: Floats
    slack: Floats
    weights: Floats
    """Row 0 for the Lasso; the others, one for each λ, for a conservative second stage."""


def lasso_paths(
    data: Moments,
    grid: Floats,
    loadings: Floats,
    *,
    intercept: bool,
    standardize: bool,
    refit: bool = False,
    conservative: bool = False,
    max_size: int | None = None,
    folds: Ints | None = None,
) -> tuple[Path, Floats]:
    """Each sample's path along its grid (B, L), and its K folds' held-out mean squared errors.

    Column j's penalty is λ × loadings[b, j], times its standard deviation if `standardize`.
    `folds` (B, n) numbers each row's fold from 0; the errors have shape (B, K, L).
    """
    (batch, n, p), length = data.x.shape, grid.shape[1]
    if folds is None:
        folds, count, largest = np.empty((batch, 0), np.int64), 0, 0
    else:
        count = int(folds.max()) + 1
        largest = int(np.bincount((folds + count * np.arange(batch)[:, None]).ravel()).max())
    variance, covariance, slack = np.empty((3, p))
    weights = np.empty((1 + length * conservative, p))
    held_out = np.empty((largest, p)), np.empty(largest), np.empty((largest, length))
    mse, df = np.empty((2, batch, length))
    out = Solution(np.empty((batch, length, p)), mse, df, np.empty((batch, length), np.bool_))
    errors = np.zeros((batch, count, length))
    limit = p if max_size is None else max_size
    _solve_batch(
        _Data(data.x, data.y, data.x_variance, data.y_variance, data.covariance, loadings),
        grid,
        folds,
        _Settings(intercept, standardize, refit, conservative, limit, STEPS),
        empty_gram(n, p),
        empty_active_set(n, p),
        _Fold(*held_out, variance, covariance, slack, weights),
        out,
        errors,
    )
    intercepts = data.intercepts(out.coef) if intercept else np.zeros((batch, length))
    return Path(grid, out.coef, intercepts, mse, df, out.converged), errors


@compiled
def _hold_out(x: Floats, y: Floats, folds: Ints, number: int, fold: _Fold) -> int:
    """Copy one fold's rows, and count them."""
    held = 0
    for i in range(len(folds)):
        if folds[i] == number:
            for j in range(x.shape[1]):
                fold.x[held, j] = x[i, j]
            fold.y[held] = y[i]
            held += 1
    return held


@compiled
def _remainder(
    data: _Data, b: int, fold: _Fold, held: int, settings: _Settings, mean: Floats
) -> tuple[float, float]:
    """Fill in the moments of the rows that are not held out; return y's mean and variance."""
    _, n, p = data.x.shape
    share, variance, covariance = 1 / (n - held), fold.variance, fold.covariance
    y_mean = 0.0
    for j in range(p):
        mean[j] = 0.0
        variance[j] = data.x_variance[b, j] * (n * share)
        covariance[j] = data.covariance[b, j] * (n * share)
    for i in range(held if settings.intercept else 0):
        y_mean -= share * fold.y[i]
        for j in range(p):
            mean[j] -= share * fold.x[i, j]
    y_variance = data.y_variance[b] * (n * share) - y_mean * y_mean
    y_variance += add_products(fold.x[:held], fold.y[:held], -share, variance, covariance)
    y_varies = y_variance > DEPENDENT * data.y_variance[b]
    for j in range(p):
        variance[j] -= mean[j] * mean[j]
        varies = y_varies & (variance[j] > DEPENDENT * data.x_variance[b, j])
        covariance[j] = covariance[j] - mean[j] * y_mean if varies else 0.0
        rounding = ROUNDING * np.sqrt(data.x_variance[b, j]) * np.sqrt(data.y_variance[b])
        fold.slack[j] = rounding if varies else np.inf
        scale = np.sqrt(variance[j]) if settings.standardize & varies else 1.0
        fold.weights[0, j] = data.loadings[b, j] * scale
    return y_mean, y_variance


@compiled
def _relax(fold: _Fold, grid: Floats, coef: Floats) -> None:
    """Conservative weights: less penalty where a coefficient exceeds the Lasso's shrinkage."""
    for at in range(len(grid)):
        for j in range(coef.shape[1]):
            weight, size = fold.weights[0, j], abs(coef[at, j]) * fold.variance[j]
            shrinkage = grid[at] * weight
            fold.weights[1 + at, j] = weight * shrinkage / size if size > shrinkage else weight


@compiled
def _test(fold: _Fold, held: int, mean: Floats, y_mean: float, coef: Floats, out: Floats) -> None:
    """Add each model's mean squared error on the held-out rows to `out`."""
    for i in range(held):
        for j in range(len(mean)):
            fold.x[i, j] -= mean[j]
    np.dot(fold.x[:held], coef.T, fold.predictions[:held])
    for i in range(held):
        for at in range(len(out)):
            out[at] += (fold.y[i] - y_mean - fold.predictions[i, at]) ** 2 * (1 / held)


@compiled
def _solve_batch(
    data: _Data,
    grid: Floats,
    folds: Ints,
    settings: _Settings,
    space: Gram,
    state: ActiveSet,
    fold: _Fold,
    out: Solution,
    errors: Floats,
) -> None:
    _, _, mean, whole, part, chosen, columns = space
    for b in range(len(grid)):
        clear(whole)
        path = Solution(out.coef[b], out.mse[b], out.df[b], out.converged[b])
        converged = True
        # The last turn holds nothing out, and leaves the whole sample's path in place.
        for number in range(errors.shape[1] + 1):
            clear(part)
            held = _hold_out(data.x[b], data.y[b], folds[b], number, fold)
            y_mean, y_variance = _remainder(data, b, fold, held, settings, mean)
            gram = Gram(data.x[b], fold.x[:held], mean, whole, part, chosen, columns)
            tolerance = TOLERANCE * data.y_variance[b] / 2
            problem = Problem(
                fold.variance, fold.covariance, fold.slack, y_variance, tolerance, settings.steps
            )
            for stage in range(1 + settings.conservative):
                if stage:
                    _relax(fold, grid[b], path.coef)
                weights = fold.weights[1:] if stage else fold.weights[:1]
                solve_path(
                    gram, problem, weights, grid[b], settings.refit, settings.max_size, state, path
                )
                for at in range(grid.shape[1]):
                    converged &= path.converged[at]
            if held:
                _test(fold, held, mean, y_mean, path.coef, errors[b, number])
        for at in range(grid.shape[1]):
            path.converged[at] = converged
