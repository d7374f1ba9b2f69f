"""Families with a single dial: opting out, shifting and scaling."""

from collections.abc import Iterator
from dataclasses import replace
from typing import ClassVar

import numpy as np
from pydantic import Field

from strategiclasso.incentives.lies import own_cost
from strategiclasso.incentives.lies.family import Lie
from strategiclasso.incentives.problem import Problem
from strategiclasso.runtime.arrays import Floats
from strategiclasso.runtime.options import Positive


class OptOut(Lie):
    """Every attribute at its default: "delete cookies"."""

    kind: ClassVar[str] = "opt_out"

    def proposals(self, problem: Problem) -> Iterator[Floats]:
        yield problem.moves_to(problem.limits.default)

    @property
    def title(self) -> str:
        return "opt_out (delete cookies)"


class Shift(Lie):
    """One of a few amounts added to, or taken from, every number that she reports."""

    kind: ClassVar[str] = "shift"
    unit_free: ClassVar[bool] = False
    sizes: list[Positive] = Field([0.2, 2.0, 5.0], min_length=1, max_length=100)
    """The amounts, in the attributes' own units."""

    def proposals(self, problem: Problem) -> Iterator[Floats]:
        unit = problem.limits.continuous / problem.limits.world.scale
        for size in self.sizes:
            yield size * unit[None]
            yield -size * unit[None]


class Scale(Lie):
    """Her numbers' distances from their defaults, all multiplied by a factor of her choice."""

    kind: ClassVar[str] = "scale"

    def proposals(self, problem: Problem) -> Iterator[Floats]:
        limits = problem.limits
        ray = -problem.moves_to(limits.default) * limits.continuous
        tilt = np.einsum("ij,ij->i", ray, problem.slope)
        bend = problem.bend(ray) + problem.cost.quadratic * np.vecdot(ray, ray)
        if problem.cost.absolute:
            toll = problem.cost.absolute * np.abs(ray).sum(axis=1) / 2
            tilt -= np.clip(tilt, -toll, toll)
        length = np.divide(-tilt, bend, out=np.zeros_like(tilt), where=bend > 0)
        shortest, longest = np.full((2, len(ray)), [[-np.inf], [np.inf]])
        if limits.bounded:
            with np.errstate(divide="ignore", invalid="ignore"):
                ends = np.array(limits.room(problem.x)) / ray
            shortest = ends.min(axis=0).max(axis=1, where=ray != 0, initial=-np.inf)
            longest = ends.max(axis=0).min(axis=1, where=ray != 0, initial=np.inf)
        length = np.clip(length, shortest, longest)
        if problem.cost.function is not None:
            yield own_cost.along(problem, ray, length, (shortest, longest))
        else:
            yield length[:, None] * ray

    def ceiling(self, problem: Problem) -> Floats:
        """Under a cost function the best factor is searched for, so the function is left out."""
        if problem.cost.function is None:
            return super().ceiling(problem)
        costless = replace(problem, cost=problem.cost.model_copy(update={"function": None}))
        return super().ceiling(costless) + problem.truth_cost
