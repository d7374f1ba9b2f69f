"""A scikit-learn regressor, classifier or Pipeline as the statistician's estimator."""

from collections.abc import Sequence
from typing import Any, ClassVar, Self

import numpy as np
from sklearn.base import clone
from sklearn.frozen import FrozenEstimator

from strategiclasso.estimation.affine import affine_map
from strategiclasso.estimation.estimator import Estimator, Outcome, Samples
from strategiclasso.estimation.fits import Fits, ModelFits
from strategiclasso.estimation.lasso_cv import on_our_solver
from strategiclasso.estimation.predictors import Predictor, is_classifier
from strategiclasso.estimation.supervision import seeded_clone, supervised, used_all_iterations
from strategiclasso.runtime.arrays import Floats
from strategiclasso.runtime.errors import InputError, is_interrupt, nearest
from strategiclasso.runtime.seeds import stream

_AGREEMENT = 0.1


class External(Estimator):
    """A model that is cloned and fitted to each sample.

    It receives the raw columns: scaling, the intercept and any cross-validation are its own.
    """

    holds_gil: ClassVar[bool] = True
    unit_free: ClassVar[bool] = False

    regressor: Any
    """Anything with `fit(x, y)` and `predict(x)`; a classifier needs `predict_proba`."""
    affine: bool | None = None
    """Whether its predictions are affine in the attributes. None until `tried_on` has seen."""
    positive: bool = False
    """Whether it refuses outcomes below 0, as a model of their logarithm does."""
    own_solver: bool = False
    """Whether its `LassoCV` is fitted by this package's solver."""

    @classmethod
    def wrapping(cls, regressor: Any) -> Self:
        """Hold a copy, which later changes to the user's object do not reach."""
        if isinstance(regressor, type):
            raise InputError(f"pass an instance, {regressor.__name__}(), not the class")
        name = type(regressor).__name__
        if is_classifier(regressor) and not hasattr(regressor, "predict_proba"):
            raise InputError(
                f"the classifier '{name}' has no predict_proba; wrap it in CalibratedClassifierCV"
            )
        try:
            return cls(regressor=clone(regressor, safe=False))
        except (TypeError, RuntimeError) as error:
            raise InputError(
                f"the estimator '{name}' cannot be cloned, which fitting it to many samples "
                f"needs: {error}"
            ) from error

    def with_option(self, path: Sequence[str], value: Any) -> Any:
        """With a parameter set. `lasso.alpha` and `lasso__alpha` both name that of a step."""
        name = "__".join(path)
        known = self.regressor.get_params() if hasattr(self.regressor, "get_params") else {}
        if name not in known:
            raise InputError(f"'{self.name}' has no parameter '{name}'; {nearest(name, known)}")
        return External(regressor=clone(self.regressor).set_params(**{name: value}))

    @property
    def name(self) -> str:
        """The model's class."""
        model = self.regressor if self.learns else self.regressor.estimator
        return type(model).__name__

    @property
    def learns(self) -> bool:
        return not isinstance(self.regressor, FrozenEstimator)

    @property
    def is_affine(self) -> bool:
        return self.affine is not False

    def outcome(self, y: Floats | None) -> Outcome:
        return (
            "binary" if is_classifier(self.regressor) else "positive" if self.positive else "number"
        )

    def predictor(self, model: Any) -> Predictor:
        """How a clone is given the rows."""
        return Predictor(model)

    def fitted(self, x: Floats, y: Floats, rng: np.random.Generator) -> tuple[Predictor, bool]:
        """A fitted clone, and whether it converged."""
        model = seeded_clone(self.regressor, rng)
        predictor = self.predictor(on_our_solver(model) if self.own_solver else model)
        try:
            with supervised(rng) as supervision:
                predictor.fit(x.copy(), y.copy())
        except Exception as error:  # each library has errors of its own
            if isinstance(error, InputError | MemoryError) or is_interrupt(error):
                raise
            raise InputError(f"the estimator '{self.name}' failed: {error}") from error
        return predictor, not (supervision.warned or used_all_iterations(model))

    def fit(self, samples: Samples) -> Fits:
        """Fit a clone to each sample. Of affine ones, keep only the coefficients."""
        models, converged = np.empty(samples.count, object), np.empty(samples.count, np.bool_)
        maps, unknown = (
            np.full((samples.count, samples.p + 1), np.nan),
            np.full(len(models), np.nan),
        )
        for b, (x, y) in enumerate(zip(samples.x, samples.y, strict=True)):
            models[b], converged[b] = self.fitted(x, y, samples.rng)
            if self.is_affine:
                maps[b] = affine_map(models[b], x, samples.rng)
        if np.isfinite(maps).all():
            return Fits(maps[:, :-1], maps[:, -1], unknown, converged)
        if self.affine:
            raise InputError(
                f"the prediction of '{self.name}' is affine in the attributes on some samples and "
                "not on others; use a model that is always one or the other"
            )
        return ModelFits(maps[:, :-1] * np.nan, unknown, unknown, converged, models)

    def takes(self, x: Floats, y: Floats) -> bool:
        """Whether it can be fitted to this sample, and then predict."""
        try:
            return bool(np.isfinite(self.fitted(x, y, stream(0, "trial"))[0](x[:10])).all())
        except InputError:
            return False

    def tried_on(self, x: Floats, y: Floats) -> Self:
        """The estimator with what a few fits to this sample show of it.

        A model may be affine here only because this sample has no curve for it to find. So it is
        also fitted to the same outcomes, handed out in the order of a curved function of x.
        """
        rng = stream(0, "trial")
        z = (x - x.mean(axis=0)) / np.where(np.ptp(x, axis=0) > 0, x.std(axis=0), 1.0)
        curved = np.sort(y)[np.argsort(np.argsort(z[:, :3].sum(axis=1) ** 2))]
        model = self.fitted(x, y, rng)[0]
        model(x[:10])  # so that a model which cannot predict says so
        affine = not is_classifier(self.regressor) and np.isfinite(affine_map(model, x, rng)).all()
        if affine and self.learns:
            affine = np.isfinite(affine_map(self.fitted(x, curved, rng)[0], x, rng)).all()
        may_need_positive = not affine and self.outcome(y) == "number" and y.min() >= 0
        positive = may_need_positive and self.learns and not self.takes(x, y - y.mean())
        tried = self.model_copy(update={"affine": bool(affine), "positive": bool(positive)})
        return tried._with_own_solver(x, y)

    def _with_own_solver(self, x: Floats, y: Floats) -> Self:
        """The estimator on this package's solver, if both converge to the same fit here."""
        if on_our_solver(self.regressor) is self.regressor:
            return self
        quick = self.model_copy(update={"own_solver": True})
        theirs, converged = self.fitted(x, y, stream(0, "trial"))
        if not (converged and quick.takes(x, y)):
            return self
        apart = quick.fitted(x, y, stream(0, "trial"))[0](x) - theirs(x)
        estimation_error = np.mean((y - theirs(x)) ** 2) / len(y)  # of a single coefficient
        return quick if np.mean(apart**2) <= _AGREEMENT * estimation_error else self
