"""Distributions of the noise in the statistician's outcomes."""

from abc import abstractmethod
from typing import ClassVar, Self

import numpy as np
from pydantic import Field, model_validator

from strategiclasso.runtime.arrays import Floats
from strategiclasso.runtime.kinds import Kind
from strategiclasso.runtime.options import (
    NonNegative,
    Number,
    Share,
    check_probabilities,
    normalised,
)
from strategiclasso.world import variates
from strategiclasso.world.attributes import DegreesOfFreedom
from strategiclasso.world.tails import GammaTail, StudentTail, Tail


class Noise(Kind):
    """A distribution of noise."""

    role: ClassVar[str] = "distribution of noise"

    @abstractmethod
    def draw(self, rng: np.random.Generator, first: Floats) -> Floats:
        """One value for each row; `first` holds the rows' first attributes, standardised."""

    @property
    def rarest(self) -> float:
        """The probability of the rarest discrete value; 1 where there is none."""
        return 1.0

    @property
    def heavy_tail(self) -> Tail | None:
        """How to oversample its tail, if plain draws would miss much of the variance."""
        return None


class ConditionallyNormal(Noise):
    """Noise that is normal, given the attributes."""

    @abstractmethod
    def sds(self, first: Floats) -> Floats | float:
        """Each row's standard deviation."""

    def draw(self, rng: np.random.Generator, first: Floats) -> Floats:
        return self.sds(first) * variates.normal(rng, first.shape)


class NormalNoise(ConditionallyNormal):
    """Normal noise."""

    kind: ClassVar[str] = "normal"
    sd: NonNegative = 1.0
    """The standard deviation."""

    def sds(self, first: Floats) -> float:
        return self.sd


class StudentNoise(Noise):
    """Student's t noise, not rescaled: its variance is scale² df / (df − 2)."""

    kind: ClassVar[str] = "t"
    df: DegreesOfFreedom = 5.0
    """Degrees of freedom, above 2."""
    scale: NonNegative = 1.0
    """A factor on every value."""

    def draw(self, rng: np.random.Generator, first: Floats) -> Floats:
        return self.scale * variates.student(rng, self.df, first.shape)

    @property
    def heavy_tail(self) -> Tail | None:
        tail = StudentTail(self.df, self.scale)
        return tail if tail.heavy else None


class Discrete(Noise):
    """Noise that takes one of a few values."""

    kind: ClassVar[str] = "discrete"
    values: list[Number] = Field([-1.0, 1.0], min_length=1)
    """The values. A mean other than 0 biases the statistician's outcomes."""
    probabilities: list[Share] | None = None
    """Their probabilities; equal if left out."""

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        check_probabilities(self.probabilities, len(self.values), "probabilities")
        return self

    @property
    def _chances(self) -> Floats:
        return normalised(self.probabilities, len(self.values))

    def draw(self, rng: np.random.Generator, first: Floats) -> Floats:
        return rng.choice(self.values, size=first.shape, p=self._chances)

    @property
    def rarest(self) -> float:
        return float(self._chances[self._chances > 0].min())


class Heteroskedastic(ConditionallyNormal):
    """Normal noise whose variance grows with the square of the first attribute."""

    kind: ClassVar[str] = "heteroskedastic"
    sd: NonNegative = 1.0
    """The standard deviation over all rows."""
    strength: NonNegative = 1.0
    """The variance is proportional to 1 + strength × (standardised x1)²."""

    def sds(self, first: Floats) -> Floats:
        return self.sd * np.sqrt((1 + self.strength * first**2) / (1 + self.strength))


class Skewed(Noise):
    """Centred gamma noise with a long right tail."""

    kind: ClassVar[str] = "skewed"
    sd: NonNegative = 1.0
    """The standard deviation."""
    skewness: float = Field(2.0, ge=0.01, le=20)
    """The skewness; 2 is the exponential distribution's."""

    def draw(self, rng: np.random.Generator, first: Floats) -> Floats:
        shape = 4 / self.skewness**2
        return self.sd * (rng.gamma(shape, size=first.shape) - shape) / np.sqrt(shape)

    @property
    def heavy_tail(self) -> Tail | None:
        tail = GammaTail(4 / self.skewness**2, self.sd)
        return tail if tail.heavy else None
