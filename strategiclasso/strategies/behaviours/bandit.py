"""Learning from one's own losses alone: ε-greedy trials of a few simple lies."""

import itertools
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from pydantic import Field

from strategiclasso.game.rules import TRUTH, Picked, ReportRule
from strategiclasso.runtime.arrays import Floats, Ints
from strategiclasso.runtime.options import Positive, Whole
from strategiclasso.strategies.behaviours.behaviour import Behaviour, Turn
from strategiclasso.strategies.behaviours.population import Reported
from strategiclasso.world import Rows


@dataclass(frozen=True, eq=False)
class _Experience:
    """A row for each user of the group. Option 0 is the truth, and option k is arm k − 1."""

    arms: list[ReportRule]
    families: Ints
    """Each option's place in `Population.families`."""
    mean_loss: Floats
    rounds: Floats
    playing: Ints
    choices: Ints

    @classmethod
    def none(cls, turn: Turn, most: int) -> _Experience:
        """With at most `most` arms, taken from the families in turn and at random within each."""
        by_family = []
        for lie in turn.group.lies:
            rules, code = lie.rules(turn.limits), turn.population.code(lie.name)
            by_family.append([(rules[place], code) for place in turn.rng.permutation(len(rules))])
        arms = [arm for each in itertools.zip_longest(*by_family) for arm in each if arm][:most]
        families = np.array([TRUTH, *(code for _, code in arms)])
        count = turn.members.stop - turn.members.start
        mean_loss, rounds = np.zeros((2, count, len(families)))
        playing, choices = np.zeros((2, count), dtype=np.int64)
        return cls([rule for rule, _ in arms], families, mean_loss, rounds, playing, choices)

    def reports(self, turn: Turn, options: Ints) -> Floats:
        reports = Picked(self.arms, options - 1).reports(Rows.of(turn.x), turn.limits)
        return turn.limits.accepted(turn.x, reports)


class Bandit(Behaviour):
    """She tries simple lies, sees only her own realised loss, and keeps what has served her best.

    She is the user who deletes her cookies and checks whether she is better off. Her trials are
    opting out, hiding one attribute, each shift, scaling by 0.5, 1.5 or 2 and, for `free`,
    moving one attribute by a standard deviation or to another listed value.
    """

    kind: ClassVar[str] = "bandit"
    patience: Positive = 5.0
    """After k choices she tries an option at random with the chance patience / (patience + k)."""
    arms: Whole = Field(8, ge=1, le=64)
    """The most lies that she tries, taken from her families in turn."""
    window: Whole | None = Field(None, ge=1)
    """Roughly how many rounds of each option she remembers; all if left out."""

    def _learn(self, turn: Turn, known: _Experience, users: Ints) -> None:
        """Credit her losses to the option that she chose, unless her report was replaced since."""
        held = turn.population.rounds_held[turn.rows]
        own = (known.reports(turn, known.playing[users]) == turn.reports).all(axis=1) & (held > 0)
        cell, held = (users[own], known.playing[users[own]]), held[own]
        known.rounds[cell] = np.minimum(known.rounds[cell] + held, self.window or np.inf)
        weight = np.minimum(held / known.rounds[cell], 1.0)
        known.mean_loss[cell] += weight * (turn.loss[own] - known.mean_loss[cell])

    def revise(self, turn: Turn) -> Reported:
        if not turn.memory:
            turn.memory["experience"] = _Experience.none(turn, self.arms)
        known, users = turn.memory["experience"], turn.rows - turn.members.start
        self._learn(turn, known, users)
        tried = known.rounds[users] > 0
        expected = np.where(tried, known.mean_loss[users], np.inf)
        expected[:, 1:] += turn.effort[:, None]
        chance = self.patience / (self.patience + known.choices[users])
        explores = turn.rng.random(len(users)) < chance
        at_random = turn.rng.integers(expected.shape[1], size=len(users))
        # She needs a round of the truth to compare her lies with.
        options = np.where(explores, at_random, expected.argmin(axis=1)) * tried[:, 0]
        known.playing[users] = options
        known.choices[users] += 1
        return Reported(known.reports(turn, options), known.families[options])
