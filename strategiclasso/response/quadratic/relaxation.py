"""A tight convex bound on the gain when some columns take only two values, as a level's does.

Letting such a column lie anywhere between its ends credits users with fractions of a lie. But at
either end (δ − least)(greatest − δ) = 0, so any multiple d of that product may be added to the loss
without changing it for a feasible report. Between the ends it is a penalty, and the problem stays
convex while H − diag(d) is positive semidefinite.
"""

import numpy as np

from strategiclasso.game.limits import Limits
from strategiclasso.response.quadratic import programmes
from strategiclasso.response.quadratic.objective import Objective
from strategiclasso.runtime.arrays import Bools, Floats

_HALVINGS = 6


def _two_valued(limits: Limits) -> Bools:
    found = np.zeros(limits.world.p, dtype=bool)
    for menu in limits.menus:
        at, values = menu.columns, menu.values
        found[at] = np.all((values == limits.lower[at]) | (values == limits.upper[at]), axis=0)
    return found


def _inverse(matrix: Floats) -> Floats:
    """Of a positive semidefinite matrix, with rounding error in place of a zero eigenvalue."""
    values, vectors = np.linalg.eigh(matrix)
    return (vectors / np.maximum(values, 1e-15 * values[-1])) @ vectors.T


def _spare_curvature(hessian: Floats, columns: Bools) -> Floats:
    """A large d, zero outside `columns`, that leaves H − diag(d) positive semidefinite.

    Each step points along the columns' curvatures given all others, and goes halfway to the edge.
    """
    spare, curvature = np.zeros(len(hessian)), np.diag(hessian)
    used = np.flatnonzero(curvature > 0)
    own = columns[used]
    unit = hessian[np.ix_(used, used)] / np.sqrt(np.outer(curvature[used], curvature[used]))
    for _ in range(_HALVINGS if own.any() else 0):
        inverse = _inverse(unit - np.diag(spare[used]))[np.ix_(own, own)]
        step = 1 / np.diag(inverse)
        edge = np.linalg.eigvalsh(inverse * np.sqrt(np.outer(step, step)))[-1]
        spare[used[own]] += step / edge / 2
    return spare * curvature


def with_levels(problem: Objective, hessian: Floats) -> programmes.Solution:
    """The relaxed moves, and a ceiling on every feasible one. `hessian` is the movable part's."""
    least, greatest = problem.limits.room(problem.x)
    spare = _spare_curvature(hessian, _two_valued(problem.limits))
    low, high = (np.where(spare > 0, end, 0.0) for end in (least, greatest))
    slope = problem.slope + spare * (low + high) / 2
    relaxed = programmes.constrained(
        hessian - np.diag(spare), slope, least, greatest, problem.prices.absolute
    )
    return programmes.Solution(relaxed.moves, relaxed.ceiling + (low * high) @ spare)
