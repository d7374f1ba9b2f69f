"""The users' choice against an affine model: one objective, and a solver for each family."""

from dataclasses import dataclass, replace

import numpy as np

from strategiclasso.game.lies import Free, Hide, Lie, Scale
from strategiclasso.response.expected_loss import Problem, Response
from strategiclasso.response.quadratic.families import Solver
from strategiclasso.response.quadratic.free import FreeSolver
from strategiclasso.response.quadratic.hide import HideSolver
from strategiclasso.response.quadratic.objective import Objective
from strategiclasso.response.quadratic.scale import ScaleSolver
from strategiclasso.runtime.arrays import Floats


def solver_for(lie: Lie) -> Solver:
    """The solver that finds best responses within this family."""
    match lie:
        case Free():
            return FreeSolver(lie)
        case Hide():
            return HideSolver(lie)
        case Scale():
            return ScaleSolver(lie)
    return Solver(lie)


@dataclass(frozen=True, eq=False)
class QuadraticProblem(Objective, Problem):
    """An objective that the solvers maximise."""

    def gain_by_column(self, moves: Floats) -> Floats:
        """Shapley values: a column has its own terms of the gain, and half of each shared term."""
        prices, limits = self.prices, self.limits
        paid, starts = (
            prices.quadratic * moves**2 + prices.absolute * np.abs(moves),
            limits.world.starts,
        )
        withheld = 1.0 * limits.disclosed(self.x, 0 * moves) - limits.disclosed(self.x, moves)
        paid[:, starts] += prices.fixed[starts] * limits.world.by_attribute(moves != 0)
        paid[:, starts] -= prices.disclosure[starts] * withheld
        return -moves * (2 * self.slope + moves @ self.curvature) - paid

    def best_response(self, lie: Lie, penalty: float = 0.0) -> Response:
        return solver_for(lie).best_response(replace(self, penalty=penalty))

    def ceiling(self, lie: Lie) -> Floats:
        return solver_for(lie).ceiling(self)

    @property
    def sensitivity(self) -> float:
        if self.separable:
            return float(np.abs(self.slope).sum()) / max(len(self.x), 1)
        return float(np.trace(self.curvature))
