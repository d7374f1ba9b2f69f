"""The expected loss under a handful of fitted models of any kind, for users with any motive.

A report's expected loss is the mean, over the models, of what the user loses by their predictions
for it. Each model comes with the coefficients that were true of its sample, which give her ideal.
All fits count in the truthful figures, but only some are kept to be asked again.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import ClassVar, Self

import numpy as np

from strategiclasso.estimation import Fits
from strategiclasso.game.costs import Cost
from strategiclasso.game.experiment import Batch
from strategiclasso.game.game import Group
from strategiclasso.game.lies import Lie
from strategiclasso.game.limits import Limits
from strategiclasso.game.motives import Motive, QuadraticMotive
from strategiclasso.game.users import Users
from strategiclasso.response.expected_loss import ExpectedLoss, Explanation, described, means_of
from strategiclasso.response.sampled.problem import SampledProblem, is_listed, predictions
from strategiclasso.runtime.arrays import Floats
from strategiclasso.runtime.seeds import Seed
from strategiclasso.world import World

_USERS = 1024  # over whom a fit's truthful figures are averaged
_KEPT_OF_A_BLOCK, _KEPT_IN_ALL = 8, 128
_MORE_IF_FAST = 8  # times as many are kept of fits that predict by a matrix product


@dataclass(frozen=True, eq=False, kw_only=True)
class SampledLoss(ExpectedLoss):
    """The expected loss under fits that are asked for their predictions."""

    asks_models: ClassVar[bool] = True
    asked: Batch
    """The fits that are kept."""
    variance: float
    """Of a fit's predictions across users."""
    seed: Seed

    @classmethod
    def of(cls, world: World, batch: Batch, seed: Seed) -> Self:
        """The expected loss under one batch of fits."""
        users = Users.population(world, _USERS, (*seed, "truthful users"))
        predicted, shares = predictions(batch.fits, users.x), batch.weights / len(batch.weights)
        errors = predicted - world.signal(users.people, batch.truth).T
        centred = predicted - np.average(predicted, axis=0, weights=users.weights)
        return cls(
            **described(batch, users.weights @ errors**2),
            mean_error=float(users.weights @ errors @ shares),
            mean_prediction=float(users.weights @ predicted @ shares),
            variance=float(users.weights @ centred**2 @ shares),
            asked=batch,
            seed=seed,
        )

    @classmethod
    def pool(cls, parts: Sequence[Self]) -> Self:
        asked = Batch.joined([part.asked for part in parts])
        whole = cls(**means_of(parts, "asked", "seed"), asked=asked, seed=parts[0].seed)
        return whole.keeping(_KEPT_IN_ALL)

    def keeping(self, most: int = _KEPT_OF_A_BLOCK) -> Self:
        """With at most so many slow models, or several times as many fast ones."""
        most *= 1 if self.asked.fits.is_slow else _MORE_IF_FAST
        return replace(self, asked=self.asked.at_most(most))

    @property
    def kept(self) -> int:
        return len(self.asked.weights)

    def problem(self, users: Users, limits: Limits, cost: Cost) -> SampledProblem:
        ideals = limits.world.signal(users.people, self.asked.truth).T
        return SampledProblem(self.asked.fits, self.asked.weights, ideals, users, limits, cost)

    def truthful_loss(self, limits: Limits, motive: Motive) -> float:
        if isinstance(motive, QuadraticMotive):
            return super().truthful_loss(limits, motive)
        users = Users.population(limits.world, _USERS, (*self.seed, "truthful users"), motive)
        return float(users.weights @ self.problem(users, limits, Cost()).truthful)

    @classmethod
    def extra_loss(
        cls, blocks: Sequence[Self], users: Users, moves: Floats, limits: Limits
    ) -> Floats:
        reports, terms = limits.reports(users.x, moves), []
        for block in blocks:
            fits = block.asked.fits
            change = predictions(fits, reports) - predictions(fits, users.x)
            square = users.weights @ change**2 @ block.asked.weights / block.kept
            total = -users.weights @ block.problem(users, limits, Cost()).gain(moves)
            terms.append([square, total - square])
        return np.array(terms)

    def prediction_variance(self, world: World) -> float:
        return self.variance

    def explain(self, limits: Limits, users: Users, user: int, move: Floats) -> Explanation:
        one = users.take(np.array([user]))
        problem, weights = self.problem(one, limits, Cost()), self.asked.weights

        def predicted(who: Floats, reports: Floats) -> Floats:
            return np.average(predictions(self.asked.fits, reports), axis=1, weights=weights)

        effects = problem.shares(predicted, move[None])[0]  # type: ignore[arg-type]
        changed = [field for field in limits.world.fields if move[field.columns].any()]
        changed.sort(key=lambda field: -abs(effects[field.columns].sum()))
        return Explanation(
            ideal=float(np.average(problem.ideals[0], weights=weights)),
            truthful_prediction=float(predicted(one.x, one.x)[0]),
            effects={field.name: float(effects[field.columns].sum()) for field in changed},
        )

    def is_searched(self, lie: Lie, limits: Limits, group: Group) -> bool:
        return not is_listed(lie, limits)

    def is_linear(self, lie: Lie, limits: Limits, group: Group) -> bool:
        return False


def problem_against(
    fits: Fits, users: Users, limits: Limits, cost: Cost, ideals: Floats
) -> SampledProblem:
    """The choice of users with these ideals, who face one of these fits."""
    count = len(fits.lam)
    return SampledProblem(
        fits, np.ones(count), np.tile(ideals[:, None], count), users, limits, cost
    )
