"""The statistician's whole procedure: standardise, choose λ, fit."""

from dataclasses import dataclass
from typing import Annotated, Any

import numpy as np
from numpy.typing import ArrayLike
from pydantic import BeforeValidator

from strategiclasso.estimation.estimator import Estimator, Samples
from strategiclasso.estimation.fits import Fits, Path
from strategiclasso.estimation.folds import Folds
from strategiclasso.estimation.policy import Policy
from strategiclasso.runtime.arrays import Floats
from strategiclasso.runtime.errors import InputError
from strategiclasso.runtime.kinds import Chosen
from strategiclasso.runtime.options import explained
lazy from strategiclasso.estimation.external import External


def wrapped(value: Any) -> Any:
    """A scikit-learn model as an `Estimator`; anything else as it is."""
    foreign = (
        not isinstance(value, Estimator) and hasattr(value, "fit") and hasattr(value, "predict")
    )
    return External.wrapping(value) if foreign else value


type EstimatorChoice = Annotated[Estimator, Chosen, BeforeValidator(wrapped)]


@dataclass(frozen=True)
class Procedure:
    """An estimator and the policy that chooses its λ, each an object or anything `parse` reads."""

    estimator: Estimator
    policy: Policy | None
    standardize: bool = True
    intercept: bool = True

    def __post_init__(self) -> None:
        with explained():
            estimator = Estimator.parse(wrapped(self.estimator))
            policy = None if self.policy is None else Policy.parse(self.policy)
        object.__setattr__(self, "estimator", estimator)
        object.__setattr__(self, "policy", policy)
        if policy is None:
            if estimator.default_policy is not None:
                raise InputError(
                    f"the estimator '{estimator.name}' needs a policy, such as "
                    f"'{estimator.default_policy}'"
                )
        elif estimator.default_policy is None:
            raise InputError(
                f"the estimator '{estimator.name}' has no λ for the policy '{policy.name}' to "
                "choose; leave the policy out"
            )
        elif not policy.suits(estimator):
            usable = ", ".join(k for k, kind in Policy.kinds().items() if kind.suits(estimator))
            raise InputError(
                f"the policy '{policy.name}' is a rule for the Lasso and does not suit the "
                f"estimator '{estimator.name}'; choose from {usable}"
            )

    @property
    def holds_gil(self) -> bool:
        """Whether fitting may run mostly in the interpreter, so that processes beat threads."""
        return self.estimator.holds_gil or (self.policy is not None and not self.policy.built_in)

    @property
    def is_affine(self) -> bool:
        """As its estimator."""
        return self.estimator.is_affine

    @property
    def needs_rows(self) -> bool:
        """Whether it may use more of a sample than each fold's sums of products."""
        parts = self.estimator, self.policy
        return any(part.needs_rows or not part.built_in for part in parts if part is not None)

    @property
    def fold_count(self) -> int | None:
        """The number of folds into which its policy splits a sample, if it does."""
        return None if self.policy is None else self.policy.fold_count

    def require(self, n: int, p: int) -> None:
        """Raise an `InputError` that names the limit if samples of this size cannot be fitted."""
        self.estimator.require(n, p, self.intercept)
        if self.policy is not None:
            self.policy.require(n, p)

    def samples(
        self, x: Floats, y: Floats, rng: np.random.Generator, groups: ArrayLike | None = None
    ) -> Samples:
        """The batch as the policy sees it."""
        return Samples(x, y, rng, self.estimator, self.standardize, self.intercept, groups)

    def path(self, x: Floats, y: Floats, grid: ArrayLike) -> Path:
        """The estimator's fits at each λ of `grid`, (L,) or (B, L), whatever the policy."""
        return self.samples(x, y, np.random.default_rng(0)).path(grid)

    def fit(
        self, x: Floats, y: Floats, rng: np.random.Generator, groups: ArrayLike | None = None
    ) -> Fits:
        """Fit x (B, n, p) to y (B, n). Rows that share one of `groups` (n,) share a fold."""
        return self._fit(self.samples(x, y, rng, groups))

    def fit_sums(self, folds: Folds, rng: np.random.Generator) -> Fits:
        """Fit samples that are known only by their folds' sums, unless it `needs_rows`."""
        options = self.estimator, self.standardize, self.intercept
        return self._fit(Samples.of_sums(folds, rng, *options))

    def _fit(self, samples: Samples) -> Fits:
        self.require(samples.n, samples.p)
        if self.policy is None:
            return self.estimator.fit(samples)
        return samples.fit(_checked(self.policy.choose(samples), self.policy, samples.count))


def _checked(chosen: float | Floats, policy: Policy, count: int) -> Floats:
    prefix = f"the policy '{policy.name}' must return"
    try:
        lam = np.asarray(chosen)
    except ValueError:  # a ragged list
        lam = np.asarray(chosen, object)
    if lam.dtype.kind not in "fiu":
        raise InputError(f"{prefix} a number or an array of numbers (got {chosen!r:.60})")
    if lam.shape not in ((), (count,)):
        raise InputError(f"{prefix} one λ, or one for each of {count} samples (got {lam.shape})")
    lam = np.full(count, lam, np.float64)
    usable = (lam >= 0) & (lam < np.inf)
    if not usable.all():
        raise InputError(f"{prefix} a finite λ of at least 0 (got {lam[~usable][0]})")
    return lam
