"""The two columns of the paper's tables: the loss under the truth, and under a shift.

Both functions return an array (shifts, 2) of mean losses over one block of fits.
"""

from collections.abc import Sequence

import numpy as np

from strategiclasso.incentives.costs import Cost
from strategiclasso.incentives.experiment import Batch
from strategiclasso.incentives.limits import Limits
from strategiclasso.incentives.moments import Moments
from strategiclasso.incentives.problem import Exposure
from strategiclasso.incentives.users import Users
from strategiclasso.runtime.arrays import Floats
from strategiclasso.world import Rows, World

SHIFTS = (5.0, 2.0, 0.2)
"""What the lie adds to every attribute, in the order of a design's three tables."""


def unit_shift(limits: Limits) -> Exposure:
    """Everyone adds 1. The move is the same for all, so the mean user stands for them exactly."""
    world = limits.world
    mean_user = Users.of(world, Rows.of(world.center[None]))
    return Exposure.of(mean_user, 1 / world.scale[None], limits, Cost())


def integrated(block: Moments, shift: Exposure) -> Floats:
    """With the new user integrated out. `shift` is `unit_shift`."""
    square, cross = shift.extra_loss(block)
    extra = [[0.0, size**2 * square + size * cross] for size in SHIFTS]
    return block.truthful_loss + np.array(extra)


def sampled(world: World, batches: Sequence[Batch], rng: np.random.Generator) -> Floats:
    """With one new user for each fit and table, as in the paper."""
    losses = []
    for coefficients, fits, weights in batches:
        x = world.new_users.draw(rng, (len(coefficients), len(SHIFTS)), world.p)
        predictions = np.einsum("bsp,bp->bs", x, fits.coef) + fits.intercept[:, None]
        errors = predictions - world.ideal(x, coefficients)
        lying = errors + np.outer(fits.coef.sum(axis=1), SHIFTS)
        losses.append(weights[:, None, None] * np.stack([errors, lying], axis=-1) ** 2)
    return np.concatenate(losses).mean(axis=0)
