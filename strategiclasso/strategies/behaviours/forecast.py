"""What a group expects of the statistician, and its best reply.

Lies are chosen on half of the simulated fits and scored on the other half. A user lies only if
her held-out gain exceeds her effort. With few fits that gain is noisy, so nobody lies unless the
population's mean held-out gain is also above zero by its margin of error.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from strategiclasso.game.experiment import Experiment
from strategiclasso.game.game import Game, Group
from strategiclasso.game.users import Users
from strategiclasso.response.best_response import Choice
from strategiclasso.response.blocks import simulate
from strategiclasso.response.estimate import Estimate
from strategiclasso.response.expected_loss import ExpectedLoss, pool
from strategiclasso.response.held_out import SplitSample
from strategiclasso.runtime.arrays import Floats, Ints
from strategiclasso.runtime.seeds import Seed
from strategiclasso.world import Rows

_BLOCKS = 16
_CHOOSING = 2  # the blocks that choose lies are kept as two halves
_USERS, _USERS_IF_SLOW = 1024, 64


def simulate_forecast(
    experiment: Experiment, group: Group, fits: int, seed: Seed
) -> list[ExpectedLoss]:
    """The blocks of a forecast: two that choose lies, then those that score them."""
    blocks = simulate(experiment, group.prior, fits, _BLOCKS, seed, motive=group.wants)
    quarter, half = _BLOCKS // 4, _BLOCKS // 2
    return [pool(blocks[:quarter]), pool(blocks[quarter:half]), *blocks[half:]]


@dataclass(frozen=True, eq=False)
class Forecast:
    """One group's reading of fits that were simulated under its prior."""

    blocks: Sequence[ExpectedLoss]
    game: Game
    group: Group
    seed: Seed

    @cached_property
    def split(self) -> SplitSample:
        """How the group would lie, and the fits that score it."""
        return SplitSample.of(self.blocks, _CHOOSING, self.group, self.game.limits, self.seed)

    @cached_property
    def regret(self) -> Estimate:
        """The rule's held-out mean gain, which estimates regret from below."""
        slow = self.group.cost.function or self.blocks[0].asks_models
        count, seed = _USERS_IF_SLOW if slow else _USERS, (*self.seed, "users")
        users = Users.population(self.game.world, count, seed, self.group.wants)
        return self.split.mean_gain(users, self.split.rule.choose(users, self.game.limits).moves)

    @cached_property
    def worth_acting_on(self) -> bool:
        """Whether the rule's gain is more than the noise of the fits."""
        return self.regret.interval.lower > 0

    def liars(self, people: Rows, taste: Floats, effort: Floats) -> tuple[Ints, Choice]:
        """The places of the users whose best lie is worth their effort, and those lies."""
        users = Users.of(self.game.world, people).wanting(self.group.wants, taste)
        best = self.split.rule.choose(users, self.game.limits)
        worth = np.flatnonzero(self.split.gains(users, best.moves) > effort)
        return worth, Choice(best.moves.take(worth, axis=0), best.family[worth])
