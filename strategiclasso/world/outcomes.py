"""How a weighted sum of attributes becomes a user's ideal, and the ideal an observed outcome.

In every case the ideal is the outcome's expectation.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit, ndtri

from strategiclasso.runtime.arrays import Floats


@dataclass(frozen=True)
class Outcomes:
    """Any number: the ideal plus noise."""

    @property
    def is_linear(self) -> bool:
        """Whether the ideal is the weighted sum itself, plus the offset."""
        return type(self) is Outcomes

    def ideal(self, weighted_sum: Floats, offset: Floats) -> Floats:
        """The ideal of users with these sums and offsets."""
        return weighted_sum + offset

    def observed(self, ideal: Floats, noise: Floats, spread: Floats) -> Floats:
        """Outcomes, from noise that has been multiplied by each row's `spread`."""
        return ideal + noise


@dataclass(frozen=True)
class BinaryOutcomes(Outcomes):
    """0 or 1, as a classifier needs. The weighted sum is the log-odds of a 1."""

    def ideal(self, weighted_sum: Floats, offset: Floats) -> Floats:
        return np.clip(expit(weighted_sum) + offset, 0.0, 1.0)

    def observed(self, ideal: Floats, noise: Floats, spread: Floats) -> Floats:
        return (noise < ndtri(ideal)).astype(float)


@dataclass(frozen=True)
class PositiveOutcomes(Outcomes):
    """Lognormal, as a model of the logarithm needs, with the variance that the noise has."""

    least: float
    """The least ideal, which is above 0."""

    def ideal(self, weighted_sum: Floats, offset: Floats) -> Floats:
        return np.maximum(weighted_sum + offset, self.least)

    def observed(self, ideal: Floats, noise: Floats, spread: Floats) -> Floats:
        sd = np.sqrt(np.log1p((spread / ideal) ** 2))
        standard = noise / np.where(spread != 0, np.abs(spread), 1.0)
        return ideal * np.exp(sd * standard - sd**2 / 2)
