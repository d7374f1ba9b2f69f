"""A model that is already fitted, as an estimator that ignores its sample."""

import numpy as np
from pydantic import InstanceOf

from strategiclasso.estimation.estimator import Estimator, Outcome, Samples
from strategiclasso.estimation.fits import Fits
from strategiclasso.runtime.arrays import Floats


class Frozen(Estimator):
    """The same prediction, whatever the sample."""

    source: InstanceOf[Estimator]
    """The estimator that it was read from."""
    only: InstanceOf[Fits]
    """Its one fit."""

    @property
    def name(self) -> str:
        """The class of the model."""
        return self.source.name

    @property
    def learns(self) -> bool:
        return False

    @property
    def is_affine(self) -> bool:
        return self.only.is_affine

    @property
    def missing_fields(self) -> frozenset[str]:
        return self.source.missing_fields

    def outcome(self, y: Floats | None) -> Outcome:
        return self.source.outcome(y)

    def fit(self, samples: Samples) -> Fits:
        return self.only.take(np.zeros(samples.count, np.int64))
