"""What every user of a group maximises against an affine model, by her move δ:

    gain(δ) = −2 δ'Gz − δ'Mδ − cost(δ) − γ‖δ‖²

δ is the report minus the truth, in standard deviations, and its cost is net of the truth's own. The
penalty γ is 0 when a lie is scored, and positive when it is chosen, to keep it from fitting the
noise in M and G.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from strategiclasso.game.costs import Cost, Prices
from strategiclasso.game.limits import Limits
from strategiclasso.runtime.arrays import Bools, Floats, Ints
from strategiclasso.runtime.compiled import inner

FARTHEST = 1e12
"""The move, in standard deviations, of a user to whom a larger lie always pays more."""


@inner
def jumps_at(changed: bool, disclosed: bool, fixed: float, disclosure: float) -> float:
    """What one attribute's report costs beyond its distance from the truth."""
    return fixed * changed + disclosure * disclosed


def used_columns(curvature: Floats) -> Ints | slice:
    """The attributes that some fit selected, unless most are. M and G are 0 in all other rows."""
    used = np.flatnonzero(curvature.diagonal())
    return used if len(used) < 0.8 * len(curvature) else slice(None)


@dataclass(frozen=True, eq=False)
class Objective:
    """One row of `x` and of `slope` for each user; the rest is shared."""

    limits: Limits
    cost: Cost
    x: Floats
    slope: Floats
    """Gz under her own offset and motive, (U, p)."""
    curvature: Floats
    """M, (p, p)."""
    separable: bool = False
    """Whether M is 0 by the motive, so that each attribute is a problem of its own."""
    penalty: float = 0.0
    factor: Floats | None = None
    """W with W'W = M, where that has far fewer rows."""

    @cached_property
    def prices(self) -> Prices:
        """The cost's terms."""
        return self.cost.prices(self.limits.world)

    @property
    def price_rows(self) -> Floats:
        """(3, p), for compiled code: the absolute cost, the fixed cost and that of disclosure."""
        return np.array([self.prices.absolute, self.prices.fixed, self.prices.disclosure])

    @cached_property
    def matters(self) -> Bools:
        """The columns whose moves can change a prediction."""
        return self.slope.any(axis=0) if self.separable else self.curvature.diagonal() > 0

    @cached_property
    def hessian(self) -> Floats:
        """M plus the quadratic cost and the penalty."""
        if not (self.penalty or self.prices.quadratic.any()):
            return self.curvature
        hessian = self.curvature.copy()
        hessian.flat[:: len(hessian) + 1] += self.prices.quadratic + self.penalty
        return hessian

    @cached_property
    def truth_cost(self) -> Floats:
        """What each user pays for the truth: the most that the cost can add to her gain."""
        return self.cost.of_truth(self.x, self.limits)

    def moves_to(self, reports: Floats) -> Floats:
        """The moves that lead to these reports, as far as locked attributes allow."""
        return self.limits.moves_to(self.x, reports)

    def quadratic_term(self, moves: Floats) -> Floats:
        """δ'Mδ + γ‖δ‖² for each row."""
        used = used_columns(self.curvature)
        if self.factor is not None and len(self.factor) < self.matters.sum():
            term = np.vecdot(changes := moves @ self.factor.T, changes)
        else:
            term = np.vecdot((felt := moves[:, used]) @ self.curvature[used][:, used], felt)
        return term + self.penalty * np.vecdot(moves, moves) if self.penalty else term

    def gain(self, moves: Floats) -> Floats:
        """Each user's gain from her row of `moves`, or from its only row."""
        saved = -2 * np.vecdot(self.slope, moves) - self.quadratic_term(moves)
        return saved - self.cost.of(self.x, moves, self.limits)
