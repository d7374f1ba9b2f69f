"""Distributions of attributes: those of the statistician's sample, and those of the users."""

import itertools
from abc import abstractmethod
from typing import Annotated, ClassVar, Self

import numpy as np
from pydantic import AfterValidator, Field, model_validator

from strategiclasso.runtime.arrays import Floats
from strategiclasso.runtime.compiled import compiled
from strategiclasso.runtime.errors import InputError
from strategiclasso.runtime.kinds import Kind
from strategiclasso.runtime.options import Number, Numbers, Spreads, for_each
from strategiclasso.world import variates
from strategiclasso.world.tails import Oversampling, StudentTail, Tail


def _has_variance(df: float) -> float:
    if df <= 2:
        raise InputError(f"should be above 2, or t has no variance (got {df:g})")
    return df


DegreesOfFreedom = Annotated[Number, AfterValidator(_has_variance)]


class Attributes(Kind):
    """A distribution of p attributes."""

    role: ClassVar[str] = "distribution of attributes"

    @abstractmethod
    def draw(self, rng: np.random.Generator, shape: tuple[int, ...], p: int) -> Floats:
        """An array of `shape` rows, each of p attributes."""

    @abstractmethod
    def moments(self, p: int) -> tuple[Floats, Floats]:
        """The mean and the covariance matrix."""

    def weighted_draw(self, rng: np.random.Generator, count: int, p: int) -> tuple[Floats, Floats]:
        """Rows and weights whose weighted sums estimate means over the distribution."""
        return self.draw(rng, (count,), p), np.full(count, 1 / count)

    def support(self, p: int, most: int) -> tuple[Floats, Floats] | None:
        """Every possible row and its probability, if there are at most `most`."""
        return None

    def occurring(self, column: int) -> Floats | None:
        """The sorted values that one attribute takes; None where it takes every real value."""
        return None

    @property
    def finite(self) -> bool:
        """Whether only finitely many rows can occur."""
        return self.occurring(0) is not None

    @property
    def width(self) -> int | None:
        """The number of attributes, where the options fix it."""
        return None

    @property
    def rarest(self) -> float:
        """The probability of the rarest discrete value; 1 where there is none."""
        return 1.0

    @property
    def fourth_moment(self) -> bool:
        """Whether the fourth moments are finite."""
        return True

    @property
    def heavy_tail(self) -> Tail | None:
        """How to oversample an attribute's tail, if plain draws would miss much of its variance."""
        return None


@compiled
def _chain(rows: Floats, rho: float) -> None:
    fresh = np.sqrt(1.0 - rho * rho)
    for start in range(0, len(rows), 7):  # several rows at once hide each step's latency
        block = rows[start : start + 7]
        for j in range(1, rows.shape[1]):
            for i in range(len(block)):
                block[i, j] = rho * block[i, j - 1] + fresh * block[i, j]


class Normal(Attributes):
    """Normal attributes, independent or with correlations that fade with distance."""

    kind: ClassVar[str] = "normal"
    mean: Numbers = 0.0
    """One mean for all attributes, or a list."""
    sd: Spreads = 1.0
    """One standard deviation for all attributes, or a list."""
    toeplitz: float = Field(0.0, gt=-1, lt=1)
    """ρ: attributes j and m have the correlation ρ^|j − m|."""

    def draw(self, rng: np.random.Generator, shape: tuple[int, ...], p: int) -> Floats:
        x = self.deviations(variates.normal(rng, (*shape, p)))
        if self.mean != 0:
            x += self.mean
        return x

    def deviations(self, x: Floats) -> Floats:
        """Turn rows of independent standard normals, in place, into deviations from the mean."""
        if self.toeplitz:
            _chain(x.reshape(-1, x.shape[-1]), self.toeplitz)
        if self.sd != 1:
            x *= self.sd
        return x

    def moments(self, p: int) -> tuple[Floats, Floats]:
        sd, places = for_each(self.sd, p, "sd"), np.arange(p)
        correlation = (self.toeplitz**places)[np.abs(places[:, None] - places)]
        return for_each(self.mean, p, "mean"), correlation * np.outer(sd, sd)


