"""A user's expected loss as a function of her report: all that she knows of the statistician.

The verdict, the rounds and the audit ask their questions through the two classes here, and do not
know how they are answered. `blocks` picks the form that suits the fitted models.

A *move* is a report minus the truth, in standard deviations of each attribute. A *gain* is the
expected loss that a move saves, net of its cost.
"""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Self

import numpy as np

from strategiclasso.game.costs import Cost
from strategiclasso.game.experiment import Batch
from strategiclasso.game.game import Group
from strategiclasso.game.lies import Lie
from strategiclasso.game.limits import Limits
from strategiclasso.game.motives import Motive, QuadraticMotive
from strategiclasso.game.users import Users
from strategiclasso.response import pareto
from strategiclasso.runtime.arrays import IN_CACHE, Floats, Ints, batches
from strategiclasso.world import Rows, World


@dataclass(frozen=True, eq=False)
class Response:
    """Each user's move (all zeros for the truth) and what she expects to gain by it."""

    moves: Floats
    gain: Floats


@dataclass(frozen=True)
class Explanation:
    """What one user can expect of one move, as means over the fits."""

    ideal: float
    truthful_prediction: float
    effects: dict[str, float]
    """What each changed attribute adds to her prediction. Those that move it most come first."""


class Problem(ABC):
    """The choice that faces some given users."""

    @abstractmethod
    def gain(self, moves: Floats) -> Floats:
        """Each user's gain from her row of `moves`, or from its only row."""

    @abstractmethod
    def gain_by_column(self, moves: Floats) -> Floats:
        """(U, p): each user's gain, divided among the columns that she changes."""

    @abstractmethod
    def best_response(self, lie: Lie, penalty: float = 0.0) -> Response:
        """Each user's best feasible move in a family, if a move δ also cost `penalty` × ‖δ‖²."""

    @abstractmethod
    def ceiling(self, lie: Lie) -> Floats:
        """For each user, a gain that no report of the family exceeds."""

    @property
    @abstractmethod
    def sensitivity(self) -> float:
        """Roughly what a move of 1 in one column does to a user's loss, summed over p."""

    @property
    def penalties(self) -> list[float]:
        """The penalties among which validation picks, falling."""
        return (self.sensitivity * 10.0 ** np.arange(1, -9, -1)).tolist()


@dataclass(frozen=True, eq=False, kw_only=True)
class ExpectedLoss(ABC):
    """The loss that users expect if the statistician's model is one of `count` simulated fits.

    Fits have importance weights, and each figure is a mean of weight × value. It is not divided by
    the mean weight, which would bias the figures of a few fits.
    """

    asks_models: ClassVar[bool] = False
    """Whether each report is put to the models, so that only hundreds of users can be afforded."""

    count: int
    squared_error: float
    """Of honest users' predictions, from their ideals: the mean over fits and over users."""
    mean_error: float
    mean_prediction: float
    lam: float
    size: float
    """The number of non-zero coefficients."""
    unconverged: float
    """The share of fits that stopped before they converged."""
    weight: float
    """The mean weight. A figure that only describes the fits, such as λ, is divided by it."""
    largest: Floats
    """The largest of the fits' weighted squared errors, rising."""

    @property
    def kept(self) -> int:
        """The fits on which gains and ceilings rest."""
        return self.count

    def truthful_loss(self, limits: Limits, motive: Motive) -> float:
        """What honest users with this motive lose on average, before any cost."""
        assert isinstance(motive, QuadraticMotive)
        return motive.mean_loss(self.squared_error, self.mean_error, self.mean_prediction)

    @classmethod
    @abstractmethod
    def pool(cls, parts: Sequence[Self]) -> Self:
        """The expected loss under all the parts' fits together."""

    @abstractmethod
    def problem(self, users: Users, limits: Limits, cost: Cost) -> Problem:
        """The choice of these users."""

    @classmethod
    @abstractmethod
    def extra_loss(
        cls, blocks: Sequence[Self], users: Users, moves: Floats, limits: Limits
    ) -> Floats:
        """(blocks, 2): the two parts of what the moves add to the users' mean loss.

        Under `accuracy`, with Δ the change in a prediction and e its truthful error, they are E[Δ²]
        and 2 E[Δ e]: term (4) of the paper, and terms (5) and (6) together.
        """

    def total_extra_loss(
        self, limits: Limits, motive: Motive, told: tuple[Rows, Floats, Floats], rows: Ints
    ) -> float:
        """What some of the people, with their tastes and reports, add to their losses by lying.

        The rows may be millions.
        """
        (people, tastes, reports), total = told, 0.0
        for part in batches(len(rows), limits.world.p, IN_CACHE):
            at = rows[part]
            users = Users.of(limits.world, people.take(at), np.ones(len(at)))
            moves = limits.moves_to(users.x, reports.take(at, axis=0))
            total += self.extra_loss([self], users.wanting(motive, tastes[at]), moves, limits).sum()
        return float(total)

    @abstractmethod
    def prediction_variance(self, world: World) -> float:
        """The variance of a fit's predictions across users, averaged over the fits."""

    @abstractmethod
    def explain(self, limits: Limits, users: Users, user: int, move: Floats) -> Explanation:
        """What a move does for one of the users."""

    @abstractmethod
    def is_searched(self, lie: Lie, limits: Limits, group: Group) -> bool:
        """Whether best responses come from a search, which may leave a gap to the ceiling."""

    @abstractmethod
    def is_linear(self, lie: Lie, limits: Limits, group: Group) -> bool:
        """Whether best moves are linear in the attributes, so that `Users.basis` stands for all."""


def described(batch: Batch, squared_errors: Floats) -> dict[str, Any]:
    """The fields that every form has, of a batch whose fits have these squared errors."""
    _, fits, weights = batch
    return {
        "count": len(weights),
        "squared_error": float(np.mean(weights * squared_errors)),
        "lam": float(np.mean(weights * fits.lam)),
        "size": float(np.mean(weights * fits.size)),
        "unconverged": float(np.mean(~fits.converged)),
        "weight": float(weights.mean()),
        "largest": pareto.largest(weights * squared_errors, len(weights)),
    }


def means_of(parts: Sequence[ExpectedLoss], *others: str) -> dict[str, Any]:
    """The parts' fields pooled, but for the `others`, which are no means."""
    count = sum(part.count for part in parts)

    def mean(name: str) -> Any:
        total = getattr(parts[0], name) * (parts[0].count / count)
        for part in parts[1:]:
            total += getattr(part, name) * (part.count / count)
        return total

    largest = pareto.largest(np.concatenate([part.largest for part in parts]), count)
    means = {name: mean(name) for name in vars(parts[0]).keys() - {"count", "largest", *others}}
    return means | {"count": count, "largest": largest}


def pool(parts: Sequence[ExpectedLoss]) -> ExpectedLoss:
    """The expected loss under all the parts' fits together."""
    return parts[0] if len(parts) == 1 else type(parts[0]).pool(parts)


def unconverged_fits(blocks: Sequence[ExpectedLoss]) -> int:
    """How many of the blocks' fits did not converge."""
    return round(sum(block.unconverged * block.count for block in blocks))
