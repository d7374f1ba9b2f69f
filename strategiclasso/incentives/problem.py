"""The problem that every user of a group faces: which move δ has the greatest gain?

    gain(δ) = −2 δ'Gz − δ'Mδ − cost(δ) − γ‖δ‖²

δ is the report minus the truth, in standard deviations, and its cost is net of the truth's own. The
penalty γ is 0 when a lie is scored, and positive when it is chosen, to keep it from fitting the
noise in M and G.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from strategiclasso.incentives.costs import Cost
from strategiclasso.incentives.limits import Limits
from strategiclasso.incentives.moments import Moments
from strategiclasso.incentives.users import Users
from strategiclasso.runtime.arrays import Floats, Ints


def _used(curvature: Floats) -> Ints | slice:
    """The attributes that some fit selected, unless most are. M and G are 0 in all other rows."""
    used = np.flatnonzero(curvature.diagonal())
    return used if len(used) < 0.8 * len(curvature) else slice(None)


@dataclass(frozen=True, eq=False)
class Problem:
    """One row of `x` and of `slope` for each user; the rest is shared."""

    limits: Limits
    cost: Cost
    x: Floats
    slope: Floats
    """Gz, less her offset times E[w], (U, p)."""
    curvature: Floats
    """M, (p, p)."""
    penalty: float = 0.0

    @classmethod
    def of(cls, moments: Moments, users: Users, limits: Limits, cost: Cost) -> Problem:
        """The problem of users who expect fits with these moments."""
        used = _used(moments.curvature)
        slope = np.zeros(users.x.shape)
        slope[:, used] = users.z @ moments.cross[used].T
        if users.offset.any():
            slope -= np.outer(users.offset, moments.prediction[:-1])
        return cls(limits, cost, users.x, slope, moments.curvature)

    def penalised(self, penalty: float) -> Problem:
        """The same problem with another γ."""
        return replace(self, penalty=penalty)

    @cached_property
    def hessian(self) -> Floats:
        """M plus the quadratic cost and the penalty."""
        hessian = self.curvature.copy()
        hessian.flat[:: len(hessian) + 1] += self.cost.quadratic + self.penalty
        return hessian

    @cached_property
    def truth_cost(self) -> Floats:
        """What each user pays for the truth: the most that a cost function can add to her gain."""
        return self.cost.of_truth(self.x)

    def moves_to(self, reports: Floats) -> Floats:
        """The moves that lead to these reports, as far as locked attributes allow."""
        moves = reports - self.x
        moves /= self.limits.world.scale
        moves[:, ~self.limits.movable] = 0.0
        return moves

    def bend(self, moves: Floats) -> Floats:
        """δ'Mδ + γ‖δ‖² for each row."""
        used = _used(self.curvature)
        felt = moves[:, used]
        bend = np.einsum("ij,ij->i", felt @ self.curvature[used][:, used], felt)
        return bend + self.penalty * np.einsum("ij,ij->i", moves, moves)

    def gain(self, moves: Floats) -> Floats:
        """Each user's gain from her row of `moves`, or from its only row."""
        saved = -2 * np.vecdot(self.slope, moves) - self.bend(moves)
        return saved - self.cost.of(self.x, moves, self.limits)


@dataclass(frozen=True, eq=False)
class Exposure:
    """The moments of a population's moves: all that is needed to score them on any fits."""

    square: Floats
    """E[δδ'], (p, p)."""
    cross: Floats
    """E[δz'], (p, p + 1)."""
    with_offset: Floats
    """E[δ · offset], (p,)."""
    paid: float

    @classmethod
    def of(cls, users: Users, moves: Floats, limits: Limits, cost: Cost) -> Exposure:
        """The exposure of these users' moves."""
        weighted = moves.T * users.weights
        paid = users.weights @ cost.of(users.x, moves, limits)
        return cls(weighted @ moves, weighted @ users.z, weighted @ users.offset, float(paid))

    def extra_loss(self, moments: Moments) -> tuple[float, float]:
        """The two parts of the lie's extra loss: E(δ'w)², and 2 E[δ'w (z'e − offset)]."""
        square = np.vdot(self.square, moments.curvature)
        cross = np.vdot(self.cross, moments.cross) - self.with_offset @ moments.prediction[:-1]
        return float(square), 2 * float(cross)

    def gain(self, moments: Moments) -> float:
        """The population's mean gain, net of cost."""
        return 0.0 - sum(self.extra_loss(moments)) - self.paid
