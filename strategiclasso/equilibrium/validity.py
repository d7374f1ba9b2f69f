"""When the upper bound on regret can be trusted.

It is a Student's interval over fits, so a fit's weighted loss needs a variance, and the fits must
have shown it. Three things stand in the way: a value so rare that the fits may have missed it,
least squares with few rows to spare, and any other heavy tail that the prior or the losses reveal.
"""

import math
from dataclasses import dataclass

import numpy as np

from strategiclasso.equilibrium.singular import ROWS_FOR_A_MEAN, too_few_spare_rows
from strategiclasso.game.game import Game, Group
from strategiclasso.response import pareto
from strategiclasso.response.expected_loss import ExpectedLoss
from strategiclasso.runtime.seeds import stream
from strategiclasso.world import Prior, World

MOST_FITS = 10_000_000
RARE_SIGHTINGS = 10

HEAVY_LOSSES = (
    "A few fits lose far more than the rest, as under a tail with no variance, so worse ones may "
    "not have been drawn yet."
)
"""The one doubt that more fits can lift, by reaching the end of that tail."""

ONLY_SEARCHED = (
    "Lying can be shown to pay here, but not ruled out: the best report is searched for, and a "
    "search proves nothing about those that it missed. A certificate needs so few possible reports "
    "that all can be tried or, where users want accuracy, a truthful loss within the tolerance."
)

_TOO_RARE = (
    "The noise, the attributes or the prior has a value so rare that even "
    f"{MOST_FITS:,} fits would seldom draw it."
)
HEAVY_PRIOR = (
    "The prior's draws have a tail so heavy that losses under it may have no variance. Give it a "
    "lighter tail, or bounds."
)
_PRIOR_NUMBERS, _FEWEST_DRAWS, _MOST_DRAWS = 2_000_000, 20_000, 200_000
_FITS_FOR_A_SHAPE = 500
_ROUNDING = 1e-12  # of the threshold: the losses of exact fits, whose shape means nothing
_UNSEEN_FITS = 30  # as bad as the worst seen: what a Pareto tail of shape 0.97 holds beyond it


@dataclass(frozen=True)
class Validity:
    """What stands between an upper bound and a certificate."""

    rare_seen: bool
    doubts: tuple[str, ...]
    allowance: float
    """To be added to the upper bound, for fits worse than any that was drawn."""

    @property
    def holds(self) -> bool:
        """Whether the bound has the confidence that it claims."""
        return self.rare_seen and not self.doubts


def fits_for_rare(game: Game, group: Group) -> int:
    """The fits after which every rare value is expected often enough."""
    return math.ceil(RARE_SIGHTINGS / max(min(game.experiment.rarest, group.prior.rarest), 1e-300))


def _nearly_square(game: Game, spare: int) -> str:
    lacks = "an infinite mean" if spare < ROWS_FOR_A_MEAN else "an infinite variance"
    return (
        f"With n = {game.experiment.n:,} and p = {game.world.p:,} some samples are nearly "
        f"singular, and on those this model acts as least squares, whose loss then has {lacks}. "
        "Add rows, or a penalty."
    )


def _has_heavy_tail(prior: Prior, world: World) -> bool:
    """A user's own prior can be drawn from far more often than it can be fitted."""
    if prior.light_tailed:
        return False
    count = min(max(_PRIOR_NUMBERS // world.p, _FEWEST_DRAWS), _MOST_DRAWS)
    beta = prior.coefficients(world, stream(0, "tail of the prior"), count)[:, :-1] * world.scale
    return pareto.lacks_variance(np.vecdot(beta, beta))


def validity(fits: ExpectedLoss, game: Game, group: Group, threshold: float) -> Validity:
    """Of the upper bound from these fits. `threshold` is the regret that is tolerated."""
    needed, doubts, allowance = fits_for_rare(game, group), [], 0.0
    if needed > MOST_FITS:
        doubts.append(_TOO_RARE)
    if _has_heavy_tail(group.prior, game.world):
        doubts.append(HEAVY_PRIOR)
    if (spare := too_few_spare_rows(game.experiment, group.prior)) is not None:
        doubts.append(_nearly_square(game, spare))
    elif fits.count >= _FITS_FOR_A_SHAPE and pareto.is_heavy(fits.largest):
        # Among finitely many rows the tail ends, as at the samples that lack a small category.
        unseen = _UNSEEN_FITS * float(fits.largest[-1]) / fits.count
        if variance := group.prior.ideal_variance(game.world):
            unseen *= group.stake(game.world) / variance  # from squared error to units of loss
        ends = game.experiment.finite and group.prior.light_tailed
        if unseen <= threshold * (1.0 if ends else _ROUNDING):
            allowance = unseen
        else:
            doubts.append(HEAVY_LOSSES)
    return Validity(fits.count >= needed, tuple(doubts), allowance)
