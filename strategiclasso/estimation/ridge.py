"""Ridge regression, from one eigendecomposition for a whole path."""

from typing import ClassVar

import numpy as np

from strategiclasso.estimation.estimator import Estimator, Samples
from strategiclasso.estimation.fits import Fits, Path
from strategiclasso.estimation.sums import DEPENDENT
from strategiclasso.runtime.arrays import Floats
from strategiclasso.runtime.errors import InputError


class Ridge(Estimator):
    """Ridge regression: minimises RSS/(2n) + λ‖β‖²/2."""

    kind: ClassVar[str] = "ridge"
    default_policy: ClassVar[str | None] = "cv"
    needs_rows: ClassVar[bool] = False

    def lambda_max(self, samples: Samples) -> Floats:
        """100 times the columns' total variance, which shrinks every direction by over 99%."""
        return 100 * (samples.moments.x_variance / _scale(samples) ** 2).sum(axis=1)

    def depth(self, p: int) -> float:
        """Down to 1e-4 times the mean variance of a column."""
        return 1e-6 / p

    def path(self, samples: Samples, grid: Floats, max_size: int | None) -> Path:
        """Decompose the smaller of z'z and zz'. At λ = 0 this is the shortest least squares."""
        data, scale, n = samples.moments, _scale(samples), samples.n
        z = data.x / scale[:, None, :]
        wide = samples.p > n and data.folds is None
        values, vectors = np.linalg.eigh(z @ z.mT / n if wide else _gram(samples))
        target = data.y / n if wide else data.covariance / scale
        rotated = target[:, None, :] @ vectors
        values = values[:, None, :]
        kept = values > DEPENDENT * values[:, :, -1:]
        inverse = 1 / np.where(kept, values + grid[:, :, None], np.inf)
        coef = (rotated * inverse) @ vectors.mT
        coef = (coef @ z if wide else coef) * (data.x_variance > 0)[:, None] / scale[:, None]
        hat = values * inverse
        explained = (rotated**2 * (2 - hat) * (n * hat if wide else inverse)).sum(axis=2)
        mse = np.maximum(data.y_variance[:, None] - explained, 0)
        return Path(grid, coef, data.intercepts(coef), mse, hat.sum(2), np.ones(grid.shape, bool))

    def fit_at(self, samples: Samples, lam: Floats) -> Fits:
        """One linear system, which unlike a decomposition suits columns of any relative size."""
        if not lam.all():
            return super().fit_at(samples, lam)
        data, scale, n = samples.moments, _scale(samples), samples.n
        z = data.x / scale[:, None, :]
        wide = samples.p > n and bool((lam > 1e-10 * self.lambda_max(samples)).all())
        system = z @ z.mT / n if wide else _gram(samples)
        diagonal = np.einsum("bjj->bj", system)
        diagonal += np.maximum(lam[:, None], DEPENDENT * diagonal)
        size = np.sqrt(diagonal)
        target = (data.y / n if wide else data.covariance / scale) / size
        solved = np.linalg.solve(system / size[:, None] / size[:, :, None], target[:, :, None]).mT
        solved = solved / size[:, None]
        coef = (solved @ z if wide else solved) / scale[:, None]
        return Fits(coef[:, 0], data.intercepts(coef)[:, 0], lam, np.ones(len(lam), bool))


def _scale(samples: Samples) -> Floats:
    if not samples.loadings.all():
        raise InputError("the estimator 'ridge' needs loadings above 0")
    return samples.scale * np.sqrt(samples.loadings)


def _gram(samples: Samples) -> Floats:
    scale = _scale(samples)[:, None]
    return samples.moments.gram() / scale / scale.mT
