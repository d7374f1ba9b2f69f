"""Weighted sets of users, over which losses and gains are averaged."""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import lapack

from strategiclasso.runtime.arrays import Floats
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
        """These people as users, equally weighted by default."""
        x = people.x
        z = np.ones((len(x), world.p + 1))
        np.divide(x - world.center, world.scale, out=z[:, :-1])
        weights = np.ones(len(x)) / len(x) if weights is None else weights
        return cls(x, z, people.offset, weights, exact)

    @classmethod
    def population(cls, world: World, count: int, seed: Seed, *, one_of: int = 1) -> Users:
        """The whole population if it has at most `count` kinds of user, else a sample of it.

        The sample is `one_of` several that share the count.
        """
        if support := world.all_users(count):
            return cls.of(world, *support, exact=True)
        return cls.of(world, *world.weighted_users(stream(*seed), count // one_of))

    @classmethod
    def basis(cls, world: World) -> Users:
        """At most p + 2 stand-ins that are exact for whatever is quadratic in z and the offset.

        They are not real users (the last entry of z is 0 for all but one), so they suit only
        moves that are linear in those two.
        """
        covariances, variance = world.offset_moments
        sd = np.sqrt(variance)
        border = np.append(covariances, sd)[:, None] / (sd or 1.0)  # of the standardised offset
        joint = np.block([[world.user_covariance, border[:-1]], [border.T]])
        factor, pivots, rank, _ = lapack.dpstrf(joint)
        z = np.zeros((rank + 1, world.p + 1))
        z[:rank, pivots - 1] = np.triu(factor[:rank])
        offset = sd * z[:, -1]
        z[:, -1] = np.arange(rank + 1) == rank
        return cls(world.center + z[:, :-1] * world.scale, z, offset, np.ones(rank + 1), exact=True)

    def parts(self, count: int) -> list[tuple[slice, Users]]:
        """A sample as `count` independent samples, each with the rows that it took."""

        def part(at: slice) -> Users:
            weights = self.weights[at] * len(self) / len(self.x[at])
            return Users(self.x[at], self.z[at], self.offset[at], weights)

        return [(at := slice(first, None, count), part(at)) for first in range(count)]
