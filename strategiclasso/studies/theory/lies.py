"""Fixed lies that can be named on a command line, and the split (4)–(6) of their extra loss."""

from abc import abstractmethod
from collections.abc import Sequence
from typing import ClassVar

import numpy as np

from strategiclasso.incentives.costs import Cost
from strategiclasso.incentives.estimate import Estimate
from strategiclasso.incentives.fixed import FixedLie
from strategiclasso.incentives.limits import Limits
from strategiclasso.incentives.moments import Moments
from strategiclasso.incentives.problem import Exposure
from strategiclasso.incentives.users import Users
from strategiclasso.runtime.arrays import Floats
from strategiclasso.runtime.kinds import Kind
from strategiclasso.runtime.options import Number


class NamedLie(Kind):
    """One function from attributes to reports, which every user applies."""

    role: ClassVar[str] = "fixed lie"

    @abstractmethod
    def function(self, beta: Floats) -> FixedLie:
        """The lie in a world with these coefficients."""


class Add(NamedLie):
    """The paper's lie: one amount added to every attribute."""

    kind: ClassVar[str] = "add"
    unit_free: ClassVar[bool] = False
    amount: Number

    def function(self, beta: Floats) -> FixedLie:
        return lambda x: x + self.amount


class Multiply(NamedLie):
    """Every attribute times one factor. At 0 everyone opts out."""

    kind: ClassVar[str] = "multiply"
    factor: Number

    def function(self, beta: Floats) -> FixedLie:
        return lambda x: self.factor * x


class ZeroIrrelevant(NamedLie):
    """The paper's mechanism: 0 for every attribute whose true coefficient is 0."""

    kind: ClassVar[str] = "zero_irrelevant"

    def function(self, beta: Floats) -> FixedLie:
        return lambda x: np.where(beta == 0, 0.0, x)


USUAL_LIES = (
    Add(amount=0.2),
    Add(amount=2.0),
    Multiply(factor=0.0),
    Multiply(factor=1.5),
    ZeroIrrelevant(),
)


def extra_loss(
    users: Users, moves: Floats, blocks: Sequence[Moments], limits: Limits
) -> tuple[Estimate, Estimate]:
    """Term (4), and terms (5) and (6) together. Sampled users are divided among the blocks."""
    if users.exact:
        exposure = Exposure.of(users, moves, limits, Cost())
        terms = [exposure.extra_loss(block) for block in blocks]
    else:
        terms = [
            Exposure.of(part, moves[rows], limits, Cost()).extra_loss(block)
            for (rows, part), block in zip(users.parts(len(blocks)), blocks, strict=True)
        ]
    square, cross = zip(*terms, strict=True)
    return Estimate.of(square), Estimate.of(cross)
