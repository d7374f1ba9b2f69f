"""Ridge regression, from one eigendecomposition for a whole path."""

from typing import ClassVar

import numpy as np

from strategiclasso.estimation.estimator import Estimator
from strategiclasso.estimation.fits import Path
from strategiclasso.estimation.samples import Samples
from strategiclasso.estimation.solver import DEPENDENT
from strategiclasso.runtime.arrays import Floats, Ints


class Ridge(Estimator):
    """Ridge regression: minimises RSS/(2n) + λ‖β‖²/2."""

    kind: ClassVar[str] = "ridge"
    default_policy: ClassVar[str | None] = "cv"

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
        wide = samples.p > n
        values, vectors = np.linalg.eigh((z @ z.mT if wide else z.mT @ z) / n)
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

    def cross_validate(self, samples: Samples, grid: Floats, folds: Ints) -> tuple[Path, Floats]:
        """Standardise and fit each fold's complement afresh."""
        errors = np.zeros((samples.count, folds.max() + 1, grid.shape[1]))
        for b, (x, y) in enumerate(zip(samples.x, samples.y, strict=True)):
            for number in np.unique(folds[b]):
                held = folds[b] == number
                options = samples.rng, self, samples.standardize, samples.intercept
                rest = Samples(x[None, ~held], y[None, ~held], *options)
                rest.loadings = samples.loadings[b, None]
                coef = self.path(rest, grid[b, None], None).coef[0]
                predictions = (x[held] - rest.moments.x_mean) @ coef.T + rest.moments.y_mean
                errors[b, number] = ((y[held, None] - predictions) ** 2).mean(axis=0)
        return self.path(samples, grid, None), errors


def _scale(samples: Samples) -> Floats:
    return samples.scale * np.sqrt(samples.loadings)
