"""The world: who the users are, their ideal options, and what the statistician's rows look like.

A *coefficient vector* has p + 1 entries: β, then the ideal option of a user at `World.origin`.
A user's *offset* is the rest of her ideal: what no weighted sum of her attributes gives. She knows
it, its mean is 0, and only the rows of a table have one.
"""

import dataclasses
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from strategiclasso.runtime.arrays import Bools, Floats, Ints
from strategiclasso.runtime.errors import InputError, nearest
from strategiclasso.world.attributes import Attributes
from strategiclasso.world.noise import Noise
from strategiclasso.world.outcomes import Outcomes


@dataclass(frozen=True, eq=False)
class Attribute:
    """One thing that a user reports. A category fills several adjacent columns."""

    name: str
    columns: slice
    levels: Floats | None = None
    """The only values that it can have, one row a level; None for a number."""
    labels: tuple[str, ...] = ()
    """The levels' names."""

    def told(self, row: Floats) -> float | str:
        """Its value in a row of all columns: a number, or a level's name."""
        if self.levels is None:
            return float(row[self.columns][0])
        return self.labels[int(np.abs(self.levels - row[self.columns]).sum(axis=1).argmin())]


@dataclass(frozen=True, eq=False)
class Rows:
    """People's true attributes, a factor on the noise in each one's outcome, and their offsets."""

    x: Floats
    spread: Floats
    offset: Floats

    @classmethod
    def of(cls, x: Floats) -> Rows:
        """People who differ in nothing but these attributes."""
        return cls(x, np.ones(x.shape[:-1]), np.zeros(x.shape[:-1]))

    def take(self, places: Ints) -> Rows:
        """The people at these places."""
        return Rows(self.x.take(places, axis=0), self.spread.take(places), self.offset.take(places))

    def put(self, places: slice | tuple[slice, ...], people: Rows) -> None:
        """Replace those at these places."""
        self.x[places], self.spread[places] = people.x, people.spread
        self.offset[places] = people.offset


