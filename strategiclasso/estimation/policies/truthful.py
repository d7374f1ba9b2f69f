"""The policy that looks for the λ at which lying pays least.

Regret at λ is the truthful loss times the share of it that users can lie away. The loss depends
closely on β, and comes from the sample by cross-validation. The share depends on β only loosely,
and comes from the statistician's model of the users (`strategies.stand_ins`).
"""

from typing import Annotated, ClassVar, Protocol, Self

import numpy as np
from pydantic import Field, PrivateAttr

from strategiclasso.estimation.estimator import Samples
from strategiclasso.estimation.grid_search import as_good, error_unit
from strategiclasso.estimation.policies.validation import validation_curve
from strategiclasso.estimation.policy import Policy
from strategiclasso.runtime.arrays import Floats
from strategiclasso.runtime.errors import InputError
from strategiclasso.runtime.options import NonNegative, Whole


def estimated_loss(samples: Samples, grid: Floats, folds: int) -> tuple[Floats, Floats]:
    """The grid, as far as it goes on, and the truthful loss there: held-out error less noise.

    The least error is split as it is for least squares, where the loss is df / n of it.
    """
    lam, error, df, _ = validation_curve(samples, grid, folds)
    least = error.min(axis=1, keepdims=True)
    best = as_good(error, least).argmax(axis=1)
    df = np.take_along_axis(df, best[:, None], axis=1) + samples.intercept
    loss = error - least * (1 - np.clip(df / samples.n, 1 / samples.n, 1))
    return lam, loss * error_unit(samples)


class UserShares(Protocol):
    """A model of the users."""

    def regret_shares(self, samples: Samples, grid: Floats, fits: int) -> Floats:
        """(B, L): regret over truthful loss at each λ of the grid."""


class Truthful(Policy):
    """The λ with the least estimated regret, among those whose loss is within a slack of the best.

    The statistician uses her sample and her model of the users, never the true β.
    """

    kind: ClassVar[str] = "truthful"
    least_n: ClassVar[int] = 3

    slack: NonNegative = 0.25
    """How much truthful loss she gives up at most, as a share of the least that any λ gives."""
    folds: Annotated[Whole, Field(ge=2, le=1000)] = 10
    """The folds of the cross-validation that estimates the loss."""
    count: Annotated[Whole, Field(ge=2, le=1000)] = 50
    """The number of values of λ in the grid, which goes on while the held-out error falls."""
    fits: Annotated[Whole, Field(ge=30, le=100_000)] = 600
    """The simulated fits from which she learns how users would lie, for each kind of sample."""

    _users: UserShares | None = PrivateAttr(None)

    def with_users(self, users: UserShares) -> Self:
        """The policy with this model of the users."""
        policy = self.model_copy()
        policy._users = users
        return policy

    def choose(self, samples: Samples) -> Floats:
        """Ties in regret go to the least loss, and then to the largest λ."""
        if self._users is None:
            raise InputError(
                "the policy 'truthful' needs a model of the users; use it in a scenario or in "
                "PolicyRegressor"
            )
        grid, loss = estimated_loss(samples, samples.grid(self.count), self.folds)
        loss /= error_unit(samples)
        regret = loss * self._users.regret_shares(samples, grid, self.fits)
        allowed = as_good(loss, (1 + self.slack) * loss.min(axis=1, keepdims=True))
        for criterion in (regret, loss):
            least = criterion.min(axis=1, keepdims=True, where=allowed, initial=np.inf)
            allowed &= as_good(criterion, least)
        return grid[np.arange(samples.count), allowed.argmax(axis=1)]
