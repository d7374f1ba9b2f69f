"""The solver's active set, and the moves that change it."""

from typing import NamedTuple

import numpy as np
from numba import uint64

from strategiclasso.estimation._solver.cholesky import append, backward, forward, remove
from strategiclasso.estimation._solver.gram import Gram, best, fetch, padded
from strategiclasso.estimation.sums import DEPENDENT
from strategiclasso.runtime.arrays import Floats, Ints
from strategiclasso.runtime.compiled import inner

ROUNDING = 1e-12
"""A column's covariance with the residual is trusted to this share of sd(column) × sd(y)."""
_TIE = 1e-10
"""Scores are tilted by this much a column, so that the first of identical columns is chosen."""


class LassoProblem(NamedTuple):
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


def empty_active_set(n: int, p: int) -> ActiveSet:
    """Space for samples of this size."""
    k = min(n + 8, p)
    members, position, entering = np.empty((3, p), np.int64)
    sign, beta, score, slack, column = np.empty((5, p))
    half, line, gradient = padded(6, p).reshape(3, 2, -1)
    factor = padded(k, k)
    return ActiveSet(
        members, position, sign, beta, factor, half, line, gradient, score, slack, column, entering
    )


@inner
def update_gradient(state: ActiveSet, k: int, gram: Gram, covariance: Floats) -> None:
    """Compute every column's covariance with the residual, four rows of G at a time."""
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


@inner
def enter(
    state: ActiveSet, k: int, gram: Gram, problem: LassoProblem, weights: Floats, lam: float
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
        row = uint64(slot[j])
        for i in range(k):
            column[i] = gram.fold.values[row, uint64(state.members[i])]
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


@inner
def descend(state: ActiveSet, k: int, lam: float) -> int:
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


@inner
def reweigh(state: ActiveSet, k: int, gram: Gram, problem: LassoProblem, weights: Floats) -> None:
    """Keep β and the factor, under a new penalty."""
    for i in range(k):
        if state.sign[i] == 0:
            state.sign[i] = -1.0 if state.beta[i] < 0 else 1.0
        state.half[1, i] = state.sign[i] * weights[state.members[i]]
    forward(state.factor, k, state.half[1])
    backward(state.factor, state.half, k, state.line)
    update_gradient(state, k, gram, problem.covariance)
