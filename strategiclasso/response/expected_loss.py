"""A user's expected loss as a function of her report: all that she knows of the statistician.

The verdict, the rounds and the audit ask their questions through the two classes here, and do not
know how they are answered. `blocks` picks the form that suits the fitted models.

A *move* is a report minus the truth, in standard deviations of each attribute. A *gain* is the
expected loss that a move saves, net of its cost.
"""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from strategiclasso.game.costs import Cost
from strategiclasso.game.lies import Lie
from strategiclasso.game.limits import Limits
from strategiclasso.game.users import Users
from strategiclasso.runtime.arrays import Floats, Ints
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
        """The mean square of what a move of 1 in one column does to a prediction, summed over p."""


@dataclass(frozen=True, eq=False, kw_only=True)
class ExpectedLoss(ABC):
    """The loss that users expect if the statistician's model is one of `count` simulated fits.

    Fits have importance weights, and each figure is a mean of weight × value. It is not divided by
    the mean weight, which would bias the figures of a few fits.
    """

    count: int
    truthful_loss: float
    """Over fits and over users."""
    lam: float
    size: float
    """The number of non-zero coefficients."""
    unconverged: float
    """The share of fits that stopped before they converged."""
    weight: float
    """The mean weight. A figure that only describes the fits, such as λ, is divided by it."""
    largest: Floats
    """The largest of the fits' weighted losses, rising."""

    @classmethod
    @abstractmethod
    def pool(cls, parts: Sequence[Self]) -> Self:
        """The expected loss under all the parts' fits together."""

    @abstractmethod
    def problem(self, users: Users, limits: Limits, cost: Cost) -> Problem:
        """The choice of these users."""

    @classmethod
    @abstractmethod
    def extra_loss(cls, blocks: Sequence[Self], users: Users, moves: Floats) -> Floats:
        """(blocks, 2): the two parts of what the moves add to the users' mean loss.

        With Δ the change in a prediction and e its truthful error, they are E[Δ²] and 2 E[Δ e]:
        term (4) of the paper, and terms (5) and (6) together.
        """

    @abstractmethod
    def total_extra_loss(self, world: World, people: Rows, reports: Floats, rows: Ints) -> float:
        """What the people in these rows, who may be millions, add to their losses by lying."""

    @abstractmethod
    def prediction_variance(self, world: World) -> float:
        """The variance of a fit's predictions across users, averaged over the fits."""

    @abstractmethod
    def explain(self, world: World, users: Users, user: int, move: Floats) -> Explanation:
        """What a move does for one of the users."""

    @abstractmethod
    def is_searched(self, lie: Lie, limits: Limits, cost: Cost) -> bool:
        """Whether best responses come from a search, which may leave a gap to the ceiling."""

    @abstractmethod
    def is_linear(self, lie: Lie, limits: Limits, cost: Cost) -> bool:
        """Whether best moves are linear in the attributes, so that `Users.basis` stands for all."""


def pool(parts: Sequence[ExpectedLoss]) -> ExpectedLoss:
    """The expected loss under all the parts' fits together."""
    return parts[0] if len(parts) == 1 else type(parts[0]).pool(parts)


def unconverged_fits(blocks: Sequence[ExpectedLoss]) -> int:
    """How many of the blocks' fits did not converge."""
    return round(sum(block.unconverged * block.count for block in blocks))
