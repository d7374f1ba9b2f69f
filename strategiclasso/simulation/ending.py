"""How a run ended, read from each group's deviation rate and size of lies in the closing rounds.

The closing rounds are the later half of those since the last event. These are descriptions of a
finite run by fixed rules, not proofs about its limit.
"""

from dataclasses import dataclass
from typing import Literal, get_args

import numpy as np
import pandas as pd

from strategiclasso.equilibrium.fixed_point import RUNAWAY
from strategiclasso.runtime.arrays import Floats

NEAR_TRUTH = 0.05
"""A deviation rate up to this counts as truth-telling."""

_FEWEST_ROUNDS = 4
_SWING, _DRIFT = 0.15, 0.05  # of the deviation rate
_SIZE_SWING, _SIZE_DRIFT = np.log(2.0), np.log(1.2)  # of the logarithm of the size of lies

Outcome = Literal["settled_at_truth", "settled_with_lying", "unsettled", "cycling", "escalating"]
"""In order: a run has the latest of its groups' outcomes."""


@dataclass(frozen=True)
class Ending:
    """The outcome of one play, the group that decided it, and that group's last figures."""

    outcome: Outcome
    group: str
    rounds: int
    """How many were played."""
    deviation_rate: float
    lie_size: float
    stopped: bool
    """Whether play stopped because lies grew without bound."""


def _swings(series: Floats, least: float) -> int:
    """How many moves of at least `least` the series makes, each against the one before."""
    swings, heading, low, high = 0, 0, series[0], series[0]
    for value in series:
        low, high = min(low, value), max(high, value)
        turn = 1 if value - low >= least else -1 if high - value >= least else 0
        if turn:
            swings, heading, low, high = swings + (turn != heading), turn, value, value
        elif heading:  # only a move back from the furthest point counts
            low, high = (value, high) if heading > 0 else (low, value)
    return swings


def _thirds(series: Floats) -> Floats:
    return np.array([part.mean() for part in np.array_split(series, 3)])


def outcome(rate: Floats, size: Floats, users: int) -> Outcome:
    """The outcome for a group of `users` with these figures in the closing rounds."""
    if size[-1] > RUNAWAY:
        return "escalating"
    if len(rate) < _FEWEST_ROUNDS:
        return "settled_at_truth" if len(rate) > 1 and not rate.any() else "unsettled"
    chance = 0.5 / np.sqrt(users)  # the most that a share varies by who happens to revise
    if _swings(rate, max(_SWING, 4 * chance)) >= 3:
        return "cycling"
    first, _, last = _thirds(rate)
    if last <= NEAR_TRUTH:
        return "settled_at_truth"
    log_size = np.log(size) if size.all() else np.zeros(len(size))
    steps = np.diff(_thirds(log_size))
    if steps.min() >= _SIZE_DRIFT / 2 and steps.min() >= steps.max() / 3:
        return "escalating"
    if _swings(log_size, _SIZE_SWING) >= 3:
        return "cycling"
    if abs(last - first) > max(_DRIFT, 2 * chance) or abs(steps.sum()) > _SIZE_DRIFT:
        return "unsettled"
    return "settled_with_lying"


def ending(rounds: pd.DataFrame, since: int = 0) -> Ending:
    """The ending of one play's table of rounds, whose last event was in the round `since`."""
    played, endings = int(rounds["round"].max()) + 1, []
    closing = rounds[rounds["round"] >= (since + played) // 2]
    for name, rows in closing.groupby("group", sort=False):
        rate, size = rows["deviation_rate"].to_numpy(), rows["lie_size"].to_numpy()
        found = outcome(rate, size, rows["users"].iloc[0])
        last = float(rate[-1]), float(size[-1])
        endings.append(Ending(found, str(name), played, *last, stopped=last[1] > RUNAWAY))
    peaks = rounds.groupby("group")["deviation_rate"].max()
    return max(
        endings, key=lambda e: (get_args(Outcome).index(e.outcome), e.stopped, peaks[e.group])
    )
