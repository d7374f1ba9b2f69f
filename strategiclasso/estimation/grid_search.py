"""The search for the λ with the least estimated error, on a geometric grid that can grow.

A sample's grid goes on, at the same spacing, for either of two reasons:

- The error is least at the grid's end, and still falls. The bias of shrinkage adds about c λ² to
  it, so its slope in ln λ is twice what is left to gain. That is compared with (df + 1) / n, the
  share of the error that comes from estimating the coefficients.
- An attribute may yet enter. A refit's error is level between two entries, and an idle attribute
  raises it, so neither shows that nothing is left. The grid goes on if the error is least at its
  end, or if λ is still large enough to keep a clear effect out.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from strategiclasso.estimation.estimator import Samples
from strategiclasso.estimation.sums import DEPENDENT
from strategiclasso.runtime.arrays import Bools, Floats, Ints

PERFECT = 1e-12
"""Fits that leave less than this share of y's variance are all equally perfect."""
_TIE, _ROUNDING = 1e-9, 1e-20
"""Errors are equal within this share of the least, plus this share of y's variance."""
_LEVEL = 0.2
"""The error has levelled off once d ln(error) / d ln λ is below this times (df + 1) / n."""
_STRETCH, _MOST_STRETCHES = 0.01, 5
"""The factor on λ by which a grid goes on at a time, and how often at most."""


class Curve(NamedTuple):
    """Each sample's estimated error along its grid. A shorter grid is padded with its end."""

    lam: Floats
    """(B, L), falling."""
    error: Floats
    """(B, L), as a share of y's variance."""
    df: Floats
    """(B, L): the size of the whole sample's model."""
    margin: Floats
    """(B, L): where the error is least, how much more still counts as equally good."""

    def best_lambda(self) -> Floats:
        """(B,): the largest λ whose error is within the margin of the least."""
        every = np.arange(len(self.lam))
        least = every, self.error.argmin(axis=1)
        good = as_good(self.error, (self.error[least] + self.margin[least])[:, None])
        return self.lam[every, good.argmax(axis=1)]


Evaluate = Callable[[Samples, Ints, Floats], Curve]
"""Takes some of a batch's samples, their positions in it, and a falling grid for each."""


def error_unit(samples: Samples) -> Floats:
    """(B, 1): the variance of y, or 1 if that is 0. A curve's errors are shares of it."""
    variance = samples.moments.y_variance[:, None]
    return np.where(variance > 0, variance, 1.0)


def search(samples: Samples, evaluate: Evaluate, grid: Floats, *, go_on: bool) -> Curve:
    """The curve on a geometric `grid` (B, L) and, with `go_on`, below it where that may pay."""
    curve = evaluate(samples, np.arange(samples.count), grid)
    rows = np.flatnonzero(grid[:, 0] > 0)
    if not (go_on and len(rows)):
        return curve
    step = grid[rows[0], 1] / grid[rows[0], 0]
    factors = step ** np.arange(1, max(round(math.log(_STRETCH, step)), 1) + 1)
    for _ in range(_MOST_STRETCHES):
        rows = _unfinished(samples, curve, rows, step)
        if not len(rows):
            break
        with samples.subset(rows) as some:
            curve = _joined(curve, rows, evaluate(some, rows, curve.lam[rows, -1:] * factors))
    return curve


def as_good(error: Floats, least: Floats) -> Bools:
    """Where an error, as a share of y's variance, is at most `least`, up to rounding."""
    return error <= least * (1 + _TIE) + _ROUNDING


def _unfinished(samples: Samples, curve: Curve, rows: Ints, step: float) -> Ints:
    """Those of the samples `rows` for which a smaller λ may be better."""
    before, last, least = curve.error[:, -2], curve.error[:, -1], curve.error.min(axis=1)
    df, least_at_end = curve.df[:, -1], as_good(last, least)
    falling = least_at_end & (before > last * step ** (-_LEVEL * (df + 1) / samples.n))
    largest = np.minimum(
        np.count_nonzero(samples.moments.x_variance, axis=1), samples.n - samples.intercept
    )
    may_enter = (df < largest - 0.5) & (
        least_at_end | _keeps_effects_out(samples, curve.lam[:, -1], least)
    )
    rows = rows[((falling | may_enter) & (least > PERFECT) & (last < np.inf))[rows]]
    return rows[[falling[b] or df[b] < _rank(samples, b) - 0.5 for b in rows]]


def _keeps_effects_out(samples: Samples, lam: Floats, error: Floats) -> Bools:
    """Whether, for some column, the Lasso's threshold is above a standard error.

    For ridge: whether some column's coefficient is more than halved.
    """
    data = samples.moments
    spread = np.sqrt(np.where(data.x_variance > 0, data.x_variance, np.inf)) / samples.scale
    if not samples.estimator.selects:
        return lam * (samples.loadings / spread**2).max(axis=1) > 1
    threshold = lam * (samples.loadings / spread).max(axis=1)
    return threshold > np.sqrt(error * data.y_variance / samples.n)


def _rank(samples: Samples, b: int) -> int:
    """The most coefficients that a fit to sample b can have."""
    data = samples.moments.take(np.array([b]))
    sd = np.sqrt(np.where(data.x_variance[0] > 0, data.x_variance[0], np.inf))
    if samples.p > samples.n:
        gram = (z := data.x[0] / sd) @ z.T
    else:
        gram = data.gram()[0] / sd / sd[:, None]
    return int(np.linalg.matrix_rank(gram, rtol=DEPENDENT, hermitian=True))


def _joined(curve: Curve, rows: Ints, further: Curve) -> Curve:
    """The curve followed by `further` for the samples `rows`, and by padding for the others."""

    def join(values: Floats, more: Floats) -> Floats:
        tail = np.repeat(values[:, -1:], more.shape[1], axis=1)
        tail[rows] = more
        return np.hstack([values, tail])

    return Curve(*map(join, curve, further, strict=True))
