"""Policies that minimise an information criterion, ln(RSS/n) + price × df / n."""

import math
from abc import abstractmethod
from typing import Annotated, ClassVar

import numpy as np
from pydantic import Field

from strategiclasso.estimation.estimator import Samples
from strategiclasso.estimation.grid_search import PERFECT, Curve, error_unit, search
from strategiclasso.estimation.policy import Policy
from strategiclasso.runtime.arrays import Floats, Ints
from strategiclasso.runtime.options import NonNegative, Whole


def _curve(samples: Samples, grid: Floats, price: float, max_size: int | None) -> Curve:
    """The criterion's exponential, which is an estimate of the error, along a falling grid."""
    path = samples.path(grid, max_size=max_size)
    error = np.maximum(path.mse / error_unit(samples), PERFECT)
    error *= np.exp(price / samples.n * path.df)
    if max_size is not None:
        error[np.logical_or.accumulate(path.df > max_size, axis=1)] = np.inf
    return Curve(path.lam, error, path.df, np.zeros(error.shape))


def _gic_price(n: int, p: int) -> float:
    return math.log(n) * math.log(math.log(p))


class Paper(Policy):
    """Caner and Eliaz's rule: the λ = (2 + C2 / (ln p)²)^exponent with the least GIC.

    This is their equation 13. The exponent and the grid of C2 are reconstructions.
    """

    kind: ClassVar[str] = "paper"
    needs_rows: ClassVar[bool] = False
    unit_free: ClassVar[bool] = False
    lasso_only: ClassVar[bool] = True
    least_n: ClassVar[int] = 2
    least_p: ClassVar[int] = 3

    exponent: Annotated[float, Field(gt=0, le=1)] = 1 / 16
    """The power to which the bound on the exception probability is raised."""
    c2: Annotated[list[NonNegative], Field(min_length=1, max_length=1000)] = Field(
        default=[0.1, 0.5, 1.0, 2.0, 10.0, 20.0, 50.0, 100.0]
    )
    """The values of the constant C2 among which GIC chooses."""

    def __hash__(self) -> int:
        return hash((self.exponent, *self.c2))

    def grid(self, p: int) -> Floats:
        """The candidate values of λ, falling."""
        return (2 + np.sort(self.c2)[::-1] / math.log(p) ** 2) ** self.exponent

    def choose(self, samples: Samples) -> Floats:
        """The candidate with the least GIC."""
        price = _gic_price(samples.n, samples.p)
        return _curve(samples, self.grid(samples.p), price, None).best_lambda()


class Criterion(Policy):
    """A criterion minimised over the path, up to its first model with more than n/2 coefficients.

    Without that cap ln(RSS/n) falls without bound as the model nears saturation.
    """

    least_n: ClassVar[int] = 3
    needs_rows: ClassVar[bool] = False

    count: Annotated[Whole, Field(ge=2, le=1000)] = 100
    """The number of values of λ in the grid, before it goes on."""
    depth: Annotated[float, Field(gt=0, lt=1)] | None = None
    """The least λ tried, over λ_max. By default the grid reaches 0.001 (1e-7 / p for ridge), and
    goes on while the criterion falls."""

    @abstractmethod
    def price(self, n: int, p: int) -> float:
        """What one coefficient adds to n ln(RSS/n)."""

    def choose(self, samples: Samples) -> Floats:
        """The λ with the least criterion."""
        grid = samples.grid(self.count, self.depth or samples.estimator.depth(samples.p) / 10)
        price = self.price(samples.n, samples.p)

        def evaluate(some: Samples, _: Ints, grid: Floats) -> Curve:
            return _curve(some, grid, price, samples.n // 2)

        return search(samples, evaluate, grid, go_on=self.depth is None).best_lambda()


class Bic(Criterion):
    """The λ with the least BIC, n ln(RSS/n) + df ln n."""

    kind: ClassVar[str] = "bic"

    def price(self, n: int, p: int) -> float:
        """Schwarz's."""
        return math.log(n)


class Ebic(Criterion):
    """The λ with the least extended BIC, which adds 2 ξ df ln p for the search among attributes."""

    kind: ClassVar[str] = "ebic"
    lasso_only: ClassVar[bool] = True

    def price(self, n: int, p: int) -> float:
        """With ξ = 1 − ln n / (2 ln p), clipped to [0, 1]."""
        return math.log(n) + max(2 * math.log(p) - math.log(n), 0)


class Gic(Criterion):
    """The λ of the whole path with the least GIC, n ln(RSS/n) + df ln n ln ln p."""

    kind: ClassVar[str] = "gic"
    lasso_only: ClassVar[bool] = True
    least_p: ClassVar[int] = 3

    def price(self, n: int, p: int) -> float:
        """As in the paper's rule."""
        return _gic_price(n, p)
