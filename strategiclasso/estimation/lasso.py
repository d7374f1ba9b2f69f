"""The estimators that run on the Lasso solver."""

from dataclasses import replace
from typing import ClassVar

import numpy as np

from strategiclasso.estimation._solver.batch import lasso_paths
from strategiclasso.estimation.estimator import Estimator, Samples
from strategiclasso.estimation.fits import Fits, Path
from strategiclasso.runtime.arrays import Floats, Ints
from strategiclasso.runtime.errors import InputError


class Lasso(Estimator):
    """The Lasso: minimises RSS/(2n) + λ‖β‖₁."""

    kind: ClassVar[str] = "lasso"
    default_policy: ClassVar[str | None] = "paper"
    selects: ClassVar[bool] = True
    refit: ClassVar[bool] = False
    conservative: ClassVar[bool] = False

    def lambda_max(self, samples: Samples) -> Floats:
        """The least λ at which every coefficient is zero."""
        weights = samples.scale * samples.loadings
        return (np.abs(samples.moments.covariance) / np.where(weights > 0, weights, np.inf)).max(1)

    def path(self, samples: Samples, grid: Floats, max_size: int | None) -> Path:
        """Fit at each λ of the grid."""
        # A conservative model can be smaller than its first stage, so no size ends its path.
        return self._solve(samples, grid, None if self.conservative else max_size, None)[0]

    def cross_validate(self, samples: Samples, grid: Floats, folds: Ints) -> tuple[Path, Floats]:
        """Fit the folds and the whole sample from one Gram matrix."""
        return self._solve(samples, grid, None, folds)

    def _solve(
        self, samples: Samples, grid: Floats, max_size: int | None, folds: Ints | None
    ) -> tuple[Path, Floats]:
        return lasso_paths(
            samples.moments,
            grid,
            samples.loadings,
            intercept=samples.intercept,
            standardize=samples.standardize,
            refit=self.refit,
            conservative=self.conservative,
            max_size=max_size,
            folds=folds,
        )


class PostLasso(Lasso):
    """Least squares on the attributes that the Lasso selects.

    Cross-validation and information criteria score the refitted model.
    """

    kind: ClassVar[str] = "post_lasso"
    refit: ClassVar[bool] = True


class ConservativeLasso(Lasso):
    """The Lasso, fitted again with a lighter penalty on its large coefficients.

    After Caner and Kock: the second fit has the same λ and the weights λ_prec / max(|β̂_j|, λ_prec).
    Our λ_prec is what the Lasso takes off an uncorrelated attribute's coefficient: λ itself on
    standardised columns, and λ over the column's variance otherwise.
    """

    kind: ClassVar[str] = "conservative_lasso"
    conservative: ClassVar[bool] = True


class LeastSquares(Estimator):
    """Ordinary least squares, which has no λ.

    A column that is a combination of those already in the model gets the coefficient 0.
    """

    kind: ClassVar[str] = "ols"

    def require(self, n: int, p: int, intercept: bool) -> None:
        """There is a row for every coefficient."""
        if n < p + intercept:
            raise InputError(
                f"the estimator 'ols' needs at least {p + intercept} rows for {p} attributes"
                f"{' and an intercept' if intercept else ''} (got n = {n}); use ridge or lasso"
            )

    def fit(self, samples: Samples) -> Fits:
        """The Lasso at λ = 0."""
        fits = Lasso().fit_at(samples, np.zeros(samples.count))
        return replace(fits, lam=np.full(samples.count, np.nan))
