"""A family of lies: a set of reports from which each user picks her own best."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from strategiclasso.incentives.costs import Cost
from strategiclasso.incentives.limits import Limits
from strategiclasso.incentives.problem import Problem
from strategiclasso.runtime.arrays import Floats
from strategiclasso.runtime.errors import InputError
from strategiclasso.runtime.kinds import Kind


@dataclass(frozen=True, eq=False)
class Response:
    """Each user's move (all zeros for the truth) and what she expects to gain by it."""

    moves: Floats
    gain: Floats


class Lie(Kind):
    """A family of lies. A family of your own defines `candidates`."""

    role: ClassVar[str] = "lie"
    everything: ClassVar[bool] = False
    """Whether it holds every feasible report, and so every other family."""

    def candidates(self, x: Floats, default: Floats) -> Iterable[Floats]:
        """Arrays of reports shaped like `x`, one row a user; she picks her best row of them."""
        raise InputError(f"the lie {self.name} should define candidates(x, default)")

    def proposals(self, problem: Problem) -> Iterator[Floats]:
        """Moves among which each user's best is: a row for each user, or one row for all."""
        for candidate in self.candidates(problem.x.copy(), problem.limits.default.copy()):
            reports = np.asarray(candidate, dtype=float)
            if reports.shape not in (problem.x.shape, problem.x.shape[1:]):
                raise InputError(
                    f"the lie {self.name} should give a list of arrays shaped like x, "
                    f"{problem.x.shape} (got one of the shape {reports.shape})"
                )
            if not np.isfinite(reports).all():
                raise InputError(f"the lie {self.name} gave a report that is not finite")
            yield problem.moves_to(reports)

    def best_response(self, problem: Problem) -> Response:
        """Each user's best feasible proposal. Ties go to the truth."""
        moves, most = np.zeros_like(problem.x), np.zeros(len(problem.x))
        for proposal in self.proposals(problem):
            gain = problem.gain(proposal)
            better = (gain > most) & problem.limits.admits(problem.x, proposal)
            np.copyto(moves, proposal, where=better[:, None])
            most[better] = gain[better]
        return Response(moves, most)

    def ceiling(self, problem: Problem) -> Floats:
        """For each user, a gain that no report of the family exceeds."""
        return self.best_response(problem).gain

    def searched(self, limits: Limits) -> bool:
        """Whether best responses come from a search, and the ceiling from a relaxation."""
        return False

    def linear(self, limits: Limits, cost: Cost) -> bool:
        """Whether the best move is linear in z, so that users can be integrated out exactly."""
        return False

    @property
    def title(self) -> str:
        """Its name in a report."""
        return self.name
