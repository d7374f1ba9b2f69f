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

from strategiclasso.estimation.cholesky import append, backward, forward, remove
from strategiclasso.estimation.gram import Gram, best, fetch
from strategiclasso.runtime.arrays import Bools, Floats, Ints
from strategiclasso.runtime.compiled import compiled

TOLERANCE = 1e-9
"""A fit has converged when its duality gap is at most this share of the objective at β = 0."""
DEPENDENT = 1e-12
"""A column is a combination of others when they leave less than this share of its variance."""
ROUNDING = 1e-12
"""A column's covariance with the residual is trusted to this share of sd(column) × sd(y)."""
_DESCENT = 0.7
"""λ falls by at most this factor at a time, so that few columns enter only to leave again."""
_TIE = 1e-10
"""Scores are tilted by this much a column, so that the first of identical columns is chosen."""


class Problem(NamedTuple):
    """One sample's second moments, apart from its Gram matrix."""

    variance: Floats
    covariance: Floats
    slack: Floats
    """The rounding error allowed in each covariance; infinite for a constant column."""
    y_variance: float
    tolerance: float
    """On the duality gap, in the objective's units."""
    steps: int
    """The most steps taken at one λ."""


class ActiveSet(NamedTuple):
    """The solver's state. Arrays marked k follow the order of `members`."""

    members: Ints
    position: Ints
    """(p,): an attribute's place among the members, or −1."""
    sign: Floats
    """(k,); 0 where the penalty is, so that the coefficient may take either sign."""
    beta: Floats
    """(k,)."""
    factor: Floats
    half: Floats
    line: Floats
    """(2, k): u and v."""
    gradient: Floats
    """(2, p): the residual's covariance with each column is gradient[0] + λ gradient[1]."""
    score: Floats
    """(p,): that covariance over the most that optimality allows."""
    slack: Floats
    column: Floats
    entering: Ints


class Solution(NamedTuple):
    """Where a path is written: arrays with a first axis of L."""

    coef: Floats
    mse: Floats
    df: Floats
    converged: Bools


def empty_active_set(n: int, p: int) -> ActiveSet:
    """Space for samples of this size."""
    k = min(n + 8, p)
    members, position, entering = np.empty((3, p), np.int64)
    sign, beta, score, slack, column = np.empty((5, p))
    half, line, gradient = np.empty((3, 2, p))
    factor = np.empty((k, k))
    return ActiveSet(
        members, position, sign, beta, factor, half, line, gradient, score, slack, column, entering
    )


@compiled
def _update_gradient(state: ActiveSet, k: int, gram: Gram, covariance: Floats) -> None:
    rows, slot, members = gram.fold.values, gram.fold.slot, state.members
    line, gradient = state.line, state.gradient
    for j in range(len(covariance)):
        gradient[0, j], gradient[1, j] = covariance[j], 0.0
    for i in range(0, k - 3, 4):
        a, b = slot[members[i]], slot[members[i + 1]]
        c, d = slot[members[i + 2]], slot[members[i + 3]]
        ua, ub, uc, ud = line[0, i], line[0, i + 1], line[0, i + 2], line[0, i + 3]
        va, vb, vc, vd = line[1, i], line[1, i + 1], line[1, i + 2], line[1, i + 3]
        for j in range(len(covariance)):
            ga, gb, gc, gd = rows[a, j], rows[b, j], rows[c, j], rows[d, j]
            gradient[0, j] -= ua * ga + ub * gb + uc * gc + ud * gd
            gradient[1, j] += va * ga + vb * gb + vc * gc + vd * gd
    for i in range(k - k % 4, k):
        a, ua, va = slot[members[i]], line[0, i], line[1, i]
        for j in range(len(covariance)):
            ga = rows[a, j]
            gradient[0, j] -= ua * ga
            gradient[1, j] += va * ga


@compiled
def _score(state: ActiveSet, weights: Floats, lam: float) -> int:
    """Score every column at λ, and count those above 1."""
    gradient, score, slack = state.gradient, state.score, state.slack
    above = 0
    for j in range(len(score)):
        value = abs(gradient[0, j] + lam * gradient[1, j]) / (lam * weights[j] + slack[j])
        above += value > 1
        score[j] = value
    return above