class Student(Attributes):
    """Independent Student's t attributes, not rescaled: their variance is df / (df − 2)."""

    kind: ClassVar[str] = "t"
    df: DegreesOfFreedom = 5.0
    """Degrees of freedom, above 2."""

    def draw(self, rng: np.random.Generator, shape: tuple[int, ...], p: int) -> Floats:
        return variates.student(rng, self.df, (*shape, p))

    def moments(self, p: int) -> tuple[Floats, Floats]:
        return np.zeros(p), np.eye(p) * self.df / (self.df - 2)

    def weighted_draw(self, rng: np.random.Generator, count: int, p: int) -> tuple[Floats, Floats]:
        """Oversample the tails, so that weight × ‖x‖² is bounded and a loss has a variance."""
        x, mixture = self.draw(rng, (count,), p), Oversampling(rng, count, [StudentTail(self.df)])
        mixture.redraw(0, x)
        return x, mixture.weights / count

    @property
    def fourth_moment(self) -> bool:
        return self.df > 4

    @property
    def heavy_tail(self) -> Tail | None:
        tail = StudentTail(self.df)
        return tail if tail.heavy else None


class Binary(Attributes):
    """Independent attributes that are 0 or 1."""

    kind: ClassVar[str] = "binary"
    probability: float = Field(0.5, gt=0, lt=1)
    """The probability of a 1."""

    def draw(self, rng: np.random.Generator, shape: tuple[int, ...], p: int) -> Floats:
        return (rng.random((*shape, p)) < self.probability).astype(float)

    def moments(self, p: int) -> tuple[Floats, Floats]:
        return np.full(p, self.probability), np.eye(p) * self.probability * (1 - self.probability)

    def support(self, p: int, most: int) -> tuple[Floats, Floats] | None:
        if 2**p > most:
            return None
        rows = np.array(list(itertools.product([0.0, 1.0], repeat=p)))
        return rows, np.where(rows == 1, self.probability, 1 - self.probability).prod(axis=1)

    def occurring(self, column: int) -> Floats:
        return np.array([0.0, 1.0])

    @property
    def rarest(self) -> float:
        return min(self.probability, 1 - self.probability)


class Finite(Attributes):
    """A population of equally likely rows."""

    @property
    @abstractmethod
    def rows(self) -> Floats:
        """The rows, one user each."""

    def draw(self, rng: np.random.Generator, shape: tuple[int, ...], p: int) -> Floats:
        rows = self.rows
        return rows[rng.integers(len(rows), size=shape)]

    def moments(self, p: int) -> tuple[Floats, Floats]:
        rows = self.rows
        shifted = rows - rows[0]  # so that a constant column has a variance of exactly 0
        mean = shifted.mean(axis=0)
        shifted -= mean
        return rows[0] + mean, shifted.T @ shifted / len(rows)

    def support(self, p: int, most: int) -> tuple[Floats, Floats] | None:
        rows = self.rows
        return (rows, np.full(len(rows), 1 / len(rows))) if len(rows) <= most else None

    def occurring(self, column: int) -> Floats:
        return np.unique(self.rows[:, column])

    @property
    def width(self) -> int:
        return self.rows.shape[1]

    @property
    def rarest(self) -> float:
        return 1 / len(self.rows)


class Points(Finite):
    """A short list of equally likely rows."""

    kind: ClassVar[str] = "points"
    values: list[list[Number]] = Field([[-1.0], [1.0]], min_length=1, max_length=10_000)
    """The rows, each a list of p numbers."""
    balanced: bool = False
    """Cycle through the rows in order instead of drawing them."""

    @model_validator(mode="after")
    def _rectangular(self) -> Self:
        if len({len(row) for row in self.values}) > 1 or not self.values[0]:
            raise InputError("the rows of values should all have the same length, at least 1")
        return self

    @property
    def rows(self) -> Floats:
        return np.array(self.values)

    def draw(self, rng: np.random.Generator, shape: tuple[int, ...], p: int) -> Floats:
        if not self.balanced:
            return super().draw(rng, shape, p)
        cycle = self.rows[np.arange(shape[-1]) % len(self.values)]
        return np.broadcast_to(cycle, (*shape, p)).copy()

    def weighted_draw(self, rng: np.random.Generator, count: int, p: int) -> tuple[Floats, Floats]:
        return super().draw(rng, (count,), p), np.full(count, 1 / count)
