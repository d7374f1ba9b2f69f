"""The Cholesky factor of a Gram matrix that gains and loses one attribute at a time.

`factor[:k, :k]` is the upper triangular R with R'R = G, but with reciprocals on its diagonal.
`half` (2, ·) holds R'⁻¹ times two
right-hand sides and is kept up to date with R, so that a solve is one back substitution.
Unsigned loop bounds spare the check for negative indices, which lets the loops vectorise.
"""

import numpy as np
from numba import uint64

from strategiclasso.runtime.arrays import Floats
from strategiclasso.runtime.compiled import inner


@inner
def forward(factor: Floats, k: int, column: Floats) -> float:
    """Overwrite `column[:k]` with R'⁻¹ times it, and return the result's squared length."""
    for i in range(0, k - 3, 4):
        a = column[i] * factor[i, i]
        b = (column[i + 1] - a * factor[i, i + 1]) * factor[i + 1, i + 1]
        c = column[i + 2] - a * factor[i, i + 2] - b * factor[i + 1, i + 2]
        c *= factor[i + 2, i + 2]
        d = column[i + 3] - a * factor[i, i + 3] - b * factor[i + 1, i + 3]
        d = (d - c * factor[i + 2, i + 3]) * factor[i + 3, i + 3]
        column[i], column[i + 1], column[i + 2], column[i + 3] = a, b, c, d
        for j in range(uint64(i + 4), uint64(k)):
            column[j] -= (
                a * factor[i, j]
                + b * factor[i + 1, j]
                + c * factor[i + 2, j]
                + d * factor[i + 3, j]
            )
    for i in range(k - k % 4, k):
        column[i] *= factor[i, i]
        for j in range(i + 1, k):
            column[j] -= column[i] * factor[i, j]
    length = 0.0
    for i in range(k):
        length += column[i] * column[i]
    return length


@inner
def append(
    factor: Floats, half: Floats, k: int, column: Floats, pivot: float, first: float, second: float
) -> None:
    """Add column k, as `forward` left it, and the new entries of the two right-hand sides."""
    for i in range(k):
        factor[i, k] = column[i]
        first -= column[i] * half[0, i]
        second -= column[i] * half[1, i]
    factor[k, k] = 1 / pivot
    half[0, k], half[1, k] = first / pivot, second / pivot


@inner
def remove(factor: Floats, half: Floats, k: int, gone: int) -> None:
    """Delete column `gone` of k, and restore the triangle with Givens rotations."""
    for i in range(gone + 1):
        for j in range(uint64(gone), uint64(k - 1)):
            factor[i, j] = factor[i, j + uint64(1)]
    for i in range(gone, k - 1):
        upper, lower = factor[i, i], 1 / factor[i + 1, i + 1]
        factor[i, i] = 1 / np.sqrt(upper * upper + lower * lower)
        cos, sin = upper * factor[i, i], lower * factor[i, i]
        above, below = factor[i, i + 1 :], factor[i + 1, i + 1 :]
        for j in range(k - i - 2):
            below[j] = below[j + 1]
        for j in range(k - i - 2):
            above[j], below[j] = cos * above[j] + sin * below[j], cos * below[j] - sin * above[j]
        for side in range(2):
            upper, lower = half[side, i], half[side, i + 1]
            half[side, i], half[side, i + 1] = cos * upper + sin * lower, cos * lower - sin * upper


@inner
def backward(factor: Floats, half: Floats, k: int, out: Floats) -> None:
    """Put G⁻¹ times the two right-hand sides in `out` (2, ·)."""
    u, v, top = out[0], out[1], k - k % 4
    for i in range(k - 1, top - 1, -1):
        ua, va = half[0, i], half[1, i]
        for j in range(i + 1, k):
            ua, va = ua - factor[i, j] * u[j], va - factor[i, j] * v[j]
        u[i], v[i] = ua * factor[i, i], va * factor[i, i]
    for i in range(top - 4, -1, -4):
        a, b, c, d = factor[i], factor[i + 1], factor[i + 2], factor[i + 3]
        ua = ub = uc = ud = va = vb = vc = vd = 0.0
        for j in range(uint64(i + 4), uint64(k)):
            ua, ub, uc, ud = ua + a[j] * u[j], ub + b[j] * u[j], uc + c[j] * u[j], ud + d[j] * u[j]
            va, vb, vc, vd = va + a[j] * v[j], vb + b[j] * v[j], vc + c[j] * v[j], vd + d[j] * v[j]
        _corner(factor, uint64(i), half[0], ua, ub, uc, ud, u)
        _corner(factor, uint64(i), half[1], va, vb, vc, vd, v)


@inner
def _corner(
    factor: Floats, i: np.uint64, side: Floats, a: float, b: float, c: float, d: float, out: Floats
) -> None:
    """Solve rows i to i + 3, given each one's product with the entries that follow them."""
    j, k, m = i + uint64(1), i + uint64(2), i + uint64(3)
    d = (side[m] - d) * factor[m, m]
    c = (side[k] - c - d * factor[k, m]) * factor[k, k]
    b = (side[j] - b - d * factor[j, m] - c * factor[j, k]) * factor[j, j]
    a = (side[i] - a - d * factor[i, m] - c * factor[i, k] - b * factor[i, j]) * factor[i, i]
    out[i], out[j], out[k], out[m] = a, b, c, d
