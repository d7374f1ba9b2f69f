"""Best responses within a family whose simple rules are all its reports, such as `shift`."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from strategiclasso.game.costs import Cost
from strategiclasso.game.lies import Lie
from strategiclasso.game.limits import Limits
from strategiclasso.response.expected_loss import Response
from strategiclasso.response.quadratic.objective import FARTHEST, Objective
from strategiclasso.runtime.arrays import Floats
from strategiclasso.runtime.errors import InputError
from strategiclasso.world import Rows


@dataclass(frozen=True)
class Solver:
    """Tries each of a family's rules. The solvers of larger families propose other moves."""

    lie: Lie

    def proposals(self, problem: Objective) -> Iterator[Floats]:
        """Moves among which each user's best is: a row for each user, or one row for all."""
        people, limits = Rows.of(problem.x), problem.limits
        return (rule.moves(people, limits) for rule in self.lie.rules(limits))

    def best_response(self, problem: Objective) -> Response:
        """Each user's best feasible proposal. Ties go to the truth."""
        moves, most = np.zeros(problem.x.shape), np.zeros(len(problem.x))
        for proposal in self.proposals(problem):
            gain = problem.gain(proposal)
            better = (gain > most) & problem.limits.admits(problem.x, proposal)
            np.copyto(moves, proposal, where=better[:, None])
            most[better] = gain[better]
        return Response(moves, most)

    def ceiling(self, problem: Objective) -> Floats:
        """For each user, a gain that no report of the family exceeds."""
        best = self.best_response(problem)
        endless = problem.separable and (np.abs(best.moves) >= FARTHEST).any()
        if endless and problem.cost.function is None:
            raise InputError(
                "users who want a high or a low prediction have no best reply, because a larger "
                "lie always pays more than its absolute cost; add a quadratic cost or bounds"
            )
        return best.gain

    def is_searched(self, limits: Limits, cost: Cost) -> bool:
        """Whether best responses come from a search, and the ceiling from a relaxation."""
        return False
