"""The Lasso solver: min RSS/(2n) + λ Σ w_j |β_j| along a path of λ, by an active-set method.

On an active set A with signs s, the minimiser is β_A = u − λv, where G_AA u = c_A and
G_AA v = w_A s_A (G is the columns' covariance matrix and c their covariance with y), and the
residual's covariance with every column is linear in λ too. So a λ at which A still holds costs
O(p), and u is the least-squares refit. Otherwise the columns that violate optimality enter, β
moves towards the new minimiser, and a coefficient that reaches zero on the way leaves. No step
raises the objective (Osborne, Presnell and Turlach's method, with several entries at a time).

Every threshold is relative, so the columns stay in their own units: standardising is a weight.
"""

from typing import NamedTuple

import numpy as np
from numba import uint64

from strategiclasso.estimation._solver.active_set import (
    ROUNDING,
    ActiveSet,
    LassoProblem,
    descend,
    enter,
    reweigh,
    update_gradient,
)
from strategiclasso.estimation._solver.gram import Gram
from strategiclasso.runtime.arrays import Bools, Floats
from strategiclasso.runtime.compiled import inner

TOLERANCE = 1e-9
"""A fit has converged when its duality gap is at most this share of the objective at β = 0."""
_DOUBT = 2000.0
"""Coefficients that sum to 1e6 sd(y) on standardised columns cancel too much to trust the gap."""
_DESCENT = 0.7
"""λ falls by at most this factor at a time, so that few columns enter only to leave again."""


class LassoSolution(NamedTuple):
    """Where a path is written: arrays with a first axis of L."""

    coef: Floats
    mse: Floats
    df: Floats
    converged: Bools
    """Only ever set to False, so that it gathers the folds and stages."""


@inner
def _score(state: ActiveSet, weights: Floats, lam: float) -> int:
    """Score every column at λ, and count those above 1."""
    gradient, score, slack = state.gradient, state.score, state.slack
    above = 0
    for j in range(len(score)):
        value = abs(gradient[0, j] + lam * gradient[1, j]) / (lam * weights[j] + slack[j])
        above += value > 1
        score[j] = value
    return above


@inner
def _gap(
    state: ActiveSet, k: int, problem: LassoProblem, weights: Floats, lam: float, above: int
) -> float:
    """Move β to u − λv and return its duality gap; infinite, and no move, if a sign would flip."""
    line, gradient = state.line, state.gradient
    flips = 0
    for i in range(k):
        flips += (line[0, i] - lam * line[1, i]) * state.sign[i] < 0
    if flips:
        return np.inf
    worst = 1.0
    for j in range(len(weights) if above else 0):
        worst = max(worst, state.score[j])
    penalty, explained, overlap = 0.0, 0.0, 0.0
    for i in range(k):
        j, beta = uint64(state.members[i]), line[0, i] - lam * line[1, i]
        state.beta[i] = beta
        penalty += lam * weights[j] * abs(beta)
        explained += beta * problem.covariance[j]
        overlap += beta * (gradient[0, j] + lam * gradient[1, j])
    mse = problem.y_variance - explained - overlap
    return 0.5 * mse * (1 - 1 / worst) ** 2 + penalty - overlap / worst


@inner
def _write(
    state: ActiveSet, k: int, problem: LassoProblem, lam: float, out: LassoSolution, at: int
) -> float:
    """Write u − λv as the path's fit number `at`, and return the rounding that its size allows."""
    for j in range(len(problem.covariance)):
        out.coef[at, j] = 0.0
    mse, rounding = problem.y_variance, 0.0
    for i in range(k):
        j, beta = uint64(state.members[i]), state.line[0, i] - lam * state.line[1, i]
        out.coef[at, j] = beta
        mse -= beta * (problem.covariance[j] + state.gradient[0, j] + lam * state.gradient[1, j])
        rounding += abs(beta) * problem.slack[j]
    out.mse[at], out.df[at] = max(mse, 0.0), k
    return rounding


@inner
def solve_path(
    gram: Gram,
    problem: LassoProblem,
    weights: Floats,
    grid: Floats,
    refit: bool,
    max_size: int,
    state: ActiveSet,
    out: LassoSolution,
) -> None:
    """Solve at each λ of the grid. `weights` has one row, or one for each λ.

    With `refit`, least squares on each support is written in place of the Lasso. Once a support
    outgrows `max_size`, the remaining values of λ repeat that fit.
    """
    k, reached, gap, p = 0, 0.0, 0.0, len(problem.covariance)
    for j in range(p):
        state.position[j], state.slack[j] = -1, problem.slack[j]
        state.gradient[0, j], state.gradient[1, j] = problem.covariance[j], 0.0
        if weights[0, j] > 0:
            reached = max(reached, abs(problem.covariance[j]) / weights[0, j])
    floor = ROUNDING * reached
    for at in range(len(grid)):
        w = weights[min(at, len(weights) - 1)]
        if 0 < k <= max_size and (len(weights) > 1 or reached == 0):
            reweigh(state, k, gram, problem, w)
        while k <= max_size:
            lam = grid[at]
            if (lam > 0 or k > 0) and _DESCENT * reached > max(lam, floor):
                lam = _DESCENT * reached
            for step in range(problem.steps + 1):
                above = _score(state, w, lam)
                gap = _gap(state, k, problem, w, lam, above)
                if (gap <= problem.tolerance and (step > 0 or above == 0)) or step == problem.steps:
                    break
                k = descend(state, enter(state, k, gram, problem, w, lam), lam)
                update_gradient(state, k, gram, problem.covariance)
            reached = lam
            if lam == grid[at]:
                break
        rounding = _write(state, k, problem, 0.0 if refit else reached, out, at)
        out.converged[at] &= (gap <= problem.tolerance) & (rounding <= _DOUBT * problem.tolerance)
