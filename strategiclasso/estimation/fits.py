"""What fitting returns, for a batch of B samples with p attributes."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from strategiclasso.runtime.arrays import Bools, Floats, Ints


@dataclass(frozen=True)
class Fits:
    """One fitted model for each sample."""

    coef: Floats
    """(B, p), in the data's original units."""
    intercept: Floats
    """(B,)."""
    lam: Floats
    """(B,): the λ used, or NaN where the estimator has none."""
    converged: Bools
    """(B,): whether every problem solved on the way to this fit met the tolerance."""

    def predict(self, x: Floats) -> Floats:
        """(rows, B): each model's prediction for each row."""
        return x @ self.coef.T + self.intercept

    @classmethod
    def joined(cls, parts: Sequence[Fits]) -> Fits:
        """Several batches as one."""
        return cls(*map(np.concatenate, zip(*(vars(part).values() for part in parts), strict=True)))


@dataclass(frozen=True)
class Path:
    """Each sample's fitted models at L values of λ."""

    lam: Floats
    """(B, L)."""
    coef: Floats
    """(B, L, p), in the data's original units."""
    intercept: Floats
    """(B, L)."""
    mse: Floats
    """(B, L): RSS/n on the sample itself."""
    df: Floats
    """(B, L): the number of non-zero coefficients; for ridge, the trace of the hat matrix."""
    converged: Bools
    """(B, L)."""

    def at(self, index: Ints) -> Fits:
        """Sample b's model at position `index[b]` of its path."""
        cell = np.arange(len(index)), index
        return Fits(self.coef[cell], self.intercept[cell], self.lam[cell], self.converged[cell])


class Fitter(Protocol):
    """Anything that turns samples into affine predictors."""

    def fit(
        self, x: Floats, y: Floats, rng: np.random.Generator, groups: Ints | None = None
    ) -> Fits:
        """Fit x (B, n, p) to y (B, n), modifying neither. `rng` draws the folds.

        Rows that share one of `groups` (n,) share a fold.
        """
        ...
