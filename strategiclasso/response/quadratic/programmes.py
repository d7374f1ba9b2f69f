"""Many quadratic programmes with one matrix: minimise δ'Hδ + 2 g'δ + c‖δ‖₁ for each row g.

Without bounds or c, one factorisation solves them all. With them, ADMM (Boyd, Parikh, Chu, Peleato
and Eckstein 2011) takes one matrix product a step for all rows, and stops each on its duality gap.
H is positive semidefinite, and often nearly of rank one.
"""

import functools
from dataclasses import dataclass

import numpy as np
from scipy.linalg import cho_solve, lapack

from strategiclasso.runtime.arrays import Floats, Ints, batches
from strategiclasso.runtime.compiled import compiled, inner

GAP = 1e-4
"""ADMM stops a row when the gap is at most this share of its gain plus the mean gain."""

_STEPS_A_STAGE, _STAGES = 12, 30
_RELAXATION = 1.7
_STEP_FACTOR = 4.0  # step sizes are powers of this, so that rows share their matrices
_ROWS_IN_CACHE, _ROWS_A_SOLVE = 64, 512


@dataclass(frozen=True, eq=False)
class Solution:
    """Feasible moves, and for each row a proven upper bound on its gain (minus the objective)."""

    moves: Floats
    ceiling: Floats


def _used(hessian: Floats) -> tuple[Ints, Floats, Floats]:
    """The columns with any curvature, the roots of that, and their matrix at unit diagonal."""
    used = np.flatnonzero(np.diag(hessian) > 0)
    size = np.sqrt(np.diag(hessian)[used])
    unit = hessian[np.ix_(used, used)]
    unit /= size
    unit /= size[:, None]
    return used, size, unit


def unconstrained(hessian: Floats, slope: Floats) -> Solution:
    """The exact solutions without bounds or c. Each row of `slope` is in the range of H."""
    used, size, unit = _used(hessian)
    moves = np.zeros_like(slope)
    if len(used):
        factor, pivots, rank, _ = lapack.dpstrf(unit.T, overwrite_a=True)
        kept, size = used[pivots[:rank] - 1], size[pivots[:rank] - 1]
        factor = np.asfortranarray(factor[:rank, :rank])
        for part in batches(len(slope), 1, _ROWS_A_SOLVE):
            scaled = (slope[part, kept] / -size).T
            moves[part, kept] = cho_solve((factor, False), scaled, True, False).T / size
    return Solution(moves, -np.einsum("ij,ij->i", slope, moves))


@inner
def _project(value: float, threshold: float, least: float, greatest: float) -> float:
    shrunk = value - min(max(value, -threshold), threshold)
    return min(max(shrunk, least), greatest)


@compiled
def _stage(
    rows: Ints,
    state: Floats,
    moves: Floats,
    problem: tuple[Floats, Floats, Floats, Floats],
    matrices: tuple[Floats, Floats, Floats],
    step: float,
    measures: Floats,
) -> None:
    """Some ADMM steps for `rows`, whose `state` is the move plus the multiplier over the step.

    `measures` receives each row's gain, its duality gap, and the factor on the step that would
    balance its multiplier with its move.
    """
    slope, least, greatest, weight = problem
    hessian, whitening, resolvent = matrices
    p = len(weight)
    threshold = weight / (2 * step)
    for start in range(0, len(rows), _ROWS_IN_CACHE):
        block = rows[start : start + _ROWS_IN_CACHE]
        target, free = np.empty((len(block), p)), np.empty((len(block), p))
        move = np.empty((len(block), p))
        for done in range(_STEPS_A_STAGE + 1):
            if done:
                np.dot(target, resolvent, free)
            for i, row in enumerate(block):
                v, z, g, low, high = state[row], move[i], slope[row], least[row], greatest[row]
                if done:
                    for j in range(p):
                        v[j] += _RELAXATION * (free[i, j] - z[j])
                for j in range(p):
                    z[j] = _project(v[j], threshold[j], low[j], high[j])
                for j in range(p):
                    target[i, j] = step * (2 * z[j] - v[j]) - g[j]
        gradient = np.dot(move, hessian)
        for i, row in enumerate(block):
            for j in range(p):
                gradient[i, j] += slope[row, j]
                target[i, j] = gradient[i, j] + step * (state[row, j] - move[i, j])
        whitened = np.dot(target, whitening)
        for i, row in enumerate(block):
            gain = by_curvature = by_corners = size = pull = 0.0
            for j in range(p):
                z_j, tilt, low_j, high_j = (
                    move[i, j],
                    2 * gradient[i, j],
                    least[row, j],
                    greatest[row, j],
                )
                moves[row, j] = z_j
                gain -= z_j * (gradient[i, j] + slope[row, j]) + weight[j] * abs(z_j)
                by_curvature += whitened[i, j] ** 2
                corner = min(max(0.0, low_j), high_j)
                corner = low_j if tilt > weight[j] else high_j if tilt < -weight[j] else corner
                by_corners += tilt * (z_j - corner) + weight[j] * (abs(z_j) - abs(corner))
                size += z_j**2
                pull += (state[row, j] - z_j) ** 2
            measures[row, 0] = gain
            measures[row, 1] = max(min(by_curvature, by_corners), 0.0)
            measures[row, 2] = np.sqrt((pull + 1e-300) / (size + 1e-300))


