"""The best of all feasible reports."""

import functools
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from strategiclasso.game.costs import Cost
from strategiclasso.game.limits import Limits
from strategiclasso.response.quadratic import (
    discrete,
    jumps,
    numbers,
    own_cost,
    profiled,
    programmes,
    relaxation,
)
from strategiclasso.response.quadratic.families import Solver
from strategiclasso.response.quadratic.objective import FARTHEST, Objective
from strategiclasso.runtime.arrays import Bools, Floats

_MOST_RELAXED = 48  # columns of levels; beyond, a relaxation costs far more than trying levels


def _part(problem: Objective, columns: Bools) -> Floats:
    """The Hessian with no curvature outside `columns`, which the solvers then leave alone."""
    if not problem.hessian.diagonal()[~columns].any():
        return problem.hessian
    return problem.hessian * np.outer(columns, columns)


def within(problem: Objective, least: Floats, greatest: Floats) -> programmes.Solution:
    """The best moves of the movable columns within a box, levels or not."""
    hessian = _part(problem, problem.limits.movable)
    return programmes.constrained(hessian, problem.slope, least, greatest, problem.prices.absolute)


def _one_at_a_time(problem: Objective, start: Floats) -> Floats:
    """Improve the levels and then the numbers, which is exact where the problem is separable."""
    if menus := problem.limits.menus:
        start = discrete.choose(problem, menus, _on_levels(problem, start), or_truth=False)
    return numbers.improve(problem, start)


def _on_levels(problem: Objective, moves: Floats) -> Floats:
    limits = problem.limits
    return problem.moves_to(limits.nearest(limits.reports(problem.x, moves)))


def _relaxed(problem: Objective) -> programmes.Solution:
    """The best moves and their ceiling, were there no cost function, nor any levels or jumps."""
    limits = problem.limits
    if problem.separable:
        moves = _one_at_a_time(problem, np.zeros_like(problem.x))
        gain = replace(problem, cost=problem.cost.without("function")).gain(moves)
        return programmes.Solution(moves, np.where((np.abs(moves) < FARTHEST).all(1), gain, np.inf))
    if limits.menus:
        return relaxation.with_levels(problem, _part(problem, limits.movable))
    if limits.bounded or problem.cost.absolute:
        return within(problem, *limits.room(problem.x))
    useful = limits.movable & problem.matters
    return programmes.unconstrained(_part(problem, useful), problem.slope)


def _with_best_numbers(problem: Objective, moves: Floats) -> Floats:
    """The moves with their levels kept and their numbers made the best for those levels."""
    continuous = problem.limits.continuous
    if not continuous.any():
        return moves
    levels = moves * ~continuous
    least, greatest = (np.where(continuous, edge, 0.0) for edge in problem.limits.room(problem.x))
    slope = problem.slope + levels @ problem.hessian
    best = programmes.constrained(
        _part(problem, continuous), slope, least, greatest, problem.prices.absolute
    )
    return own_cost.anywhere(problem, levels + best.moves)


def _enumerated(limits: Limits) -> bool:
    return (
        bool(limits.menus)
        and not limits.continuous.any()
        and discrete.enumerable(limits.menus, or_truth=False)
    )


def _has_many_levels(problem: Objective) -> bool:
    columns = sum(menu.values.shape[1] for menu in problem.limits.menus)
    return columns > _MOST_RELAXED and not problem.separable


def _with_levels(problem: Objective) -> Iterator[Floats]:
    """Improve numbers and then levels, from the truth and from a guess at the best levels."""
    limits = problem.limits
    starts = [_on_levels(problem, np.zeros_like(problem.x))]
    if _has_many_levels(problem) and limits.continuous.any():
        starts.append(profiled.best_levels(problem, starts[0]))
    elif not _enumerated(limits):
        starts.append(_on_levels(problem, _relaxed(problem).moves))
    for start in starts:
        moves = _with_best_numbers(problem, start)
        yield own_cost.choose(problem, limits.menus, moves, or_truth=False)


def _by_cases(limits: Limits, cost: Cost) -> bool:
    jumping = cost.has_jumps and not _enumerated(limits)
    return jumping and jumps.enumerable(limits, cost.prices(limits.world))


class FreeSolver(Solver):
    """Solves for the numbers exactly, and enumerates or searches among levels and jumps."""

    def _smooth_proposals(self, problem: Objective) -> Iterator[Floats]:
        if problem.limits.menus:
            yield from _with_levels(problem)
        else:
            yield own_cost.anywhere(problem, _relaxed(problem).moves)

    def proposals(self, problem: Objective) -> Iterator[Floats]:
        limits, cost = problem.limits, problem.cost
        if cost.function is not None:
            yield from self._smooth_proposals(problem)
        elif problem.separable:
            yield _one_at_a_time(problem, np.zeros_like(problem.x))
        elif _by_cases(limits, cost):
            for case in jumps.cases(problem):
                yield from (case.settled + moves for moves in self._smooth_proposals(case.rest))
        elif cost.has_jumps and not _enumerated(limits):
            hidden = problem.moves_to(limits.default)
            for start in (0 * hidden, hidden * (limits.direction == 0), _relaxed(problem).moves):
                yield _one_at_a_time(problem, _one_at_a_time(problem, start))
        else:
            yield from self._smooth_proposals(problem)
        if problem.truth_cost.any():  # she may be paying for what she discloses
            yield problem.moves_to(limits.default)

    def ceiling(self, problem: Objective) -> Floats:
        """Exact where possible, and otherwise the dual bound of a relaxation."""
        limits, cost = problem.limits, problem.cost
        if _enumerated(limits) or (problem.separable and cost.function is None):
            return super().ceiling(problem)
        if _by_cases(limits, cost) and cost.function is None:
            ceilings = (case.gain + self.ceiling(case.rest) for case in jumps.cases(problem))
            return functools.reduce(np.maximum, ceilings, np.zeros(len(problem.x)))
        if _has_many_levels(problem) and discrete.enumerable(limits.menus, or_truth=False):
            smooth = replace(problem, cost=cost.without("fixed", "disclosure", "function"))
            ceiling = profiled.ceiling(smooth, self.best_response(smooth).moves)
        else:
            ceiling = _relaxed(problem).ceiling
        ceiling = ceiling + problem.truth_cost
        if limits.movable.any() and not problem.separable:  # a lie changes at least one attribute
            ceiling -= problem.prices.fixed[limits.movable].min()
        return np.maximum(ceiling, 0.0)

    def is_searched(self, limits: Limits, cost: Cost) -> bool:
        if _enumerated(limits):
            return False
        return bool(limits.menus) or (cost.has_jumps and not _by_cases(limits, cost))
