"""Where repeated best replies come to rest.

`reply` maps all users' moves, (U, p) in standard deviations, to their best moves against the
statistician who is trained on those. It must be the same function at every call.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import numpy as np
lazy from scipy.optimize import NoConvergence, anderson

from strategiclasso.runtime.arrays import Floats

RUNAWAY = 1e6
"""A mean lie of this many standard deviations counts as without limit."""

_MOST_STEPS, _ACCELERATED_STEPS = 24, 8
_NO_LIE = 0.02  # standard deviations: the size below which changes are measured absolutely
_ROUGH = 0.03  # the residual that users who are indifferent may leave
_LEAP, _NUDGE, _STEPS_AFTER_A_NUDGE = 8.0, 0.1, 4

type Reply = Callable[[Floats], Floats]
type Course = Literal["rest", "escalating", "cycling"]


@dataclass(frozen=True, eq=False)
class FixedPoint:
    """Where an iteration ended, and how."""

    moves: Floats
    course: Course


def size(moves: Floats) -> float:
    """The users' mean distance from the truth. A few who change their minds hardly count."""
    return float(np.linalg.norm(moves, axis=-1).mean())


def _residual(moves: Floats, replied: Floats) -> float:
    return size(replied - moves) / max(size(replied), _NO_LIE)


def _accelerated(reply: Reply, moves: Floats, precision: float) -> Floats | None:
    """Anderson's method, from a point at which plain steps are shrinking."""
    try:
        return anderson(
            lambda each: reply(each) - each,
            moves,
            alpha=1.0,
            maxiter=_ACCELERATED_STEPS,
            f_tol=precision * max(size(moves), _NO_LIE),
            tol_norm=lambda flat: size(flat.reshape(moves.shape)),
            line_search=None,
        )
    except NoConvergence, ValueError:  # the second if two replies are equal
        return None


def fixed_point(reply: Reply, start: Floats, precision: float) -> FixedPoint:
    """Follow best replies from `start`, as play would, but for two short cuts.

    Once steps shrink, the iteration is accelerated. While lies grow by steps that do not shrink, it
    leaps ahead, until they pass all bounds or replies turn back.
    """
    moves, before, pace, shrunk, grown = start, np.zeros_like(start), 1.0, 0, 0
    nearest, least, may_accelerate = start, np.inf, True
    for _ in range(_MOST_STEPS):
        replied = reply(moves)
        step, residual = replied - moves, _residual(moves, replied)
        if size(replied) > RUNAWAY:
            return FixedPoint(replied, "escalating")
        if residual <= precision:
            return FixedPoint(replied, "rest")
        if residual < least:
            nearest, least = replied, residual
        shrinking, outward = size(step) < 0.98 * size(before), size(replied) > size(moves) > 0
        shrunk, grown = (shrunk + 1) * shrinking, (grown + 1) * (outward and not shrinking)
        if shrunk >= 2 and may_accelerate:
            if (found := _accelerated(reply, replied, precision)) is not None:
                return FixedPoint(reply(found), "rest")
            may_accelerate = False
        if np.vdot(step, before) < 0 and not shrinking:  # it overshoots, as all reply at once
            pace /= 2
        moves, before = _LEAP * replied if grown >= 3 else moves + pace * step, step
    return FixedPoint(nearest, "rest" if least <= _ROUGH and not grown else "cycling")


def is_stable(reply: Reply, rest: Floats, direction: Floats, pace: float) -> bool:
    """Whether replies undo a small push, if a share `pace` of each step is taken."""
    push = _NUDGE * max(size(rest), 10 * _NO_LIE)
    moves = rest + direction * (push / (size(direction) or 1.0))
    distances = [push]
    for _ in range(_STEPS_AFTER_A_NUDGE):
        moves = moves + pace * (reply(moves) - moves)
        distances.append(size(moves - rest))
        if distances[-1] < push / 2:
            return True
    return distances[-1] < distances[-2]