@compiled
def _gap(
    state: ActiveSet, k: int, problem: Problem, weights: Floats, lam: float, above: int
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
        j, beta = state.members[i], line[0, i] - lam * line[1, i]
        state.beta[i] = beta
        penalty += lam * weights[j] * abs(beta)
        explained += beta * problem.covariance[j]
        overlap += beta * (gradient[0, j] + lam * gradient[1, j])
    mse = problem.y_variance - explained - overlap
    return 0.5 * mse * (1 - 1 / worst) ** 2 + penalty - overlap / worst


@compiled
def _enter(
    state: ActiveSet, k: int, gram: Gram, problem: Problem, weights: Floats, lam: float
) -> int:
    """Add the worst violators, and return the new size."""
    score, column, slot = state.score, state.column, gram.fold.slot
    for j in range(len(score)):
        if score[j] > 1:
            score[j] = 1 + (score[j] - 1) * (1 - _TIE * j)
    before = k
    for c in range(best(score, 1.0, state.position, 24 + k // 2, state.entering)):
        if k == len(state.factor):
            break
        j = state.entering[c]
        while slot[j] < 0:
            fetch(gram, score)
        for i in range(k):
            column[i] = gram.fold.values[slot[j], state.members[i]]
        left = gram.fold.values[slot[j], j] - forward(state.factor, k, column)
        least, penalised = DEPENDENT * problem.variance[j], lam * weights[j] > 0
        if left < least and not penalised:
            state.slack[j] = problem.slack[j] * (np.sqrt(DEPENDENT) / ROUNDING)
        if left < least and (k > before or not penalised):
            continue
        # A dependent column gets the least pivot. The minimiser then lies far along the direction
        # that leaves the fit unchanged, and the move towards it swaps the column for a member.
        sign = np.sign(state.gradient[0, j] + lam * state.gradient[1, j]) if penalised else 0.0
        pivot = np.sqrt(max(left, least))
        append(state.factor, state.half, k, column, pivot, problem.covariance[j], sign * weights[j])
        state.members[k], state.position[j], state.sign[k], state.beta[k] = j, k, sign, 0.0
        k += 1
        if left < least:
            break
    return k


@compiled
def _descend(state: ActiveSet, k: int, lam: float) -> int:
    """Move β to the active set's minimiser, dropping members that reach zero; return the size."""
    members, sign, beta, line = state.members, state.sign, state.beta, state.line
    while True:
        backward(state.factor, state.half, k, line)
        step, gone = 1.0, -1
        for i in range(k):
            target = line[0, i] - lam * line[1, i]
            if target * sign[i] < 0:
                reach = abs(beta[i]) / (abs(beta[i]) + abs(target))
                if reach <= step:
                    step, gone = reach, i
        for i in range(k):
            beta[i] += step * (line[0, i] - lam * line[1, i] - beta[i])
        if gone < 0:
            return k
        remove(state.factor, state.half, k, gone)
        state.position[members[gone]] = -1
        k -= 1
        for i in range(gone, k):
            members[i], sign[i], beta[i] = members[i + 1], sign[i + 1], beta[i + 1]
            state.position[members[i]] = i


@compiled
def solve_path(
    gram: Gram,
    problem: Problem,
    weights: Floats,
    grid: Floats,
    refit: bool,
    max_size: int,
    state: ActiveSet,
    out: Solution,
) -> None:
    """Solve at each λ of the grid. `weights` has one row, or one for each λ.

    With `refit`, least squares on each support is written in place of the Lasso. Once a support
    outgrows `max_size`, the remaining values of λ repeat that fit.
    """
    k, reached, gap, p = np.int64(0), 0.0, 0.0, len(problem.covariance)
    for j in range(p):
        state.position[j], state.slack[j] = -1, problem.slack[j]
        state.gradient[0, j], state.gradient[1, j] = problem.covariance[j], 0.0
        if weights[0, j] > 0:
            reached = max(reached, abs(problem.covariance[j]) / weights[0, j])
    floor = ROUNDING * reached
    for at in range(len(grid)):
        w = weights[min(at, len(weights) - 1)]
        stale = k > 0 and (len(weights) > 1 or reached == 0)
        if stale and k <= max_size:
            for i in range(k):
                state.sign[i] = np.sign(state.beta[i]) if state.sign[i] == 0 else state.sign[i]
                state.half[1, i] = state.sign[i] * w[state.members[i]]
            forward(state.factor, k, state.half[1])
            backward(state.factor, state.half, k, state.line)
            _update_gradient(state, k, gram, problem.covariance)
        while k <= max_size:
            lam = grid[at]
            if (lam > 0 or k > 0) and _DESCENT * reached > max(lam, floor):
                lam = _DESCENT * reached
            for step in range(problem.steps + 1):
                above = _score(state, w, lam)
                gap = _gap(state, k, problem, w, lam, above)
                if (gap <= problem.tolerance and (step > 0 or above == 0)) or step == problem.steps:
                    break
                k = _descend(state, _enter(state, k, gram, problem, w, lam), lam)
                _update_gradient(state, k, gram, problem.covariance)
            reached = lam
            if lam == grid[at]:
                break
        for j in range(p):
            out.coef[at, j] = 0.0
        mse, shrinkage = problem.y_variance, 0.0 if refit else reached
        for i in range(k):
            j, beta = state.members[i], state.line[0, i] - shrinkage * state.line[1, i]
            out.coef[at, j] = beta
            gradient = state.gradient[0, j] + shrinkage * state.gradient[1, j]
            mse -= beta * (problem.covariance[j] + gradient)
        out.mse[at], out.df[at], out.converged[at] = max(mse, 0.0), k, gap <= problem.tolerance
