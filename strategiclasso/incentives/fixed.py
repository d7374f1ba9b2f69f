"""Fixed lies: one function from attributes to reports, which every user applies.

A fixed lie can be scored, but its failure proves nothing about equilibrium.
"""

from collections.abc import Callable

import numpy as np

from strategiclasso.incentives.costs import Cost
from strategiclasso.incentives.limits import Limits
from strategiclasso.incentives.users import Users
from strategiclasso.runtime.arrays import Floats
from strategiclasso.runtime.errors import InputError
from strategiclasso.runtime.seeds import Seed

FixedLie = Callable[[Floats], Floats]
"""Takes one user's attributes, a vector of p numbers, and returns her report."""


def reports_of(lie: FixedLie, x: Floats) -> Floats:
    """The reports of the users with these attributes, one a row."""
    reports, p = np.empty_like(x), x.shape[1]
    for row, truth in enumerate(x):
        try:
            told = lie(truth.copy())
            report = np.asarray(told, dtype=float)
        except (LookupError, TypeError, ValueError) as error:
            raise InputError(
                f"a lie is a function from one user's {p} attributes, as a NumPy vector, to her "
                f"report; this one failed: {error}"
            ) from error
        if report.shape != truth.shape:
            got = "None, as from a missing return" if told is None else f"the shape {report.shape}"
            raise InputError(f"the lie should return {p} numbers for one user (got {got})")
        reports[row] = report
    if not np.isfinite(reports).all():
        raise InputError("the lie returned a report that is not finite")
    return reports


def fixed_moves(
    lie: FixedLie, limits: Limits, cost: Cost, count: int, seed: Seed
) -> tuple[Users, Floats, float]:
    """Users, their moves, and the share of them whose reports had to be moved within the limits.

    If the moves of `count` sampled users are affine in their attributes, the population is
    integrated out exactly.
    """
    world = limits.world
    users = Users.population(world, count, seed)
    wanted = reports_of(lie, users.x)
    reports = limits.accepted(users.x, wanted)
    moves = (reports - users.x) / world.scale
    limited = float(np.average((reports != wanted).any(axis=1), weights=users.weights))
    if users.exact or cost.absolute or cost.function or count < 2 * world.p:
        return users, moves, limited
    root = np.sqrt(users.weights)[:, None]
    z, weighted = users.z * root, moves * root
    affine, _, rank, _ = np.linalg.lstsq(z.T @ z, z.T @ weighted)
    if rank <= world.p or np.abs(z @ affine - weighted).max() > 1e-9 * np.abs(weighted).max():
        return users, moves, limited
    basis = Users.basis(world)
    return basis, basis.z @ affine, limited
