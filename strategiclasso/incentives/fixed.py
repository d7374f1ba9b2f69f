"""Fixed lies: one function from attributes to reports, which every user applies.

A fixed lie can be scored, but its failure proves nothing about equilibrium. It is taken as given:
`[reports]` does not limit it.
"""

from collections.abc import Callable

import numpy as np

from strategiclasso.incentives.costs import Cost
from strategiclasso.incentives.users import Users
from strategiclasso.runtime.arrays import Floats
from strategiclasso.runtime.errors import InputError
from strategiclasso.runtime.seeds import Seed
from strategiclasso.world import World

FixedLie = Callable[[Floats], Floats]
"""Takes one user's attributes, a vector of p numbers, and returns her report."""


def moves_of(lie: FixedLie, x: Floats, world: World) -> Floats:
    """The moves of the users with these attributes, one a row."""
    reports = np.empty_like(x)
    for row, truth in enumerate(x):
        try:
            report = np.asarray(lie(truth.copy()), dtype=float)
        except IndexError as error:
            raise InputError(
                f"the lie is given one user's {world.p} attributes as a vector: {error}"
            ) from error
        if report.shape != truth.shape:
            raise InputError(
                f"the lie should return {world.p} numbers for one user (got the shape "
                f"{report.shape})"
            )
        reports[row] = report
    if not np.isfinite(reports).all():
        raise InputError("the lie returned a report that is not finite")
    return (reports - x) / world.scale


def fixed_moves(
    lie: FixedLie, world: World, cost: Cost, count: int, seed: Seed
) -> tuple[Users, Floats]:
    """Users and their moves, on which to score the lie.

    If the moves of `count` sampled users are affine in their attributes, the population is
    integrated out exactly.
    """
    users = Users.population(world, count, seed)
    moves = moves_of(lie, users.x, world)
    if users.exact or cost.absolute or cost.function or count < 2 * world.p:
        return users, moves
    root = np.sqrt(users.weights)[:, None]
    z, weighted = users.z * root, moves * root
    affine, _, rank, _ = np.linalg.lstsq(z.T @ z, z.T @ weighted)
    if rank <= world.p or np.abs(z @ affine - weighted).max() > 1e-9 * np.abs(weighted).max():
        return users, moves
    basis = Users.basis(world)
    return basis, basis.z @ affine
