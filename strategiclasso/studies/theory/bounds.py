"""The quantities in the paper's theorems.

s0 is the number of non-zero coefficients, and P the exception probability P(F^c).
"""

import math

import numpy as np
from scipy.special import betaincinv

from strategiclasso.response.estimate import RISK, Interval
from strategiclasso.runtime.arrays import Floats


def root_moment(norms: Floats, k: int) -> tuple[float, float]:
    """(E norm^k)^(1/k) from independent draws, and its standard error by the delta method."""
    largest = norms.max()
    if largest == 0:
        return 0.0, 0.0
    powers = (norms / largest) ** k  # scaled, so that no power overflows
    root = largest * powers.mean() ** (1 / k)
    return float(root), float(root * powers.std(ddof=1) / (k * powers.mean() * len(norms) ** 0.5))


def probability(events: int, trials: int) -> Interval:
    """Clopper and Pearson's 95% interval."""
    return Interval(
        float(betaincinv(events, trials - events + 1, RISK / 2)) if events else 0.0,
        float(betaincinv(events + 1, trials - events, 1 - RISK / 2)) if events < trials else 1.0,
    )


def least_for_error(exception: float, s0: int, k: int) -> float:
    """Theorem 1's least λ, P^(1/4k) / √s0. At k = 4 it is Theorem 3's bound (7)."""
    return exception ** (1 / (4 * k)) / math.sqrt(s0)


def least_for_size(exception: float, s0: int, k: int) -> float:
    """Theorem 2's least λ, P^(1/2k) / √s0."""
    return exception ** (1 / (2 * k)) / math.sqrt(s0)


def least_for_large_effects(exception: float, s0: int) -> float:
    """Corollary B.3's least λ, max(P^(1/8), P^(1/16) / √s0)."""
    return max(exception ** (1 / 8), least_for_error(exception, s0, 4))


def rate(n: int, dimension: int) -> float:
    """√(ln dimension / n). The dimension is p where p > n, and n where p ≤ n (Appendix B.1)."""
    return math.sqrt(math.log(dimension) / n)


def extremes(x: Floats, distances: Floats, weights: Floats) -> float:
    """(E M3⁴ E M4⁴)^(1/4), with M3 = ‖x‖∞ and M4 = ‖r − x‖∞. Each row is a user."""
    roots = (np.average(np.abs(a).max(axis=1) ** 4, weights=weights) for a in (x, distances))
    return float(math.prod(root**0.25 for root in roots))


def remainder(s0: int, rate: float, extremes: float, *, large_effects: bool = False) -> float:
    """The quantity (8), which must tend to 0; with `large_effects`, in Corollary B.3's form."""
    return s0 ** (2 if large_effects else 1.5) * rate * extremes
