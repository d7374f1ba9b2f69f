"""One fold of one sample: the moments of the rows that remain, and errors on the others."""

from typing import NamedTuple

import numpy as np
from numba import uint64

from strategiclasso.estimation._solver.active_set import ROUNDING
from strategiclasso.estimation._solver.blas import multiply
from strategiclasso.estimation._solver.gram import Gram
from strategiclasso.estimation.sums import DEPENDENT, PRODUCTS, SQUARES, VALUES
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
    """A batch of samples, its loadings, and the ridge weights in the columns' own units."""

    n: int
    x: Floats
    means: Floats
    """(B, 3, p + 1), from the same origin as `x` and the folds."""
    y_variance: Floats
    loadings: Floats
    ridge: Floats


class HeldOut(NamedTuple):
    """The arrays of `Folds`."""

    sizes: Ints
    sums: Floats
    x: Floats
    y: Floats
    grams: Floats
    picks: Ints


class Fold(NamedTuple):
    """Space for one fold: its predictions, then the other rows' moments."""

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
def remainder(
    data: Data, b: int, sums: Floats, held: int, fold: Fold, settings: Settings, mean: Floats
) -> tuple[float, float]:
    """Fill in the moments of the rows that are not held out; return y's mean and variance."""
    means, p = data.means[b], len(mean)
    whole, part = data.n / (data.n - held), 1 / (data.n - held) if held else 0.0
    y_mean = (whole * means[VALUES, p] - part * sums[VALUES, p]) * settings.intercept
    y_variance = whole * means[SQUARES, p] - part * sums[SQUARES, p] - y_mean * y_mean
    # What is constant without these rows leaves only rounding error after the subtraction.
    y_varies = y_variance > DEPENDENT * means[SQUARES, p]
    for j in range(p):
        mean[j] = (whole * means[VALUES, j] - part * sums[VALUES, j]) * settings.intercept
        variance = whole * means[SQUARES, j] - part * sums[SQUARES, j] - mean[j] * mean[j]
        covariance = whole * means[PRODUCTS, j] - part * sums[PRODUCTS, j] - mean[j] * y_mean
        varies = y_varies & (variance > DEPENDENT * means[SQUARES, j])
        fold.variance[j], fold.covariance[j] = variance, covariance if varies else 0.0
        rounding = ROUNDING * np.sqrt(means[SQUARES, j]) * np.sqrt(means[SQUARES, p])
        fold.slack[j] = rounding if varies else np.inf
        fold.scale[j] = np.sqrt(variance) if settings.standardize & varies else 1.0
        fold.weights[0, j] = data.loadings[b, j] * fold.scale[j]
    return y_mean, y_variance


@inner
def add_errors(
    fold: Fold,
    y: Floats,
    sums: Floats,
    held: int,
    gram: Gram,
    y_mean: float,
    coef: Floats,
    errors: Floats,
) -> None:
    """Add each model's squared errors on the held-out rows to `errors`.

    With x and y measured from the other rows' means, that is ‖xβ − y‖² or, from the fold's Gram
    matrix, β'(x'xβ − 2x'y) + y'y. The product with β is the same step in both.
    """
    # Only attributes with a row of the Gram matrix can have been in a model.
    used, chosen, predictions, mean = 0, gram.chosen[0], fold.predictions, gram.mean
    p, summed = len(mean), len(gram.held_out_gram) > 0
    for j in range(p):
        chosen[used] = j
        used += gram.fold.slot[j] >= 0
    for c in range(used):
        for at in range(len(coef)):
            fold.coef[c, at] = coef[at, uint64(chosen[c])]
    y_sum = sums[VALUES, p] - held * y_mean
    for at in range(len(coef) if summed else 0):
        errors[at] = sums[SQUARES, p] - y_mean * (sums[VALUES, p] + y_sum)
    count = used if summed else held
    for start in range(0, count, TESTED):
        rows = min(TESTED, count - start)
        for i in range(rows):
            if summed:
                m = chosen[start + i]
                row, centre, total = gram.held_out_gram[m], mean[m], sums[VALUES, m]
                target = 2 * (sums[PRODUCTS, m] - y_mean * total - centre * y_sum)
                total -= held * centre
            else:
                row, centre, total, target = (
                    gram.held_out[start + i],
                    0.0,
                    1.0,
                    y[start + i] - y_mean,
                )
            for c in range(used):
                j = uint64(chosen[c])
                fold.columns[c, i] = row[j] - total * mean[j] - centre * sums[VALUES, j]
            for at in range(len(coef)):
                predictions[i, at] = -target
        for first in range(0, used, 128):
            columns, part = fold.columns[first:], fold.coef[first : min(first + 128, used)]
            multiply(columns, part, predictions[:rows], True, gram.arguments)
        for i in range(rows):
            factors = fold.coef[start + i] if summed else predictions[i]
            for at in range(len(coef)):
                errors[at] += predictions[i, at] * factors[at]
