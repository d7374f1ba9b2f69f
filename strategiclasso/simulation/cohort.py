"""Groups in play: who their members are, what they expect, and when they choose again."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from strategiclasso.incentives.experiment import Experiment
from strategiclasso.incentives.game import Game
from strategiclasso.incentives.tolerance import is_estimated, threshold_of
from strategiclasso.runtime.arrays import Bools, Ints
from strategiclasso.runtime.seeds import Seed, stream
from strategiclasso.scenario.events import Invasion
from strategiclasso.scenario.groups import GroupOptions
from strategiclasso.simulation.schedule import Schedule
from strategiclasso.strategies.behaviours import Turn
from strategiclasso.strategies.behaviours.forecast import Forecast, imagine
from strategiclasso.strategies.behaviours.population import IN_A_TURN, Population, Told, batches
from strategiclasso.world import Rows


@dataclass(eq=False)
class Cohort:
    """One group during a run."""

    group: GroupOptions
    members: slice
    stake: float
    forecast: Forecast = field(init=False, repr=False)
    memory: dict[str, Any] = field(default_factory=dict, repr=False)

    def renew_effort(self, population: Population) -> None:
        """Where effort is the tolerance, a share of the loss, let it follow the latest forecast."""
        tolerance = self.forecast.game.tolerance
        if self.group.effort is None and is_estimated(tolerance):
            loss = self.forecast.held_out.truthful_loss
            population.effort[self.members] = threshold_of(tolerance, self.stake, loss)

    def invade(self, invasion: Invasion, population: Population, rng: np.random.Generator) -> Ints:
        """Turn a share of the members into invaders, and give their rows."""
        count = self.group.count
        rows = self.members.start + rng.choice(count, round(invasion.share * count), replace=False)
        for part in batches(len(rows), population.x.shape[1], IN_A_TURN):
            batch = rows[part]
            reports = invasion.reports(population.limits, population.x[batch])
            population.tell(batch, Told(reports, population.code(invasion.lie)), self.group.cost)
        population.stubborn[rows] = invasion.stubborn
        return rows

    def decisions(
        self, population: Population, free: Bools, number: int, rng: np.random.Generator
    ) -> Iterator[tuple[Ints, Told]]:
        """The new reports of those members who revise in this round, batch by batch."""
        revising = (rng.random(self.group.count) < self.group.revise) & free[self.members]
        revisers = self.members.start + np.flatnonzero(revising)
        for part in batches(len(revisers), population.x.shape[1], IN_A_TURN):
            rows = revisers[part]
            turn = Turn(
                number, rng, population, rows, self.group, self.members, self.forecast, self.memory
            )
            yield rows, self.group.behaviour.decide(turn)


def populate(schedule: Schedule, seed: Seed) -> tuple[list[Cohort], Population]:
    """Draw every group's users, all of them truthful."""
    scenario, world = schedule.scenario, schedule.world
    users = Rows.of(np.empty((schedule.users, world.p)))
    cohorts, effort = [], np.empty(schedule.users)
    for place, (group, at) in enumerate(zip(scenario.users, schedule.members, strict=True)):
        cohorts.append(Cohort(group, at, group.prior.stake(world)))
        users.put(at, world.draw_users(stream(*seed, "users", place), group.count))
        stake, rng = cohorts[-1].stake, stream(*seed, "effort", place)
        effort[at] = group.efforts(rng, stake, threshold_of(scenario.tolerance, stake, 0.0))
    return cohorts, Population(schedule.limits, users, effort, schedule.families)


def forecast(
    cohorts: Sequence[Cohort], game: Game, experiment: Experiment, fits: int, seed: Seed
) -> None:
    """Give each group a fresh forecast of the experiment.

    Groups with one prior share their fits, and with the same lies and cost also their plan.
    """
    priors = [cohort.group.prior for cohort in cohorts]
    stances = [cohort.group.stance for cohort in cohorts]
    for place, cohort in enumerate(cohorts):
        believer, twin = priors.index(priors[place]), stances.index(stances[place])
        if twin < place:
            cohort.forecast = cohorts[twin].forecast
        elif believer < place:
            cohort.forecast = replace(cohorts[believer].forecast, group=cohort.group)
        else:
            blocks = imagine(experiment, cohort.group.prior, fits, seed)
            cohort.forecast = Forecast(blocks, game, cohort.group, seed)
