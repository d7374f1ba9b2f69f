"""The best factor by which to scale a user's numbers."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from strategiclasso.game.rules import Scaled
from strategiclasso.response.quadratic import own_cost
from strategiclasso.response.quadratic.families import Solver
from strategiclasso.response.quadratic.objective import Objective
from strategiclasso.runtime.arrays import Floats
from strategiclasso.world import Rows


def _soft_threshold(value: Floats, threshold: Floats) -> Floats:
    return value - np.clip(value, -threshold, threshold)


def _feasible_steps(problem: Objective, direction: Floats) -> tuple[Floats, Floats]:
    """The least and the greatest t for which t × direction stays within the bounds."""
    if not problem.limits.bounded:
        return np.full(len(direction), -np.inf), np.full(len(direction), np.inf)
    with np.errstate(divide="ignore", invalid="ignore"):
        ends = np.array(problem.limits.room(problem.x)) / direction
    return (
        ends.min(axis=0).max(axis=1, where=direction != 0, initial=-np.inf),
        ends.max(axis=0).min(axis=1, where=direction != 0, initial=np.inf),
    )


class ScaleSolver(Solver):
    """Scaling by 1 + t is t times the move of scaling by 2, so t is all there is to choose."""

    def proposals(self, problem: Objective) -> Iterator[Floats]:
        direction, cost = Scaled(2.0).moves(Rows.of(problem.x), problem.limits), problem.cost
        # Minimise a t² + 2 b t + c |t|.
        a = problem.quadratic_term(direction) + cost.quadratic * np.vecdot(direction, direction)
        b = np.vecdot(direction, problem.slope)
        if cost.absolute:
            b = _soft_threshold(b, cost.absolute * np.abs(direction).sum(axis=1) / 2)
        feasible = _feasible_steps(problem, direction)
        t = np.clip(np.divide(-b, a, out=np.zeros_like(b), where=a > 0), *feasible)
        if cost.function is not None:
            yield own_cost.along(problem, direction, t, feasible)
        else:
            yield t[:, None] * direction

    def ceiling(self, problem: Objective) -> Floats:
        """Under a cost function the best factor is searched for, so the function is left out."""
        if problem.cost.function is None:
            return super().ceiling(problem)
        costless = replace(problem, cost=problem.cost.model_copy(update={"function": None}))
        return super().ceiling(costless) + problem.truth_cost
