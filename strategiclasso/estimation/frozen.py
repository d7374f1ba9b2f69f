"""A model that is already fitted, as an estimator that ignores its sample."""

import numpy as np

from strategiclasso.estimation.estimator import Estimator, Samples
from strategiclasso.estimation.fits import Fits


class Frozen(Estimator):
    """The same affine prediction, whatever the sample."""

    title: str
    coef: list[float]
    intercept: float

    @property
    def name(self) -> str:
        """The class of the model that it was read from."""
        return self.title

    @property
    def learns(self) -> bool:
        return False

    def fit(self, samples: Samples) -> Fits:
        return self.fits(samples.count)

    def fits(self, count: int) -> Fits:
        """The model, `count` times."""
        return Fits(
            coef=np.tile(self.coef, (count, 1)),
            intercept=np.full(count, self.intercept),
            lam=np.full(count, np.nan),
            converged=np.ones(count, np.bool_),
        )
