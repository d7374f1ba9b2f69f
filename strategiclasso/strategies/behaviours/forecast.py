"""What a group expects of the statistician, and its best reply.

Lies are chosen on half of the simulated fits and scored on the other half. A user lies only if
her held-out gain exceeds her effort. With few fits that gain is noisy, so nobody lies unless the
population's mean held-out gain is also above zero by its margin of error.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from strategiclasso.incentives.estimate import Estimate
from strategiclasso.incentives.experiment import Experiment
from strategiclasso.incentives.game import Game, Group
from strategiclasso.incentives.moments import Moments, simulate
from strategiclasso.incentives.plan import Choice, Plan, plan_lies
from strategiclasso.incentives.regret import held_out_gain
from strategiclasso.incentives.users import Users
from strategiclasso.runtime.arrays import Floats, Ints
from strategiclasso.runtime.seeds import Seed
from strategiclasso.world import Prior, Rows

_BLOCKS = 16
_CHOOSING = 2  # the blocks that choose lies are kept as two halves
_USERS, _USERS_OWN_COST = 1024, 64


def imagine(experiment: Experiment, prior: Prior, fits: int, seed: Seed) -> list[Moments]:
    """The blocks of a forecast: two that choose lies, then those that score them."""
    blocks = simulate(experiment, prior, fits, _BLOCKS, seed)
    quarter, half = _BLOCKS // 4, _BLOCKS // 2
    return [Moments.pool(blocks[:quarter]), Moments.pool(blocks[quarter:half]), *blocks[half:]]


@dataclass(frozen=True, eq=False)
class Forecast:
    """One group's reading of fits that were simulated under its prior."""

    blocks: Sequence[Moments]
    game: Game
    group: Group
    seed: Seed

    @cached_property
    def plan(self) -> Plan:
        """How the group would lie."""
        return plan_lies(self.blocks[:_CHOOSING], self.group, self.game.limits, self.seed)

    @cached_property
    def held_out(self) -> Moments:
        """The fits that did not choose the plan."""
        return Moments.pool(self.blocks[_CHOOSING:])

    @cached_property
    def regret(self) -> Estimate:
        """The plan's held-out mean gain, which estimates regret from below."""
        count = _USERS if self.group.cost.function is None else _USERS_OWN_COST
        users = Users.population(self.game.world, count, (*self.seed, "users"))
        moves = self.plan.choose(users).moves
        return held_out_gain(users, moves, self.blocks[_CHOOSING:], self.game, self.group)

    @cached_property
    def worth_acting_on(self) -> bool:
        """Whether the plan's gain is more than the noise of the fits."""
        return self.regret.interval.lower > 0

    def liars(self, people: Rows, effort: Floats) -> tuple[Ints, Choice]:
        """The places of the users whose best lie is worth their effort, and those lies."""
        users = Users.of(self.game.world, people)
        best = self.plan.choose(users)
        worth = np.flatnonzero(self.plan.gains(users, best.moves, self.held_out) > effort)
        return worth, Choice(best.moves.take(worth, axis=0), best.family[worth])
