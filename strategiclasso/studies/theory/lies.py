"""Fixed lies that can be named on a command line."""

from abc import abstractmethod
from typing import ClassVar

import numpy as np

from strategiclasso.game.rules import Replaced, ReportRule, Scaled, Shifted
from strategiclasso.runtime.arrays import Floats
from strategiclasso.runtime.kinds import Kind
from strategiclasso.runtime.options import Number


class RuleOption(Kind):
    """The name and options of a report rule that every user follows."""

    role: ClassVar[str] = "fixed lie"

    @abstractmethod
    def rule(self, beta: Floats) -> ReportRule:
        """The rule in a world with these coefficients."""


class Add(RuleOption):
    """The paper's lie: one amount added to every attribute."""

    kind: ClassVar[str] = "add"
    unit_free: ClassVar[bool] = False
    amount: Number

    def rule(self, beta: Floats) -> ReportRule:
        return Shifted(self.amount)


class Multiply(RuleOption):
    """Every attribute times one factor. At 0 everyone opts out."""

    kind: ClassVar[str] = "multiply"
    factor: Number

    def rule(self, beta: Floats) -> ReportRule:
        return Scaled(self.factor)


class ZeroIrrelevant(RuleOption):
    """The paper's mechanism: 0 for every attribute whose true coefficient is 0."""

    kind: ClassVar[str] = "zero_irrelevant"

    def rule(self, beta: Floats) -> ReportRule:
        return Replaced(beta == 0, np.zeros(len(beta)))


USUAL_LIES = (
    Add(amount=0.2),
    Add(amount=2.0),
    Multiply(factor=0.0),
    Multiply(factor=1.5),
    ZeroIrrelevant(),
)
