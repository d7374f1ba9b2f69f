"""A batch of samples, centred, with the moments that every estimator starts from."""

from dataclasses import dataclass, replace
from typing import Final, Self

import numpy as np

from strategiclasso.estimation.folds import Folds
from strategiclasso.estimation.sums import (
    DEPENDENT,
    PRODUCTS,
    SQUARES,
    VALUES,
    centred,
    second_moments,
)
from strategiclasso.runtime.arrays import Floats, Ints
from strategiclasso.runtime.errors import InputError

PLAIN: Final = ("C", "ALIGNED", "WRITEABLE", "ENSUREARRAY")
"""For `np.require`. numba would compile everything again for any other kind of array."""


@dataclass(frozen=True)
class SampleMoments:
    """Without an intercept nothing is centred: means are 0 and variances are mean squares."""

    n: int
    x: Floats
    """(B, n, p), centred. Constant columns are exactly zero. (B, 0, p) if `folds` are given."""
    y: Floats
    """(B, n), centred."""
    mean: Floats
    """(B, p + 1), of x and y."""
    central: Floats
    """(B, 3, p + 1): the means of v, v² and v y, for the centred columns v of (x, y)."""
    folds: Folds | None = None
    """The sums that stand for the rows, if these are not known."""

    @property
    def x_mean(self) -> Floats:
        """(B, p)."""
        return self.mean[:, :-1]

    @property
    def y_mean(self) -> Floats:
        """(B,)."""
        return self.mean[:, -1]

    @property
    def x_variance(self) -> Floats:
        """(B, p), with divisor n."""
        return self.central[:, SQUARES, :-1]

    @property
    def y_variance(self) -> Floats:
        """(B,)."""
        return self.central[:, SQUARES, -1]

    @property
    def covariance(self) -> Floats:
        """(B, p): of each column with y."""
        return self.central[:, PRODUCTS, :-1]

    def gram(self) -> Floats:
        """(B, p, p): the columns' covariance matrices."""
        if self.folds is None:
            return self.x.mT @ self.x / self.n
        shift, varies = (
            (self.mean - self.folds.origin)[:, :-1, None],
            self.x_variance[..., None] > 0,
        )
        return (self.folds.gram() - shift * shift.mT) * (varies & varies.mT)

    def intercepts(self, coef: Floats) -> Floats:
        """The intercepts (B, L) that go with coefficients (B, L, p)."""
        return self.y_mean[:, None] - (coef @ self.x_mean[:, :, None])[:, :, 0]

    def take(self, samples: Ints) -> Self:
        """The samples at these rising positions."""
        if len(samples) == len(self.mean):
            return self
        each = {name: getattr(self, name)[samples] for name in ("x", "y", "mean", "central")}
        return replace(self, **each, folds=self.folds and self.folds.take(samples))


def moments(x: Floats, y: Floats, intercept: bool) -> SampleMoments:
    """Centre C-ordered x (B, n, p) and y (B, n) if there is an intercept, and take moments."""
    batch, n, p = x.shape
    mean, central = np.zeros((batch, p + 1)), np.zeros((batch, 3, p + 1))
    if intercept:
        x, y = centred(x, mean[:, :p]), centred(y[:, :, None], mean[:, p:])[:, :, 0]
    second_moments(x, y, central)
    return SampleMoments(n, x, y, mean, _finite(central))


def summed_moments(folds: Folds, intercept: bool) -> SampleMoments:
    """The moments of samples that consist of these summed folds."""
    means = _finite(folds.means())
    shift = means[:, VALUES] * intercept
    central = np.zeros_like(means)
    central[:, SQUARES] = means[:, SQUARES] - shift**2
    central[:, PRODUCTS] = means[:, PRODUCTS] - shift * shift[:, -1:]
    varies = central[:, SQUARES] > DEPENDENT * means[:, SQUARES]  # the rest is rounding error
    central[:, SQUARES] *= varies
    central[:, PRODUCTS] *= varies & varies[:, -1:]
    x, n = np.empty((len(means), 0, means.shape[2] - 1)), int(folds.sizes[0].sum())
    return SampleMoments(n, x, np.empty(x.shape[:2]), folds.origin + shift, central, folds)


def _finite(means: Floats) -> Floats:
    if not means[:, SQUARES].sum() < np.inf:
        raise InputError(
            "the sample holds a value that is missing, infinite or too large to square"
        )
    return means
