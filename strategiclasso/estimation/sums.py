"""The sums, or means, over the columns v of (x, y) that every fit starts from."""

import numpy as np

from strategiclasso.runtime.arrays import Floats
from strategiclasso.runtime.compiled import compiled

VALUES, SQUARES, PRODUCTS = range(3)
"""Their three rows: v, v² and v y."""
DEPENDENT = 1e-12
"""A column is a combination of others when they leave less than this share of its variance."""
_ROUNDING = 4 * np.finfo(np.float64).eps
"""A column whose standard deviation is below this share of its mean is constant."""


def centred(x: Floats, mean: Floats) -> Floats:
    """x (B, n, p) less its means, which go into `mean`. Constant columns become exactly 0."""
    out, found = np.empty(x.shape), np.zeros(mean.shape)
    _centre(x, out, found, np.empty(x.shape[2]))
    mean[:] = found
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


@compiled
def second_moments(x: Floats, y: Floats, central: Floats) -> None:
    """Fill in the means of v² and v y in `central` (B, 3, p + 1), which holds zeros."""
    batch, n, p = x.shape
    for b in range(batch):
        squares, products = central[b, SQUARES], central[b, PRODUCTS]
        for i in range(0, n - 3, 4):
            y0, y1, y2, y3 = y[b, i], y[b, i + 1], y[b, i + 2], y[b, i + 3]
            squares[p] += y0 * y0 + y1 * y1 + y2 * y2 + y3 * y3
            for j in range(p):
                x0, x1, x2, x3 = x[b, i, j], x[b, i + 1, j], x[b, i + 2, j], x[b, i + 3, j]
                squares[j] += x0 * x0 + x1 * x1 + x2 * x2 + x3 * x3
                products[j] += x0 * y0 + x1 * y1 + x2 * y2 + x3 * y3
        for i in range(n - n % 4, n):
            squares[p] += y[b, i] * y[b, i]
            for j in range(p):
                squares[j] += x[b, i, j] * x[b, i, j]
                products[j] += x[b, i, j] * y[b, i]
        products[p] = squares[p]
        for j in range(p + 1):
            squares[j], products[j] = squares[j] / n, products[j] / n
