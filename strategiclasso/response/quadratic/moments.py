"""The expected loss under affine fits, which two matrices describe.

Attributes are standardised and followed by a 1: z = ((x − center) / scale, 1). A fit predicts z'w
and errs by z'e. A report that moves the attributes by δ standard deviations has the expected loss

    E(z'e + δ'w)² = truthful loss + 2 δ'Gz + δ'Mδ,    M = E[ww'],  G = E[we'].

A user with an offset h in her ideal has the error z'e − h, so Gz − h E[w] takes the place of Gz.

Forming e for each fit keeps a large mean or a small error from cancelling in these sums.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from strategiclasso.estimation import Fits
from strategiclasso.game.costs import Cost
from strategiclasso.game.experiment import Batch
from strategiclasso.game.lies import Lie
from strategiclasso.game.limits import Limits
from strategiclasso.game.users import Users
from strategiclasso.response import pareto
from strategiclasso.response.expected_loss import ExpectedLoss, Explanation
from strategiclasso.response.quadratic.objective import used_columns
from strategiclasso.response.quadratic.problem import QuadraticProblem, solver_for
from strategiclasso.runtime.arrays import IN_CACHE, Floats, Ints, batches
from strategiclasso.world import Rows, World


@dataclass(frozen=True, eq=False, kw_only=True)
class QuadraticLoss(ExpectedLoss):
    """The expected loss under affine fits, held as their moments."""

    curvature: Floats
    """M, (p, p)."""
    cross: Floats
    """G, (p, p + 1)."""
    prediction: Floats
    """E[w], (p + 1,)."""
    error: Floats
    """E[e], (p + 1,)."""

    @classmethod
    def of(cls, world: World, fitted: Sequence[Batch]) -> Self:
        """The moments of these batches' fits."""
        truth = np.concatenate([batch.truth for batch in fitted])
        weights = np.concatenate([batch.weights for batch in fitted])
        fits = Fits.joined([batch.fits for batch in fitted])
        coef, intercept = fits.coef, fits.intercept
        w = np.column_stack([coef * world.scale, intercept + coef @ world.center])
        level = truth[:, -1] + truth[:, :-1] @ (world.center - world.origin)
        e = w - np.column_stack([truth[:, :-1] * world.scale, level])
        count, slopes, misses = len(w), w[:, :-1], e[:, :-1]
        losses = weights * (world.variances(-misses) + e[:, -1] ** 2)
        shares = slopes.T * weights / count
        return cls(
            count=count,
            curvature=shares @ slopes,
            cross=shares @ e,
            prediction=weights @ w / count,
            error=weights @ e / count,
            truthful_loss=float(losses.mean()),
            lam=float(np.mean(weights * fits.lam)),
            size=float(weights @ np.count_nonzero(coef, axis=1)) / count,
            unconverged=float(np.mean(~fits.converged)),
            weight=float(weights.mean()),
            largest=pareto.largest(losses, count),
        )

    @classmethod
    def pool(cls, parts: Sequence[Self]) -> Self:
        count = sum(part.count for part in parts)

        def mean(name: str) -> Any:
            total = getattr(parts[0], name) * (parts[0].count / count)
            for part in parts[1:]:
                total += getattr(part, name) * (part.count / count)
            return total

        largest = pareto.largest(np.concatenate([part.largest for part in parts]), count)
        means = {name: mean(name) for name in vars(parts[0]).keys() - {"count", "largest"}}
        return cls(count=count, largest=largest, **means)

    def problem(self, users: Users, limits: Limits, cost: Cost) -> QuadraticProblem:
        used = used_columns(self.curvature)
        slope = np.zeros(users.x.shape)
        slope[:, used] = users.z @ self.cross[used].T
        if users.offset.any():
            slope -= np.outer(users.offset, self.prediction[:-1])
        return QuadraticProblem(limits, cost, users.x, slope, self.curvature)

    def _terms(self, square: Floats, cross: Floats, with_offset: Floats) -> tuple[float, float]:
        """The parts of the extra loss of moves with the moments E[δδ'], E[δz'] and E[δh]."""
        with_error = np.vdot(cross, self.cross) - with_offset @ self.prediction[:-1]
        return float(np.vdot(square, self.curvature)), 2 * float(with_error)

    @classmethod
    def extra_loss(cls, blocks: Sequence[Self], users: Users, moves: Floats) -> Floats:
        weighted = moves.T * users.weights
        of_moves = weighted @ moves, weighted @ users.z, weighted @ users.offset
        return np.array([block._terms(*of_moves) for block in blocks])

    def total_extra_loss(self, world: World, people: Rows, reports: Floats, rows: Ints) -> float:
        square, cross = np.zeros((2, world.p, world.p))
        total, with_offset = np.zeros((2, world.p))
        for part in batches(len(rows), world.p, IN_CACHE):
            x, moves = people.x.take(rows[part], axis=0), reports.take(rows[part], axis=0)
            moves -= x
            x -= world.center
            square += moves.T @ moves
            cross += moves.T @ x
            total += np.ones(len(x)) @ moves
            with_offset += people.offset[rows[part]] @ moves
        units = np.outer(world.scale, world.scale)  # standardising sums spares a pass over users
        cross = np.column_stack([cross / units, total / world.scale])
        return sum(self._terms(square / units, cross, with_offset / world.scale))

    def prediction_variance(self, world: World) -> float:
        return float(np.vdot(self.curvature, world.user_covariance))

    def explain(self, world: World, users: Users, user: int, move: Floats) -> Explanation:
        prediction, error = self.prediction / self.weight, self.error / self.weight
        changed = [field for field in world.fields if move[field.columns].any()]
        changed.sort(key=lambda f: -move[at := f.columns] @ self.curvature[at, at] @ move[at])
        effects = move * prediction[:-1]
        return Explanation(
            ideal=float(users.z[user] @ (prediction - error) + users.offset[user]),
            truthful_prediction=float(users.z[user] @ prediction),
            effects={field.name: float(effects[field.columns].sum()) for field in changed},
        )

    def is_searched(self, lie: Lie, limits: Limits, cost: Cost) -> bool:
        return cost.function is not None or solver_for(lie).is_searched(limits)

    def is_linear(self, lie: Lie, limits: Limits, cost: Cost) -> bool:
        return solver_for(lie).is_linear(limits, cost)


def problem_against(
    fits: Fits, x: Floats, ideals: Floats, limits: Limits, cost: Cost
) -> QuadraticProblem:
    """The choice of users with these attributes and ideals, who face one of these fits."""
    slopes = fits.coef * limits.world.scale
    errors = fits.predict(x) - ideals[:, None]
    count = len(slopes)
    return QuadraticProblem(limits, cost, x, errors @ slopes / count, slopes.T @ slopes / count)