def constrained(
    hessian: Floats, slope: Floats, least: Floats, greatest: Floats, absolute: Floats
) -> Solution:
    """Solutions within bounds that differ by row, under each column's L1 cost."""
    moves = np.clip(0.0, least, greatest)  # best where a column has no curvature, hence no slope
    used, size, unit = _used(hessian)
    ceiling = -np.abs(np.delete(moves, used, axis=1)) @ np.delete(absolute, used)
    if len(used):
        # In units of each column's curvature given all others, H's small eigenvalues are near 1.
        given_others = np.diag(np.linalg.inv(unit + 1e-4 * np.eye(len(used)))) ** -0.5
        size, unit = size * given_others, unit / np.outer(given_others, given_others)
        take = functools.partial(np.take, indices=used, axis=1)
        scaled = (
            take(slope) / size,
            take(least) * size,
            take(greatest) * size,
            absolute[used] / size,
        )
        solution = _admm(unit, scaled)
        moves[:, used] = solution.moves / size
        ceiling += solution.ceiling
    return Solution(moves, ceiling)


def _admm(hessian: Floats, problem: tuple[Floats, Floats, Floats, Floats]) -> Solution:
    values, vectors = np.linalg.eigh(hessian)
    values = np.maximum(values, values[-1] * 1e-15)
    whitening = np.ascontiguousarray(vectors / np.sqrt(values))  # g'H⁻¹g without cancellation

    @functools.cache
    def resolvent(step: float) -> Floats:
        return (vectors / (values + step)) @ vectors.T

    slope = problem[0]
    state, moves = np.zeros_like(slope), np.zeros_like(slope)
    measures, levels = np.zeros((len(slope), 3)), np.zeros(len(slope))
    ceiling = np.sum((slope @ whitening) ** 2, axis=1)
    gain, gap, suggestion = measures.T
    rows = np.arange(len(slope))
    for _ in range(_STAGES):
        for level in np.unique(levels[rows]):
            step = _STEP_FACTOR**level
            matrices = hessian, whitening, resolvent(step)
            _stage(rows[levels[rows] == level], state, moves, problem, matrices, step, measures)
        ceiling = np.minimum(ceiling, gain + gap)
        worth = np.maximum(gain, 0.0)
        rows = np.flatnonzero(ceiling - worth > GAP * (worth + worth.mean()))
        if not len(rows):
            break
        change = np.clip(np.round(np.log(suggestion[rows]) / np.log(_STEP_FACTOR)), -1, 1)
        change = np.clip(levels[rows] + change, -3, 8) - levels[rows]
        levels[rows] += change
        state[rows] = moves[rows] + (state[rows] - moves[rows]) / _STEP_FACTOR ** change[:, None]
    return Solution(moves, ceiling)
