"""Large samples with normal noise, drawn as each fold's sums of products and not row by row.

A *design* is a fold's attributes. Given it, the noise's products with them are normal, so one
design serves several samples, each with fresh noise at O(p²). A sample takes each of its folds from
one of a few designs at random, which varies the combinations of rare rows. Every sample has exactly
the distribution of one that is drawn by rows, and samples of different calls are independent.

With z = (x, 1, offset) and the noise u = Sε, a design comes with one draw u₀. Fresh noise keeps the
part of ε that is orthogonal to Sz, and draws the rest again: u = u₀ + S²za, where a is such that
z'u has the covariance z'S²z. So three matrices describe a design: v'v, v'S²v and v'S⁴v for
v = (z, u₀). With normal attributes they come from Bartlett's decomposition, whatever n is.
"""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np

from strategiclasso.estimation import Procedure
from strategiclasso.estimation.folds import Folds
from strategiclasso.estimation.sums import PRODUCTS, SQUARES, VALUES
from strategiclasso.runtime.arrays import IN_CACHE, Floats, Ints, batches
from strategiclasso.runtime.parallel import checkpoint
from strategiclasso.world import World, variates
from strategiclasso.world.attributes import Normal, Points
from strategiclasso.world.noise import ConditionallyNormal, NormalNoise

SAMPLES_A_DESIGN = 32
_FOLDS = 10  # where the procedure has none
_ROWS_A_COLUMN = 4  # the fewest in a fold
_FEWEST_ROWS, _FEWEST_ROWS_IF_NORMAL = 5000, 500
_MOST_NUMBERS = 1 << 22  # in the Gram matrices of one sample's folds
_JITTER = 1e-10  # of the diagonal, for collinear columns


def _is_normal(world: World) -> bool:
    return type(world.attributes) is Normal and type(world.noise) is NormalNoise


@dataclass(frozen=True, eq=False)
class SummedSamples:
    """Samples from a world, in folds of these sizes."""

    world: World
    sizes: Ints
    intercept: bool

    @classmethod
    def where_possible(
        cls, world: World, n: int, procedure: Procedure, count: int | None
    ) -> Self | None:
        """None if the rows are needed, or so few that each sample should have its own.

        `count` is the number of folds where the procedure does not set it.
        """
        attributes, normal = world.attributes, _is_normal(world)
        count = procedure.fold_count or count or (1 if normal else _FOLDS)
        least = _FEWEST_ROWS_IF_NORMAL if normal else _FEWEST_ROWS
        if (
            procedure.needs_rows
            or n < max(least, _ROWS_A_COLUMN * count * (world.p + 2))
            or count * world.p**2 > _MOST_NUMBERS
            or not (isinstance(world.noise, ConditionallyNormal) and world.outcomes.is_linear)
            or attributes.heavy_tail
            or n * attributes.rarest < 0.99
            or (isinstance(attributes, Points) and attributes.balanced)
            or world.persons(n) is not None
        ):
            return None
        return cls(world, n // count + (np.arange(count) < n % count), procedure.intercept)

    @property
    def _origin(self) -> Floats:
        return self.world.sample_moments[0] * self.intercept

    def _bartlett(self, rng: np.random.Generator, size: int) -> Floats:
        """p + 2 rows of v that have the products of `size` rows."""
        world, p = self.world, self.world.p
        assert isinstance(world.attributes, Normal)
        factor = np.triu(rng.standard_normal((p + 2, p + 2)))  # columns: 1, attributes, noise
        np.fill_diagonal(factor, np.sqrt([size, *rng.chisquare(size - 1 - np.arange(p + 1))]))
        x = world.attributes.deviations(factor[:, 1:-1].copy())
        x += factor[:, :1] * (world.sample_moments[0] - self._origin)
        return np.column_stack([x, factor[:, 0], np.zeros(p + 2), factor[:, -1]])

    def _design(self, rng: np.random.Generator, size: int) -> Floats:
        """(3, p + 3, p + 3): v'v, v'S²v and v'S⁴v."""
        world, p, noise = self.world, self.world.p, self.world.noise
        assert isinstance(noise, ConditionallyNormal)
        if isinstance(noise, NormalNoise) and _is_normal(world):
            v = self._bartlett(rng, size)
            v[:, -1] *= noise.sd
            return v.T @ v * noise.sd ** np.array([0, 2, 4])[:, None, None]
        products, origin = np.zeros((3, p + 3, p + 3)), self._origin
        for part in batches(size, p, 2 * IN_CACHE):
            checkpoint()
            rows = world.draw_rows(rng, 1, len(range(size)[part]))
            sd = (rows.spread * noise.sds(world.first_attribute(rows)))[0]
            v = np.empty((len(sd), p + 3))
            np.subtract(rows.x[0], origin, out=v[:, :p])
            v[:, p], v[:, p + 1] = 1.0, rows.offset[0]
            v[:, p + 2] = sd * variates.normal(rng, sd.shape)
            for power in range(3):
                products[power] += v.T @ v
                if power < 2:
                    v *= sd[:, None]
        return products

    def draw(self, rng: np.random.Generator, coefficients: Floats) -> Folds:
        """One sample for each coefficient vector."""
        count, p = len(coefficients), self.world.p
        designs = math.ceil(count / SAMPLES_A_DESIGN)
        level = self.world.ideal(self._origin[None], coefficients)
        origin = np.column_stack([np.tile(self._origin, (count, 1)), level * self.intercept])
        weights = np.column_stack([coefficients[:, :-1], level - origin[:, -1:], np.ones(count)])
        picks = rng.permuted(np.tile(np.arange(count)[:, None] % designs, len(self.sizes)), axis=0)
        picks += designs * np.arange(len(self.sizes))
        grams, sums = np.empty((picks.max() + 1, p, p)), np.empty((*picks.shape, 3, p + 1))
        for place in range(len(grams)):
            products = self._design(rng, int(self.sizes[place // designs]))
            grams[place] = products[0, :p, :p]
            sums[picks == place] = _sums(products, weights[(picks == place).any(axis=1)], rng)
        return Folds.of_sums(origin, np.tile(self.sizes, (count, 1)), sums, grams, picks)


def _sums(products: Floats, weights: Floats, rng: np.random.Generator) -> Floats:
    """A design's sums (R, 3, p + 1) with the outcomes y = z'weights + u, for R rows of weights."""
    plain, weighted, twice = products
    spread = weighted[:-1, :-1].diagonal()
    covariance = weighted[:-1, :-1] + np.diag(_JITTER * spread + (spread == 0))
    wanted = np.linalg.cholesky(covariance) @ rng.standard_normal(weights.T.shape)
    size = np.sqrt(covariance.diagonal())[:, None]
    a = (np.linalg.solve(covariance / size / size.T, (wanted - plain[:-1, -1:]) / size) / size).T
    zu = plain[-1, :-1] + a @ weighted[:-1, :-1]
    uu = plain[-1, -1] + np.vecdot(a, 2 * weighted[-1, :-1] + a @ twice[:-1, :-1])
    zy = weights @ plain[:-1, :-1] + zu
    p = len(plain) - 3
    sums = np.empty((len(weights), 3, p + 1))
    sums[:, VALUES, :p], sums[:, VALUES, p] = plain[p, :p], zy[:, p]
    sums[:, SQUARES, :p], sums[:, PRODUCTS, :p] = plain.diagonal()[:p], zy[:, :p]
    sums[:, SQUARES:, p] = (np.vecdot(weights, zy + zu) + uu)[:, None]
    return sums
