"""Costs that jump, taken apart into problems whose costs do not.

An attribute with a fixed cost or a cost of disclosure is true, withheld or anything else. Once
that is settled for each of them, the jumps are a constant, and the rest an ordinary problem.
"""

import itertools
import math
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from strategiclasso.game.costs import Prices
from strategiclasso.game.limits import SLACK, Limits
from strategiclasso.response.quadratic.objective import Objective
from strategiclasso.runtime.arrays import Floats
from strategiclasso.world import Attribute

MOST_CASES = 81


def _states(limits: Limits, prices: Prices) -> dict[Attribute, list[str]]:
    states = {}
    for field in limits.movable_fields:
        at = field.columns.start
        priced = {"true": prices.fixed[at], "withheld": prices.disclosure[at]}
        if any(priced.values()):
            states[field] = ["anything", *(state for state in priced if priced[state])]
    return states


def enumerable(limits: Limits, prices: Prices) -> bool:
    """Whether the cases are few enough to solve each."""
    return math.prod(map(len, _states(limits, prices).values())) <= MOST_CASES


@dataclass(frozen=True, eq=False)
class Case:
    """One state for each attribute whose cost jumps."""

    settled: Floats
    """The moves of the attributes that are withheld."""
    gain: Floats
    """What those gain, less all the case's jumps; −∞ where the limits refuse them."""
    rest: Objective
    """The problem in the attributes that may be anything."""


def cases(problem: Objective) -> Iterator[Case]:
    """Every case. A user's best report is the best of some case."""
    limits, prices, x = problem.limits, problem.prices, problem.x
    smooth = replace(problem, cost=problem.cost.without("fixed", "disclosure", "function"))
    hidden, (least, greatest) = problem.moves_to(limits.default), limits.room(x)
    states, truth = _states(limits, prices), problem.cost.jumps(x, 0 * hidden, limits)
    for combination in itertools.product(*states.values()):
        chosen = dict(zip(states, combination, strict=True))
        pinned = [field for field in chosen if chosen[field] != "anything"]
        rest, settled = limits.locking(pinned), np.zeros_like(x)
        priced_as = settled.copy()  # any move that is neither the truth's nor the default's
        for field, state in chosen.items():
            at = field.columns
            if state == "withheld":
                settled[:, at] = priced_as[:, at] = hidden[:, at]
            elif state == "anything":
                priced_as[:, at] = np.abs(hidden[:, at]) + 1
        gain = smooth.gain(settled) + truth - problem.cost.jumps(x, priced_as, limits)
        outside = (settled < least - SLACK) | (settled > greatest + SLACK)
        gain[(outside & ~rest.movable).any(axis=1)] = -np.inf
        slope = problem.slope + settled @ problem.hessian
        yield Case(settled, gain, replace(smooth, limits=rest, slope=slope))
