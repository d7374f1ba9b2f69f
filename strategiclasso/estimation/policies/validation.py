"""Policies that choose λ by cross-validation."""

from typing import Annotated, ClassVar

import numpy as np
from pydantic import Field

from strategiclasso.estimation.estimator import Samples
from strategiclasso.estimation.grid_search import Curve, error_unit, search
from strategiclasso.estimation.policy import Policy
from strategiclasso.runtime.arrays import Floats, Ints
from strategiclasso.runtime.options import Whole


def validation_curve(
    samples: Samples,
    grid: Floats,
    folds: int,
    *,
    repeats: int = 1,
    standard_errors: float = 0.0,
    go_on: bool = True,
) -> Curve:
    """The cross-validated error along a geometric `grid` (B, L), with folds weighted by size.

    The folds are shuffled `repeats` times. The curve's margin is so many `standard_errors`. With
    `go_on`, the grid goes on while the error falls.
    """
    shuffles = [samples.split(folds) for _ in range(repeats)]
    weights = np.hstack([each.sizes for each in shuffles])[:, None] / (repeats * samples.n)

    def evaluate(some: Samples, rows: Ints, grid: Floats) -> Curve:
        paths, each = zip(
            *(some.cross_validate(grid, at.take(rows)) for at in shuffles), strict=True
        )
        errors = np.hstack(each) if repeats > 1 else each[0]
        mean, margin = weights[rows] @ errors, np.zeros(grid.shape)
        if standard_errors:
            variance = (weights[rows] @ (errors - mean) ** 2)[:, 0] / (each[0].shape[1] - 1)
            margin = standard_errors * np.sqrt(variance) / error_unit(some)
        return Curve(grid, mean[:, 0] / error_unit(some), paths[0].df, margin)

    return search(samples, evaluate, grid, go_on=go_on)


class CrossValidation(Policy):
    """The λ with the least cross-validated squared error.

    Folds are shuffled, and each is centred and standardised without its held-out rows.
    """

    kind: ClassVar[str] = "cv"
    least_n: ClassVar[int] = 3
    needs_rows: ClassVar[bool] = False
    standard_errors: ClassVar[float] = 0.0

    folds: Annotated[Whole, Field(ge=2, le=1000)] = 10
    """The number of folds. A sample with fewer rows leaves one out at a time."""
    count: Annotated[Whole, Field(ge=2, le=1000)] = 100
    """The number of values of λ in the grid, before it goes on."""
    depth: Annotated[float, Field(gt=0, lt=1)] | None = None
    """The least λ tried, over λ_max. By default the grid reaches 0.01 (1e-6 / p for ridge), and
    goes on while the error falls."""

    @property
    def fold_count(self) -> int:
        return self.folds

    def choose(self, samples: Samples) -> Floats:
        """The largest λ whose error is within `standard_errors` of the least."""
        grid = samples.grid(self.count, self.depth)
        return validation_curve(
            samples,
            grid,
            self.folds,
            standard_errors=self.standard_errors,
            go_on=self.depth is None,
        ).best_lambda()


class OneStandardError(CrossValidation):
    """The largest λ whose cross-validated error is within one standard error of the least."""

    kind: ClassVar[str] = "cv_1se"
    standard_errors: ClassVar[float] = 1.0
