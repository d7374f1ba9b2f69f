"""The best linear model to commit to, against users who want a high or a low prediction.

At a quadratic cost c and without bounds, a user with the value v moves by δ = v w / 2c, and her
prediction rises by v s, where s = Σ w_j² / 2c_j on standardised columns. The intercept absorbs the
mean of v. What remains is convex:

    RSS/(2n) + Var(v) s² / 2 + λ‖w‖₁

It is an elastic net with the ridge weights ρ / c_j, where ρ = Var(v) s (Frankel and Kartik;
Björkegren, Blumenstock and Knight). `replying_folds` handles bounds, levels and other costs.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from strategiclasso.estimation import Fits, Samples
from strategiclasso.estimation.lasso import ElasticNet
from strategiclasso.game.game import Group
from strategiclasso.game.limits import Limits
from strategiclasso.game.motives import High
from strategiclasso.runtime.arrays import Floats
from strategiclasso.runtime.errors import InputError
from strategiclasso.strategies.replying_folds import Crowd, validated_fit

_LAMBDAS, _DEPTH = 40, 1e-3
_MOST_STEPS, _PRECISION = 30, 1e-4  # of ln ρ


def require_liars(groups: Sequence[Group]) -> None:
    """Refuse users against whom commitment is no remedy, and name those that are."""
    if not any(isinstance(group.wants, High) for group in groups):
        raise InputError(
            "the strategic Lasso foresees users who want a high or a low prediction. Against those "
            "who want accuracy, use post_lasso, the policy truthful, a proxy or more rows; against "
            "any other motive, verify fields or make lying costly"
        )


@dataclass(frozen=True, eq=False)
class _Quadratic:
    """The convex problem, for a batch of samples."""

    samples: Samples
    ease: Floats
    """(p,): 1 / c_j in the columns' own units, or 0 where nobody lies."""
    variance: float

    def shift(self, coef: Floats) -> Floats:
        """s."""
        return coef**2 @ self.ease / 2

    def net(self, rho: Floats) -> ElasticNet:
        return ElasticNet.with_weights(rho[:, None] * self.ease)

    def solve(self, lam: Floats, rho: Floats) -> tuple[Fits, Floats]:
        """The fits and their ρ, by the secant method: ln(Var(v) s / ρ) falls 1 to 3 in ln ρ."""
        slope, before = np.full(len(lam), 2.0), None
        for _ in range(_MOST_STEPS):
            fits = self.net(rho).fit_at(self.samples, lam)
            wanted = self.variance * self.shift(fits.coef)
            gap = np.log(np.where(wanted > 0, wanted, rho) / rho)
            if (settled := np.abs(gap) < _PRECISION).all():
                break
            if before is not None:
                secant = (before[0] - gap) / np.where(before[1] != 0, before[1], 1.0)
                slope = np.clip(secant, 1.0, 3.0)
            before = gap, gap / slope
            rho = rho * np.exp(gap / slope)
        return replace(fits, converged=fits.converged & settled), rho

    def validated_lambda(self, rho: Floats, folds: int) -> Floats:
        """The λ of least held-out error plus Var(v) s², along the path at this ρ."""
        samples, grid = self.samples, self.samples.grid(_LAMBDAS, _DEPTH)
        path, errors = self.net(rho).cross_validate(samples, grid, samples.split(folds))
        after_lying = errors.mean(axis=1) + self.variance * self.shift(path.coef) ** 2
        return grid[np.arange(samples.count), after_lying.argmin(axis=1)]


@dataclass(frozen=True, eq=False)
class Foreseen:
    """The users whom the statistician expects. Those with other motives count as honest."""

    crowd: Crowd

    @classmethod
    def of(cls, limits: Limits, groups: Sequence[Group], shares: Floats) -> Foreseen:
        """These groups, in these shares."""
        require_liars(groups)
        liars = [(g, s) for g, s in zip(groups, shares, strict=True) if isinstance(g.wants, High)]
        return cls(Crowd(limits, [(g.without_dominated_lies(), float(s)) for g, s in liars]))

    def _is_convex(self, prices: Floats) -> bool:
        limits, (first, _), groups = self.crowd.limits, self.crowd.groups[0], self.crowd.groups
        alike = all(g.cost == first.cost and g.lies[0].holds_every_report for g, _ in groups)
        priced = first.cost.is_quadratic and bool(prices[limits.movable].all())
        return alike and priced and not limits.bounded

    def fit(self, samples: Samples, folds: int, lam: float | None) -> Fits:
        """The model to commit to, for each sample."""
        limits, groups = self.crowd.limits, self.crowd.groups
        samples = samples.for_estimator(ElasticNet())
        prices = groups[0][0].cost.prices(limits.world).quadratic
        if not self._is_convex(prices):
            return Fits.joined(
                [validated_fit(samples, b, self.crowd, folds, lam) for b in range(samples.count)]
            )
        moments = np.array([g.wants.taste_moments for g, _ in groups])  # type: ignore[attr-defined]
        shares = np.array([share for _, share in groups])
        mean, square = shares @ moments[:, 0], shares @ np.sum(moments**2, axis=1)
        ease = limits.world.scale**2 / np.where(limits.movable, prices, np.inf)
        problem = _Quadratic(samples, ease, max(float(square - mean**2), 0.0))
        start = problem.variance * samples.moments.y_variance * np.mean(ease / samples.scale**2)
        chosen = samples.lambda_max * _DEPTH**0.5 if lam is None else np.full(samples.count, lam)
        fits, rho = problem.solve(chosen, np.maximum(start / 2, 1e-300))
        if lam is None:
            fits, _ = problem.solve(problem.validated_lambda(rho, folds), rho)
        absorbed = mean * problem.shift(fits.coef) * samples.intercept
        return replace(fits, intercept=fits.intercept - absorbed)
