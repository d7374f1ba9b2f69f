"""A batch of samples, centred, with the moments that every estimator starts from."""

from dataclasses import dataclass
from typing import Final

import numpy as np

from strategiclasso.runtime.arrays import Floats
from strategiclasso.runtime.compiled import compiled, inner
from strategiclasso.runtime.errors import InputError

PLAIN: Final = ("C", "ALIGNED", "WRITEABLE", "ENSUREARRAY")
"""For `np.require`. numba would compile everything again for any other kind of array."""
_ROUNDING = 4 * np.finfo(np.float64).eps
"""A column whose standard deviation is below this share of its mean is constant."""


@dataclass(frozen=True)
class SampleMoments:
    """Without an intercept nothing is centred: means are 0 and variances are mean squares."""

    x: Floats
    """(B, n, p), centred. Constant columns are exactly zero."""
    y: Floats
    """(B, n), centred."""
    x_mean: Floats
    """(B, p)."""
    y_mean: Floats
    """(B,)."""
    x_variance: Floats
    """(B, p), with divisor n."""
    y_variance: Floats
    """(B,)."""
    covariance: Floats
    """(B, p): of each column with y."""

    def intercepts(self, coef: Floats) -> Floats:
        """The intercepts (B, L) that go with coefficients (B, L, p)."""
        return self.y_mean[:, None] - (coef @ self.x_mean[:, :, None])[:, :, 0]


def moments(x: Floats, y: Floats, intercept: bool) -> SampleMoments:
    """Centre C-ordered x (B, n, p) and y (B, n) if there is an intercept, and take moments."""
    batch, n, p = x.shape
    x_mean, y_mean = np.zeros((batch, p)), np.zeros((batch, 1))
    if intercept:
        x, y = _centred(x, x_mean), _centred(y.reshape(batch, n, 1), y_mean).reshape(batch, n)
    x_variance, covariance = np.zeros((batch, p)), np.zeros((batch, p))
    y_variance = np.zeros(batch)
    if not _second_moments(x, y, x_variance, y_variance, covariance):
        raise InputError(
            "the sample holds a value that is missing, infinite or too large to square"
        )
    return SampleMoments(x, y, x_mean, y_mean[:, 0], x_variance, y_variance, covariance)


def _centred(x: Floats, mean: Floats) -> Floats:
    out = np.empty_like(x)
    _centre(x, out, mean, np.empty(x.shape[2]))
    return out


@compiled
def _centre(x: Floats, out: Floats, mean: Floats, squares: Floats) -> None:
    batch, n, p = x.shape
    for b in range(batch):
        # Summing distances from the first row keeps the mean accurate beside a large offset.
        for j in range(p):
            squares[j] = 0.0
        for i in range(n):
            for j in range(p):
                distance = x[b, i, j] - x[b, 0, j]
                mean[b, j] += distance
                squares[j] += distance * distance
        for j in range(p):
            mean[b, j] = x[b, 0, j] + mean[b, j] / n
            squares[j] = 0.0 if np.sqrt(squares[j] / n) <= _ROUNDING * abs(x[b, 0, j]) else 1.0
        for i in range(n):
            for j in range(p):
                out[b, i, j] = (x[b, i, j] - mean[b, j]) * squares[j]


@inner
def add_products(x: Floats, y: Floats, scale: float, squares: Floats, products: Floats) -> float:
    """Add scale × Σ x² and scale × Σ xy to each column's entry, and return scale × Σ y²."""
    n, p = x.shape
    for i in range(0, n - 3, 4):
        y0, y1, y2, y3 = y[i], y[i + 1], y[i + 2], y[i + 3]
        for j in range(p):
            x0, x1, x2, x3 = x[i, j], x[i + 1, j], x[i + 2, j], x[i + 3, j]
            squares[j] += scale * (x0 * x0 + x1 * x1 + x2 * x2 + x3 * x3)
            products[j] += scale * (x0 * y0 + x1 * y1 + x2 * y2 + x3 * y3)
    for i in range(n - n % 4, n):
        for j in range(p):
            squares[j] += scale * x[i, j] * x[i, j]
            products[j] += scale * x[i, j] * y[i]
    total = 0.0
    for i in range(n):
        total += y[i] * y[i]
    return scale * total


@compiled
def _second_moments(
    x: Floats, y: Floats, x_variance: Floats, y_variance: Floats, covariance: Floats
) -> bool:
    total = 0.0
    for b in range(len(x)):
        y_variance[b] = add_products(x[b], y[b], 1 / x.shape[1], x_variance[b], covariance[b])
        total += y_variance[b]
        for j in range(x.shape[2]):
            total += x_variance[b, j]
    return total < np.inf
