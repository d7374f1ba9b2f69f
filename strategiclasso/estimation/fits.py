"""What fitting returns, for a batch of B samples with p attributes."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar, Protocol, Self

import numpy as np

from strategiclasso.runtime.arrays import Bools, Floats, Ints


@dataclass(frozen=True)
class Fits:
    """One fitted model for each sample."""

    is_affine: ClassVar[bool] = True
    is_slow: ClassVar[bool] = False
    """Whether each model must be asked for its predictions, at microseconds a row."""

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

    def take(self, places: Ints | slice) -> Self:
        """The models at these places."""
        return type(self)(*(each[places] for each in vars(self).values()))

    @staticmethod
    def joined(parts: Sequence[Fits]) -> Fits:
        """Several batches as one."""
        fields = zip(*(vars(part).values() for part in parts), strict=True)
        return type(parts[0])(*map(np.concatenate, fields))

    @property
    def calls(self) -> int:
        """How many models `predict` asks."""
        return len(self.lam)

    @property
    def size(self) -> Floats:
        """(B,): the number of non-zero coefficients; NaN where there are no coefficients."""
        return np.abs(np.sign(self.coef)).sum(axis=1)


@dataclass(frozen=True)
class ModelFits(Fits):
    """Fitted models of any kind. Their coefficients and intercepts are NaN."""

    is_affine: ClassVar[bool] = False
    is_slow: ClassVar[bool] = True
    models: np.ndarray
    """(B,): functions from rows to predictions. A frozen model is the same one throughout."""

    @property
    def calls(self) -> int:
        return len(set(self.models))

    def predict(self, x: Floats) -> Floats:
        predicted = {model: model(x) for model in dict.fromkeys(self.models)}
        return np.column_stack([predicted[model] for model in self.models])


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
    """Anything that turns samples into fitted models."""

    @property
    def holds_gil(self) -> bool:
        """Whether fitting runs Python code, so that only processes can fit side by side."""

    @property
    def is_affine(self) -> bool:
        """Whether its models' predictions are affine in the attributes."""

    def fit(
        self, x: Floats, y: Floats, rng: np.random.Generator, groups: Ints | None = None
    ) -> Fits:
        """Fit x (B, n, p) to y (B, n), modifying neither. `rng` draws the folds.

        Rows that share one of `groups` (n,) share a fold.
        """
        ...
