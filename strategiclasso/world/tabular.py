"""A world whose population is the rows of a table, and the prior that the table leaves."""

from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar

import numpy as np

from strategiclasso.runtime.arrays import Floats, Ints
from strategiclasso.runtime.errors import InputError
from strategiclasso.world.attributes import Finite
from strategiclasso.world.panel import Panel
from strategiclasso.world.priors import Prior
from strategiclasso.world.world import Attribute, Rows, World

WITHHELD = "(withheld)"
"""The level of a category that the model sees as missing."""


class TableRows(Finite):
    """The rows of a table, each as likely as any other."""

    x: np.ndarray

    @property
    def rows(self) -> Floats:
        return self.x

    @cached_property
    def _moments(self) -> tuple[Floats, Floats]:
        return super().moments(self.width)

    def moments(self, p: int) -> tuple[Floats, Floats]:
        return self._moments

    @cached_property
    def _occurring(self) -> dict[int, Floats]:
        return {}

    def occurring(self, column: int) -> Floats:
        if column not in self._occurring:
            self._occurring[column] = super().occurring(column)
        return self._occurring[column]

    @cached_property
    def leverage(self) -> Floats:
        """Each row's squared Mahalanobis distance from the mean."""
        mean, covariance = self._moments
        sd = np.sqrt(np.diag(covariance))
        values, vectors = np.linalg.eigh(covariance / np.outer(sd, sd))
        kept = values > 1e-12 * values[-1]
        white = (self.x - mean) @ (vectors[:, kept] / np.sqrt(values[kept]) / sd[:, None])
        return np.einsum("ij,ij->i", white, white)


@dataclass(frozen=True, eq=False)
class TableWorld(World):
    """β is a reference fit, and each row's noise is as large as its residual under that fit."""

    attributes: TableRows
    named: tuple[Attribute, ...]
    defaults: Floats
    spread: Floats
    """A factor on the standard normal noise of each row's person."""
    offset: Floats
    """The part of each row's ideal that is not linear in the attributes."""
    person: Ints
    """Each row's person, counted from 0."""
    refits: Floats
    """Coefficient vectors, one a row: the reference fitted again to wild-bootstrap outcomes."""

    @cached_property
    def fields(self) -> tuple[Attribute, ...]:
        return self.named

    @cached_property
    def origin(self) -> Floats:
        return self.center

    @cached_property
    def typical(self) -> Floats:
        return self.defaults

    @property
    def rows(self) -> Rows:
        """The whole table."""
        return Rows(self.attributes.x, self.spread, self.offset)

    @cached_property
    def offset_moments(self) -> tuple[Floats, float]:
        if not self.offset.any():
            return super().offset_moments
        covariances = self.offset @ (self.attributes.x - self.center) / len(self.offset)
        return covariances / self.scale, float(np.mean(self.offset**2))

    @cached_property
    def _panel(self) -> Panel | None:
        return Panel.of(self.person) if self.person.max() + 1 < len(self.person) else None

    def persons(self, n: int) -> Ints | None:
        return None if self._panel is None else self._panel.layout(n)

    def draw_rows(self, rng: np.random.Generator, count: int, n: int) -> Rows:
        if self._panel is None:
            return self.rows.take(rng.integers(len(self.spread), size=(count, n)))
        return self.rows.take(self._panel.draw(rng, count, n))

    def _noise(self, rng: np.random.Generator, first: Floats) -> Floats:
        noise, persons = super()._noise(rng, first), self.persons(first.shape[-1])
        return noise if persons is None else noise.take(persons, axis=-1)

    def draw_users(self, rng: np.random.Generator, count: int) -> Rows:
        return self.rows.take(rng.integers(len(self.spread), size=count))

    def all_users(self, most: int) -> tuple[Rows, Floats] | None:
        count = len(self.spread)
        return (self.rows, np.full(count, 1 / count)) if count <= most else None

    @cached_property
    def _chances(self) -> Floats:
        """Half even, half in proportion to leverage, with the offset as one more column."""
        leverage = self.attributes.leverage + self.offset**2 / (self.offset_moments[1] or 1.0)
        return 0.5 / len(leverage) + 0.5 * leverage / leverage.sum()

    def weighted_picks(self, rng: np.random.Generator, count: int) -> tuple[Ints, Floats]:
        """Places of rows, and weights, with outlying rows oversampled.

        A row's loss is at most about (1 + its leverage) times the mean loss, so weight × loss is
        bounded, and one rare row cannot hide a large share of the regret from the sample.
        """
        picks = rng.choice(len(self._chances), size=count, p=self._chances)
        return picks, 1 / (self._chances[picks] * len(self._chances) * count)

    def weighted_users(self, rng: np.random.Generator, count: int) -> tuple[Rows, Floats]:
        picks, weights = self.weighted_picks(rng, count)
        return self.rows.take(picks), weights


def _refits(world: World) -> Floats:
    if not isinstance(world, TableWorld):
        raise InputError("the prior 'bootstrap' needs a table as the world; see world.table")
    return world.refits


class Bootstrap(Prior):
    """She is as unsure of β as the table leaves anyone: its reference's wild-bootstrap refits."""

    kind: ClassVar[str] = "bootstrap"

    def coefficients(self, world: World, rng: np.random.Generator, count: int) -> Floats:
        refits = _refits(world)
        return refits[rng.integers(len(refits), size=count)]

    def moments(self, world: World) -> tuple[Floats, Floats]:
        refits = _refits(world)
        return refits.mean(axis=0), np.cov(refits - refits[0], rowvar=False, ddof=0)
