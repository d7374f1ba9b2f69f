"""A scikit-learn regressor or Pipeline as the statistician's estimator."""

from typing import Any, ClassVar, Self

import numpy as np
from sklearn.base import clone
from sklearn.frozen import FrozenEstimator

from strategiclasso.estimation.estimator import Estimator, Samples
from strategiclasso.estimation.fits import Fits
from strategiclasso.estimation.supervision import seeded_clone, supervised, used_all_iterations
from strategiclasso.runtime.arrays import Floats
from strategiclasso.runtime.errors import InputError

_CHECKED_ROWS = 32
_AFFINE = 1e-6
"""How far a prediction may be from the affine map, as a share of the predictions' size."""


class External(Estimator):
    """A regressor whose prediction is affine in the attributes, cloned and fitted to each sample.

    It receives the raw columns: scaling, the intercept and any cross-validation are its own.
    """

    holds_gil: ClassVar[bool] = True
    unit_free: ClassVar[bool] = False

    regressor: Any
    """Anything with `fit(x, y)` and `predict(x)`."""

    @classmethod
    def wrapping(cls, regressor: Any) -> Self:
        """Hold a copy, which later changes to the user's object do not reach."""
        if isinstance(regressor, type):
            raise InputError(f"pass an instance, {regressor.__name__}(), not the class")
        try:
            return cls(regressor=clone(regressor, safe=False))
        except (TypeError, RuntimeError) as error:
            raise InputError(
                f"the estimator '{type(regressor).__name__}' cannot be cloned, which fitting it "
                f"to many samples needs: {error}"
            ) from error

    @property
    def name(self) -> str:
        """The regressor's class."""
        return type(self.regressor).__name__

    @property
    def learns(self) -> bool:
        return not isinstance(self.regressor, FrozenEstimator)

    def fit(self, samples: Samples) -> Fits:
        """Fit a clone to each sample, and read its coefficients from its predictions."""
        coef, intercept = np.empty((samples.count, samples.p)), np.empty(samples.count)
        converged = np.empty(samples.count, np.bool_)
        for b, (x, y) in enumerate(zip(samples.x, samples.y, strict=True)):
            model = self._seeded(samples.rng)
            try:
                with supervised(samples.rng) as supervision:
                    model.fit(x.copy(), y.copy())
                    coef[b], intercept[b] = self._affine_map(model, x, samples.rng)
            except InputError:
                raise
            except (ValueError, TypeError) as error:
                raise InputError(f"the estimator '{self.name}' failed: {error}") from error
            converged[b] = not (supervision.warned or used_all_iterations(model))
        return Fits(coef, intercept, np.full(samples.count, np.nan), converged)

    def _seeded(self, rng: np.random.Generator) -> Any:
        return seeded_clone(self.regressor, rng)

    def _affine_map(self, model: Any, x: Floats, rng: np.random.Generator) -> tuple[Floats, float]:
        """Step each attribute by its own spread from the sample's centre, then check the map.

        The check uses rows of the sample, points around them, and points far outside the sample,
        where lies may go.
        """
        centre, p = x.mean(axis=0), x.shape[1]
        spread = np.ptp(x, axis=0)
        spread = np.where(spread > 0, spread, np.where(centre != 0, np.abs(centre), 1.0))
        step = (centre + np.maximum(spread, 1e-3 * np.abs(centre))) - centre
        reach = np.geomspace(0.1, 100, _CHECKED_ROWS)[:, None]
        around = centre + reach * spread * rng.standard_normal((_CHECKED_ROWS, p))
        checks = np.vstack([x[rng.integers(len(x), size=_CHECKED_ROWS)], around])
        points = np.vstack([centre, centre + np.diag(step), checks])
        try:
            with np.errstate(all="ignore"):
                predicted = np.asarray(model.predict(points), np.float64).reshape(len(points))
        except ValueError:  # it was fitted, so it takes this form: a logarithm, say, has failed
            predicted = np.full(len(points), np.nan)
        coef = (predicted[1 : p + 1] - predicted[0]) / step
        level = abs(predicted[0]) + np.abs(centre) @ np.abs(coef)
        distance = np.abs(checks - centre)
        allowed = _AFFINE * (distance + spread) @ np.abs(coef)
        allowed += 64 * np.finfo(np.float64).eps * level * (1 + (distance / step).sum(axis=1))
        error = np.abs(predicted[p + 1 :] - predicted[0] - (checks - centre) @ coef)
        if not (error <= allowed).all():
            raise InputError(
                f"the prediction of '{self.name}' is not affine in the attributes (an intercept "
                "plus a weighted sum), which best responses need; use a linear model, with "
                "linear steps only"
            )
        return coef, predicted[0] - centre @ coef
