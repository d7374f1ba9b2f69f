"""The cost of a report, in units of loss."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated, Any, Self

import numpy as np
from pydantic import (
    Discriminator,
    SerializationInfo,
    field_serializer,
    field_validator,
    model_validator,
)

from strategiclasso.game.limits import Limits
from strategiclasso.runtime.arrays import Floats
from strategiclasso.runtime.errors import InputError
from strategiclasso.runtime.kinds import OWN
from strategiclasso.runtime.options import MANY, ONE, NonNegative, Options, under
from strategiclasso.world import World

TERMS = ("quadratic", "absolute", "fixed", "disclosure")

Price = Annotated[
    Annotated[NonNegative, ONE] | Annotated[dict[str, NonNegative], MANY],
    Discriminator(lambda value: MANY.tag if isinstance(value, dict) else ONE.tag),
]


@dataclass(frozen=True, eq=False)
class Prices:
    """A cost's terms in one world. Each has an entry a column: that of the column's attribute."""

    quadratic: Floats
    absolute: Floats
    fixed: Floats
    disclosure: Floats


def _by_column(price: float | dict[str, float], world: World) -> Floats:
    if not isinstance(price, dict):
        return np.full(world.p, price)
    prices = np.zeros(world.p)
    for name, amount in price.items():
        prices[world.field_named(name).columns] = amount
    return prices


class Cost(Options):
    """What a report costs. Each term is one number, or a table by attribute such as
    `{ smoker = 5000 }`, in which those left out cost nothing."""

    quadratic: Price = 0.0
    """A lie of d standard deviations in one attribute costs this times d², in units of loss."""
    absolute: Price = 0.0
    """It also costs this times |d|."""
    fixed: Price = 0.0
    """Paid for each attribute whose report is not the truth."""
    disclosure: Price = 0.0
    """Paid for each attribute that is not withheld, so that the truth has a cost too."""
    function: Callable[[Floats, Floats], float] | None = None
    """From Python only: a further cost, `function(report, truth)` ≥ 0, of one user's report. A lie
    costs the excess over `function(truth, truth)`."""

    @model_validator(mode="before")
    @classmethod
    def _from_function(cls, data: Any) -> Any:
        return {"function": data} if callable(data) else data

    @field_validator("function", mode="before")
    @classmethod
    def _not_from_a_file(cls, function: Any) -> Any:
        if function is not None and not callable(function):
            raise InputError("a file cannot hold a cost function; pass it from Python")
        return function

    @field_serializer("function")
    def _saved(self, function: Any, info: SerializationInfo) -> Any:
        if function is None or not info.mode_is_json():
            return function
        return {"kind": OWN, "name": getattr(function, "__name__", type(function).__name__)}

    @property
    def has_jumps(self) -> bool:
        """Whether it jumps at the truth or at the default."""
        return bool(self.fixed or self.disclosure)

    @property
    def is_quadratic(self) -> bool:
        """Whether it has no other term."""
        return not (self.absolute or self.has_jumps or self.function)

    def without(self, *terms: str) -> Self:
        """The cost with these terms, or the `function`, left out."""
        return self.model_copy(update={t: type(self).model_fields[t].default for t in terms})

    def prices(self, world: World) -> Prices:
        """Its terms, column by column."""
        columns = []
        for term in TERMS:
            with under(term):
                columns.append(_by_column(getattr(self, term), world))
        return Prices(*columns)

    def own(self, report: Floats, truth: Floats) -> float:
        """The value of `function` for one report."""
        assert self.function is not None
        value = np.asarray(self.function(report.copy(), truth.copy()))
        if value.shape or value.dtype.kind not in "biuf" or not value >= 0:
            raise InputError(f"a cost function should return one number ≥ 0 (got {value!r:.60})")
        return float(value)

    def jumps(self, x: Floats, moves: Floats, limits: Limits) -> Floats:
        """What each user pays for the attributes that she changes, and those that she discloses."""
        world, paid = limits.world, np.zeros(len(x))
        if self.fixed:
            paid += world.by_attribute(moves != 0) @ _by_column(self.fixed, world)[world.starts]
        if self.disclosure:
            paid += limits.disclosed(x, moves) @ _by_column(self.disclosure, world)[world.starts]
        return paid

    def _own_of_truth(self, x: Floats) -> Floats:
        paid = np.array([self.own(truth, truth) for truth in x])
        if np.isinf(paid).any():
            raise InputError("a cost function should be finite where the report is the truth")
        return paid

    def of_truth(self, x: Floats, limits: Limits) -> Floats:
        """What each user pays for reporting the truth."""
        paid = self.jumps(x, np.zeros((1, x.shape[1])), limits)
        return paid if self.function is None else paid + self._own_of_truth(x)

    def of(self, x: Floats, moves: Floats, limits: Limits) -> Floats:
        """What each user's move costs her more than the truth would. It can be negative."""
        paid = np.zeros(len(x))
        if self.quadratic:
            paid += np.square(moves) @ _by_column(self.quadratic, limits.world)
        if self.absolute:
            paid += np.abs(moves) @ _by_column(self.absolute, limits.world)
        if self.has_jumps:
            paid += self.jumps(x, moves, limits) - self.jumps(x, 0 * moves[:1], limits)
        if self.function is not None:
            moves = np.broadcast_to(moves, x.shape)
            liars = moves.any(axis=1)
            x, reports = x[liars], limits.reports(x[liars], moves[liars])
            charged = np.fromiter(map(self.own, reports, x, strict=True), float)
            paid[liars] += charged - self._own_of_truth(x)
        return paid
