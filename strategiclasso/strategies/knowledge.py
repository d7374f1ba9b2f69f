"""What the statistician knows of the world: all of it but β."""

from dataclasses import replace

import numpy as np

from strategiclasso.runtime.errors import InputError
from strategiclasso.world import Prior, World
from strategiclasso.world.tabular import TableWorld


def without_beta(world: World) -> World:
    """The world with NaN for β and for every estimate of it, so that no use of them goes unseen.

    A table's offsets come from its outcomes too, so they are taken for 0.
    """
    blind = replace(world, beta=np.full(world.p, np.nan))
    if isinstance(blind, TableWorld):
        refits = np.full((2, world.p + 1), np.nan)
        return replace(blind, refits=refits, offset=np.zeros_like(blind.offset))
    return blind


def needs_beta(prior: Prior, world: World) -> bool:
    """Whether the prior is defined in terms of the true β, as `informed` and `noisy` are."""
    prior.moments(world)  # a prior that does not fit the world fails here, with its own message
    try:
        return not all(np.isfinite(part).all() for part in prior.moments(without_beta(world)))
    except InputError:  # its draws are not finite
        return True
