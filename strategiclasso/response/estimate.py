"""Means of independent blocks, with Student's t bounds."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import SupportsFloat

import numpy as np
from scipy.special import stdtrit

from strategiclasso.runtime.arrays import Floats, Ints

RISK = 0.05
"""The chance that an interval, taken as a whole, misses."""


@dataclass(frozen=True)
class Interval:
    """A lower and an upper bound."""

    lower: float
    upper: float


@dataclass(frozen=True)
class Estimate:
    """A mean, kept as the values of its blocks so that two with one seed can be paired."""

    blocks: tuple[float, ...]

    @classmethod
    def of(cls, values: Iterable[SupportsFloat]) -> Estimate:
        """The estimate from independent, identically distributed values."""
        return cls(tuple(float(value) for value in values))

    @property
    def mean(self) -> float:
        """The estimate itself."""
        return float(np.mean(self.blocks))

    @property
    def se(self) -> float:
        """Its standard error."""
        return float(np.std(self.blocks, ddof=1) / np.sqrt(len(self.blocks)))

    def margin(self, risk: float = RISK / 2) -> float:
        """How far the truth may be from the mean on one side, but for a chance of `risk`."""
        return float(stdtrit(len(self.blocks) - 1, 1 - risk)) * self.se

    @property
    def interval(self) -> Interval:
        """Its 95% interval."""
        return Interval(self.mean - self.margin(), self.mean + self.margin())

    def __sub__(self, other: Estimate) -> Estimate:
        """The paired difference."""
        return Estimate.of([a - b for a, b in zip(self.blocks, other.blocks, strict=True)])


def clustered_interval(values: Floats, clusters: Ints) -> Interval:
    """The 95% interval for the mean of values that are independent only between clusters."""
    mean, places = values.mean(), np.unique(clusters, return_inverse=True)[1]
    deviations = np.bincount(places, values - mean)
    if len(deviations) < 2:
        return Interval(-np.inf, np.inf)
    return Estimate.of(mean + deviations * len(deviations) / len(values)).interval
