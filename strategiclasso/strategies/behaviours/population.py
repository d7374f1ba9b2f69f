"""The users of a run, one row each in shared arrays."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from strategiclasso.incentives.costs import Cost
from strategiclasso.incentives.limits import Limits
from strategiclasso.incentives.plan import TRUTH
from strategiclasso.runtime.arrays import Floats, Ints
from strategiclasso.runtime.errors import InputError
from strategiclasso.runtime.options import LARGEST
from strategiclasso.world import Rows

OTHER = "other"
"""The family of a lie that was told without naming one."""

IN_CACHE, IN_A_TURN = 1 << 15, 1 << 20
"""The numbers in a batch that stays in the processor's cache, and in one that a behaviour sees."""


def batches(count: int, p: int, numbers: int) -> list[slice]:
    """`count` rows in batches, each long enough to repay factorising a p × p matrix."""
    size = max(numbers // p, 2 * p)
    return [slice(start, start + size) for start in range(0, count, size)]


@dataclass(frozen=True, eq=False)
class Told:
    """Reports, one a row, and the place of each one's family in `Population.families`."""

    reports: Floats
    family: Ints | int


def checked(reports: object, shape: tuple[int, ...], source: str) -> Floats:
    """What a user's own code gave as reports, refused unless it is numbers in this shape."""
    array = np.asarray(reports)
    if array.shape != shape or array.dtype.kind not in "biuf":
        raise InputError(f"{source} should give numbers in the shape {shape} (got {reports!r:.60})")
    if not np.all(np.abs(array) <= LARGEST):
        raise InputError(f"{source} gave a report that is not finite, or is beyond ±1e30")
    return array.astype(float)


class Population:
    """Everything that differs between users. Only `tell` changes a report."""

    def __init__(
        self, limits: Limits, users: Rows, effort: Floats, families: Sequence[str]
    ) -> None:
        count = len(users.x)
        self.limits, self.users, self.x = limits, users, users.x
        self.families = tuple(dict.fromkeys([*families, OTHER]))
        self.ideal = limits.world.ideal(users.x, limits.world.coefficients) + users.offset
        self.effort = effort
        """The gain that a lie must exceed, in units of loss."""
        self.stubborn = np.zeros(count, dtype=bool)
        """Who never revises."""
        self.reports = users.x.copy()
        self.family = np.full(count, TRUTH)
        self.lie_size = np.zeros(count)
        """‖report − truth‖, in standard deviations."""
        self.paid = np.zeros(count)
        self.changes = 0
        """How often `tell` has changed any report."""
        self.prediction, self.loss, self.truthful_loss = np.full((3, count), np.nan)
        """Those of the latest round. The loss includes what she paid to lie."""
        self.rounds_held, self.loss_held = np.zeros((2, count))
        """The rounds played, and the loss in them all, since she last chose a report."""

    def __len__(self) -> int:
        return len(self.x)

    def code(self, family: str) -> int:
        """A family's place in `families`."""
        return self.families.index(family)

    def family_of(self, row: int) -> str:
        """The name of one user's family of lies, or `truth`."""
        return "truth" if self.family[row] == TRUTH else self.families[self.family[row]]

    def tell(self, rows: Ints, told: Told, cost: Cost) -> None:
        """Make these the users' reports, as far as the limits on reports allow."""
        scale, family = self.limits.world.scale, np.broadcast_to(told.family, len(rows))
        for part in batches(len(rows), len(scale), IN_CACHE):
            at = rows[part]
            x = self.x.take(at, axis=0)
            reports = self.limits.accepted(x, told.reports[part])
            moves = reports - x
            moves /= scale
            size = np.sqrt(np.einsum("ij,ij->i", moves, moves))
            if (size != self.lie_size[at]).any() or (reports != self.reports[at]).any():
                self.reports[at], self.lie_size[at] = reports, size
                self.paid[at] = cost.of(x, moves, self.limits)
                self.changes += 1
            self.family[at] = np.where(size > 0, family[part], TRUTH)
        self.rounds_held[rows] = self.loss_held[rows] = 0.0

    def receive(self, prediction: Floats, truthful_prediction: Floats) -> None:
        """Take the options given for the reports, beside those that the truth would have got."""
        self.prediction = prediction
        self.loss = (prediction - self.ideal) ** 2 + self.paid
        self.truthful_loss = (truthful_prediction - self.ideal) ** 2
        self.rounds_held += 1
        self.loss_held += self.loss
