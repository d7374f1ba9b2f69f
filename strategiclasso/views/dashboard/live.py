"""The model behind the dashboard, which SolaraViz builds anew from flat keywords at each Reset."""

import threading
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from strategiclasso.equilibrium.verdict import FITS_TO_CERTIFY, GameVerdict, judge
from strategiclasso.game.game import Game
from strategiclasso.runtime import parallel
from strategiclasso.runtime.arrays import Floats
from strategiclasso.runtime.errors import InputError
from strategiclasso.scenario import files
from strategiclasso.scenario.scenario import Scenario
from strategiclasso.simulation.ending import Ending
from strategiclasso.simulation.model import Model
from strategiclasso.views.dashboard.controls import adjusted


@dataclass
class _Offer:
    """What the server was started with."""

    scenarios: dict[str, Scenario] = field(default_factory=dict)
    jobs: int | None = None


_offer = _Offer()


def offer(name: str, scenario: Scenario, jobs: int | None) -> None:
    """Put a scenario at the head of the list, in place of a bundled one of that name."""
    with parallel.workers(jobs):  # refuses a bad number of jobs
        _offer.scenarios, _offer.jobs = {name: scenario}, jobs


def names() -> list[str]:
    """The scenarios to choose from."""
    return list(dict.fromkeys([*_offer.scenarios, *files.bundled()]))


def named(name: str) -> Scenario:
    """One of those scenarios."""
    return _offer.scenarios.get(name) or Scenario.load(files.bundled()[name])


@dataclass(frozen=True, eq=False)
class Snapshot:
    """What the panels show of one round. They may be drawn while the next is being played."""

    rounds: pd.DataFrame
    coef: Floats
    judgement: GameVerdict
    ending: Ending | None


class LiveModel(Model):
    """A model that keeps a verdict up to date, and shows bad input instead of raising it."""

    def __init__(self, source: str = "default", **kwargs: Any) -> None:
        """`kwargs` are the values of the controls."""
        self.problem, self._judged = "", dict[Game, GameVerdict]()
        self.snapshot: Snapshot | None = None
        self._lock = threading.Lock()
        try:
            super().__init__(adjusted(named(source), kwargs))
        except InputError as error:
            super().__init__(named(source))
            self.problem, self.running = str(error), False
        self.step()

    def step(self) -> None:
        """Play a round, and judge its statistician."""
        with self._lock, parallel.workers(_offer.jobs):
            try:
                if self.running:
                    super().step()
                    self.snapshot = self._snapshot()
            except InputError as error:
                self.problem, self.running = str(error), False

    def _snapshot(self) -> Snapshot:
        game = self.schedule.game(self.round - 1)
        if game not in self._judged:
            budget = min(self.schedule.scenario.budget, FITS_TO_CERTIFY)
            self._judged = {game: judge(game, budget=budget)[0]}
        ending = None if self.running else self.ending
        return Snapshot(self.rounds, self.statistician.coef, self._judged[game], ending)

    def close(self) -> None:
        """Release the agents, once any round under way has ended."""
        with self._lock:
            super().close()
