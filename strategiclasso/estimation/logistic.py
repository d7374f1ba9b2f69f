"""L1-penalised logistic regression, by iteratively reweighted least squares on the Lasso solver.

It minimises the mean negative log-likelihood plus λ‖β‖₁, as glmnet does.
"""

from dataclasses import dataclass
from typing import Annotated, ClassVar

import numpy as np
from pydantic import Field
from scipy.special import expit, logit

from strategiclasso.estimation.estimator import Estimator, Outcome, Samples
from strategiclasso.estimation.fits import Fits
from strategiclasso.estimation.lasso import Lasso
from strategiclasso.runtime.arrays import Floats, Ints
from strategiclasso.runtime.errors import InputError
from strategiclasso.runtime.options import Whole

LEAST_VARIANCE = 1e-5
"""Of one outcome. It keeps a step finite where a probability is all but 0 or 1."""

_GRID = np.geomspace(1, 1e-3, 19)[1:]  # times λ_max
_RISES_TO_STOP = 3
_MOST_STEPS, _LONGEST_STEP, _PRECISION = 50, 4.0, 1e-7  # the last two in log-odds


@dataclass(frozen=True)
class LogisticFits(Fits):
    """Fits whose coefficients give the log-odds, and whose prediction is the probability."""

    is_affine: ClassVar[bool] = False

    def predict(self, x: Floats) -> Floats:
        return expit(super().predict(x))


class Reweighted:
    """Several fits to one sample at once, each with its own weights on the rows."""

    def __init__(self, z: Floats, y: Floats, weights: Floats, intercept: bool) -> None:
        self.z, self.y, self.intercept = z, y, intercept
        self.weights = weights / weights.mean(axis=1, keepdims=True)
        share = np.clip((self.weights * y).mean(axis=1), LEAST_VARIANCE, 1 - LEAST_VARIANCE)
        self.coef, self.level = np.zeros((len(weights), z.shape[1])), logit(share) * intercept

    @property
    def log_odds(self) -> Floats:
        """(fits, n)."""
        return self.coef @ self.z.T + self.level[:, None]

    def step(self, lam: float) -> float:
        """Take one Newton step at λ, and give the largest change in any log-odds."""
        before = self.log_odds
        chance = expit(before)
        variance = np.maximum(chance * (1 - chance), LEAST_VARIANCE)
        working, weights = before + (self.y - chance) / variance, self.weights * variance
        shares = weights / weights.sum(axis=1, keepdims=True) * self.intercept
        centre, mean, roots = shares @ self.z, np.vecdot(shares, working), np.sqrt(weights)
        x = self.z - centre[:, None]
        x *= roots[:, :, None]
        y = (working - mean[:, None]) * roots
        rows = Samples(x, y, np.random.default_rng(0), Lasso(), standardize=False, intercept=False)
        coef = rows.fit(np.full(len(x), lam)).coef
        level = mean - np.vecdot(centre, coef)
        change = np.abs(coef @ self.z.T + level[:, None] - before)
        typical = np.sqrt(np.vecdot(weights, change**2) / weights.sum(axis=1))
        length = _LONGEST_STEP / np.maximum(typical, _LONGEST_STEP)
        self.coef += length[:, None] * (coef - self.coef)
        self.level += length * (level - self.level)
        return float(change.max())

    def converge(self, lam: float) -> bool:
        """Step until the fits no longer change, and say whether that happened."""
        return any(self.step(lam) < _PRECISION for _ in range(_MOST_STEPS))


def _validated_lambda(z: Floats, y: Floats, folds: Ints, intercept: bool) -> float:
    """Follow each fold's path with one step a λ, until the held-out deviance keeps rising."""
    training = folds != np.arange(folds.max() + 1)[:, None]
    paths, rows = Reweighted(z, y, training.astype(float), intercept), np.arange(len(y))

    def deviance() -> float:
        return float(np.logaddexp(0, (1 - 2 * y) * paths.log_odds[folds, rows]).sum())

    start = float(np.abs((y - (y.mean() if intercept else 0.5)) @ z).max()) / len(y)
    grid, deviances = start * np.r_[1, _GRID], [deviance()]
    for lam in grid[1:]:
        paths.step(lam)
        deviances.append(deviance())
        if np.argmin(deviances) < len(deviances) - _RISES_TO_STOP:
            break
    return float(grid[np.argmin(deviances)])


class Logistic(Estimator):
    """L1-penalised logistic regression, with its λ by cross-validation. It predicts the chance
    of a 1."""

    kind: ClassVar[str] = "logistic"
    folds: Annotated[Whole, Field(ge=2, le=100)] = 5
    """The folds whose held-out deviance chooses λ."""

    @property
    def is_affine(self) -> bool:
        return False

    def outcome(self, y: Floats | None) -> Outcome:
        return "binary"

    def fit(self, samples: Samples) -> Fits:
        if not np.isin(samples.y, (0, 1)).all():
            raise InputError("the estimator 'logistic' needs outcomes of 0 and 1")
        count, folds = samples.count, samples.folds(self.folds)
        coef, (intercept, lam) = np.empty((count, samples.p)), np.empty((2, count))
        converged = np.ones(count, np.bool_)
        for b, (x, y) in enumerate(zip(samples.x, samples.y, strict=True)):
            centre = x.mean(axis=0) * samples.intercept
            z = (x - centre) / samples.scale[b]
            lam[b] = _validated_lambda(z, y, folds[b], samples.intercept)
            fit = Reweighted(z, y, np.ones((1, len(y))), samples.intercept)
            if np.ptp(y):
                converged[b] = fit.converge(lam[b])
            coef[b] = fit.coef[0] / samples.scale[b]
            intercept[b] = fit.level[0] - centre @ coef[b]
        return LogisticFits(coef, intercept, lam, converged)
