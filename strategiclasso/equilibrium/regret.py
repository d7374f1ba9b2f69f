"""Regret, bracketed: the population's mean of truthful loss minus best achievable loss.

From below: lies chosen on the first half of the blocks are scored on each block of the second.
From above: the optimum on a batch's own fits is too high on average, by Jensen's inequality. Where
best lies are linear, all fits form one batch, which has an eighth of that bias.
Sampled users are divided among the blocks, so the blocks' spread includes the users' own.
"""

import functools
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from strategiclasso.equilibrium.validity import RARE_SIGHTINGS, fits_for_rare
from strategiclasso.game.game import Game, Group
from strategiclasso.game.lies import Free
from strategiclasso.game.limits import Limits
from strategiclasso.game.motives import High
from strategiclasso.game.users import Users
from strategiclasso.response.best_response import union
from strategiclasso.response.estimate import Estimate, Interval
from strategiclasso.response.expected_loss import ExpectedLoss, pool
from strategiclasso.response.held_out import SplitSample, mean_gain
from strategiclasso.runtime import parallel
from strategiclasso.runtime.arrays import Floats
from strategiclasso.runtime.seeds import Seed
from strategiclasso.world import World

BATCHES = 8
"""The upper bound's batches. Its bias grows with their number, so only their size grows."""

UNION = "union"
"""The name of the lie for which each user picks among the families."""

_USERS_OWN_COST, _USERS_ASKING_MODELS = 512, 128
_FEWEST_USERS, _NUMBERS_A_TURN, _MOST_USER_NUMBERS = 2048, 250_000, 4_000_000


