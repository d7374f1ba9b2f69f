"""Scoring lies on fits that did not choose them.

A lie that is chosen and scored on the same fits exploits their noise, and would accuse even an
exactly truthful statistician. So some blocks of fits choose it, and the others score it. The
verdict, best-responding users and the statistician's model of them all go through `SplitSample`.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from strategiclasso.game.costs import Cost
from strategiclasso.game.game import Group
from strategiclasso.game.limits import Limits
from strategiclasso.game.motives import ACCURACY
from strategiclasso.game.users import Users
from strategiclasso.response.best_response import BestResponseRule, choose_rule
from strategiclasso.response.estimate import Estimate
from strategiclasso.response.expected_loss import ExpectedLoss, pool
from strategiclasso.runtime.arrays import Floats
from strategiclasso.runtime.seeds import Seed


def extra_loss(
    users: Users, moves: Floats, blocks: Sequence[ExpectedLoss], limits: Limits
) -> Floats:
    """`ExpectedLoss.extra_loss`, with sampled users divided among the blocks."""
    form = type(blocks[0])
    if users.exact:
        return form.extra_loss(blocks, users, moves, limits)
    parts = zip(users.parts(len(blocks)), blocks, strict=True)
    return np.vstack(
        [form.extra_loss([block], part, moves[rows], limits) for (rows, part), block in parts]
    )


def mean_gain(
    users: Users, moves: Floats, blocks: Sequence[ExpectedLoss], limits: Limits, cost: Cost
) -> Estimate:
    """The users' mean gain from their moves, with the error of the fits and of sampled users."""
    if users.exact:
        paid = users.weights @ cost.of(users.x, moves, limits)
        return Estimate.of(0.0 - extra_loss(users, moves, blocks, limits).sum(axis=1) - paid)
    return Estimate.of(
        part.weights @ block.problem(part, limits, cost).gain(moves[rows])
        for (rows, part), block in zip(users.parts(len(blocks)), blocks, strict=True)
    )


@dataclass(frozen=True, eq=False)
class SplitSample:
    """A group's best-response rule, and the blocks of fits that had no part in choosing it."""

    rule: BestResponseRule
    limits: Limits
    scoring: Sequence[ExpectedLoss]

    @classmethod
    def of(
        cls, blocks: Sequence[ExpectedLoss], choosing: int, group: Group, limits: Limits, seed: Seed
    ) -> Self:
        """Choose the rule on the first `choosing` blocks, and keep the rest to score it."""
        return cls(choose_rule(blocks[:choosing], group, limits, seed), limits, blocks[choosing:])

    @cached_property
    def held_out(self) -> ExpectedLoss:
        """The scoring blocks together."""
        return pool(self.scoring)

    def gains(self, users: Users, moves: Floats) -> Floats:
        """Each user's held-out gain."""
        return self.held_out.problem(users, self.limits, self.rule.group.cost).gain(moves)

    def squared_error(self, users: Users, moves: Floats) -> Estimate:
        """The predictions' mean squared distance from the ideals, once the users have moved."""
        added = extra_loss(users.wanting(ACCURACY), moves, self.scoring, self.limits).sum(axis=1)
        return Estimate.of(added + [block.squared_error for block in self.scoring])

    def mean_gain(self, users: Users, moves: Floats) -> Estimate:
        """The users' mean held-out gain."""
        return mean_gain(users, moves, self.scoring, self.limits, self.rule.group.cost)
