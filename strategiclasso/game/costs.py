"""The cost of lying, in units of loss."""

from collections.abc import Callable
from typing import Any

import numpy as np
from pydantic import SerializationInfo, field_serializer, field_validator, model_validator

from strategiclasso.game.limits import Limits
from strategiclasso.runtime.arrays import Floats
from strategiclasso.runtime.errors import InputError
from strategiclasso.runtime.kinds import OWN
from strategiclasso.runtime.options import NonNegative, Options


class Cost(Options):
    """c₂‖r − x‖² + c₁‖r − x‖₁, with r − x in each attribute's standard deviations."""

    quadratic: NonNegative = 0.0
    """A lie of d standard deviations in one attribute costs this times d², in units of loss."""
    absolute: NonNegative = 0.0
    """It also costs this times |d|."""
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

    def own(self, report: Floats, truth: Floats) -> float:
        """The value of `function` for one report."""
        assert self.function is not None
        value = np.asarray(self.function(report.copy(), truth.copy()))
        if value.shape or value.dtype.kind not in "biuf" or not value >= 0:
            raise InputError(f"a cost function should return one number ≥ 0 (got {value!r:.60})")
        return float(value)

    def of_truth(self, x: Floats) -> Floats:
        """What each user pays for reporting the truth. Only `function` can charge for that."""
        if self.function is None:
            return np.zeros(len(x))
        paid = np.array([self.own(truth, truth) for truth in x])
        if np.isinf(paid).any():
            raise InputError("a cost function should be finite where the report is the truth")
        return paid

    def of(self, x: Floats, moves: Floats, limits: Limits) -> Floats:
        """What each user's move costs her more than the truth would. It can be negative."""
        paid = np.zeros(len(x))
        if self.quadratic:
            paid += self.quadratic * np.einsum("ij,ij->i", moves, moves)
        if self.absolute:
            paid += self.absolute * np.abs(moves).sum(axis=1)
        if self.function is not None:
            moves = np.broadcast_to(moves, x.shape)
            liars = moves.any(axis=1)
            x, reports = x[liars], limits.reports(x[liars], moves[liars])
            charged = np.fromiter(map(self.own, reports, x, strict=True), float)
            paid[liars] += charged - self.of_truth(x)
        return paid
