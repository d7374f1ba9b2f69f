"""Weighted sets of users, over which losses and gains are averaged."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.linalg import lapack

from strategiclasso.game.motives import ACCURACY, Motive, QuadraticMotive
from strategiclasso.runtime.arrays import Floats, Ints
from strategiclasso.runtime.errors import InputError
from strategiclasso.runtime.seeds import Seed, stream
from strategiclasso.world import Rows, World


@dataclass(frozen=True, eq=False)
class Users:
    """Users whose weighted sum is, or estimates, a mean over the population."""

    x: Floats
    """Attributes in their own units, (U, p)."""
    z: Floats
    """Standardised attributes followed by a 1, (U, p + 1)."""
    offset: Floats
    """The part of each one's ideal that is not linear in her attributes, (U,)."""
    weights: Floats
    taste: Floats
    """Each one's own number in the motive, (U,)."""
    motive: Motive = ACCURACY
    exact: bool = False
    """Whether weighted sums have no sampling error."""

    def __len__(self) -> int:
        return len(self.x)

    @property
    def people(self) -> Rows:
        """Their attributes and offsets, as a rule takes them."""
        return Rows(self.x, np.ones(len(self)), self.offset)

    @classmethod
    def of(
        cls, world: World, people: Rows, weights: Floats | None = None, *, exact: bool = False
    ) -> Users:
        """These people as users who want accuracy, equally weighted by default."""
        x = people.x
        z = np.ones((len(x), world.p + 1))
        np.divide(x - world.center, world.scale, out=z[:, :-1])
        weights = np.ones(len(x)) / len(x) if weights is None else weights
        return cls(x, z, people.offset, weights, np.zeros(len(x)), exact=exact)

    def wanting(self, motive: Motive, tastes: Seed | Floats = (0,)) -> Users:
        """The same people with this motive. Their tastes are given, or drawn from a seed."""
        if isinstance(tastes, tuple):
            tastes = np.asarray(motive.tastes(stream(*tastes, "tastes"), len(self)), float)
        if tastes.shape != (len(self),):
            raise InputError(f"the motive {motive.name} should give one taste for each user")
        return replace(self, motive=motive, taste=tastes)

    @classmethod
    def population(
        cls, world: World, count: int, seed: Seed, motive: Motive = ACCURACY, *, one_of: int = 1
    ) -> Users:
        """The whole population if it has at most `count` kinds of user, else a sample of it.

        The sample is `one_of` several that share the count.
        """
        if not motive.varies and (support := world.all_users(count)):
            return cls.of(world, *support, exact=True).wanting(motive, seed)
        sample = world.weighted_users(stream(*seed), count // one_of)
        return cls.of(world, *sample).wanting(motive, seed)

    @classmethod
    def basis(cls, world: World, motive: Motive = ACCURACY) -> Users:
        """At most p + 3 stand-ins that are exact for whatever is quadratic in z, offset and taste.

        They are not real users (the last entry of z is 0 for all but one), so they suit only
        moves that are linear in those three.
        """
        assert isinstance(motive, QuadraticMotive)
        covariances, variance = world.offset_moments
        sd = np.sqrt(variance)
        border = np.append(covariances, sd)[:, None] / (sd or 1.0)  # of the standardised offset
        joint = np.block([[world.user_covariance, border[:-1]], [border.T]])
        factor, pivots, rank, _ = lapack.dpstrf(joint.T, overwrite_a=True)
        taste = np.r_[np.zeros(rank), motive.taste_moments[: 1 + motive.varies]]
        z = np.zeros((len(taste), world.p + 1))
        z[:rank, pivots - 1] = np.triu(factor[:rank])
        offset = sd * z[:, -1]
        z[:, -1] = np.arange(len(z)) == rank
        x = world.center + z[:, :-1] * world.scale
        return cls(x, z, offset, np.ones(len(z)), taste, motive, exact=True)

    def take(self, rows: Ints | slice) -> Users:
        """A sample of some of them, whose weights are scaled up to stand for all."""
        x, weights = self.x[rows], self.weights[rows]
        weights = weights * len(self) / max(len(x), 1)
        return Users(x, self.z[rows], self.offset[rows], weights, self.taste[rows], self.motive)

    def parts(self, count: int) -> list[tuple[slice, Users]]:
        """A sample as `count` independent samples, each with the rows that it took."""
        return [(at := slice(first, None, count), self.take(at)) for first in range(count)]
