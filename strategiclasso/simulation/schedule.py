"""What each round holds in store: the sample's size and the statistician, after all events.

Everything is checked against the limits before the first round is played.
"""

import itertools
from dataclasses import dataclass, replace

import numpy as np

from strategiclasso.equilibrium.verdict import FEWEST_FITS
from strategiclasso.game.game import Game
from strategiclasso.game.lies import Lie
from strategiclasso.runtime import progress
from strategiclasso.runtime.errors import InputError, nearest
from strategiclasso.runtime.options import explained, under
from strategiclasso.scenario.events import Invasion, SampleChange
from strategiclasso.scenario.groups import MOST_USERS
from strategiclasso.scenario.scenario import Scenario
from strategiclasso.scenario.statistician import StatisticianOptions
from strategiclasso.scenario.world import check_size

MOST_USER_CELLS = 200_000_000
"""Users × attributes."""
_BYTES_A_USER, _BYTES_A_CELL = 500, 24
MOST_RECORDS = 2_000_000
"""Rows of the rounds table, and of the trace."""


@dataclass(frozen=True)
class Stage:
    """The statistician's side of one round."""

    n: int
    statistician: StatisticianOptions

    @property
    def usual_fits(self) -> int:
        """A forecast that will serve many rounds can afford more fits, and needs them."""
        if not self.statistician.estimator.is_affine:
            return FEWEST_FITS
        return 400 if self.statistician.growth or self.statistician.feedback else 2000


class Schedule:
    """A scenario's rounds. Replicates share one, so that each game is assembled once."""

    def __init__(self, scenario: Scenario) -> None:
        self.scenario, self.world = scenario, scenario.build_world()
        self.limits = scenario.reports.limits(self.world)
        ends = np.cumsum([0, *(group.count for group in scenario.users)]).tolist()
        self.members = [slice(*span) for span in itertools.pairwise(ends)]
        """Each group's rows in the population."""
        self.users: int = ends[-1]
        self._check_users()
        users_bytes = self.users * (_BYTES_A_USER + _BYTES_A_CELL * self.world.p)
        progress.needs_memory(users_bytes, "Fewer users need less.")
        self.traced = self._traced()
        self._check_events()
        self._stages: list[Stage] = []
        self._games: dict[int, list[tuple[StatisticianOptions, Game]]] = {}
        self.stage(scenario.rounds - 1)

    def _check_users(self) -> None:
        scenario, p = self.scenario, self.world.p
        if self.users > MOST_USERS or self.users * p > MOST_USER_CELLS:
            raise InputError(
                f"users.count: {self.users:,} users with {p:,} attributes are too many; the limits "
                f"are {MOST_USERS:,} users and {MOST_USER_CELLS:,} users × attributes"
            )
        if scenario.rounds * scenario.replicates * len(scenario.users) > MOST_RECORDS:
            raise InputError(f"rounds × replicates × groups should be at most {MOST_RECORDS:,}")

    def _traced(self) -> list[int]:
        wanted = self.scenario.trace
        if isinstance(wanted, int):
            wanted = [row for at in self.members for row in range(at.start, at.stop)[:wanted]]
        if max(wanted, default=0) >= self.users:
            raise InputError(f"trace: the users are numbered 0 to {self.users - 1:,}")
        if len(wanted) * self.scenario.rounds > MOST_RECORDS:
            raise InputError(f"trace: traced users × rounds should be at most {MOST_RECORDS:,}")
        return sorted(set(wanted))

    def _check_events(self) -> None:
        names = [group.name for group in self.scenario.users]
        for place, event in enumerate(self.scenario.events):
            if isinstance(event, Invasion) and event.group not in (None, *names):
                hint = nearest(str(event.group), names)
                raise InputError(f"events[{place}].group: there is no '{event.group}'; {hint}")

    def _next_stage(self) -> Stage:
        number, scenario = len(self._stages), self.scenario
        last = self._stages[-1] if number else Stage(scenario.world.n, scenario.statistician)
        statistician = last.statistician
        n, cause = last.n + statistician.growth * (number > 0), "statistician.growth"
        for place, event in enumerate(scenario.events):
            if event.round == number and not isinstance(event, Invasion):
                cause = f"events[{place}]"
                with under(cause), explained():
                    statistician = StatisticianOptions(**dict(statistician) | event.changes)
                if isinstance(event, SampleChange):
                    n = event.n or n
        if n != last.n or statistician is not last.statistician:
            with under(f"{cause}, in round {number}"):
                check_size(n, self.world.p)
                statistician.require(self.world, n, scenario.users)
        return Stage(n, statistician)

    def stage(self, number: int) -> Stage:
        """The stage of a round, which may be beyond the scenario's last."""
        while len(self._stages) <= number:
            self._stages.append(self._next_stage())
        return self._stages[number]

    def game(self, number: int) -> Game:
        """A round's game among honest users. Rounds with one n and one procedure share it."""
        stage = self.stage(number)
        procedure = stage.statistician
        if not self.scenario.world.users_differ:  # honest users are then like any other rows
            procedure = procedure.model_copy(update={"feedback": 0.0})
        known = self._games.setdefault(stage.n, [])
        for other, game in known:
            if other == procedure:
                return game
        game = self.scenario.model_copy(update={"statistician": stage.statistician}).game(stage.n)
        experiment = replace(game.experiment, world=self.world)  # one world serves every round
        known.append((procedure, replace(game, experiment=experiment, limits=self.limits)))
        return known[-1][1]

    def invasions(self, number: int) -> list[Invasion]:
        """Those that start in a round."""
        return [e for e in self.scenario.events if isinstance(e, Invasion) and e.round == number]

    @property
    def lies(self) -> list[Lie]:
        """Every family of lies that a group or an invader may tell."""
        scenario = self.scenario
        invaders = [Lie.parse(each.lie) for each in scenario.events if isinstance(each, Invasion)]
        return [lie for group in scenario.users for lie in group.lies] + invaders
