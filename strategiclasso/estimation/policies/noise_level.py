"""Policies that set λ just above the noise, whose level they estimate from residuals."""

import math
from statistics import NormalDist
from typing import ClassVar

import numpy as np

from strategiclasso.estimation.estimator import Samples
from strategiclasso.estimation.lasso import Lasso, PostLasso
from strategiclasso.estimation.policy import Policy
from strategiclasso.runtime.arrays import Floats
from strategiclasso.runtime.options import Positive

_PERFECT = 1e-12
"""The noise's variance is taken to be at least this share of y's."""


class Plugin(Policy):
    """The plug-in rule of Belloni, Chen, Chernozhukov and Hansen, which allows heteroskedasticity.

    Column j's penalty is c Φ⁻¹(1 − γ/2p) Υ_j / √n, with γ = 0.1 / ln n and Υ_j² = mean(x_j² ê²).
    The λ reported is that of a standardised column independent of the residuals ê.
    """

    kind: ClassVar[str] = "plugin"
    lasso_only: ClassVar[bool] = True
    least_n: ClassVar[int] = 3
    passes: ClassVar[int] = 15

    c: Positive = 1.1
    """How far above the noise the penalty is set."""

    def choose(self, samples: Samples) -> Floats:
        """Iterate on post-Lasso residuals until they repeat, with half the penalty at first."""
        data, n = samples.moments, samples.n
        quantile = -NormalDist().inv_cdf(0.1 / math.log(n) / (2 * samples.p))
        squares, floor = data.x**2, _PERFECT * data.y_variance[:, None]
        residuals, previous = _first_residuals(samples), None
        for turn in range(self.passes):
            noise = np.maximum(residuals**2, floor)
            variance = noise.mean(axis=1, keepdims=True)
            shares = noise / (n * np.where(variance > 0, variance, 1.0))
            samples.reweigh(np.sqrt((shares[:, None, :] @ squares)[:, 0]) / samples.scale)
            lam = self.c * quantile * np.sqrt(variance / n)
            coef = samples.path(lam if turn else lam / 2, estimator=PostLasso()).coef[:, 0]
            if previous is not None and np.array_equal(coef != 0, previous):
                break
            residuals, previous = data.y - (data.x @ coef[:, :, None])[:, :, 0], coef != 0
        return lam[:, 0]


def _first_residuals(samples: Samples) -> Floats:
    """Of least squares on the five columns most correlated with y; fewer in a tiny sample."""
    data = samples.moments
    sd = np.sqrt(np.where(data.x_variance > 0, data.x_variance, 1.0))
    top = np.argsort(-np.abs(data.covariance) / sd, axis=1)[:, : min(5, samples.n - 2)]
    columns = np.take_along_axis(data.x, top[:, None, :], axis=2)
    few = Samples(columns, data.y, samples.rng, Lasso(), intercept=False)
    return data.y - (columns @ few.path([0.0]).coef.mT)[:, :, 0]


class Scaled(Policy):
    """The scaled (square-root) Lasso: the λ that equals c σ̂ √(2 ln p / n) at its own σ̂² = RSS/n.

    σ̂ comes from the Lasso itself, whichever estimator is then fitted at that λ.
    """

    kind: ClassVar[str] = "scaled"
    needs_rows: ClassVar[bool] = False
    lasso_only: ClassVar[bool] = True
    least_n: ClassVar[int] = 2
    least_p: ClassVar[int] = 2

    c: Positive = 1.0
    """A factor on the universal level √(2 ln p / n)."""

    def choose(self, samples: Samples) -> Floats:
        """Find the fixed point in t = λ² by Newton's method inside a shrinking bracket.

        RSS is piecewise linear in t, so a step from the right piece lands on the answer.
        """
        level = self.c**2 * 2 * math.log(samples.p) / samples.n
        high = level * samples.moments.y_variance
        low, t, nudge = _PERFECT * high, high, 1e-4
        for turn in range(100):
            grid = np.sqrt(t[:, None] * [1, 1 - nudge])
            image, nearby = level * samples.path(grid, estimator=Lasso()).mse.T
            low, high = np.where(image > t, image, low), np.where(image > t, high, image)
            moving = (np.abs(image - t) > 1e-9 * t) & (high > low * (1 + 1e-9))
            if not moving.any():
                break
            with np.errstate(divide="ignore", invalid="ignore"):
                newton = t + (image - t) / (1 - (image - nearby) / (nudge * t))
            inside = (newton >= low) & (newton <= high)
            fallback = high if turn < 5 else np.sqrt(low * high)
            t = np.where(moving, np.where(inside, newton, fallback), t)
        return np.sqrt(t)
