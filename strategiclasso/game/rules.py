"""Report rules: functions from users' attributes to their reports.

A bandit's trial, an invader's lie, the way of reporting that an imitator copies, a lie to be
scored, a proxy's map and a group's best response are all report rules. A rule may propose a report
that the statistician refuses; `Limits.accepted` gives the nearest that she takes.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from strategiclasso.game.limits import Limits
from strategiclasso.runtime.arrays import Bools, Floats, Ints
from strategiclasso.runtime.errors import InputError
from strategiclasso.runtime.options import LARGEST
from strategiclasso.world import Rows

TRUTH = -1
"""In place of a rule's or a family's number: the user does not lie."""


class ReportRule(ABC):
    """How users turn their attributes into reports."""

    @abstractmethod
    def reports(self, people: Rows, limits: Limits) -> Floats:
        """A row for each of these people, in the attributes' own units."""

    def moves(self, people: Rows, limits: Limits) -> Floats:
        """Report minus truth in standard deviations: a row for each, or one row for all."""
        return limits.moves_to(people.x, self.reports(people, limits))


@dataclass(frozen=True, eq=False)
class Shifted(ReportRule):
    """The numbers plus an amount: one for all, one a column, or a row of them for each user."""

    amount: float | Floats

    def reports(self, people: Rows, limits: Limits) -> Floats:
        return people.x + self.amount * limits.continuous

    def moves(self, people: Rows, limits: Limits) -> Floats:
        return np.atleast_2d(self.amount * (limits.continuous / limits.world.scale))


@dataclass(frozen=True, eq=False)
class Scaled(ReportRule):
    """The numbers' distances from their defaults times a factor, or a column (U, 1) of factors."""

    factor: float | Floats

    def reports(self, people: Rows, limits: Limits) -> Floats:
        scaled = limits.default + self.factor * (people.x - limits.default)
        return np.where(limits.continuous & (self.factor != 1), scaled, people.x)


@dataclass(frozen=True, eq=False)
class Replaced(ReportRule):
    """`values` in the columns or cells that `where` marks. By default, the defaults everywhere."""

    where: Bools | bool = True
    values: Floats | None = None

    def reports(self, people: Rows, limits: Limits) -> Floats:
        values = limits.default if self.values is None else self.values
        return np.where(self.where, values, people.x)


@dataclass(frozen=True, eq=False)
class Copied(ReportRule):
    """Each user changes her numbers as another user did, and takes that user's false levels."""

    truths: Floats
    told: Floats

    def reports(self, people: Rows, limits: Limits) -> Floats:
        reports = people.x + (self.told - self.truths)
        changed = limits.whole_attributes(self.told != self.truths)
        for field in limits.world.fields:
            if field.levels is not None:
                at = field.columns
                reports[:, at] = np.where(changed[:, at], self.told[:, at], people.x[:, at])
        return reports


@dataclass(frozen=True, eq=False)
class Affine(ReportRule):
    """x + x @ `slopes` + `offset`."""

    slopes: Floats
    offset: Floats

    def reports(self, people: Rows, limits: Limits) -> Floats:
        return people.x + people.x @ self.slopes + self.offset


@dataclass(frozen=True, eq=False)
class Picked(ReportRule):
    """Each user follows the one of `rules` that `picks` numbers, or tells the `TRUTH`."""

    rules: Sequence[ReportRule]
    picks: Ints

    def reports(self, people: Rows, limits: Limits) -> Floats:
        reports = people.x.copy()
        for pick in np.unique(self.picks[self.picks != TRUTH]):
            who = np.flatnonzero(self.picks == pick)
            reports[who] = self.rules[pick].reports(people.take(who), limits)
        return reports


@dataclass(frozen=True, eq=False)
class UserFunction(ReportRule):
    """A Python function from one user's vector of attributes to her report."""

    function: Callable[[Floats], Floats]

    def reports(self, people: Rows, limits: Limits) -> Floats:
        return np.array([self._report(truth) for truth in people.x])

    def _report(self, truth: Floats) -> Floats:
        try:
            report = self.function(truth.copy())
        except (LookupError, TypeError, ValueError) as error:
            raise InputError(
                f"a lie is a function from one user's {len(truth)} attributes, as a NumPy vector, "
                f"to her report; this one failed: {error}"
            ) from error
        return checked_reports(report, truth.shape, "the lie")


def checked_reports(reports: object, shape: tuple[int, ...], source: str) -> Floats:
    """What a user's own code gave as reports, refused unless it is finite numbers in this shape."""
    array = np.asarray(reports)
    if array.shape != shape or array.dtype.kind not in "biuf":
        got = "None, as from a missing return" if reports is None else f"{reports!r:.60}"
        raise InputError(f"{source} should give numbers in the shape {shape} (got {got})")
    if not (np.abs(array) <= LARGEST).all():
        raise InputError(f"{source} gave a report that is not finite, or is beyond ±1e30")
    return array.astype(float)
