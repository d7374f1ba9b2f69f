"""Whether the largest of many losses look like those of a distribution with no variance.

A generalised Pareto tail of shape k has moments of order below 1 / k. The size of the tail, the
estimator and the limit of 0.7 follow Pareto smoothed importance sampling.
"""

import math

import numpy as np

from strategiclasso.runtime.arrays import Floats

_HEAVY_SHAPE = 0.7
_SUMMIT = 20
_ROUNDING = 1e-9


def largest(losses: Floats, count: int) -> Floats:
    """The tail of `count` losses, of which these are the candidates: the top 3√count, rising."""
    return np.sort(losses)[-math.ceil(3 * math.sqrt(count)) :]


def shape(excesses: Floats) -> float:
    """The shape of rising, positive excesses over a threshold, by Zhang and Stephens's method.

    It averages θ = shape / scale over a grid, weighted by its profile likelihood.
    """
    count, points = len(excesses), 30 + math.isqrt(len(excesses))
    excesses = excesses / excesses[count // 4]
    grid = (np.sqrt(points / (np.arange(points) + 0.5)) - 1) / 3 - 1 / excesses[-1]
    grid = grid[grid != 0]
    shapes = np.log1p(np.outer(grid, excesses)).mean(axis=1)
    likelihood = count * (np.log(grid / shapes) - shapes)
    theta = np.average(grid, weights=np.exp(likelihood - likelihood.max()))
    return float(np.log1p(theta * excesses).mean())


def is_heavy(tail: Floats) -> bool:
    """Whether the rising `tail` has a shape above 0.7, and keeps growing up to its end.

    A cluster of large but bounded losses, as from a rare mistake in selection, also gives a large
    shape. Hill's estimate from the top 20 tells them apart: under a Pareto tail of shape 0.7 it
    is below half of that in 0.35% of samples.
    """
    excesses = tail[tail > tail[0] * (1 + _ROUNDING)] - tail[0]
    if len(excesses) <= _SUMMIT:
        return False
    hill = np.log(tail[-_SUMMIT:] / tail[-_SUMMIT - 1]).mean()
    return bool(hill > _HEAVY_SHAPE / 2 and shape(excesses) > _HEAVY_SHAPE)


def lacks_variance(values: Floats) -> bool:
    """Whether tens of thousands of positive values show a Pareto shape above 1/2 up to their end.

    So many allow Hill's estimate, which is sharper than the fit that a few losses need.
    """
    tail = largest(values, len(values))
    if tail[0] <= 0:
        return False
    whole, summit = (np.log(top[1:] / top[0]).mean() for top in (tail, tail[-_SUMMIT - 1 :]))
    return bool(whole > 0.5 and summit > 0.25)
