"""The choice among levels that is left once the numbers are solved for in closed form.

If the numbers c had no bounds, their best moves would be linear in the levels' moves l. That
leaves a problem in l alone, with the curvature H_ll − H_lc H_cc⁻¹ H_cl. A user then tries her
levels one by one, which takes far less than a relaxation over hundreds of indicators.

Bounds enter by multipliers ν: adding 2ν'δ to the loss, and giving back the most that this can be
within the bounds, never understates a gain.
"""

from dataclasses import replace

import numpy as np

from strategiclasso.game.costs import Cost
from strategiclasso.response.quadratic import discrete
from strategiclasso.response.quadratic.objective import Objective
from strategiclasso.runtime.arrays import Floats


def _in_levels(problem: Objective, multipliers: Floats | float) -> tuple[Objective, Floats]:
    """The problem in the levels, without absolute costs or jumps; and what numbers alone gain."""
    hessian, slope = problem.hessian, problem.slope + multipliers
    numbers = np.flatnonzero(problem.limits.continuous & problem.matters)
    size = np.sqrt(hessian.diagonal()[numbers])
    values, vectors = np.linalg.eigh(hessian[np.ix_(numbers, numbers)] / np.outer(size, size))
    whitening = vectors / np.sqrt(np.maximum(values, 1e-14)) / size[:, None]
    coupling, pull = hessian[:, numbers] @ whitening, slope[:, numbers] @ whitening
    curvature, slope = hessian - coupling @ coupling.T, slope - pull @ coupling.T
    levels = replace(
        problem, cost=Cost(), penalty=0.0, curvature=curvature, slope=slope, factor=None
    )
    return levels, np.vecdot(pull, pull)


def best_levels(problem: Objective, start: Floats) -> Floats:
    """Moves of the levels that would be good if numbers had no bounds, from feasible `start`."""
    start = start * ~problem.limits.continuous
    return discrete.choose(_in_levels(problem, 0.0)[0], problem.limits.menus, start, or_truth=False)


def ceiling(problem: Objective, found: Floats) -> Floats:
    """A bound on each user's gain where her levels can be enumerated, given her best move found."""
    limits = problem.limits
    least, greatest = limits.room(problem.x)
    pushed = -(problem.slope + found @ problem.hessian) * (limits.continuous & problem.matters)
    edge = np.where(pushed > 0, greatest, least)
    binding = np.isclose(found, edge, rtol=1e-3, atol=1e-6)
    bounds = []
    for multipliers in (np.zeros_like(found), pushed * binding):
        levels, alone = _in_levels(problem, multipliers)
        moves = discrete.choose(levels, limits.menus, found * ~limits.continuous, or_truth=False)
        given_back = 2 * np.vecdot(multipliers, np.where(binding, edge, 0.0))
        bounds.append(alone + levels.gain(moves) + given_back)
    return np.min(bounds, axis=0)
