"""The best subset of attributes to withhold."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

import numpy as np

from strategiclasso.game.costs import Cost
from strategiclasso.game.limits import Limits
from strategiclasso.response.quadratic import discrete, own_cost
from strategiclasso.response.quadratic.families import Solver
from strategiclasso.response.quadratic.free import within
from strategiclasso.response.quadratic.objective import Objective
from strategiclasso.runtime.arrays import Bools, Floats


def _hidden(problem: Objective) -> Floats:
    """The moves that withhold every attribute whose direction allows it."""
    moves = problem.moves_to(problem.limits.default)
    return np.where(problem.limits.direction * moves >= 0, moves, 0.0)


class HideSolver(Solver):
    """Enumerates the subsets where they are few, and otherwise searches among them."""

    def proposals(self, problem: Objective) -> Iterator[Floats]:
        limits = problem.limits
        outside = (problem.x < limits.lower) | (problem.x > limits.upper)
        if problem.cost.function is not None and (menus := limits.withholding):
            # Even an attribute that no fit uses may change what she pays.
            hidden = _hidden(problem)
            starts = [hidden]
            if self.is_searched(limits, problem.cost):
                starts += [hidden * outside, *islice(self._without_function(problem, outside), 1)]
            yield from (own_cost.choose(problem, menus, start, or_truth=True) for start in starts)
        else:
            yield from self._without_function(problem, outside)

    def _without_function(self, problem: Objective, outside: Bools) -> Iterator[Floats]:
        limits, hidden = problem.limits, _hidden(problem)
        matters = problem.matters | outside.any(axis=0) | (problem.prices.disclosure > 0)
        menus = []
        for menu in limits.withholding:
            if matters[menu.columns].any():
                menus.append(menu)
            else:
                hidden[:, menu.columns] = 0.0
        if not menus:
            return
        yield discrete.choose(problem, menus, hidden, or_truth=True)
        if self.is_searched(limits, problem.cost):
            yield discrete.choose(problem, menus, hidden * outside, or_truth=True)

    def ceiling(self, problem: Objective) -> Floats:
        """Where subsets are too many to list, let each column stop anywhere short of default."""
        exact = problem.separable and problem.cost.function is None
        if exact or not self.is_searched(problem.limits, problem.cost):
            return super().ceiling(problem)
        if problem.separable:
            costless = replace(problem, cost=problem.cost.without("function"))
            return super().ceiling(costless) + problem.truth_cost
        hidden = _hidden(problem)
        relaxed = within(problem, np.minimum(hidden, 0.0), np.maximum(hidden, 0.0))
        return np.maximum(relaxed.ceiling, 0.0) + problem.truth_cost

    def is_searched(self, limits: Limits, cost: Cost) -> bool:
        return not discrete.enumerable(limits.withholding, or_truth=True)
