"""The role of a behaviour, and what users know when it is their turn to choose again."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar

import numpy as np

from strategiclasso.game.game import Group
from strategiclasso.game.limits import Limits
from strategiclasso.game.rules import TRUTH, checked_reports
from strategiclasso.runtime import parallel
from strategiclasso.runtime.arrays import IN_CACHE, Floats, Ints, batches
from strategiclasso.runtime.errors import InputError
from strategiclasso.runtime.kinds import Kind
from strategiclasso.strategies.behaviours.forecast import Forecast
from strategiclasso.strategies.behaviours.population import OTHER, Population, Reported


@dataclass(frozen=True, eq=False)
class Turn:
    """Users of one group who choose again in this round. Arrays have a row for each of them.

    A large group takes several turns a round. All see the population as the round found it.
    """

    round: int
    rng: np.random.Generator
    population: Population
    """All users of all groups, to be read and not changed."""
    rows: Ints
    """These users' rows in the population."""
    group: Group
    """Their prior, motive, families of lies and cost."""
    members: slice
    """The rows of their whole group."""
    forecast: Forecast
    """What the group expects of the statistician, given the population's current reports."""
    memory: dict[str, Any]
    """Whatever the behaviour keeps for this group from turn to turn."""

    @property
    def limits(self) -> Limits:
        """The reports that the statistician accepts, and the attributes' defaults."""
        return self.population.limits

    @cached_property
    def x(self) -> Floats:
        """Their true attributes."""
        return self.population.x.take(self.rows, axis=0)

    @cached_property
    def reports(self) -> Floats:
        """Their current reports."""
        return self.population.reports.take(self.rows, axis=0)

    @property
    def loss(self) -> Floats:
        """Each one's mean realised loss since she last chose, with cost; NaN before any round."""
        total, rounds = self.population.loss_held[self.rows], self.population.rounds_held[self.rows]
        return np.divide(total, rounds, out=np.full(len(total), np.nan), where=rounds > 0)

    @property
    def effort(self) -> Floats:
        """The gain that a lie must exceed for each, in units of loss."""
        return self.population.effort[self.rows]

    def best_response(self, forecast: Forecast | None = None) -> Reported:
        """Their best reports against a forecast; this round's by default."""
        forecast, truths = forecast or self.forecast, self.population.x
        if not forecast.worth_acting_on:
            return Reported(self.x, TRUTH)
        codes = np.array([self.population.code(lie.name) for lie in self.group.lies])
        reports, effort = np.empty((len(self.rows), truths.shape[1])), self.effort

        def respond(part: slice) -> Ints:
            people = self.population.users.take(self.rows[part])
            taste = self.population.taste[self.rows[part]]
            x, (liars, choice) = people.x, forecast.liars(people, taste, effort[part])
            reports[part], family = x, np.full(len(x), TRUTH)
            reports[part][liars] = self.limits.reports(x[liars], choice.moves)
            family[liars] = codes[choice.family]
            return family

        parts = batches(len(self.rows), truths.shape[1], IN_CACHE)
        return Reported(reports, np.concatenate(list(parallel.locally(respond, parts))))


class Behaviour(Kind):
    """How a group's users choose their reports. Subclass it and define `revise` to add your own.

    Examples
    --------
    >>> class Boast(sl.Behaviour):
    ...     def revise(self, turn):
    ...         return 2 * turn.x
    >>> model = sl.Model(sl.Scenario(users={"behaviour": Boast(), "revise": 1.0}))
    >>> model.step()
    >>> model.users[0].lying
    True
    """

    role: ClassVar[str] = "behaviour"

    def revise(self, turn: Turn) -> Floats | Reported:
        """Choose reports.

        Parameters
        ----------
        turn : Turn
            The users who choose again in this round, and what they know.

        Returns
        -------
        ndarray
            Their new reports, shaped like `turn.x`; or what `turn.best_response()` returns.
        """
        raise InputError(f"the behaviour {self.name} should define revise(turn)")

    def decide(self, turn: Turn) -> Reported:
        """What `revise` returns, checked. A new lie that names no family counts as `other`."""
        told, population = self.revise(turn), turn.population
        if isinstance(told, Reported) and self.built_in:
            return told
        shape, source = (len(turn.rows), population.x.shape[1]), f"the behaviour {self.name}"
        if isinstance(told, Reported):
            return Reported(checked_reports(told.reports, shape, source), told.family)
        reports = checked_reports(told, shape, source)
        kept = (reports == population.reports[turn.rows]).all(axis=1)
        return Reported(
            reports, np.where(kept, population.family[turn.rows], population.code(OTHER))
        )