def users_for(blocks: Sequence[ExpectedLoss], p: int, group: Group, times: int = 1) -> int:
    """How many users to draw, so that their sampling error shrinks with that of the fits."""
    fits = times * sum(block.count for block in blocks)
    if blocks[0].asks_models:
        return int(np.clip(fits, _USERS_ASKING_MODELS, _USERS_OWN_COST))
    if group.cost.function is not None:
        return _USERS_OWN_COST
    return max(min(2 * fits, _MOST_USER_NUMBERS // p), _FEWEST_USERS)


@dataclass(frozen=True, eq=False)
class Bracket:
    """The evidence on one group's regret."""

    regret: Interval
    truthful_loss: Estimate
    """Under the group's motive, with what the truth costs."""
    squared_error: Estimate
    error_after_lying: Estimate
    """The predictions' squared error once users tell the best lie."""
    gains: dict[str, Estimate]
    """Held-out mean gains by family and, where there are several, of their `UNION`."""
    best: str
    """The key in `gains` that gave the lower bound."""
    ceiling: Estimate
    """The batches' own optima. They are infinite where reports are searched and not listed."""
    optimum: float
    """What the upper bound adds its margin to: their mean, or the optimum on all fits."""
    basis: Users
    """The users over whom those optima are averaged."""
    split: SplitSample
    users: Users
    moves: Floats
    """The users' moves under the best lie."""


def ceilings(loss: ExpectedLoss, users: Users, limits: Limits, group: Group) -> Floats:
    """A bound on each user's gain, if this were exactly her expected loss. It may be infinite."""
    problem = loss.problem(users, limits, group.cost)
    return functools.reduce(np.maximum, map(problem.ceiling, group.without_dominated_lies().lies))


def optimum(loss: ExpectedLoss, users: Users, limits: Limits, group: Group) -> float:
    """The users' mean of `ceilings`."""
    return float(users.weights @ ceilings(loss, users, limits, group))


def _ceiling(
    blocks: Sequence[ExpectedLoss],
    everyone: Users,
    game: Game,
    group: Group,
    count: int,
    seed: Seed,
) -> Estimate:
    def of_batch(batch: int) -> float:
        users = everyone
        if not users.exact:
            users = Users.population(
                game.world, count, (*seed, "batch", batch), group.wants, one_of=BATCHES
            )
        return optimum(pool(blocks[batch::BATCHES]), users, game.limits, group)

    return Estimate.of(list(parallel.locally(of_batch, range(BATCHES))))


def _pooled_bound(
    blocks: Sequence[ExpectedLoss], basis: Users, limits: Limits, group: Group, risk: float
) -> tuple[float, float]:
    """The optimum on all fits, and an upper bound on regret, where best lies are linear.

    The optimum is at least the mean gain of the truly best lie over the blocks, whose spread is
    estimated at the lie found (Bayraksan and Morton's single replication). Regret is a squared
    length, and that spread grows with the length, so the margin is added to the square root.

    Batches have a bias that makes up for skewed gains. This bound has little, so it takes only half
    of the risk.
    """
    problem = pool(blocks).problem(basis, limits, group.cost)
    gain = mean_gain(basis, problem.best_response(Free()).moves, blocks, limits, group.cost)
    most = max(gain.mean, 0.0)
    return most, (most + gain.margin(risk / 2) / 2) ** 2 / most if most else 0.0


def _moves_by_family(split: SplitSample, users: Users) -> dict[str, Floats]:
    """The users' moves in each family and, where there are several, in their union."""
    lies = split.rule.group.lies
    responses = split.rule.responses(users, split.limits, range(len(lies)))
    moves = {lie.name: each.moves for lie, each in zip(lies, responses, strict=True)}
    return moves | {UNION: union(responses).moves} if len(moves) > 1 else moves


def _held_out_gains(
    split: SplitSample, count: int, seed: Seed
) -> tuple[dict[str, Estimate], Users, dict[str, Floats]]:
    """Each family's held-out gain, and the last users who were scored, with their moves.

    Many users are taken in turns, so that memory does not grow with their number.
    """
    world, motive = split.limits.world, split.rule.group.wants
    a_turn = np.clip(_FEWEST_USERS, _NUMBERS_A_TURN // world.p, 5 * _NUMBERS_A_TURN // world.p)
    turns = 2 ** int(np.log2(np.clip(count / a_turn, 1, len(split.scoring) // 2)))
    values: dict[str, list[float]] = {}
    for turn in range(turns):
        users = Users.population(world, count, (*seed, "users", turn), motive, one_of=turns)
        moves = _moves_by_family(split, users)
        part = split if users.exact else replace(split, scoring=split.scoring[turn::turns])
        gains = parallel.locally(functools.partial(part.mean_gain, users), moves.values())
        for name, gain in zip(moves, gains, strict=True):
            values.setdefault(name, []).extend(gain.blocks)
        if users.exact:
            break
    return {name: Estimate.of(each) for name, each in values.items()}, users, moves


def _rare_users_seen(world: World, group: Group, count: int) -> bool:
    """Whether `count` users should show each rare value or taste, and each attribute's far tail."""
    users, rarest = world.new_users, 1.0
    if users.width is None:  # rows of a finite population are no rarer than their sample shows
        rarest = users.rarest if users.fourth_moment else 0.5 / world.p
    return count * min(rarest, group.wants.rarest) >= RARE_SIGHTINGS


def truthful_loss(blocks: Sequence[ExpectedLoss], game: Game, group: Group, seed: Seed) -> Estimate:
    """What honest users lose by their predictions, and pay for what they disclose."""
    losses = [block.truthful_loss(game.limits, group.wants) for block in blocks]
    if not (group.cost.function or group.cost.disclosure):
        return Estimate.of(losses)
    users = Users.population(game.world, _FEWEST_USERS, (*seed, "truth"))
    parts = [users] * len(blocks) if users.exact else [part for _, part in users.parts(len(blocks))]
    paid = {part: part.weights @ group.cost.of_truth(part.x, game.limits) for part in set(parts)}
    return Estimate.of(np.add(losses, [paid[part] for part in parts]))


def bracket(
    blocks: Sequence[ExpectedLoss], game: Game, group: Group, risk: float, seed: Seed
) -> Bracket:
    """Bounds on the group's regret that fail together with a chance of at most `risk`."""
    limits, split = game.limits, SplitSample.of(blocks, len(blocks) // 2, group, game.limits, seed)
    count = users_for(blocks, game.world.p, group)
    gains, users, moves = _held_out_gains(split, count, seed)
    scored = {name: (users, each) for name, each in moves.items()}
    linear = [i for i, lie in enumerate(group.lies) if blocks[0].is_linear(lie, limits, group)]
    basis = Users.basis(game.world, group.wants) if linear else users
    for index, response in zip(linear, split.rule.responses(basis, limits, linear), strict=True):
        scored[name := group.lies[index].name] = basis, response.moves
        gains[name] = split.mean_gain(*scored[name])
    lower_bounds = {
        name: gain.mean - gain.margin(risk / 2 / len(gains)) for name, gain in gains.items()
    }
    best = max(lower_bounds, key=lambda name: (max(lower_bounds[name], 0.0), gains[name].mean))

    loss, asks = truthful_loss(blocks, game, group, seed), blocks[0].asks_models
    if not asks:
        count = max(count, _FEWEST_USERS)  # a ceiling needs no search, even under a cost function
    ceiling = _ceiling(blocks, basis, game, group, count, seed)
    seen = basis.exact or _rare_users_seen(game.world, group, count)
    seen &= not asks or sum(block.kept for block in blocks) >= fits_for_rare(game, group)
    upper_bounds = [ceiling] if seen and np.isfinite(ceiling.blocks).all() else []
    if group.wants.never_negative and (asks or not basis.exact):
        upper_bounds.append(loss)  # it also bounds regret, with less error from sampling users
    lower = max(lower_bounds[best], 0.0)
    uppers = [each.mean + each.margin(risk / 2 / len(upper_bounds)) for each in upper_bounds]
    centre = ceiling.mean
    if linear and not isinstance(group.wants, High):  # `high` has little bias to remove
        centre, *uppers = _pooled_bound(blocks, basis, limits, group, risk / 2)
    return Bracket(
        regret=Interval(lower, max(min(uppers, default=np.inf), lower)),
        truthful_loss=loss,
        squared_error=Estimate.of([block.squared_error for block in blocks]),
        error_after_lying=split.squared_error(*scored[best]),
        gains=gains,
        best=best,
        ceiling=ceiling,
        optimum=centre,
        basis=basis,
        split=split,
        users=users,
        moves=moves[best],
    )
