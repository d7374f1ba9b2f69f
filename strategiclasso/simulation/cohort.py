"""Groups in play: who their members are, what they expect, and when they choose again."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from strategiclasso.game.experiment import Experiment
from strategiclasso.game.game import Game
from strategiclasso.game.tolerance import is_estimated, threshold_of
from strategiclasso.response.blocks import is_quadratic
from strategiclasso.runtime.arrays import Bools, Ints, batches
from strategiclasso.runtime.seeds import Seed, stream
from strategiclasso.scenario.events import Invasion
from strategiclasso.scenario.groups import GroupOptions
from strategiclasso.simulation.schedule import Schedule
from strategiclasso.strategies.behaviours import Turn
from strategiclasso.strategies.behaviours.forecast import Forecast, simulate_forecast
from strategiclasso.strategies.behaviours.population import IN_A_TURN, Population, Reported
from strategiclasso.world import Rows


@dataclass(eq=False)
class Cohort:
    """One group during a run."""

    group: GroupOptions
    members: slice
    stake: float
    population: Population = field(repr=False)
    """All users of all groups."""
    forecast: Forecast = field(init=False, repr=False)
    memory: dict[str, Any] = field(default_factory=dict, repr=False)

    def renew_effort(self) -> None:
        """Where effort is the tolerance, a share of the loss, let it follow the latest forecast."""
        tolerance, limits = self.forecast.game.tolerance, self.population.limits
        if self.group.effort is None and is_estimated(tolerance):
            loss = self.forecast.split.held_out.truthful_loss(limits, self.group.wants)
            loss += self.population.paid_for_truth[self.members].mean()
            self.population.effort[self.members] = threshold_of(tolerance, self.stake, loss)

    def invade(self, invasion: Invasion, rng: np.random.Generator) -> Ints:
        """Turn a share of the members into invaders, and give their rows."""
        count, population = self.group.count, self.population
        rows = self.members.start + rng.choice(count, round(invasion.share * count), replace=False)
        for part in batches(len(rows), population.x.shape[1], IN_A_TURN):
            batch = rows[part]
            reports = invasion.rule.reports(population.users.take(batch), population.limits)
            population.tell(
                batch, Reported(reports, population.code(invasion.lie)), self.group.cost
            )
        population.stubborn[rows] = invasion.stubborn
        return rows

    def decisions(
        self, free: Bools, number: int, rng: np.random.Generator
    ) -> Iterator[tuple[Ints, Reported]]:
        """The new reports of those members who revise in this round, batch by batch."""
        population = self.population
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
    stakes = [group.stake(world) for group in scenario.users]
    taste, effort = np.empty((2, schedule.users))
    groups = list(zip(scenario.users, schedule.members, stakes, strict=True))
    for place, (group, at, stake) in enumerate(groups):
        users.put(at, world.draw_users(stream(*seed, "users", place), group.count))
        taste[at] = group.wants.tastes(stream(*seed, "tastes", place), group.count)
        threshold = threshold_of(scenario.tolerance, stake, 0.0)
        effort[at] = group.efforts(stream(*seed, "effort", place), stake, threshold)
    population = Population(schedule.limits, users, taste, effort, schedule.lies)
    for group, at, _ in groups:
        disclosure = group.cost.without("function")
        population.paid_for_truth[at] = disclosure.of_truth(users.x[at], schedule.limits)
    return [Cohort(*group, population) for group in groups], population


def forecast(
    cohorts: Sequence[Cohort], game: Game, experiment: Experiment, fits: int, seed: Seed
) -> None:
    """Give each group a fresh forecast of the experiment.

    Groups with one prior share their fits, and with the same lies and cost also their rule.
    """
    priors = [(each.group.prior, is_quadratic(experiment, each.group.wants)) for each in cohorts]
    incentives = [cohort.group.incentives for cohort in cohorts]
    for place, cohort in enumerate(cohorts):
        believer, twin = priors.index(priors[place]), incentives.index(incentives[place])
        if twin < place:
            cohort.forecast = cohorts[twin].forecast
        elif believer < place:
            cohort.forecast = replace(cohorts[believer].forecast, group=cohort.group)
        else:
            blocks = simulate_forecast(experiment, cohort.group, fits, seed)
            cohort.forecast = Forecast(blocks, game, cohort.group, seed)
