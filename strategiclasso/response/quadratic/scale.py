"""The best factor by which to scale a user's numbers."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from strategiclasso.game.rules import Scaled
from strategiclasso.response.quadratic import own_cost
from strategiclasso.response.quadratic.families import Solver
from strategiclasso.response.quadratic.objective import FARTHEST, Objective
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
        people, limits, prices = Rows.of(problem.x), problem.limits, problem.prices
        direction = Scaled(2.0).moves(people, limits)
        # Minimise a t² + 2 b t + c |t|.
        a = problem.quadratic_term(direction) + np.square(direction) @ prices.quadratic
        b = np.vecdot(direction, problem.slope)
        if problem.cost.absolute:
            b = _soft_threshold(b, np.abs(direction) @ prices.absolute / 2)
        endless = np.zeros_like(b)
        if problem.separable:
            endless = -np.sign(b) * 2 * FARTHEST / np.maximum(np.abs(direction).max(axis=1), 1e-12)
        feasible = _feasible_steps(problem, direction)
        t = np.clip(np.divide(-b, a, out=endless, where=a > 0), *feasible)
        if problem.cost.function is not None:
            yield own_cost.along(problem, direction, t, feasible)
        else:
            yield t[:, None] * direction
        if problem.cost.disclosure:
            yield Scaled(0.0).moves(people, limits)

    def ceiling(self, problem: Objective) -> Floats:
        """Under a cost function the best factor is searched for, so the function is left out."""
        if problem.cost.function is None:
            return super().ceiling(problem)
        costless = replace(problem, cost=problem.cost.without("function"))
        best = self.best_response(costless)
        endless = (np.abs(best.moves) >= FARTHEST).any(axis=1)
        return np.where(endless, np.inf, best.gain + problem.truth_cost)
