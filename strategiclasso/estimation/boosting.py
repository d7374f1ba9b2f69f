"""scikit-learn's boosted trees as an estimator that a scenario can name."""

from typing import Annotated, ClassVar

import numpy as np
from pydantic import Field
lazy from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor

from strategiclasso.estimation.estimator import Estimator, Outcome, Samples
from strategiclasso.estimation.fits import Fits
from strategiclasso.runtime.arrays import Floats
from strategiclasso.runtime.options import Whole
lazy from strategiclasso.estimation.external import External


def _is_binary(y: Floats | None) -> bool:
    return y is not None and bool(np.isin(y, (0, 1)).all())


class Boosting(Estimator):
    """scikit-learn's histogram gradient boosting: its classifier for outcomes of 0 and 1, and
    otherwise its regressor."""

    kind: ClassVar[str] = "boosting"
    holds_gil: ClassVar[bool] = True
    trees: Annotated[Whole, Field(ge=1, le=10_000)] = 100
    """The most trees."""
    leaves: Annotated[Whole, Field(ge=2, le=10_000)] = 31
    """The most leaves in a tree."""
    learning_rate: Annotated[float, Field(gt=0, le=1)] = 0.1
    """The factor on each tree."""

    @property
    def is_affine(self) -> bool:
        return False

    def outcome(self, y: Floats | None) -> Outcome:
        return "binary" if _is_binary(y) else "number"

    def fit(self, samples: Samples) -> Fits:
        binary = _is_binary(samples.y)
        kind = HistGradientBoostingClassifier if binary else HistGradientBoostingRegressor
        trees = kind(
            max_iter=self.trees, max_leaf_nodes=self.leaves, learning_rate=self.learning_rate
        )
        return External(regressor=trees, affine=False).fit(samples)
