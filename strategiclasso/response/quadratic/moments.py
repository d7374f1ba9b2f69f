"""The expected loss under affine fits, which two matrices describe.

Attributes are standardised and followed by a 1: z = ((x − center) / scale, 1). A fit predicts z'w
and errs by z'e. A report that moves the attributes by δ standard deviations has the expected loss

    E(z'e + δ'w)² = truthful loss + 2 δ'Gz + δ'Mδ,    M = E[ww'],  G = E[we'].

A user with an offset h in her ideal has the error z'e − h. Under the motive
a (prediction − ideal − b)² − v · prediction, the curvature is a M and Gz becomes

    a Gz − pull × E[w],    pull = a (h + b) + v / 2.

Forming e for each fit keeps a large mean or a small error from cancelling in these sums.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from strategiclasso.estimation import Fits
from strategiclasso.game.costs import Cost
from strategiclasso.game.experiment import Batch
from strategiclasso.game.game import Group
from strategiclasso.game.lies import Free, Lie
from strategiclasso.game.limits import Limits
from strategiclasso.game.motives import High, QuadraticMotive
from strategiclasso.game.users import Users
from strategiclasso.response.expected_loss import ExpectedLoss, Explanation, described, means_of
from strategiclasso.response.quadratic.problem import QuadraticProblem, solver_for
from strategiclasso.response.quadratic.products import Products, mean_terms
from strategiclasso.runtime.arrays import Floats
from strategiclasso.world import World


@dataclass(frozen=True, eq=False, kw_only=True)
class QuadraticLoss(ExpectedLoss):
    """The expected loss under affine fits, held as their moments."""

    products: Products
    """M and G."""
    slopes: Floats
    """E[w], without the constant, (p,)."""
    misses: Floats
    """The same of e."""

    @classmethod
    def of(cls, world: World, batch: Batch) -> Self:
        """The moments of these fits."""
        truth, fits, weights = batch
        w = np.column_stack([fits.coef * world.scale, fits.intercept + fits.coef @ world.center])
        level = truth[:, -1] + truth[:, :-1] @ (world.center - world.origin)
        e = w - np.column_stack([truth[:, :-1] * world.scale, level])
        count, slopes, misses = len(w), w[:, :-1], e[:, :-1]
        roots = np.sqrt(weights / count)[:, None]
        return cls(
            **described(batch, world.variances(-misses) + e[:, -1] ** 2),
            mean_error=float(weights @ e[:, -1]) / count,
            mean_prediction=float(weights @ w[:, -1]) / count,
            products=Products.of(slopes * roots, e * roots),
            slopes=weights @ slopes / count,
            misses=weights @ misses / count,
        )

    @classmethod
    def pool(cls, parts: Sequence[Self]) -> Self:
        products = Products.mean([part.products for part in parts], [part.count for part in parts])
        return cls(**means_of(parts, "products"), products=products)

    @property
    def curvature(self) -> Floats:
        """M, (p, p)."""
        return self.products.curvature()

    @property
    def cross(self) -> Floats:
        """G, (p, p + 1)."""
        return self.products.formed().right

    def problem(self, users: Users, limits: Limits, cost: Cost) -> QuadraticProblem:
        motive, p = _motive(users), len(self.slopes)
        slope = self.products.slope(users.z) if motive.a else np.zeros(users.x.shape)
        pull = motive.pull(users.offset, users.taste)
        if pull.any():
            slope -= np.outer(pull, self.slopes)
        curvature = self.curvature if motive.a else np.zeros((p, p))
        factor = self.products.left if self.products.factored and motive.a else None
        return QuadraticProblem(limits, cost, users.x, slope, curvature, not motive.a, 0.0, factor)

    @classmethod
    def extra_loss(
        cls, blocks: Sequence[Self], users: Users, moves: Floats, limits: Limits
    ) -> Floats:
        motive = _motive(users)
        pulled = (users.weights * motive.pull(users.offset, users.taste)) @ moves
        terms = mean_terms([block.products for block in blocks], moves, users.z, users.weights)
        return motive.a * terms - [(0, 2 * pulled @ block.slopes) for block in blocks]

    def prediction_variance(self, world: World) -> float:
        return float(np.vdot(self.curvature, world.user_covariance))

    def explain(self, limits: Limits, users: Users, user: int, move: Floats) -> Explanation:
        prediction = np.append(self.slopes, self.mean_prediction) / self.weight
        error = np.append(self.misses, self.mean_error) / self.weight
        changed = [field for field in limits.world.fields if move[field.columns].any()]
        curvature = self.curvature
        changed.sort(key=lambda f: -move[at := f.columns] @ curvature[at, at] @ move[at])
        effects = move * prediction[:-1]
        return Explanation(
            ideal=float(users.z[user] @ (prediction - error) + users.offset[user]),
            truthful_prediction=float(users.z[user] @ prediction),
            effects={field.name: float(effects[field.columns].sum()) for field in changed},
        )

    def is_searched(self, lie: Lie, limits: Limits, group: Group) -> bool:
        if group.cost.function is not None:
            return True
        return not isinstance(group.wants, High) and solver_for(lie).is_searched(limits, group.cost)

    def is_linear(self, lie: Lie, limits: Limits, group: Group) -> bool:
        return isinstance(lie, Free) and group.cost.is_quadratic and not limits.bounded


def _motive(users: Users) -> QuadraticMotive:
    assert isinstance(users.motive, QuadraticMotive)
    return users.motive


def problem_against(
    fits: Fits, users: Users, limits: Limits, cost: Cost, ideals: Floats
) -> QuadraticProblem:
    """The choice of users with these ideals, who face one of these fits."""
    motive, slopes = _motive(users), fits.coef * limits.world.scale
    errors = motive.a * fits.predict(users.x) - motive.pull(ideals, users.taste)[:, None]
    slope, curvature = errors @ slopes / len(slopes), motive.a * slopes.T @ slopes / len(slopes)
    return QuadraticProblem(limits, cost, users.x, slope, curvature, not motive.a)


def problem_of_climbers(coef: Floats, users: Users, limits: Limits, cost: Cost) -> QuadraticProblem:
    """The choice of users who want a high or a low prediction, each against her row of `coef`."""
    slope = -_motive(users).pull(users.offset, users.taste)[:, None] * (coef * limits.world.scale)
    return QuadraticProblem(limits, cost, users.x, slope, np.zeros((coef.shape[1],) * 2), True)
