"""The role of a policy: how the statistician chooses λ."""

from abc import abstractmethod
from typing import Any, ClassVar, Self

from strategiclasso.estimation.estimator import Estimator, Samples
from strategiclasso.runtime.arrays import Floats
from strategiclasso.runtime.errors import InputError
from strategiclasso.runtime.kinds import Kind


class Policy(Kind):
    """How the statistician chooses λ. Subclass it and define `choose` to add your own.

    Examples
    --------
    >>> class Fraction(sl.Policy):
    ...     share: float = 0.1
    ...     def choose(self, samples):
    ...         return self.share * samples.lambda_max
    >>> sl.Scenario(statistician={"policy": Fraction(share=0.3)}).statistician.policy.share
    0.3
    """

    role: ClassVar[str] = "policy"
    lasso_only: ClassVar[bool] = False
    """True where the rule is about the Lasso's λ, and means nothing for ridge."""
    needs_rows: ClassVar[bool] = True
    """False if the sums of products of each fold are all that a built-in rule uses."""
    least_n: ClassVar[int] = 1
    least_p: ClassVar[int] = 1

    @classmethod
    def parse(cls, value: Any) -> Self:
        """Read a choice of kind."""
        if isinstance(value, int | float):
            raise InputError(f"a policy is not a number; for this λ, write fixed(value={value})")
        return super().parse(value)

    @classmethod
    def suits(cls, estimator: Estimator) -> bool:
        """Whether its reasoning holds for this estimator's λ."""
        return (estimator.selects or not cls.lasso_only) and cls.kind not in estimator.unsuited

    @property
    def fold_count(self) -> int | None:
        """The number of folds into which it splits a sample, if it does."""
        return None

    @abstractmethod
    def choose(self, samples: Samples) -> float | Floats:
        """Choose λ.

        Parameters
        ----------
        samples : Samples
            A batch of B samples, which can fit paths and cross-validate.

        Returns
        -------
        float or ndarray of shape (B,)
            One λ for all the samples, or one for each.
        """

    def require(self, n: int, p: int) -> None:
        """Raise an `InputError` if the rule is not defined for samples of this size."""
        if p < self.least_p:
            raise InputError(
                f"the policy '{self.name}' needs at least {self.least_p} attributes "
                f"(got p = {p}); use cv or fixed"
            )
        if n < self.least_n:
            raise InputError(
                f"the policy '{self.name}' needs at least {self.least_n} rows (got n = {n}); "
                "use fixed"
            )
