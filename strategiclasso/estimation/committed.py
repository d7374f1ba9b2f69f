"""The estimator that minimises the error which is left after users reply.

It needs a model of the users, which `strategies.commitment` supplies.
"""

from typing import Annotated, ClassVar, Protocol, Self

from pydantic import Field, PrivateAttr

from strategiclasso.estimation.estimator import Estimator, Samples
from strategiclasso.estimation.fits import Fits
from strategiclasso.runtime.errors import InputError
from strategiclasso.runtime.options import NonNegative, Whole


class Commitment(Protocol):
    """A model of the users, and the fits that are best against them."""

    def fit(self, samples: Samples, folds: int, lam: float | None) -> Fits:
        """At this λ, or at one that is chosen by cross-validation."""


class Committed(Estimator):
    """The Lasso that minimises the error left after users who want a high or a low prediction
    have replied to it. It takes its training rows for honest."""

    kind: ClassVar[str] = "strategic_lasso"
    unit_free: ClassVar[bool] = False
    alpha: NonNegative | None = None
    """λ, on standardised columns. By cross-validation if left out."""
    folds: Annotated[Whole, Field(ge=2, le=100)] = 5
    """The folds of that cross-validation."""

    _users: Commitment | None = PrivateAttr(None)

    def facing(self, users: Commitment) -> Self:
        """The estimator with this model of the users."""
        estimator = self.model_copy()
        estimator._users = users
        return estimator

    def fit(self, samples: Samples) -> Fits:
        if self._users is None:
            raise InputError(
                "the estimator 'strategic_lasso' needs a model of the users; use it in a "
                "scenario, or as StrategicLasso"
            )
        return self._users.fit(samples, self.folds, self.alpha)
