"""One policy's rounds on the dashboard, played one at a time and kept afterwards."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from strategiclasso.equilibrium.verdict import FITS_TO_CERTIFY, GameVerdict, judge
from strategiclasso.game.game import Game
from strategiclasso.runtime.arrays import Floats
from strategiclasso.scenario.scenario import Scenario
from strategiclasso.simulation.ending import Ending
from strategiclasso.simulation.model import Model
from strategiclasso.simulation.schedule import Schedule
from strategiclasso.views.dashboard.form import players
from strategiclasso.views.dashboard.trial import Trial

_ROUNDS_AFTER_AN_EVENT = 10


@dataclass(frozen=True, eq=False)
class Snapshot:
    """A play after one of its rounds. It is shown while the next is being played."""

    played: int
    rounds: pd.DataFrame
    coef: Floats
    game: Game
    ending: Ending | None
    """None while there are rounds to come."""


@dataclass(eq=False)
class Play:
    """The page reads it at any time; only the session's worker computes with it."""

    policy: str
    settings: dict[str, str]
    """What was typed, by field."""
    schedule: Schedule
    colour: str
    snapshot: Snapshot | None = None
    problem: str = ""
    until: int = 0
    """The number of rounds that it is asked to have played."""
    _model: Model | None = None
    _verdicts: dict[Game, GameVerdict] = field(default_factory=dict)
    _trials: dict[Game, Trial] = field(default_factory=dict)

    @property
    def scenario(self) -> Scenario:
        """With the events that were added in mid-play, so that `run` repeats it."""
        return self.schedule.scenario

    @property
    def played(self) -> int:
        """The rounds so far."""
        return self.snapshot.played if self.snapshot else 0

    @property
    def is_over(self) -> bool:
        """Whether no round can follow."""
        now = self.snapshot
        ended = now and now.ending and (now.ending.stopped or now.played >= self.scenario.rounds)
        return bool(self.problem or ended)

    @property
    def is_due(self) -> bool:
        """Whether it waits for a round."""
        return self.played < self.until and not self.is_over

    @property
    def verdict(self) -> GameVerdict | None:
        """On the latest round's statistician; None until it is computed."""
        return self._verdicts.get(self.snapshot.game) if self.snapshot else None

    @property
    def trial(self) -> Trial | None:
        """Against the latest round's statistician; None until it is computed."""
        return self._trials.get(self.snapshot.game) if self.snapshot else None

    def with_event(self, event: dict[str, Any]) -> Schedule:
        """The schedule with one more event, in the next round."""
        scenario = self.scenario
        events = [*scenario.events, event | {"round": self.played}]
        rounds = max(scenario.rounds, self.played + _ROUNDS_AFTER_AN_EVENT)
        return Schedule(scenario.replace({"rounds": rounds, "events": events}))

    def advance(self) -> None:
        """Play a round. After an interruption or a new event, the earlier ones are replayed."""
        model, self._model, schedule = self._model, None, self.schedule
        if model is None or model.schedule is not schedule:
            model = Model(schedule)
        while model.round <= self.played and model.running:
            model.step()
        ending = None if model.running else model.ending
        game = schedule.game(model.round - 1)
        self.snapshot = Snapshot(model.round, model.rounds, model.statistician.coef, game, ending)
        self._model = model if model.running else None

    def release(self) -> None:
        """Free the users' arrays. What was played stays."""
        self.until, self._model = 0, None

    def judge(self) -> None:
        """Compute `verdict`."""
        assert self.snapshot
        game, budget = self.snapshot.game, min(self.scenario.budget, FITS_TO_CERTIFY)
        self._verdicts = {game: judge(game, budget=budget)[0]}

    def prepare_trial(self) -> None:
        """Compute `trial`, for the first group that is free to lie."""
        assert self.snapshot
        game = self.snapshot.game
        self._trials = {game: Trial.of(game, game.groups[min(players(self.scenario))])}

    def fail(self, problem: str) -> None:
        """Stop for good, and keep what was played."""
        self.problem = problem


def labels(plays: Sequence[Play]) -> list[str]:
    """Each play's policy, the settings in which the plays differ, and its events."""
    differing = [
        key
        for key in (plays[0].settings if plays else ())
        if len({play.settings[key] for play in plays}) > 1
    ]
    if "scenario" in differing:  # scenarios differ in everything; name what was changed in one
        differing = ["scenario"] + [
            key
            for key in differing
            if any(
                one.settings["scenario"] == other.settings["scenario"]
                and one.settings[key] != other.settings[key]
                for one in plays
                for other in plays
            )
        ]
    with_events = len({repr(play.scenario.events) for play in plays}) > 1
    return [
        ", ".join(
            [
                play.policy,
                *(f"{key} = {play.settings[key]}" for key in differing),
                *(f"{e.caption} in round {e.round}" for e in play.scenario.events if with_events),
            ]
        )
        for play in plays
    ]
