"""Withholding any subset of attributes."""

from collections.abc import Iterator
from itertools import islice
from typing import ClassVar

import numpy as np

from strategiclasso.incentives import discrete
from strategiclasso.incentives.lies import own_cost
from strategiclasso.incentives.lies.family import Lie
from strategiclasso.incentives.lies.free import within
from strategiclasso.incentives.limits import Limits, Menu
from strategiclasso.incentives.problem import Problem
from strategiclasso.runtime.arrays import Bools, Floats


def _menus(limits: Limits) -> list[Menu]:
    spans = (field.columns for field in limits.world.fields)
    return [Menu(at, limits.default[None, at]) for at in spans if limits.movable[at.start]]


class Hide(Lie):
    """Any subset of her attributes at their defaults."""

    kind: ClassVar[str] = "hide"

    def proposals(self, problem: Problem) -> Iterator[Floats]:
        limits = problem.limits
        outside = (problem.x < limits.lower) | (problem.x > limits.upper)
        if problem.cost.function is not None and (menus := _menus(limits)):
            # Even an attribute that no fit uses may change what she pays.
            hidden = problem.moves_to(limits.default)
            starts = [hidden]
            if self.searched(limits):
                starts += [hidden * outside, *islice(self._without_function(problem, outside), 1)]
            yield from (own_cost.choose(problem, menus, start, or_truth=True) for start in starts)
        else:
            yield from self._without_function(problem, outside)

    def _without_function(self, problem: Problem, outside: Bools) -> Iterator[Floats]:
        limits, hidden = problem.limits, problem.moves_to(problem.limits.default)
        matters = (problem.curvature.diagonal() > 0) | outside.any(axis=0)
        menus = []
        for menu in _menus(limits):
            if matters[menu.columns].any():
                menus.append(menu)
            else:
                hidden[:, menu.columns] = 0.0
        if not menus:
            return
        yield discrete.choose(problem, menus, hidden, or_truth=True)
        if self.searched(limits):
            yield discrete.choose(problem, menus, hidden * outside, or_truth=True)

    def ceiling(self, problem: Problem) -> Floats:
        """Where subsets are too many to list, let each column stop anywhere short of default."""
        if not self.searched(problem.limits):
            return super().ceiling(problem)
        hidden = problem.moves_to(problem.limits.default)
        relaxed = within(problem, np.minimum(hidden, 0.0), np.maximum(hidden, 0.0))
        return np.maximum(relaxed.ceiling, 0.0) + problem.truth_cost

    def searched(self, limits: Limits) -> bool:
        return not discrete.enumerable(_menus(limits), or_truth=True)
