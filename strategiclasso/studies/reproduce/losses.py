"""The two columns of the paper's tables: the loss under the truth, and under a shift."""

from collections.abc import Sequence

import numpy as np

from strategiclasso.game.experiment import Batch
from strategiclasso.game.limits import Limits
from strategiclasso.game.users import Users
from strategiclasso.response.expected_loss import ExpectedLoss
from strategiclasso.response.held_out import extra_loss
from strategiclasso.runtime.arrays import Floats
from strategiclasso.world import Rows, World

SHIFTS = (5.0, 2.0, 0.2)
"""What the lie adds to every attribute, in the order of a design's three tables."""


def integrated(limits: Limits, blocks: Sequence[ExpectedLoss]) -> Floats:
    """(blocks, shifts, 2), with the new user integrated out.

    A shift is the same move for everyone, so the mean user stands for them all exactly.
    """
    world = limits.world
    mean_user = Users.of(world, Rows.of(world.center[None]), exact=True)
    square, cross = extra_loss(mean_user, 1 / world.scale[None], blocks, limits).T
    extra = np.outer(square, np.square(SHIFTS)) + np.outer(cross, SHIFTS)
    truthful = np.array([block.squared_error for block in blocks])[:, None, None]
    return truthful + np.stack([np.zeros_like(extra), extra], axis=-1)


def sampled(world: World, batches: Sequence[Batch], rng: np.random.Generator) -> Floats:
    """(shifts, 2) for one block, with one new user for each fit and table, as in the paper."""
    losses = []
    for coefficients, fits, weights in batches:
        x = world.new_users.draw(rng, (len(coefficients), len(SHIFTS)), world.p)
        predictions = np.einsum("bsp,bp->bs", x, fits.coef) + fits.intercept[:, None]
        errors = predictions - world.ideal(x, coefficients)
        lying = errors + np.outer(fits.coef.sum(axis=1), SHIFTS)
        losses.append(weights[:, None, None] * np.stack([errors, lying], axis=-1) ** 2)
    return np.concatenate(losses).mean(axis=0)
