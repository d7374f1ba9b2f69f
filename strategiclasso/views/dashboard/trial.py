"""Be a user: what one user can expect from any report of her choosing."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from strategiclasso.equilibrium.verdict import FITS_OF_A_SLOW_MODEL
from strategiclasso.game.experiment import Batch
from strategiclasso.game.game import Game, Group
from strategiclasso.game.users import Users
from strategiclasso.response.best_response import choose_rule
from strategiclasso.response.blocks import simulate
from strategiclasso.runtime.arrays import Floats
from strategiclasso.world import Attribute

_FITS, _USERS, _ATTRIBUTES_SHOWN = 400, 50, 6


@dataclass(frozen=True, eq=False)
class Trial:
    """Some users of a group, their best lies, and fits that did not choose those lies."""

    game: Game
    group: Group
    users: Users
    best_reports: Floats
    batch: Batch

    @classmethod
    def of(cls, game: Game, group: Group) -> Self:
        """Simulate the statistician, with all other users honest."""
        experiment, limits, seed = game.experiment, game.limits, (game.seed, "trial")
        fits = _FITS if experiment.fitter.is_affine else FITS_OF_A_SLOW_MODEL
        blocks = simulate(experiment, group.prior, fits, 2, seed, motive=group.wants)
        users = Users.population(game.world, _USERS, seed, group.wants)
        moves = choose_rule(blocks, group, limits, seed).choose(users, limits).moves
        batch = Batch.joined(list(experiment.fits(group.prior, fits, (*seed, "held out"))))
        return cls(game, group, users, limits.reports(users.x, moves), batch)

    @property
    def attributes(self) -> list[Attribute]:
        """Those of the unlocked ones that move predictions most, in the world's order."""
        world, movable = self.game.world, self.game.limits.movable
        effects = np.abs(self.batch.truth[:, :-1]).mean(axis=0) * world.scale
        free = [field for field in world.fields if movable[field.columns.start]]
        ranked = sorted(free, key=lambda field: -effects[field.columns].max())
        return sorted(ranked[:_ATTRIBUTES_SHOWN], key=lambda field: field.columns.start)

    def accepted(self, user: int, report: Floats) -> Floats:
        """The nearest report that the statistician accepts from her."""
        return self.game.limits.accepted(self.users.x[[user]], report[None].copy())[0]

    def without_cookies(self, user: int) -> Floats:
        """Her report if she withholds all that she can."""
        limits = self.game.limits
        return np.where(limits.movable, limits.default, self.users.x[user])

    def outlook(self, user: int, report: Floats) -> tuple[float, float]:
        """Her mean prediction and her expected loss, with the report's cost."""
        her, limits = self.users.take(np.array([user])), self.game.limits
        coefficients, fits, weights = self.batch
        predictions = fits.predict(report[None])
        ideals = self.game.world.signal(her.people, coefficients).T
        losses = self.group.wants.checked_loss(predictions, ideals, her.taste[:, None])
        cost, moves = self.group.cost, limits.moves_to(her.x, report[None])
        paid = cost.of_truth(her.x, limits) + cost.of(her.x, moves, limits)
        return float(np.mean(weights * predictions)), float(np.mean(weights * losses) + paid[0])
