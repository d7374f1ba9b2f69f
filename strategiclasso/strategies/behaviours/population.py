"""The users of a run, one row each in shared arrays."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from strategiclasso.game.costs import Cost
from strategiclasso.game.lies import Free, Lie
from strategiclasso.game.limits import Limits
from strategiclasso.game.motives import Motive
from strategiclasso.game.rules import TRUTH
from strategiclasso.runtime.arrays import IN_CACHE, Floats, Ints, batches
from strategiclasso.world import Rows

OTHER = "other"
"""The family of a lie that was told without naming one."""

IN_A_TURN = 1 << 20
"""The most numbers that a behaviour sees at once."""


@dataclass(frozen=True, eq=False)
class Reported:
    """Reports, one a row, and the place of each one's family in `Population.families`."""

    reports: Floats
    family: Ints | int


class Population:
    """Everything that differs between users. Only `tell` changes a report."""

    def __init__(
        self, limits: Limits, users: Rows, taste: Floats, effort: Floats, lies: Sequence[Lie]
    ) -> None:
        count = len(users.x)
        self.limits, self.users, self.x = limits, users, users.x
        self.lies = {lie.name: lie for lie in lies} | {OTHER: Free()}
        self.families = tuple(self.lies)
        self.ideal = limits.world.signal(users, limits.world.coefficients)
        self.taste = taste
        """Each one's own number in her group's motive."""
        self.effort = effort
        """The gain that a lie must exceed, in units of loss."""
        self.stubborn = np.zeros(count, dtype=bool)
        """Who never revises."""
        self.reports = users.x.copy()
        self.family = np.full(count, TRUTH)
        self.lie_size = np.zeros(count)
        """‖report − truth‖, in standard deviations."""
        self.paid, self.paid_for_truth = np.zeros((2, count))
        """What her report costs beyond the truth, and what disclosing the truth costs."""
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

    def tell(self, rows: Ints, told: Reported, cost: Cost) -> None:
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

    def receive(self, members: slice, motive: Motive, predicted: Floats, if_true: Floats) -> None:
        """Give a group the options for its reports, beside those that the truth would have got."""
        ideal, taste = self.ideal[members], self.taste[members]
        told, true = (motive.checked_loss(each, ideal, taste) for each in (predicted, if_true))
        self.prediction[members] = predicted
        self.truthful_loss[members] = true + self.paid_for_truth[members]
        self.loss[members] = told + self.paid_for_truth[members] + self.paid[members]
        self.rounds_held[members] += 1
        self.loss_held[members] += self.loss[members]
