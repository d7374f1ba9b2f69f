"""The Cholesky factor of a Gram matrix that gains and loses one attribute at a time.

`factor[:k, :k]` is the upper triangular R with R'R = G. `half` (2, ·) holds R'⁻¹ times two
right-hand sides and is kept up to date with R, so that a solve is one back substitution.
Unsigned loop bounds spare the check for negative indices, which lets the loops vectorise.
"""

import numpy as np
from numba import uint64

from strategiclasso.runtime.arrays import Floats
from strategiclasso.runtime.compiled import compiled


@compiled
def forward(factor: Floats, k: int, column: Floats) -> float:
    """Overwrite `column[:k]` with R'⁻¹ times it, and return the result's squared length."""
    for i in range(0, k - 3, 4):
        a = column[i] / factor[i, i]
        b = (column[i + 1] - a * factor[i, i + 1]) / factor[i + 1, i + 1]
        c = column[i + 2] - a * factor[i, i + 2] - b * factor[i + 1, i + 2]
        c /= factor[i + 2, i + 2]
        d = column[i + 3] - a * factor[i, i + 3] - b * factor[i + 1, i + 3]
        d = (d - c * factor[i + 2, i + 3]) / factor[i + 3, i + 3]
        column[i], column[i + 1], column[i + 2], column[i + 3] = a, b, c, d
        for j in range(uint64(i + 4), uint64(k)):
            column[j] -= (
                a * factor[i, j]
                + b * factor[i + 1, j]
                + c * factor[i + 2, j]
                + d * factor[i + 3, j]
            )
    for i in range(k - k % 4, k):
        column[i] /= factor[i, i]
        for j in range(i + 1, k):
            column[j] -= column[i] * factor[i, j]
    length = 0.0
    for i in range(k):
        length += column[i] * column[i]
    return length


@compiled
def append(
    factor: Floats, half: Floats, k: int, column: Floats, pivot: float, first: float, second: float
) -> None:
    """Add column k, as `forward` left it, and the new entries of the two right-hand sides."""
    for i in range(k):
        factor[i, k] = column[i]
        first -= column[i] * half[0, i]
        second -= column[i] * half[1, i]
    factor[k, k] = pivot
    half[0, k], half[1, k] = first / pivot, second / pivot


@compiled
def remove(factor: Floats, half: Floats, k: int, gone: int) -> None:
    """Delete column `gone` of k, and restore the triangle with Givens rotations."""
    for i in range(gone + 1):
        for j in range(uint64(gone), uint64(k - 1)):
            factor[i, j] = factor[i, j + uint64(1)]
    for i in range(gone, k - 1):
        upper, lower = factor[i, i], factor[i + 1, i + 1]
        length = np.sqrt(upper * upper + lower * lower)
        cos, sin = upper / length, lower / length
        for j in range(uint64(i), uint64(k - 1)):
            factor[i + 1, j] = factor[i + 1, j + uint64(1)]
        for j in range(uint64(i), uint64(k - 1)):
            upper, lower = factor[i, j], factor[i + 1, j]
            factor[i, j], factor[i + 1, j] = cos * upper + sin * lower, cos * lower - sin * upper
        for side in range(2):
            upper, lower = half[side, i], half[side, i + 1]
            half[side, i], half[side, i + 1] = cos * upper + sin * lower, cos * lower - sin * upper


@compiled
def backward(factor: Floats, half: Floats, k: int, out: Floats) -> None:
    """Put G⁻¹ times the two right-hand sides in `out` (2, ·)."""
    for i in range(k - 1, -1, -1):
        first, second = half[0, i], half[1, i]
        for j in range(uint64(i + 1), uint64(k)):
            first -= factor[i, j] * out[0, j]
            second -= factor[i, j] * out[1, j]
        out[0, i], out[1, i] = first / factor[i, i], second / factor[i, i]
