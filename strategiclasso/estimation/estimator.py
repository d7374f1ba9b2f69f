"""The role of an estimator: how a model is fitted once λ is known."""

from typing import Any, ClassVar, Self, cast

import numpy as np

from strategiclasso.estimation.fits import Fits, Path
from strategiclasso.estimation.samples import Samples
from strategiclasso.runtime.arrays import Floats, Ints
from strategiclasso.runtime.errors import InputError
from strategiclasso.runtime.kinds import Kind


class Estimator(Kind):
    """How the statistician fits her model.

    One with a λ defines `lambda_max`, `path` and `cross_validate`; one without defines `fit`.
    """

    role: ClassVar[str] = "estimator"
    default_policy: ClassVar[str | None] = None
    """None where the estimator has no λ to choose."""
    selects: ClassVar[bool] = False
    """Whether λ is the Lasso's, which sets coefficients to zero."""
    holds_gil: ClassVar[bool] = False
    """Whether fitting runs mostly in the interpreter, so that threads do not speed it up."""

    @classmethod
    def parse(cls, value: Any) -> Self:
        """Read a choice of kind, or wrap a scikit-learn regressor or Pipeline."""
        if not isinstance(value, Estimator) and hasattr(value, "fit") and hasattr(value, "predict"):
            from strategiclasso.estimation.external import External

            return cast(Self, External.wrapping(value))
        return super().parse(value)

    @property
    def learns(self) -> bool:
        """Whether its fit depends on the sample; that of a frozen model does not."""
        return True

    def require(self, n: int, p: int, intercept: bool) -> None:
        """Raise an `InputError` if samples of this size cannot be fitted."""

    def fit(self, samples: Samples) -> Fits:
        """Fit without a λ."""
        raise InputError(f"the estimator '{self.name}' needs a policy to choose its λ")

    def lambda_max(self, samples: Samples) -> Floats:
        """(B,): where a path starts."""
        raise self._no_lambda()

    def depth(self, p: int) -> float:
        """Where a path ends by default, as a share of where it starts."""
        return 0.01

    def path(self, samples: Samples, grid: Floats, max_size: int | None) -> Path:
        """Fit at each λ of the grid (B, L)."""
        raise self._no_lambda()

    def fit_at(self, samples: Samples, lam: Floats) -> Fits:
        """Fit each sample at its own λ (B,)."""
        return self.path(samples, lam[:, None], None).at(np.zeros(len(lam), np.int64))

    def cross_validate(self, samples: Samples, grid: Floats, folds: Ints) -> tuple[Path, Floats]:
        """The whole samples' path, and each fold's held-out mean squared errors (B, K, L)."""
        raise self._no_lambda()

    def _no_lambda(self) -> InputError:
        return InputError(f"the estimator '{self.name}' has no λ")
