"""Patterns of the true coefficients β."""

from abc import abstractmethod
from typing import Annotated, ClassVar

import numpy as np
from pydantic import Field

from strategiclasso.runtime.arrays import Floats
from strategiclasso.runtime.errors import InputError
from strategiclasso.runtime.kinds import Chosen, Kind
from strategiclasso.runtime.options import MANY, ONE, ONE_OR_MANY, Number, Whole, for_each

USUAL_NONZERO = 20


def effects(nonzero: int | None, p: int) -> int:
    """The number of non-zero coefficients: as asked, or else 20 where p allows."""
    if nonzero is not None and nonzero > p:
        raise InputError(f"nonzero is {nonzero}, but there are only {p} attributes")
    return min(USUAL_NONZERO, p) if nonzero is None else nonzero


class Beta(Kind):
    """A pattern of coefficients for any p."""

    role: ClassVar[str] = "pattern of coefficients"

    @abstractmethod
    def vector(self, p: int) -> Floats:
        """The p coefficients."""


class PaperCoefficients(Beta):
    """Equal effects on the first attribute and the last ones, as in the paper's designs."""

    kind: ClassVar[str] = "paper"
    nonzero: Whole | None = Field(None, ge=0)
    """The number of effects; 20, or p if that is less."""
    value: Number = 1.0
    """The size of each."""

    def _sizes(self, count: int) -> Floats:
        return np.full(count, self.value)

    def vector(self, p: int) -> Floats:
        count = effects(self.nonzero, p)
        beta = np.zeros(p)
        beta[[0, *range(p - count + 1, p)][:count]] = self._sizes(count)
        return beta


class LocalToZero(PaperCoefficients):
    """A few full effects and many small ones, so that ‖β‖₂ stays bounded (Assumption 2(iii))."""

    kind: ClassVar[str] = "local_to_zero"
    large: Whole = Field(1, ge=0)
    """How many effects have the full size; the other m have value / √m."""

    def _sizes(self, count: int) -> Floats:
        if self.large > count:
            raise InputError(f"large is {self.large}, but there are only {count} effects")
        sizes = super()._sizes(count)
        sizes[self.large :] /= np.sqrt(max(count - self.large, 1))
        return sizes


Coefficients = Annotated[
    Annotated[Beta, Chosen, ONE] | Annotated[list[Number], Field(min_length=1), MANY], ONE_OR_MANY
]
"""A pattern, or the numbers themselves."""


def resolve(beta: Beta | list[float], p: int) -> Floats:
    """The p coefficients of a pattern or a list."""
    return beta.vector(p) if isinstance(beta, Beta) else for_each(beta, p, "beta").copy()
