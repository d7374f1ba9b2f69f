"""The estimators that run on the Lasso solver."""

from dataclasses import replace
from typing import Annotated, ClassVar, Self

import numpy as np
from pydantic import Field, PrivateAttr

from strategiclasso.estimation._solver.batch import (
    ADAPTIVE,
    CONSERVATIVE,
    MCP,
    ONE_STAGE,
    Stages,
    lasso_paths,
)
from strategiclasso.estimation.estimator import Estimator, Samples
from strategiclasso.estimation.fits import Fits, Path
from strategiclasso.estimation.folds import Folds
from strategiclasso.runtime.arrays import Floats
from strategiclasso.runtime.errors import InputError
from strategiclasso.runtime.options import NonNegative, Whole


class Lasso(Estimator):
    """The Lasso: minimises RSS/(2n) + λ‖β‖₁."""

    kind: ClassVar[str] = "lasso"
    default_policy: ClassVar[str | None] = "paper"
    selects: ClassVar[bool] = True
    needs_rows: ClassVar[bool] = False
    refit: ClassVar[bool] = False

    @property
    def stages(self) -> Stages:
        """How often it is fitted again, and with which weights."""
        return ONE_STAGE

    def ridge_weights(self, samples: Samples) -> Floats | None:
        """Those of a further penalty Σ weight_j β_j² / 2, in the columns' own units."""
        return None

    def lambda_max(self, samples: Samples) -> Floats:
        """The least λ at which every coefficient is zero."""
        weights = samples.scale * samples.loadings
        return (np.abs(samples.moments.covariance) / np.where(weights > 0, weights, np.inf)).max(1)

    def path(self, samples: Samples, grid: Floats, max_size: int | None) -> Path:
        """Fit at each λ of the grid."""
        # A later stage's model can be smaller than the first's, so no size ends its path.
        return self._solve(samples, grid, None if self.stages.most > 1 else max_size, None)[0]

    def cross_validate(self, samples: Samples, grid: Floats, folds: Folds) -> tuple[Path, Floats]:
        """Fit the folds and the whole sample from one Gram matrix."""
        return self._solve(samples, grid, None, folds)

    def _solve(
        self, samples: Samples, grid: Floats, max_size: int | None, folds: Folds | None
    ) -> tuple[Path, Floats]:
        return lasso_paths(
            samples.moments,
            grid,
            samples.loadings,
            intercept=samples.intercept,
            standardize=samples.standardize,
            refit=self.refit,
            stages=self.stages,
            ridge=self.ridge_weights(samples),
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

    @property
    def stages(self) -> Stages:
        return Stages(CONSERVATIVE, 2)


class AdaptiveLasso(Lasso):
    """The Lasso, fitted again with each weight in inverse proportion to its first coefficient.

    After Zou: the second fit has the same λ and the weights λ_prec / |β̂_j|, with λ_prec as in the
    conservative Lasso. What the first fit leaves out stays out.
    """

    kind: ClassVar[str] = "adaptive_lasso"
    default_policy: ClassVar[str | None] = "cv"

    @property
    def stages(self) -> Stages:
        return Stages(ADAPTIVE, 2)


class Mcp(Lasso):
    """Zhang's minimax concave penalty, which leaves coefficients above γλ unshrunk.

    It is a sequence of weighted Lassos that starts from the Lasso: the local linear approximation.
    """

    kind: ClassVar[str] = "mcp"
    default_policy: ClassVar[str | None] = "cv"
    gamma: Annotated[float, Field(gt=1, le=1e6)] = 3.0
    """γ. The larger it is, the nearer the Lasso."""
    steps: Annotated[Whole, Field(ge=2, le=10_000)] = 20
    """The most weighted Lassos. It stops sooner once the weights settle."""

    @property
    def stages(self) -> Stages:
        return Stages(MCP, self.steps, self.gamma)


class ElasticNet(Lasso):
    """Zou and Hastie's elastic net: minimises RSS/(2n) + λ‖β‖₁ + ridge × ‖β‖²/2."""

    kind: ClassVar[str] = "elastic_net"
    default_policy: ClassVar[str | None] = "cv"
    unsuited: ClassVar[tuple[str, ...]] = ("plugin", "scaled")
    ridge: NonNegative = 0.1
    """The weight of the second penalty. The policy chooses λ alone."""

    _weights: Floats | None = PrivateAttr(None)

    @classmethod
    def with_weights(cls, weights: Floats) -> Self:
        """With a ridge weight for each column, or each sample and column, in their own units."""
        net = cls()
        net._weights = weights
        return net

    def ridge_weights(self, samples: Samples) -> Floats:
        return self.ridge * samples.scale**2 if self._weights is None else self._weights


class LeastSquares(Estimator):
    """Ordinary least squares, which has no λ.

    A column that is a combination of those already in the model gets the coefficient 0.
    """

    kind: ClassVar[str] = "ols"
    needs_rows: ClassVar[bool] = False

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
