"""How a run ended, read from the deviation rate and the size of lies over its closing rounds.

The closing rounds are the later half of those since the last event. These are descriptions of a
finite run by fixed rules, not proofs about its limit.
"""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from strategiclasso.runtime.arrays import Floats

RUNAWAY = 1e6
"""Play stops when the mean lie is this many standard deviations from the truth."""
NEAR_TRUTH = 0.05
"""A deviation rate up to this counts as truth-telling."""

_FEWEST_ROUNDS = 4
_SWING, _DRIFT = 0.15, 0.05  # of the deviation rate
_SIZE_SWING, _SIZE_DRIFT = np.log(2.0), np.log(1.2)  # of the logarithm of the size of lies

Outcome = Literal["settled_at_truth", "settled_with_lying", "cycling", "escalating", "unsettled"]


@dataclass(frozen=True)
class Ending:
    """The outcome of one play, and the whole population's figures in its last round."""

    outcome: Outcome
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


def _outcome(rate: Floats, size: Floats, users: int) -> Outcome:
    if len(rate) < _FEWEST_ROUNDS:
        return "unsettled"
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


def ending(rate: Floats, size: Floats, *, users: int, since: int = 0) -> Ending:
    """The ending of these rounds' deviation rates and mean sizes of lies."""
    stopped, closing = bool(size[-1] > RUNAWAY), slice((since + len(rate)) // 2, None)
    outcome = "escalating" if stopped else _outcome(rate[closing], size[closing], users)
    return Ending(outcome, len(rate), float(rate[-1]), float(size[-1]), stopped)
