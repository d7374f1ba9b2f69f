"""Regret, bracketed: the population's mean of truthful loss minus best achievable loss.

From below: lies chosen on the first half of the blocks are scored on each block of the second.
From above: the optimum on a batch's own fits is too high on average, by Jensen's inequality.
Sampled users are divided among the blocks, so the blocks' spread includes the users' own.
"""

import functools
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from strategiclasso.incentives.estimate import Estimate, Interval
from strategiclasso.incentives.game import Game, Group
from strategiclasso.incentives.moments import Moments
from strategiclasso.incentives.plan import Plan, plan_lies, union
from strategiclasso.incentives.problem import Exposure, Problem
from strategiclasso.incentives.users import Users
from strategiclasso.incentives.validity import RARE_SIGHTINGS
from strategiclasso.runtime import parallel
from strategiclasso.runtime.arrays import Floats
from strategiclasso.runtime.seeds import Seed, stream
from strategiclasso.world import World

BATCHES = 8
"""The upper bound's batches. Its bias grows with their number, so only their size grows."""

UNION = "union"
"""The name of the lie for which each user picks among the families."""

_USERS_OWN_COST = 512
_FEWEST_USERS, _NUMBERS_A_TURN, _MOST_USER_NUMBERS = 2048, 250_000, 4_000_000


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


def _ceiling(
    blocks: Sequence[Moments], everyone: Users, game: Game, group: Group, count: int, seed: Seed
) -> Estimate:
    def of_batch(batch: int) -> float:
        users = everyone
        if not users.exact:
            users = Users.population(game.world, count, (*seed, "batch", batch), one_of=BATCHES)
        return optimum(Moments.pool(blocks[batch::BATCHES]), users, game, group)

    return Estimate.of(list(parallel.locally(of_batch, range(BATCHES))))


def _lies(plan: Plan, users: Users) -> dict[str, Floats]:
    """The users' moves in each family and, where there are several, in their union."""
    responses = plan.responses(users, range(len(plan.group.lies)))
    moves = {lie.name: each.moves for lie, each in zip(plan.group.lies, responses, strict=True)}
    return moves | {UNION: union(responses).moves} if len(moves) > 1 else moves


def _floors(
    plan: Plan, held_out: Sequence[Moments], game: Game, count: int, seed: Seed
) -> tuple[dict[str, Estimate], Users, dict[str, Floats]]:
    """Each lie's held-out gain, and the last users who were scored, with their moves.

    Many users are taken in turns, so that memory does not grow with their number.
    """
    a_turn = max(_FEWEST_USERS, _NUMBERS_A_TURN // game.world.p)
    turns = 2 ** int(np.log2(np.clip(count / a_turn, 1, len(held_out) // 2)))
    values: dict[str, list[float]] = {}
    for turn in range(turns):
        users = Users.population(game.world, count, (*seed, "users", turn), one_of=turns)
        moves = _lies(plan, users)
        blocks = held_out if users.exact else held_out[turn::turns]
        score = functools.partial(held_out_gain, users, blocks=blocks, game=game, group=plan.group)
        for name, gain in zip(moves, parallel.locally(score, moves.values()), strict=True):
            values.setdefault(name, []).extend(gain.blocks)
        if users.exact:
            break
    return {name: Estimate.of(each) for name, each in values.items()}, users, moves


def _rare_users_seen(world: World, count: int) -> bool:
    """Whether `count` users should show each rare value, and each attribute's far tail."""
    users = world.new_users
    if users.width is not None:  # rows of a finite population are no rarer than their sample shows
        return True
    return count * (users.rarest if users.fourth_moment else 0.5 / world.p) >= RARE_SIGHTINGS


def _with_truth_cost(loss: Estimate, game: Game, group: Group, count: int, seed: Seed) -> Estimate:
    """The truthful loss plus what a cost function charges for the truth."""
    if group.cost.function is None:
        return loss
    users = Users.of(game.world, *game.world.weighted_users(stream(*seed, "truth"), count))
    paid = [part.weights @ group.cost.of_truth(part.x) for _, part in users.parts(len(loss.blocks))]
    return Estimate.of(np.add(loss.blocks, paid))


def bracket(
    blocks: Sequence[Moments], game: Game, group: Group, risk: float, seed: Seed
) -> Bracket:
    """Bounds on the group's regret that fail together with a chance of at most `risk`."""
    middle = len(blocks) // 2
    plan, held_out = plan_lies(blocks[:middle], group, game.limits, seed), blocks[middle:]
    count = users_for(sum(block.count for block in blocks), game.world.p, group)
    gains, users, moves = _floors(plan, held_out, game, count, seed)
    linear = [i for i, lie in enumerate(group.lies) if lie.linear(game.limits, group.cost)]
    basis = Users.basis(game.world) if linear else users
    for index, response in zip(linear, plan.responses(basis, linear), strict=True):
        gains[group.lies[index].name] = held_out_gain(basis, response.moves, held_out, game, group)
    floors = {name: gain.mean - gain.margin(risk / 2 / len(gains)) for name, gain in gains.items()}
    best = max(floors, key=lambda name: (max(floors[name], 0.0), gains[name].mean))

    loss = Estimate.of([block.truthful_loss for block in blocks])
    count = max(count, _FEWEST_USERS)  # a ceiling needs no search, even under a cost function
    ceiling = _ceiling(blocks, basis, game, group, count, seed)
    roofs = [ceiling]
    if not basis.exact:
        # What truthful users lose also bounds regret, with less error from sampling them.
        lost = _with_truth_cost(loss, game, group, count, seed)
        roofs = [ceiling, lost] if _rare_users_seen(game.world, count) else [lost]
    lower = max(floors[best], 0.0)
    upper = max(min(roof.mean + roof.margin(risk / 2 / len(roofs)) for roof in roofs), lower)
    return Bracket(
        regret=Interval(lower, upper),
        truthful_loss=loss,
        gains=gains,
        best=best,
        ceiling=ceiling,
        basis=basis,
        plan=plan,
        held_out=Moments.pool(held_out),
        users=users,
        moves=moves[best],
    )
