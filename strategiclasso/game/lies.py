"""Families of lies: sets of reports from which each user picks her own best.

A family says which simple rules it holds and how one user copies another's lie. That is all that
the verdict, bandits and imitators need. Three families are larger than their simple rules (`hide`,
`scale` and `free`), and `response` has a solver for each.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from pydantic import Field

from strategiclasso.game.limits import Limits
from strategiclasso.game.rules import (
    Copied,
    Picked,
    Replaced,
    ReportRule,
    Scaled,
    Shifted,
    checked_reports,
)
from strategiclasso.runtime.arrays import Floats
from strategiclasso.runtime.errors import InputError
from strategiclasso.runtime.kinds import Kind
from strategiclasso.runtime.options import Positive
from strategiclasso.world import Rows

_LEVELS_TRIED = 8  # of each attribute that is limited to a list


class Lie(Kind):
    """A family of lies. Subclass it and define `candidates` to add your own.

    The verdict lets each user pick her best candidate, bandits try the candidates one by one, and
    an imitator takes the candidate that her peer took. Annotated fields are the family's options.

    Examples
    --------
    >>> class Round(sl.Lie):
    ...     def candidates(self, x, default):
    ...         return [np.floor(x), np.ceil(x)]
    >>> scenario = sl.Scenario(world={"n": 30, "beta": [1.0]}, users={"lies": [Round()]},
    ...                        statistician={"policy": "fixed(value=0.5)"})
    >>> sl.check(scenario).verdict
    'not_equilibrium'
    """

    role: ClassVar[str] = "lie"
    holds_every_report: ClassVar[bool] = False

    def candidates(self, x: Floats, default: Floats) -> Iterable[Floats]:
        """The reports among which users pick.

        Parameters
        ----------
        x : ndarray of shape (users, p)
            The users' true attributes.
        default : ndarray of shape (p,)
            What the statistician sees of a withheld attribute.

        Returns
        -------
        iterable of ndarray
            Each is shaped like `x`, or like `default` if it is the same report for all.
        """
        raise InputError(f"the lie {self.name} should define candidates(x, default)")

    def rules(self, limits: Limits) -> list[ReportRule]:
        """The family's simple rules, which need no knowledge of the statistician."""
        count = len(list(self.candidates(limits.world.center[None].copy(), limits.default.copy())))
        return [_Candidate(self, place) for place in range(count)]

    def imitation(self, truths: Floats, told: Floats, limits: Limits) -> ReportRule:
        """The rule by which user i lies in the way of a peer with `truths[i]` who `told[i]`."""
        rules, peers = self.rules(limits), Rows.of(truths)
        misses = [
            np.abs(limits.accepted(truths, rule.reports(peers, limits)) - told) / limits.world.scale
            for rule in rules
        ]
        return Picked(rules, np.sum(misses, axis=2).argmin(axis=0))

    @property
    def title(self) -> str:
        """Its name in a report."""
        return self.name


@dataclass(frozen=True, eq=False)
class _Candidate(ReportRule):
    lie: Lie
    place: int

    def reports(self, people: Rows, limits: Limits) -> Floats:
        x = people.x
        reports = np.asarray(list(self.lie.candidates(x.copy(), limits.default.copy()))[self.place])
        shape = x.shape[1:] if reports.ndim == 1 else x.shape
        return np.broadcast_to(checked_reports(reports, shape, f"the lie {self.lie.name}"), x.shape)


class OptOut(Lie):
    """Every attribute at its default: "delete cookies"."""

    kind: ClassVar[str] = "opt_out"

    def rules(self, limits: Limits) -> list[ReportRule]:
        return [Replaced()]

    @property
    def title(self) -> str:
        return "opt_out (delete cookies)"


class Hide(Lie):
    """Any subset of her attributes at their defaults."""

    kind: ClassVar[str] = "hide"

    def rules(self, limits: Limits) -> list[ReportRule]:
        """Hiding one attribute."""
        return [Replaced(limits.marking(field.columns)) for field in limits.movable_fields]

    def imitation(self, truths: Floats, told: Floats, limits: Limits) -> ReportRule:
        """Hiding the same attributes."""
        return Replaced(limits.whole_attributes(told != truths))


class Shift(Lie):
    """One of a few amounts added to, or taken from, every number that she reports."""

    kind: ClassVar[str] = "shift"
    unit_free: ClassVar[bool] = False
    sizes: list[Positive] = Field([0.2, 2.0, 5.0], min_length=1, max_length=100)
    """The amounts, in the attributes' own units."""

    def rules(self, limits: Limits) -> list[ReportRule]:
        return [Shifted(sign * size) for size in self.sizes for sign in (1, -1)]

    def imitation(self, truths: Floats, told: Floats, limits: Limits) -> ReportRule:
        """The same shift, which an invader may have taken from outside `sizes`."""
        return Copied(truths, told)


class Scale(Lie):
    """Her numbers' distances from their defaults, all multiplied by a factor of her choice."""

    kind: ClassVar[str] = "scale"

    def rules(self, limits: Limits) -> list[ReportRule]:
        return [Scaled(factor) for factor in (0.5, 1.5, 2.0)]

    def imitation(self, truths: Floats, told: Floats, limits: Limits) -> ReportRule:
        """Scaling by the factor that best explains the peer's report, by least squares."""
        away = (truths - limits.default) * limits.continuous / limits.world.scale
        move, length = (told - truths) / limits.world.scale, np.vecdot(away, away)
        return Scaled(1 + (np.vecdot(move, away) / np.where(length > 0, length, np.inf))[:, None])


class Free(Lie):
    """Any report."""

    kind: ClassVar[str] = "free"
    holds_every_report: ClassVar[bool] = True

    def rules(self, limits: Limits) -> list[ReportRule]:
        """Moving one number by a standard deviation, or one attribute to another level."""
        rules: list[ReportRule] = [
            Shifted(sign * limits.world.scale * limits.marking(column))
            for column in np.flatnonzero(limits.continuous).tolist()
            for sign in (1, -1)
        ]
        for menu in limits.menus:
            for level in menu.values[:: -(-len(menu.values) // _LEVELS_TRIED)]:
                values = limits.default.copy()
                values[menu.columns] = level
                rules.append(Replaced(limits.marking(menu.columns), values))
        return rules

    def imitation(self, truths: Floats, told: Floats, limits: Limits) -> ReportRule:
        return Copied(truths, told)
