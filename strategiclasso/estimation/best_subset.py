"""Least squares on the best subset of attributes, by enumeration."""

from typing import ClassVar

import numpy as np

from strategiclasso.estimation.estimator import Estimator, Samples
from strategiclasso.estimation.fits import Path
from strategiclasso.estimation.sums import DEPENDENT
from strategiclasso.runtime.arrays import Floats, Ints
from strategiclasso.runtime.compiled import compiled
from strategiclasso.runtime.errors import InputError

MOST_ATTRIBUTES = 16


@compiled
def _enumerate(gram: Floats, errors: Floats, subsets: Ints, reduced: Floats, path: Ints) -> None:
    """Lower `errors[k]` to the least RSS/n of k attributes, and put their bits in `subsets[k]`.

    The last row and column of `gram` are the outcome's. Subsets are visited depth first, and
    `reduced[k]` is the Gram matrix given the k attributes in `path`, as in Furnival's method.
    """
    p, size, bits, j = len(gram) - 1, 0, 0, 0
    for a in range(p + 1):
        for b in range(p + 1):
            reduced[0, a, b] = gram[a, b]
    while size or j < p:
        if j == p:
            size -= 1
            bits, j = bits ^ (1 << path[size]), path[size] + 1
            continue
        given = reduced[size]
        if given[j, j] > DEPENDENT * gram[j, j]:
            for a in range(j + 1, p + 1):
                for b in range(a, p + 1):
                    reduced[size + 1, a, b] = given[a, b] - given[j, a] * given[j, b] / given[j, j]
            path[size], bits, size = j, bits | (1 << j), size + 1
            if reduced[size, p, p] < errors[size]:
                errors[size], subsets[size] = reduced[size, p, p], bits
        j += 1


def _best_of_each_size(samples: Samples) -> tuple[Floats, Floats]:
    """The least RSS/n (B, p + 1), which is infinite past the rank, and its fit (B, p + 1, p)."""
    if (samples.loadings != 1).any():
        raise InputError("the estimator 'best_subset' takes no loadings")
    data, p = samples.moments, samples.p
    sd = np.sqrt(np.where(data.x_variance > 0, data.x_variance, 1.0))
    columns = np.concatenate([data.x / sd[:, None], data.y[:, :, None]], axis=2)
    grams = columns.mT @ columns / samples.n
    errors, subsets = np.full((samples.count, p + 1), np.inf), np.zeros((samples.count, p + 1), int)
    errors[:, 0] = data.y_variance
    for gram, least, bits in zip(grams, errors, subsets, strict=True):
        _enumerate(gram, least, bits, np.empty((p + 1, p + 1, p + 1)), np.empty(p, np.int64))
    kept = (subsets[:, :, None] >> np.arange(p)) % 2 == 1
    systems = np.where(kept[..., None] & kept[..., None, :], grams[:, None, :p, :p], np.eye(p))
    coef = np.linalg.solve(systems, (kept * grams[:, None, :p, p])[..., None])[..., 0]
    return np.maximum(errors, DEPENDENT * data.y_variance[:, None]), coef / sd[:, None]


class BestSubset(Estimator):
    """Least squares on the subset that minimises RSS/(2n) + λ²/2 × its size, for at most 16
    attributes. Among uncorrelated ones it keeps those that the Lasso would."""

    kind: ClassVar[str] = "best_subset"
    default_policy: ClassVar[str | None] = "bic"
    selects: ClassVar[bool] = True
    unsuited: ClassVar[tuple[str, ...]] = ("plugin", "scaled")

    def require(self, n: int, p: int, intercept: bool) -> None:
        if p > MOST_ATTRIBUTES:
            raise InputError(
                f"the estimator 'best_subset' tries every subset, so it takes at most "
                f"{MOST_ATTRIBUTES} attributes (got p = {p}); use mcp or post_lasso"
            )

    def lambda_max(self, samples: Samples) -> Floats:
        errors = _best_of_each_size(samples)[0]
        saved = (errors[:, :1] - errors[:, 1:]) / np.arange(1, samples.p + 1)
        return np.sqrt(saved.max(axis=1, initial=0.0)) * (1 + DEPENDENT)

    def path(self, samples: Samples, grid: Floats, max_size: int | None) -> Path:
        errors, coef = _best_of_each_size(samples)
        size = (errors[:, None] + grid[:, :, None] ** 2 * np.arange(samples.p + 1)).argmin(axis=2)
        at = np.arange(samples.count)[:, None], size
        intercepts, converged = samples.moments.intercepts(coef[at]), np.ones(grid.shape, bool)
        return Path(grid, coef[at], intercepts, errors[at], size.astype(float), converged)
