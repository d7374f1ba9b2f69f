"""The Mesa model: a statistician and her users, round after round."""

import os
from dataclasses import replace
from typing import Any

import mesa
import numpy as np
import pandas as pd
from mesa.model import RNGLike, SeedLike

from strategiclasso.equilibrium.fixed_point import RUNAWAY
from strategiclasso.game.experiment import Feedback
from strategiclasso.runtime import parallel
from strategiclasso.runtime.arrays import Bools
from strategiclasso.runtime.errors import InputError
from strategiclasso.runtime.seeds import stream
from strategiclasso.scenario.scenario import Scenario, as_scenario
from strategiclasso.simulation import record
from strategiclasso.simulation.agents import Statistician, User
from strategiclasso.simulation.cohort import forecast, populate
from strategiclasso.simulation.ending import Ending, ending
from strategiclasso.simulation.schedule import Schedule, Stage

DEFAULT = sentinel("DEFAULT")
"""In place of `rng`: the scenario's own seed. To Mesa, None means a fresh one."""


def _seed_from(rng: SeedLike | RNGLike | None) -> int:
    if isinstance(rng, int | np.integer):
        return int(rng)
    return int(np.random.default_rng(rng).integers(2**62))


class Model(mesa.Model):
    """One play of a scenario's rounds. `step` plays one round, and `run_model` all the rest.

    Parameters
    ----------
    scenario : Scenario, path or str
        A scenario, its file, or the name of a bundled one.
    rng : int or Generator, optional
        Mesa's seed, in place of the scenario's. None takes a fresh one.
    replicate : int
        Which of the seed's independent plays this is.
    user_class : type
        A subclass of `User`.

    Examples
    --------
    >>> model = sl.Model("default", rng=1)
    >>> model.step()
    >>> model.round, 0 <= model.deviation_rate <= 1
    (1, True)
    """

    def __init__(
        self,
        scenario: Scenario | Schedule | str | os.PathLike[str] = "default",
        *,
        rng: SeedLike | RNGLike | DEFAULT | None = DEFAULT,
        replicate: int = 0,
        user_class: type[User] = User,
    ) -> None:
        schedule = scenario if isinstance(scenario, Schedule) else Schedule(as_scenario(scenario))
        seed = schedule.scenario.seed if rng is DEFAULT else _seed_from(rng)
        super().__init__(rng=seed + replicate)  # for a subclass's own draws
        self.schedule, self.world, self.replicate = schedule, schedule.world, replicate
        self.round = 0
        """The next round to be played."""
        self.ran_away = False
        """Whether play stopped because lies grew without bound."""
        self._streams = (seed, "rounds", replicate)
        self._forecast_of: tuple[Any, ...] = ()
        self._users_step = user_class.step is not User.step
        with parallel.workers():
            self.cohorts, self.population = populate(schedule, self._streams)
        self.statistician = Statistician(self)
        self.users = [
            user_class(self, cohort, row)
            for cohort in self.cohorts
            for row in range(cohort.members.start, cohort.members.stop)
        ]
        self.datacollector = record.collector(self.population)

    def step(self) -> None:
        """Play one round."""
        if self.ran_away:
            return
        with parallel.workers():
            invaders = self.invade()
            self.refit()
            self.forecast()
            self.revise(~(invaders | self.population.stubborn))
            self.serve()
            self.record()
        self.round += 1
        sizes = self.datacollector.tables["rounds"]["lie_size"][-len(self.cohorts) :]
        self.ran_away = bool(max(sizes) > RUNAWAY)
        self.running = not self.ran_away and self.round < self.schedule.scenario.rounds

    def invade(self) -> Bools:
        """Start this round's invasions, and say who the new invaders are."""
        invaders = np.zeros(len(self.population), dtype=bool)
        for order, invasion in enumerate(self.schedule.invasions(self.round)):
            for place, cohort in enumerate(self.cohorts):
                if invasion.group in (None, cohort.group.name):
                    rng = self.stream("invasion", order, place)
                    invaders[cohort.invade(invasion, rng)] = True
        return invaders

    def refit(self) -> None:
        """Let the statistician fit a fresh sample, in which users have their latest reports."""
        experiment = self.schedule.game(self.round).experiment
        if share := self.stage.statistician.feedback:
            feedback = Feedback(share, self.population.users, self.population.reports)
            experiment = replace(experiment, feedback=feedback)
        self.statistician.refit(experiment, self.stream("sample"), self.stream("procedure"))

    def forecast(self) -> None:
        """Let users simulate the statistician, unless all that she depends on is as it was."""
        game, feedback = self.schedule.game(self.round), self.stage.statistician.feedback
        state = game, feedback, self.population.changes if feedback else 0
        if state != self._forecast_of:
            fits = self.schedule.scenario.round_fits or self.stage.usual_fits
            seed = (*self._streams, self.round, "fits")
            forecast(self.cohorts, game, self.statistician.experiment, fits, seed)
            self._forecast_of = state
            for cohort in self.cohorts:
                cohort.renew_effort()

    def revise(self, free: Bools) -> None:
        """Let a share of the `free` users choose again, all at the same moment."""
        decisions = [
            (rows, told, cohort.group.cost)
            for place, cohort in enumerate(self.cohorts)
            for rows, told in cohort.decisions(free, self.round, self.stream("revise", place))
        ]
        for decision in decisions:
            self.population.tell(*decision)
        if self._users_step:
            for user in self.users:
                user.step()

    def serve(self) -> None:
        """Turn reports into options and losses."""
        predict, population = self.statistician.predict, self.population
        told, true = predict(population.reports), predict(population.x)
        for cohort in self.cohorts:
            at = cohort.members
            population.receive(at, cohort.group.wants, told[at], true[at])

    def record(self) -> None:
        """Write down the round that has just been served."""
        data, label = self.datacollector, self.stage.statistician.label
        when = {"replicate": self.replicate, "round": self.round, "statistician": label}
        for cohort in self.cohorts:
            data.add_table_row("rounds", when | record.round_row(self.statistician, cohort))
        for row in self.schedule.traced if self.replicate == 0 else ():
            data.add_table_row("traces", {"round": self.round} | record.trace_row(self.users[row]))
        data.collect(self)

    def stream(self, *purpose: int | str) -> np.random.Generator:
        """This round's generator for one purpose. The model carries no random state."""
        return stream(*self._streams, self.round, *purpose)

    @property
    def stage(self) -> Stage:
        """The sample's size and the statistician's options in the round to be played."""
        return self.schedule.stage(self.round)

    @property
    def deviation_rate(self) -> float:
        """The share of all users whose report is not the truth."""
        return float(np.count_nonzero(self.population.lie_size) / len(self.population))

    @property
    def lie_size(self) -> float:
        """The liars' mean distance from the truth, in standard deviations."""
        sizes = self.population.lie_size
        return float(sizes.sum() / (np.count_nonzero(sizes) or 1))

    @property
    def loss(self) -> float:
        """The mean loss of all users in the latest round."""
        return float(self.population.loss.mean())

    @property
    def rounds(self) -> pd.DataFrame:
        """A row for each round so far and each group."""
        return self.datacollector.get_table_dataframe("rounds")

    @property
    def traces(self) -> pd.DataFrame:
        """A row for each round so far and each traced user."""
        return self.datacollector.get_table_dataframe("traces")

    @property
    def ending(self) -> Ending:
        """How play has ended so far."""
        if not self.round:
            raise InputError("there is no ending before the first step")
        events = [e.round for e in self.schedule.scenario.events if e.round < self.round]
        return ending(self.rounds, since=max(events, default=0))

    def close(self) -> None:
        """Release the agents and their arrays now, without waiting for the garbage collector.

        `rounds`, `traces` and `ending` remain.
        """
        self.running = False
        self.remove_all_agents()
        for name in ("users", "statistician", "cohorts", "population", "_forecast_of"):
            self.__dict__.pop(name, None)
