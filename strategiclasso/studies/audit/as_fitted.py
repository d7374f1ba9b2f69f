"""The verdict on a model that arrives fitted, as it stands.

The model may have been fitted to these very rows, and then agrees with every reference for no good
reason. So neither a small observed gain nor nearness to a reference certifies it. It passes only if
users who knew the truth would gain little under nearly every truth that the table leaves open.
"""

import heapq
import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from strategiclasso.equilibrium.group_verdict import Verdict
from strategiclasso.equilibrium.regret import optimum
from strategiclasso.estimation import Procedure
from strategiclasso.estimation.frozen import Frozen
from strategiclasso.game.experiment import Batch
from strategiclasso.game.game import Game
from strategiclasso.game.motives import High
from strategiclasso.game.users import Users
from strategiclasso.response.blocks import expected_loss_of
from strategiclasso.response.estimate import RISK
from strategiclasso.response.expected_loss import ExpectedLoss
from strategiclasso.runtime.arrays import Floats
from strategiclasso.studies.audit.observed import Observed
from strategiclasso.world.tabular import TableWorld

_TRUTHS, _USERS = 400, 4000


@dataclass(frozen=True)
class AsFitted:
    """Regret under the model as it came."""

    observed: Observed
    upper: float
    """The regret of informed users is below this under 97.5% of each reference's refits."""
    verdict: Verdict
    frozen: bool
    """Whether the model is never fitted again, so that this is the audit's only verdict."""


def _upper(model: Frozen, game: Game) -> float:
    """A truthful loss bounds regret, so the search starts from the largest and can stop early."""
    world, (group,) = game.world, game.groups
    assert isinstance(world, TableWorld)
    experiment = replace(game.experiment, fitter=Procedure(model, None))
    users = Users.population(world, _USERS, (game.seed, "as fitted"), group.wants)

    def expected(truth: Floats) -> ExpectedLoss:
        batch = Batch(truth[None], model.only, np.ones(1))
        return expected_loss_of(experiment, [batch], group.wants, (game.seed, "as fitted"))

    truths = world.refits[: 1 if isinstance(group.wants, High) else _TRUTHS]  # `high` heeds none
    losses = np.full(len(truths), np.inf)
    if group.wants.never_negative:
        losses = np.array([expected(t).truthful_loss(game.limits, group.wants) for t in truths])
        losses += users.weights @ group.cost.of_truth(users.x, game.limits)
    largest = [0.0] * math.ceil(len(truths) * RISK / 2)  # a heap of the largest regrets so far
    for truth in np.argsort(-losses):
        if losses[truth] <= largest[0]:
            break
        regret = float(losses[truth])
        if group.cost.function is None and (model.is_affine or np.isinf(regret)):
            regret = min(regret, optimum(expected(truths[truth]), users, game.limits, group))
        heapq.heappushpop(largest, regret)
    return largest[0]


def as_fitted(model: Frozen, games: Sequence[Game], observed: Observed, frozen: bool) -> AsFitted:
    """Judge the model in the references' games, given what lies gained against it."""
    upper = max(_upper(model, game) for game in games)
    verdict: Verdict = "equilibrium" if upper <= observed.threshold else "undecided"
    return AsFitted(observed, upper, "not_equilibrium" if observed.refutes else verdict, frozen)
