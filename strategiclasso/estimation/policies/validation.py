"""Policies that choose λ by cross-validation."""

from typing import Annotated, ClassVar

import numpy as np
from pydantic import Field

from strategiclasso.estimation.policy import Policy
from strategiclasso.estimation.samples import Samples
from strategiclasso.runtime.arrays import Floats
from strategiclasso.runtime.options import Whole


class CrossValidation(Policy):
    """The λ with the least cross-validated squared error.

    Folds are shuffled, and each is centred and standardised without its held-out rows.
    """

    kind: ClassVar[str] = "cv"
    least_n: ClassVar[int] = 3
    standard_errors: ClassVar[float] = 0.0

    folds: Annotated[Whole, Field(ge=2, le=1000)] = 10
    """The number of folds. A sample with fewer rows leaves one out at a time."""
    count: Annotated[Whole, Field(ge=2, le=1000)] = 100
    """The number of values of λ tried."""
    depth: Annotated[float, Field(gt=0, lt=1)] | None = None
    """The least λ tried, over λ_max. By default 0.01, and 1e-6 / p for ridge."""

    def choose(self, samples: Samples) -> Floats:
        """The largest λ whose error is within `standard_errors` of the least."""
        grid, folds = samples.grid(self.count, self.depth), samples.folds(self.folds)
        errors = samples.held_out_errors(grid, folds)
        batch, count, _ = errors.shape
        every = np.arange(batch)
        sizes = np.bincount((folds + count * every[:, None]).ravel()).reshape(batch, count)
        mean = np.einsum("bk,bkl->bl", sizes / samples.n, errors)
        best = mean.argmin(axis=1)
        least = mean[every, best][:, None]
        spread = (sizes * (errors[every, :, best] - least) ** 2).sum(axis=1, keepdims=True)
        margin = self.standard_errors * np.sqrt(spread / samples.n / (count - 1))
        # Refits of one support tie up to rounding.
        tie = 1e-10 * least + 1e-20 * samples.moments.y_variance[:, None]
        return grid[every, (mean <= least + margin + tie).argmax(axis=1)]


class OneStandardError(CrossValidation):
    """The largest λ whose cross-validated error is within one standard error of the least."""

    kind: ClassVar[str] = "cv_1se"
    standard_errors: ClassVar[float] = 1.0
