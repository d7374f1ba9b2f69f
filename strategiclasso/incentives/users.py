"""Weighted sets of users, over which losses and gains are averaged."""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import lapack

from strategiclasso.runtime.arrays import Floats
from strategiclasso.runtime.seeds import Seed, stream
from strategiclasso.world import World


@dataclass(frozen=True, eq=False)
class Users:
    """Users whose weighted sum is, or estimates, a mean over the population."""

    x: Floats
    """Attributes in their own units, (U, p)."""
    z: Floats
    """Standardised attributes followed by a 1, (U, p + 1)."""
    weights: Floats
    exact: bool = False
    """Whether weighted sums have no sampling error."""

    def __len__(self) -> int:
        return len(self.x)

    @classmethod
    def of(
        cls, world: World, x: Floats, weights: Floats | None = None, *, exact: bool = False
    ) -> "Users":
        """The users with these attributes, equally weighted by default."""
        z = np.ones((len(x), world.p + 1))
        np.divide(x - world.center, world.scale, out=z[:, :-1])
        return cls(x, z, np.ones(len(x)) / len(x) if weights is None else weights, exact)

    @classmethod
    def population(cls, world: World, count: int, seed: Seed, *, one_of: int = 1) -> "Users":
        """The whole population if it has at most `count` kinds of user, else a sample of it.

        The sample is `one_of` several that share the count.
        """
        if support := world.new_users.support(world.p, count):
            return cls.of(world, *support, exact=True)
        drawn = world.new_users.weighted_draw(stream(*seed), count // one_of, world.p)
        return cls.of(world, *drawn)

    @classmethod
    def basis(cls, world: World) -> "Users":
        """At most p + 1 stand-ins with Σ zz' = E[zz']: exact for whatever is quadratic in z.

        They are not real users (the last entry of z is 0 for all but one), so they suit only
        moves that are linear in z.
        """
        factor, pivots, rank, _ = lapack.dpstrf(world.user_covariance)
        z = np.zeros((rank + 1, world.p + 1))
        z[:rank, pivots - 1] = np.triu(factor[:rank])
        z[rank, -1] = 1.0
        return cls(world.center + z[:, :-1] * world.scale, z, np.ones(rank + 1), exact=True)

    def parts(self, count: int) -> list[tuple[slice, "Users"]]:
        """A sample as `count` independent samples, each with the rows that it took."""
        rows = [slice(part, None, count) for part in range(count)]
        return [
            (at, Users(self.x[at], self.z[at], self.weights[at] * len(self) / len(self.x[at])))
            for at in rows
        ]
