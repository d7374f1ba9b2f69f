"""The best of all feasible reports."""

from collections.abc import Iterator

import numpy as np

from strategiclasso.game.costs import Cost
from strategiclasso.game.limits import Limits
from strategiclasso.response.quadratic import discrete, own_cost, programmes, relaxation
from strategiclasso.response.quadratic.families import Solver
from strategiclasso.response.quadratic.objective import Objective
from strategiclasso.runtime.arrays import Bools, Floats


def _part(problem: Objective, columns: Bools) -> Floats:
    """The Hessian with no curvature outside `columns`, which the solvers then leave alone."""
    return problem.hessian if columns.all() else problem.hessian * np.outer(columns, columns)


def within(problem: Objective, least: Floats, greatest: Floats) -> programmes.Solution:
    """The best moves of the movable columns within a box, levels or not."""
    hessian = _part(problem, problem.limits.movable)
    return programmes.constrained(hessian, problem.slope, least, greatest, problem.cost.absolute)


def _relaxed(problem: Objective) -> programmes.Solution:
    limits = problem.limits
    if limits.menus:
        return relaxation.with_levels(problem, _part(problem, limits.movable))
    if limits.bounded or problem.cost.absolute:
        return within(problem, *limits.room(problem.x))
    useful = limits.movable & (problem.curvature.diagonal() > 0)
    return programmes.unconstrained(_part(problem, useful), problem.slope)


def _with_best_numbers(problem: Objective, moves: Floats) -> Floats:
    """The moves with their levels kept and their numbers made the best for those levels."""
    numbers = problem.limits.continuous
    if not numbers.any():
        return moves
    levels = moves * ~numbers
    least, greatest = (np.where(numbers, edge, 0.0) for edge in problem.limits.room(problem.x))
    slope = problem.slope + levels @ problem.hessian
    best = programmes.constrained(
        _part(problem, numbers), slope, least, greatest, problem.cost.absolute
    )
    return own_cost.anywhere(problem, levels + best.moves)


def _enumerated(limits: Limits) -> bool:
    return (
        bool(limits.menus)
        and not limits.continuous.any()
        and discrete.enumerable(limits.menus, or_truth=False)
    )


def _with_levels(problem: Objective) -> Iterator[Floats]:
    """Improve numbers and then levels, from the truth and from the rounded relaxation."""
    limits = problem.limits
    starts = [np.zeros_like(problem.x)]
    if not _enumerated(limits):
        starts.append(_relaxed(problem).moves)
    for start in starts:
        rounded = problem.moves_to(limits.nearest(problem.x + start * limits.world.scale))
        moves = _with_best_numbers(problem, rounded)
        yield own_cost.choose(problem, limits.menus, moves, or_truth=False)


class FreeSolver(Solver):
    """Solves for the numbers exactly, and enumerates or searches among the levels."""

    def proposals(self, problem: Objective) -> Iterator[Floats]:
        if problem.limits.menus:
            yield from _with_levels(problem)
        else:
            yield own_cost.anywhere(problem, _relaxed(problem).moves)
        if problem.truth_cost.any():  # she may be paying for what she discloses
            yield problem.moves_to(problem.limits.default)

    def ceiling(self, problem: Objective) -> Floats:
        """Unless all reports can be listed, the dual bound with levels relaxed to their range."""
        if _enumerated(problem.limits):
            return super().ceiling(problem)
        return np.maximum(_relaxed(problem).ceiling, 0.0) + problem.truth_cost

    def is_searched(self, limits: Limits) -> bool:
        return bool(limits.menus) and not _enumerated(limits)

    def is_linear(self, limits: Limits, cost: Cost) -> bool:
        return not (limits.bounded or cost.absolute or cost.function)
