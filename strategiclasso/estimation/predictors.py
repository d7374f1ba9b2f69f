"""One scikit-learn model as a function from rows of numbers to predictions."""

import functools
from typing import Any

import numpy as np
import sklearn.base
from threadpoolctl import ThreadpoolController

from strategiclasso.runtime.arrays import Floats
from strategiclasso.runtime.errors import InputError


def is_classifier(model: Any) -> bool:
    """Whether it predicts a class."""
    return hasattr(model, "__sklearn_tags__") and sklearn.base.is_classifier(model)


@functools.cache
def _thread_pools(kind: str) -> ThreadpoolController:
    """Found anew for each class of model, whose library may have brought an OpenMP of its own."""
    return ThreadpoolController()


class Predictor:
    """A classifier's prediction is its probability of the second class.

    The model works on one core, since samples and users are shared out among the cores.
    """

    def __init__(self, model: Any) -> None:
        self.model, self.classifies = model, is_classifier(model)
        self.kind = type(model.steps[-1][1] if hasattr(model, "steps") else model).__name__
        self.only_class: float | None = None
        """Set if the sample had one class, to which no classifier can be fitted."""

    def shown(self, x: Floats) -> Any:
        """The rows in the form that the model takes."""
        return x

    def withheld(self, x: Floats) -> Floats:
        """Rows like these in which the model sees attributes as missing, if it ever does."""
        return x[:0]

    def fit(self, x: Floats, y: Floats) -> None:
        """Fit the model."""
        if self.classifies and not np.isin(y, (0, 1)).all():
            raise InputError("a classifier needs a target with two values")
        if self.classifies and not np.ptp(y) and not hasattr(self.model, "classes_"):
            self.only_class = float(y[0])
            return
        with _thread_pools(self.kind).limit(limits=1, user_api="openmp"):
            self.model.fit(self.shown(x), y.astype(int) if self.classifies else y)

    def __call__(self, x: Floats) -> Floats:
        """One prediction a row."""
        if self.only_class is not None or not len(x):
            return np.full(len(x), self.only_class, float)
        one_thread = _thread_pools(self.kind).limit(limits=1, user_api="openmp")
        try:
            with one_thread, np.errstate(all="ignore"):
                if self.classifies:
                    return np.asarray(self.model.predict_proba(self.shown(x))[:, 1], float)
                return np.asarray(self.model.predict(self.shown(x)), float).reshape(len(x))
        except (ValueError, TypeError, LookupError) as error:
            raise InputError(
                f"the model cannot predict from some report ({' '.join(str(error).split()):.200}); "
                "give its numbers bounds, and list any that it one-hot encodes as categorical"
            ) from error

    def interpolated(self, x: Floats) -> Floats:
        """Predictions for rows that may lie between the levels of a category."""
        return self(x)