@dataclass(frozen=True, eq=False)
class World:
    """The truth behind one game."""

    beta: Floats
    intercept: float
    attributes: Attributes
    noise: Noise
    new_users: Attributes
    outcomes: Outcomes = dataclasses.field(default=Outcomes(), kw_only=True)

    @property
    def p(self) -> int:
        """The number of columns."""
        return len(self.beta)

    @cached_property
    def fields(self) -> tuple[Attribute, ...]:
        """The attributes, in the order of their columns."""
        return tuple(Attribute(f"x{j + 1}", slice(j, j + 1)) for j in range(self.p))

    @cached_property
    def starts(self) -> Ints:
        """Each attribute's first column."""
        return np.array([field.columns.start for field in self.fields])

    def by_attribute(self, cells: Bools) -> Bools:
        """(rows, attributes): whether any of an attribute's cells is marked."""
        if len(self.starts) == self.p:
            return cells
        return np.logical_or.reduceat(cells, self.starts, axis=1)

    @cached_property
    def _by_name(self) -> dict[str, Attribute]:
        folded = {field.name.strip().casefold(): field for field in reversed(self.fields)}
        return folded | {field.name: field for field in self.fields}

    def field_named(self, name: str) -> Attribute:
        """The attribute of this name, whatever its letter case."""
        if field := self._by_name.get(name) or self._by_name.get(name.strip().casefold()):
            return field
        hint = nearest(name, (field.name for field in self.fields))
        raise InputError(f"there is no attribute '{name}'; {hint}")

    @cached_property
    def origin(self) -> Floats:
        """The attributes at which the ideal option is `intercept`."""
        return np.zeros(self.p)

    @property
    def coefficients(self) -> Floats:
        """The true coefficient vector."""
        return np.append(self.beta, self.intercept)

    @cached_property
    def sample_moments(self) -> tuple[Floats, Floats]:
        """The mean and covariance of the statistician's rows."""
        return self.attributes.moments(self.p)

    @cached_property
    def user_moments(self) -> tuple[Floats, Floats]:
        """The mean and covariance of the users' attributes."""
        same = self.new_users is self.attributes
        return self.sample_moments if same else self.new_users.moments(self.p)

    @property
    def center(self) -> Floats:
        """The users' mean attributes."""
        return self.user_moments[0]

    @cached_property
    def scale(self) -> Floats:
        """Each column's standard deviation in the statistician's population: the unit of lies.

        A constant column takes the users' standard deviation, else its own size, else 1.
        """
        sample, users = (np.sqrt(np.diag(m[1])) for m in (self.sample_moments, self.user_moments))
        choices = [sample, users, np.abs(self.center)]
        return np.select([choice > 0 for choice in choices], choices, default=1.0)

    @cached_property
    def user_covariance(self) -> Floats:
        """The covariance of the users' attributes, in units of `scale`."""
        return self.user_moments[1] / np.outer(self.scale, self.scale)

    @cached_property
    def offset_moments(self) -> tuple[Floats, float]:
        """The offset's covariances with the attributes, in units of `scale`, and its variance."""
        return np.zeros(self.p), 0.0

    def variances(self, slopes: Floats) -> Floats:
        """For each row of standardised slopes, the variance over users of their sum plus offset."""
        covariances, variance = self.offset_moments
        linear = np.vecdot(slopes @ self.user_covariance, slopes)
        return linear + 2 * slopes @ covariances + variance

    @cached_property
    def typical(self) -> Floats:
        """Each attribute's mean or, for one with levels and for 0/1, its most frequent value."""
        mean = self.sample_moments[0]
        typical = mean.copy()
        for field in self.fields:
            shares = mean[field.columns]
            if field.levels is not None and len(shares) > 1:
                most = np.argmax([1 - shares.sum(), *shares])
                typical[field.columns] = np.arange(1, len(shares) + 1) == most
            elif np.array_equal(self.occurring(field.columns.start), [0, 1]):  # type: ignore[arg-type]
                typical[field.columns] = shares > 0.5
        return typical

    def occurring(self, column: int) -> Floats | None:
        """The sorted values of a column among sample and users; None where any value occurs."""
        sample = self.attributes.occurring(column)
        if sample is None or self.new_users is self.attributes:
            return sample
        users = self.new_users.occurring(column)
        return None if users is None else np.union1d(sample, users)

    def draw_rows(self, rng: np.random.Generator, count: int, n: int) -> Rows:
        """The rows of `count` samples of size n."""
        return Rows.of(self.attributes.draw(rng, (count, n), self.p))

    def draw_users(self, rng: np.random.Generator, count: int) -> Rows:
        """`count` users."""
        return Rows.of(self.new_users.draw(rng, (count,), self.p))

    def all_users(self, most: int) -> tuple[Rows, Floats] | None:
        """Every kind of user and her probability, if there are at most `most` kinds."""
        support = self.new_users.support(self.p, most)
        return None if support is None else (Rows.of(support[0]), support[1])

    def weighted_users(self, rng: np.random.Generator, count: int) -> tuple[Rows, Floats]:
        """Users and weights whose weighted sums estimate means over all users."""
        x, weights = self.new_users.weighted_draw(rng, count, self.p)
        return Rows.of(x), weights

    def persons(self, n: int) -> Ints | None:
        """Whose each row of a sample is; None where every row is another person's."""
        return None

    def ideal(self, x: Floats, coefficients: Floats) -> Floats:
        """The weighted sums: (n,) for one vector, (B, n) for B samples or vectors."""
        beta, level = coefficients[..., :-1], coefficients[..., -1]
        return (x @ beta[..., None])[..., 0] + (level - beta @ self.origin)[..., None]

    def signal(self, rows: Rows, coefficients: Floats) -> Floats:
        """The rows' ideal options, offsets included."""
        return self.outcomes.ideal(self.ideal(rows.x, coefficients), rows.offset)

    def draw_noise(self, rng: np.random.Generator, rows: Rows) -> Floats:
        """Fresh noise for the rows' outcomes."""
        return rows.spread * self._noise(rng, self.first_attribute(rows))

    def first_attribute(self, rows: Rows) -> Floats:
        """The rows' first attribute, standardised. Noise may depend on it."""
        return (rows.x[..., 0] - self.sample_moments[0][0]) / self.scale[0]

    def observe(self, rows: Rows, coefficients: Floats, noise: Floats) -> Floats:
        """The rows' outcomes under this noise."""
        return self.outcomes.observed(self.signal(rows, coefficients), noise, rows.spread)

    def _noise(self, rng: np.random.Generator, first: Floats) -> Floats:
        return self.noise.draw(rng, first)
