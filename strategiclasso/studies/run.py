"""`run`: play the rounds, and give the verdicts on the first round and the last."""

import functools
import os
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

import pandas as pd

from strategiclasso.equilibrium.group_verdict import Verdict
from strategiclasso.equilibrium.verdict import GameVerdict, judge
from strategiclasso.runtime import parallel, progress
from strategiclasso.runtime.decisions import decision
from strategiclasso.runtime.parallel import checkpoint
from strategiclasso.scenario.scenario import Scenario, as_scenario
from strategiclasso.simulation.ending import Ending, Outcome
from strategiclasso.simulation.replies import Replies
from strategiclasso.simulation.schedule import Schedule
from strategiclasso.studies.result import Result
from strategiclasso.studies.solve.accounts import losses
lazy from strategiclasso.simulation.model import Model

_Play = tuple[pd.DataFrame, pd.DataFrame, Ending]
_SIDE_BY_SIDE = 10_000_000  # numbers in a population, past which replicates take turns in memory


@dataclass(frozen=True)
class RestMark:
    """One group at the rest point."""

    group: str
    deviation_rate: float
    loss: float


@dataclass(frozen=True, repr=False)
class Run(Result):
    """What happened over the rounds, and whether truth-telling was an equilibrium."""

    command: ClassVar[str] = "run"
    scenario: Scenario
    rounds: pd.DataFrame
    """A row for each replicate, round and group."""
    traces: pd.DataFrame
    """A row for each round and traced user of the first replicate."""
    endings: tuple[Ending, ...]
    """One for each replicate."""
    first: GameVerdict
    """The verdict on the first round's statistician, if everybody else is truthful."""
    last: GameVerdict
    """The same for the last round that was played."""
    rest: tuple[RestMark, ...]
    """Under feedback: where best replies come to rest. Empty if they do not."""
    survives: bool | None
    """Under feedback: false if those who find lying worth their effort push the others' regret past
    the tolerance, given rounds enough."""

    @property
    def passes_gate(self) -> bool:
        """Whether the last round's verdict passes, and honesty lasted and will last."""
        honest = self.ending == "settled_at_truth" and self.survives is not False
        return honest and self.last.passes_gate

    @property
    def played(self) -> bool:
        return True

    @decision
    def verdict(self) -> Verdict:
        """The last round's verdict."""
        return self.last.verdict

    @decision
    def ending(self) -> Outcome:
        """How most replicates ended."""
        return Counter(each.outcome for each in self.endings).most_common(1)[0][0]


def _play_once(
    schedule: Schedule, replicate: int, advance: progress.Advance = lambda rounds: None
) -> _Play:
    model = Model(schedule, replicate=replicate)
    try:
        while model.running:
            checkpoint()
            model.step()
            advance(1)
        return model.rounds, model.traces, model.ending
    finally:
        model.close()


def _play_all(schedule: Schedule) -> list[_Play]:
    scenario = schedule.scenario
    if scenario.replicates == 1 or schedule.users * (schedule.world.p + 30) > _SIDE_BY_SIDE:
        with progress.task("Rounds", scenario.rounds * scenario.replicates) as advance:
            return [_play_once(schedule, each, advance) for each in range(scenario.replicates)]
    with progress.task("Replicates", scenario.replicates) as advance:
        # Assembled here, each game is shared by all the replicates.
        games = [schedule.game(number) for number in range(scenario.rounds)]
        plays = []
        for played in parallel.distribute(
            functools.partial(_play_once, schedule),
            range(scenario.replicates),
            processes=any(game.experiment.holds_gil for game in games),
        ):
            plays.append(played)
            advance(1)
    return plays


def _rest(schedule: Schedule) -> tuple[tuple[RestMark, ...], bool | None]:
    if not schedule.stage(schedule.scenario.rounds - 1).statistician.feedback:
        return (), None
    replies = Replies(schedule, "solve")
    point = replies.rest_from(replies.honesty)
    if point.course != "rest":
        return (), replies.honesty_survives(point)
    loss, lying = losses(replies, point.moves, replies.fits).loss, point.moves.any(axis=1)
    marks = (
        RestMark(
            each.group.name, float(lying[each.members].mean()), float(loss[each.members].mean())
        )
        for each in replies.cohorts
    )
    return tuple(marks), replies.honesty_survives(point)


def _rounds(plays: Sequence[_Play]) -> pd.DataFrame:
    return pd.concat([rounds for rounds, _, _ in plays], ignore_index=True)


def play(
    scenario: Scenario | str | os.PathLike[str] = "default", *, jobs: int | None = None
) -> pd.DataFrame:
    """The rounds alone, without verdicts: a row for each replicate, round and group."""
    schedule = Schedule(as_scenario(scenario))
    with parallel.workers(jobs):
        return _rounds(_play_all(schedule))


def run(
    scenario: Scenario | str | os.PathLike[str] = "default",
    *,
    replicates: int | None = None,
    trace: int | Sequence[int] | None = None,
    jobs: int | None = None,
) -> Run:
    """Play the rounds, then judge the statistician of the first round and of the last.

    Parameters
    ----------
    scenario : Scenario, path or str
        A scenario, its file, or the name of a bundled one.
    replicates, trace : optional
        Replace the scenario's keys of these names.
    jobs : int, optional
        The number of workers; all cores by default.

    Returns
    -------
    Run
        `verdict`, `ending`, and the DataFrames `rounds` and `traces`.

    Examples
    --------
    >>> played = sl.run(sl.Scenario(rounds=3, world={"n": 30, "beta": [1.0, 0.0, 0.0]}))
    >>> played.rounds["round"].unique().tolist()
    [0, 1, 2]
    """
    scenario = as_scenario(scenario)
    given = {"replicates": replicates, "trace": trace}
    if changes := {key: value for key, value in given.items() if value is not None}:
        scenario = scenario.replace(changes)
    schedule = Schedule(scenario)
    with parallel.workers(jobs):
        plays = _play_all(schedule)
        endings = tuple(ending for _, _, ending in plays)
        opening, closing = schedule.game(0), schedule.game(max(e.rounds for e in endings) - 1)
        first, _ = judge(opening, budget=scenario.budget)
        last = first if closing is opening else judge(closing, budget=scenario.budget)[0]
        rest, survives = _rest(schedule)
    survives = survives and last.verdict != "not_equilibrium"
    return Run(scenario, _rounds(plays), plays[0][1], endings, first, last, rest, survives)
