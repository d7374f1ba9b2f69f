"""The game after a scenario's last event, as one function from users' moves to their best replies.

The users and the random numbers behind their forecasts are the same at every call. Stubborn
invaders keep their lie, `truthful` groups stay honest, and all others are best-responders.
"""

from dataclasses import replace

import numpy as np

from strategiclasso.equilibrium.fixed_point import FixedPoint, fixed_point
from strategiclasso.game.experiment import Experiment, Feedback
from strategiclasso.game.tolerance import threshold_of
from strategiclasso.response.blocks import is_quadratic
from strategiclasso.runtime import parallel
from strategiclasso.runtime.arrays import IN_CACHE, Floats, batches
from strategiclasso.runtime.seeds import stream
from strategiclasso.scenario.events import Invasion
from strategiclasso.scenario.scenario import Scenario
from strategiclasso.simulation.cohort import Cohort, forecast, populate
from strategiclasso.simulation.schedule import Schedule
from strategiclasso.strategies.behaviours.responders import AlwaysTruthful

PRECISION = 0.003
"""The last step of the iteration, as a share of the lies' size."""

_NUMBERS, _FEWEST_USERS, _MOST_USERS, _USERS_IF_SLOW = 100_000, 2000, 100_000, 256
_FEWEST_IN_A_GROUP = 32


def _resized(scenario: Scenario, users: int) -> Scenario:
    """With about so many users, in the same proportions. `count` is how many play in rounds."""
    total = sum(group.count for group in scenario.users)
    counts = (max(round(users * g.count / total), _FEWEST_IN_A_GROUP) for g in scenario.users)
    groups = [
        g.model_copy(update={"count": k}) for g, k in zip(scenario.users, counts, strict=True)
    ]
    return scenario.model_copy(update={"users": groups, "trace": 0})


class Replies:
    """One population of users. Another `name` gives other users and other fits."""

    def __init__(self, schedule: Schedule, name: str) -> None:
        scenario, last = schedule.scenario, schedule.scenario.rounds - 1
        self.game, stage, self.seed = (
            schedule.game(last),
            schedule.stage(last),
            (scenario.seed, name),
        )
        self.share, self.fits = stage.statistician.feedback, scenario.round_fits or stage.usual_fits
        slow = any(
            g.cost.function or not is_quadratic(self.game.experiment, g.wants)
            for g in scenario.users
        )
        users = int(np.clip(_NUMBERS // schedule.world.p, _FEWEST_USERS, _MOST_USERS))
        resized = Schedule(_resized(scenario, _USERS_IF_SLOW if slow else users))
        self.cohorts, self.population = populate(resized, self.seed)
        for order, event in enumerate(scenario.events):
            if isinstance(event, Invasion) and event.stubborn and event.round <= last:
                for place, cohort in enumerate(self.cohorts):
                    if event.group in (None, cohort.group.name):
                        cohort.invade(event, stream(*self.seed, "invasion", order, place))
        self.free = ~self.population.stubborn
        for cohort in self.cohorts:
            self.free[cohort.members] &= not isinstance(cohort.group.behaviour, AlwaysTruthful)
        self.honesty = self.game.limits.moves_to(self.population.x, self.population.reports)
        """The moves with which play starts."""

    def experiment(self, moves: Floats) -> Experiment:
        """The statistician, whose sample holds users with these moves."""
        if not self.share:
            return self.game.experiment
        reports = self.population.x + moves * self.game.world.scale
        return replace(
            self.game.experiment, feedback=Feedback(self.share, self.population.users, reports)
        )

    def foresee(self, moves: Floats) -> None:
        """Let each group forecast the statistician who is trained on these moves."""
        forecast(self.cohorts, self.game, self.experiment(moves), self.fits, (*self.seed, "fits"))
        for cohort in self.cohorts:
            cohort.renew_effort()

    def following(self, cohorts: list[Cohort]) -> Floats:
        """The moves of this population, if it follows these cohorts' forecasts."""
        moves, population = self.honesty.copy(), self.population
        for own, leader in zip(self.cohorts, cohorts, strict=True):
            own.forecast = leader.forecast
            own.renew_effort()
            rows = own.members.start + np.flatnonzero(self.free[own.members])
            if len(rows) and own.forecast.worth_acting_on:
                for part in batches(len(rows), moves.shape[1], 4 * IN_CACHE):
                    at = rows[part]
                    people = population.users.take(at), population.taste[at], population.effort[at]
                    liars, choice = own.forecast.liars(*people)
                    moves[at[liars]] = choice.moves
        return moves

    def __call__(self, moves: Floats) -> Floats:
        parallel.checkpoint()
        self.foresee(np.where(self.free[:, None], moves, self.honesty))
        return self.following(self.cohorts)

    def rest_from(self, start: Floats, precision: float = PRECISION) -> FixedPoint:
        """Where best replies lead. The cohorts keep the last forecasts."""
        if not self.share:  # nothing depends on what others report
            return FixedPoint(self(start), "rest")
        return fixed_point(self, np.where(self.free[:, None], start, self.honesty), precision)

    def honesty_survives(self, reached: FixedPoint) -> bool:
        """Whether, at the point just reached, the liars leave everybody's regret tolerable."""

        def tolerable(cohort: Cohort) -> bool:
            loss = cohort.forecast.split.held_out.truthful_loss(
                self.game.limits, cohort.group.wants
            )
            return cohort.forecast.regret.mean <= threshold_of(
                self.game.tolerance, cohort.stake, loss
            )

        return reached.course != "escalating" and all(map(tolerable, self.cohorts))
