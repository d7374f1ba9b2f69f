"""One fold of one sample: the moments of the rows that remain, and errors on the others."""

from typing import NamedTuple

import numpy as np
from numba import uint64

from strategiclasso.estimation._solver.active_set import DEPENDENT, ROUNDING
from strategiclasso.estimation._solver.blas import multiply
from strategiclasso.estimation._solver.gram import Gram
from strategiclasso.estimation.moments import add_products
from strategiclasso.runtime.arrays import Floats, Ints
from strategiclasso.runtime.compiled import inner

TESTED = 48
"""The held-out rows predicted at a time, so that their predictions stay in the cache."""


class Settings(NamedTuple):
    """What is fitted, as in `lasso_paths`."""

    intercept: bool
    standardize: bool
    refit: bool
    reweighting: int
    """How each stage after the first takes its weights from the one before."""
    stages: int
    gamma: float
    max_size: int
    steps: int


class Data(NamedTuple):
    """A batch's `SampleMoments`, its loadings, and the ridge weights in the columns' own units."""

    x: Floats
    y: Floats
    x_variance: Floats
    y_variance: Floats
    covariance: Floats
    loadings: Floats
    ridge: Floats


class Fold(NamedTuple):
    """Space for one fold: held-out rows and their predictions, then the other rows' moments."""

    x: Floats
    y: Floats
    columns: Floats
    coef: Floats
    predictions: Floats
    variance: Floats
    covariance: Floats
    slack: Floats
    scale: Floats
    weights: Floats
    """Row 0 for the Lasso; the others, one for each λ, for the further stages."""


@inner
def hold_out(x: Floats, y: Floats, folds: Ints, number: int, fold: Fold) -> int:
    """Copy one fold's rows, and count them."""
    held = 0
    for i in range(len(folds)):
        if folds[i] == number:
            for j in range(x.shape[1]):
                fold.x[held, j] = x[i, j]
            fold.y[held] = y[i]
            held += 1
    return held


@inner
def remainder(
    data: Data, b: int, fold: Fold, held: int, settings: Settings, mean: Floats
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
    # What is constant without these rows leaves only rounding error after the subtraction.
    y_varies = y_variance > DEPENDENT * data.y_variance[b]
    for j in range(p):
        variance[j] -= mean[j] * mean[j]
        varies = y_varies & (variance[j] > DEPENDENT * data.x_variance[b, j])
        covariance[j] = covariance[j] - mean[j] * y_mean if varies else 0.0
        rounding = ROUNDING * np.sqrt(data.x_variance[b, j]) * np.sqrt(data.y_variance[b])
        fold.slack[j] = rounding if varies else np.inf
        fold.scale[j] = np.sqrt(variance[j]) if settings.standardize & varies else 1.0
        fold.weights[0, j] = data.loadings[b, j] * fold.scale[j]
    return y_mean, y_variance


@inner
def add_errors(
    fold: Fold, held: int, gram: Gram, y_mean: float, coef: Floats, errors: Floats
) -> None:
    """Add each model's mean squared error on the held-out rows to `errors`."""
    # Only attributes with a row of the Gram matrix can have been in a model.
    used, chosen, predictions = 0, gram.chosen[0], fold.predictions
    for j in range(len(chosen)):
        chosen[used] = j
        used += gram.fold.slot[j] >= 0
    for c in range(used):
        j = chosen[c]
        for at in range(len(coef)):
            fold.coef[c, at] = coef[at, j]
    for start in range(0, held, TESTED):
        rows = min(TESTED, held - start)
        x, y = fold.x[start:], fold.y[start:]
        for c in range(used):
            j = uint64(chosen[c])
            for i in range(rows):
                fold.columns[c, i] = x[i, j] - gram.mean[j]
        for i in range(rows):
            for at in range(len(coef)):
                predictions[i, at] = y_mean - y[i]
        for first in range(0, used, 128):
            columns, part = fold.columns[first:], fold.coef[first : min(first + 128, used)]
            multiply(columns, part, predictions[:rows], True, False, gram.arguments)
        for i in range(rows):
            for at in range(len(coef)):
                errors[at] += predictions[i, at] ** 2 * (1 / held)
