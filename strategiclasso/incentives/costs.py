"""The cost of lying, in units of loss."""

from collections.abc import Callable
from typing import Any

import numpy as np
from pydantic import SerializationInfo, field_serializer, field_validator, model_validator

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
    """From Python only: a further cost, `function(report, truth)`, of one user's lie."""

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
        """The value of `function` for one lie."""
        assert self.function is not None
        value = np.asarray(self.function(report, truth.copy()))
        if value.shape or value.dtype.kind not in "biuf" or not value >= 0:
            raise InputError(f"a cost function should return one number ≥ 0 (got {value!r:.60})")
        return float(value)

    def of(self, x: Floats, moves: Floats, scale: Floats) -> Floats:
        """What each user pays for her move. The truth is free."""
        paid = np.zeros(len(x))
        if self.quadratic:
            paid += self.quadratic * np.einsum("ij,ij->i", moves, moves)
        if self.absolute:
            paid += self.absolute * np.abs(moves).sum(axis=1)
        if self.function is not None:
            moves = np.broadcast_to(moves, x.shape)
            for user in np.flatnonzero(moves.any(axis=1)):
                paid[user] += self.own(x[user] + moves[user] * scale, x[user])
        return paid
