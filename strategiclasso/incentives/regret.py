"""Regret, bracketed: the population's mean of truthful loss minus best achievable loss.

From below: lies chosen on the first half of the blocks are scored on each block of the second.
From above: the optimum on a batch's own fits is too high on average, by Jensen's inequality.
Sampled users are divided among the blocks, so the blocks' spread includes the users' own.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from strategiclasso.incentives.estimate import Estimate, Interval
from strategiclasso.incentives.game import Game, Group
from strategiclasso.incentives.moments import Moments
from strategiclasso.incentives.plan import Plan, plan_lies, union
from strategiclasso.incentives.problem import Exposure, Problem
from strategiclasso.incentives.users import Users
from strategiclasso.runtime import parallel
from strategiclasso.runtime.arrays import Floats
from strategiclasso.runtime.seeds import Seed

BATCHES = 8
"""The upper bound's batches. Its bias grows with their number, so only their size grows."""

UNION = "union"
"""The name of the lie for which each user picks among the families."""

_USERS_OWN_COST = 512
_FEWEST_USERS, _MOST_USER_NUMBERS = 2048, 4_000_000


def blocks_for(p: int) -> int:
    """How many blocks to keep fits in: more give tighter bounds, but each holds 2p² numbers."""
    return 32 if p <= 300 else 16


def users_for(fits: int, p: int, group: Group) -> int:
    """How many users to draw, so that their sampling error shrinks with that of the fits."""
    if group.cost.function is not None:
        return _USERS_OWN_COST
    return max(min(2 * fits, _MOST_USER_NUMBERS // p), _FEWEST_USERS)


@dataclass(frozen=True, eq=False)
class Bracket:
    """The evidence on one group's regret."""

    regret: Interval
    truthful_loss: Estimate
    gains: dict[str, Estimate]
    """Held-out mean gains by family and, where there are several, of their `UNION`."""
    best: str
    """The key in `gains` that gave the lower bound."""
    ceiling: Estimate
    """The batches' own optima."""
    sampled_ceiling: bool
    basis: Users
    """The users over whom those optima are averaged."""
    plan: Plan
    held_out: Moments
    users: Users
    moves: Floats
    """The users' moves under the best lie."""


def held_out_gain(
    users: Users, moves: Floats, blocks: Sequence[Moments], game: Game, group: Group
) -> Estimate:
    """The mean gain of the users' moves on each block."""
    if users.exact:
        exposure = Exposure.of(users, moves, game.limits, group.cost)
        return Estimate.of([exposure.gain(block) for block in blocks])
    return Estimate.of(
        [
            part.weights @ Problem.of(block, part, game.limits, group.cost).gain(moves[rows])
            for (rows, part), block in zip(users.parts(len(blocks)), blocks, strict=True)
        ]
    )


def optimum(moments: Moments, users: Users, game: Game, group: Group) -> float:
    """A bound on the users' mean gain if the statistician's moments were exactly these."""
    lies = [lie for lie in group.lies if lie.everything] or group.lies
    problem = Problem.of(moments, users, game.limits, group.cost)
    return float(users.weights @ np.max([lie.ceiling(problem) for lie in lies], axis=0))


def _ceiling(blocks: Sequence[Moments], users: Users, game: Game, group: Group) -> Estimate:
    parts = [users] * BATCHES if users.exact else [part for _, part in users.parts(BATCHES)]

    def of_batch(batch: int) -> float:
        return optimum(Moments.pool(blocks[batch::BATCHES]), parts[batch], game, group)

    return Estimate.of(list(parallel.locally(of_batch, range(BATCHES))))


def bracket(
    blocks: Sequence[Moments], game: Game, group: Group, risk: float, seed: Seed
) -> Bracket:
    """Bounds on the group's regret that fail together with a chance of at most `risk`."""
    world, middle = game.world, len(blocks) // 2
    plan, held_out = plan_lies(blocks[:middle], group, game.limits, seed), blocks[middle:]
    count = users_for(sum(block.count for block in blocks), world.p, group)
    users = Users.population(world, count, (*seed, "users"))
    linear = [i for i, lie in enumerate(group.lies) if lie.linear(game.limits, group.cost)]
    basis = Users.basis(world) if linear else users

    responses = plan.responses(users, range(len(group.lies)))
    moves = {lie.name: each.moves for lie, each in zip(group.lies, responses, strict=True)}
    if len(group.lies) > 1:
        moves[UNION] = union(responses).moves
    scored = {name: (users, each) for name, each in moves.items()}
    for index, response in zip(linear, plan.responses(basis, linear), strict=True):
        scored[group.lies[index].name] = basis, response.moves
    estimates = parallel.locally(
        lambda lie: held_out_gain(*lie, held_out, game, group), scored.values()
    )
    gains = dict(zip(scored, estimates, strict=True))
    floors = {name: gain.mean - gain.margin(risk / 2 / len(gains)) for name, gain in gains.items()}
    best = max(floors, key=lambda name: (max(floors[name], 0.0), gains[name].mean))

    loss = Estimate.of([block.truthful_loss for block in blocks])
    ceiling = loss if group.cost.function else _ceiling(blocks, basis, game, group)
    sampled = group.cost.function is None and not basis.exact
    # Sampled users can carry the optimum above the truthful loss, which also bounds regret.
    roofs = [ceiling, loss] if sampled else [ceiling]
    lower = max(floors[best], 0.0)
    upper = max(min(roof.mean + roof.margin(risk / 2 / len(roofs)) for roof in roofs), lower)
    return Bracket(
        regret=Interval(lower, upper),
        truthful_loss=loss,
        gains=gains,
        best=best,
        ceiling=ceiling,
        sampled_ceiling=sampled,
        basis=basis,
        plan=plan,
        held_out=Moments.pool(held_out),
        users=users,
        moves=moves[best],
    )
