"""Policies that set λ without fitting anything."""

import math
from typing import ClassVar

from strategiclasso.estimation.estimator import Samples
from strategiclasso.estimation.policy import Policy
from strategiclasso.runtime.arrays import Floats
from strategiclasso.runtime.options import NonNegative, Positive, Share


class Fixed(Policy):
    """The same λ for every sample."""

    kind: ClassVar[str] = "fixed"
    needs_rows: ClassVar[bool] = False
    unit_free: ClassVar[bool] = False

    value: NonNegative
    """λ, which for the Lasso is scikit-learn's `alpha` and glmnet's `lambda`."""

    def choose(self, samples: Samples) -> float:
        """The given value."""
        return self.value


class Rate(Policy):
    """λ = c √(ln p / n), the rate of the Lasso's theory."""

    kind: ClassVar[str] = "rate"
    needs_rows: ClassVar[bool] = False
    unit_free: ClassVar[bool] = False
    lasso_only: ClassVar[bool] = True
    least_p: ClassVar[int] = 2

    c: Positive = 1.0
    """The constant, in the outcome's units."""

    def choose(self, samples: Samples) -> float:
        """The rate at the samples' size."""
        return self.c * math.sqrt(math.log(samples.p) / samples.n)


class Fraction(Policy):
    """A fraction of λ_max, the least λ that selects nothing."""

    kind: ClassVar[str] = "fraction"
    needs_rows: ClassVar[bool] = False
    lasso_only: ClassVar[bool] = True

    value: Share
    """λ / λ_max."""

    def choose(self, samples: Samples) -> Floats:
        """That fraction of each sample's own λ_max."""
        return self.value * samples.lambda_max
