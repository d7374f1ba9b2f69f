"""A statistician who lies on each user's behalf, so that the user need not.

This is the revelation principle. Under her own prior the best unconstrained report is linear in the
user's attributes: it moves them by δ = A'z. She learns A once, from simulated fits, and applies it
to every report. Her prediction stays affine, with the coefficients w + A w.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Annotated, ClassVar

import numpy as np
from pydantic import Field

from strategiclasso.equilibrium.verdict import FEWEST_FITS, MOST_FITS
from strategiclasso.estimation import Fits, Fitter
from strategiclasso.game.experiment import Experiment
from strategiclasso.game.game import Group
from strategiclasso.game.lies import Free
from strategiclasso.game.limits import Limits
from strategiclasso.game.rules import Affine
from strategiclasso.game.users import Users
from strategiclasso.response.best_response import choose_rule
from strategiclasso.response.blocks import simulate
from strategiclasso.runtime import progress
from strategiclasso.runtime.arrays import Floats, Ints
from strategiclasso.runtime.errors import InputError
from strategiclasso.runtime.kinds import Chosen, Kind
from strategiclasso.runtime.options import Whole
from strategiclasso.strategies.knowledge import needs_beta, without_beta
from strategiclasso.world import Prior, World

_BLOCKS = 16


@dataclass(frozen=True, eq=False)
class Proxied:
    """A fitter whose predictions are made from the best report for the report received."""

    fitter: Fitter
    rule: Affine
    is_affine = True

    @property
    def holds_gil(self) -> bool:
        """As the fitter inside."""
        return self.fitter.holds_gil

    def fit(
        self, x: Floats, y: Floats, rng: np.random.Generator, groups: Ints | None = None
    ) -> Fits:
        """The inner fits, composed with the map."""
        fits = self.fitter.fit(x, y, rng, groups)
        coef = fits.coef + fits.coef @ self.rule.slopes.T
        return replace(fits, coef=coef, intercept=fits.intercept + fits.coef @ self.rule.offset)


class Proxy(Kind):
    """Replaces every report by the best lie for it, under a prior of the statistician's own."""

    role: ClassVar[str] = "proxy"
    kind: ClassVar[str] = "proxy"
    unit_free: ClassVar[bool] = False

    prior: Annotated[Prior, Chosen] | None = None
    """Her belief about β, which cannot depend on the true β. If left out: that of the first group
    of users whose prior does not."""
    fits: Whole = Field(16_000, ge=FEWEST_FITS, le=MOST_FITS)
    """The simulated fits from which she learns the best lie. The regret left falls as 1 / fits."""

    def belief(self, world: World, groups: Sequence[Group]) -> Prior:
        """The prior that she holds, facing these users."""
        for prior in [self.prior] if self.prior else [group.prior for group in groups]:
            if not needs_beta(prior, world):
                return prior
        whose = f"the prior '{self.prior.name}'" if self.prior else "every group's prior"
        raise InputError(
            f"{whose} depends on the true β, which the statistician never sees; give the proxy "
            "one that does not, as in proxy(prior=sparse) or proxy(prior=gaussian(sd=0.5))"
        )

    def around(
        self, fitter: Fitter, world: World, n: int, groups: Sequence[Group], seed: int
    ) -> Proxied:
        """Learn the best lie to `fitter` on samples of n rows, and put it in front of it."""
        prior, world = self.belief(world, groups), without_beta(world)
        experiment = Experiment(world, n, fitter)
        with progress.task("Learning the proxy", self.fits) as advance:
            blocks = simulate(
                experiment, prior, self.fits, _BLOCKS, (seed, "proxy"), advance=advance
            )
        anything = Limits.none(world)
        rule = choose_rule(blocks, Group(prior=prior, lies=[Free()]), anything, (seed, "proxy"))
        # The move is linear in z, so the moves of the unit vectors are the map.
        z = np.eye(world.p + 1)
        x, nothing = world.center + z[:, :-1] * world.scale, np.zeros(len(z))
        units = Users(x, z, nothing, np.ones(len(z)), nothing)
        moves = rule.choose(units, anything).moves * world.scale
        slopes = moves[:-1] / world.scale[:, None]
        return Proxied(fitter, Affine(slopes, moves[-1] - world.center @ slopes))
