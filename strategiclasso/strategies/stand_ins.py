"""The statistician's model of her users: the share of their loss that they can lie away, by λ.

She does not know β, so she simulates a *stand-in*: a world with the real attributes and limits, and
a made-up β with about as many effects, about as strong, as her sample shows. Samples are described
so coarsely that thousands of them share a handful of stand-ins, each simulated once.
"""

import functools
import uuid
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np
from scipy.special import ndtri

from strategiclasso.estimation import Procedure, Samples
from strategiclasso.game.costs import Cost
from strategiclasso.game.game import Group
from strategiclasso.game.limits import Limits
from strategiclasso.game.users import Users
from strategiclasso.response.expected_loss import ExpectedLoss
from strategiclasso.response.held_out import SplitSample
from strategiclasso.runtime.arrays import Floats, Ints
from strategiclasso.runtime.seeds import Seed, stream
from strategiclasso.strategies.along_path import blocks_along, typical_lambda_max
from strategiclasso.world import Rows, World
from strategiclasso.world.noise import NormalNoise
from strategiclasso.world.tabular import TableWorld

_WEAKEST, _STRONGEST = 2.0, 64.0
_PERFECT = 1e-12  # the noise's variance is taken to be at least this share of y's
_LAMBDAS, _USERS, _USERS_IF_SLOW, _REFITS = 10, 256, 16, 256


class Sketch(NamedTuple):
    """A sample, described coarsely: sizes are rounded to powers of 2."""

    effects: int
    strength: float
    """The effects' root mean square, in standard errors."""
    locked: float
    """The share of the signal on attributes that cannot be misreported: 0, 1/2 or 1."""
    noise: float
    """The noise's standard deviation; 1 unless a prior or a cost depends on the outcome's units."""


@dataclass(frozen=True)
class UserModel:
    """Who the users are and what they may report. Its world holds no β."""

    limits: Limits = field(compare=False)
    groups: tuple[Group, ...] = field(compare=False)
    seed: int = field(compare=False)
    token: uuid.UUID = field(default_factory=uuid.uuid4)
    """Survives pickling, so that a worker simulates each stand-in once, not once a task."""

    @property
    def unit_free(self) -> bool:
        """Whether the users behave alike whatever the outcome's units."""
        return all(
            g.prior.unit_free and g.wants.unit_free and g.cost == Cost() for g in self.groups
        )

    def regret_shares(self, samples: Samples, grid: Floats, fits: int) -> Floats:
        """(B, L): regret over truthful loss at each λ of the grid, in the group that gains most."""
        policy = "fixed(value=0)"  # only the estimator's path is used
        procedure = Procedure(samples.estimator, policy, samples.standardize, samples.intercept)  # type: ignore[arg-type]
        shares = np.empty_like(grid)
        for b, (sketch, noise) in enumerate(_sketches(samples, self)):
            lam, learnt = _learnt(self, procedure, samples.n, sketch, fits)
            units = sketch.noise / noise if samples.estimator.selects else 1.0
            wanted = np.log(np.clip(grid[b] * units, lam[-1], lam[0]))
            shares[b] = np.interp(wanted, np.log(lam[::-1]), learnt[::-1])
        return shares


def _power_of_two(values: Floats | Ints) -> Floats:
    return np.exp2(np.round(np.log2(values, dtype=np.float64)))


def _sketches(samples: Samples, model: UserModel) -> list[tuple[Sketch, float]]:
    """Each sample's sketch and its noise level, from the post-Lasso fit with the least EBIC."""
    procedure = Procedure("post_lasso", "ebic(count=30)", True, samples.intercept)  # type: ignore[arg-type]
    coef, data = procedure.fit(samples.x, samples.y, samples.rng).coef, samples.moments
    effects = np.maximum(np.count_nonzero(coef, axis=1), 1)
    signal = np.einsum("ij,ij->i", coef, data.covariance)
    variance = np.maximum(data.y_variance - signal, _PERFECT * data.y_variance)
    noise = np.sqrt(np.where(variance > 0, variance * samples.n / (samples.n - effects), 1.0))
    strength = np.sqrt(samples.n * np.abs(signal) / effects) / noise
    parts = coef**2 * data.x_variance
    whole = parts.sum(axis=1)
    locked = parts @ ~model.limits.movable / np.where(whole > 0, whole, 1.0)
    sketches = zip(
        np.minimum(_power_of_two(effects), samples.p).astype(int).tolist(),
        _power_of_two(np.clip(strength, _WEAKEST, _STRONGEST)).tolist(),
        (np.round(2 * locked) / 2).tolist(),
        np.ones(samples.count) if model.unit_free else _power_of_two(noise),
        strict=True,
    )
    return [(Sketch(*sketch), level) for sketch, level in zip(sketches, noise, strict=True)]


def stand_in(limits: Limits, n: int, sketch: Sketch, rng: np.random.Generator) -> World:
    """The world with normal noise, and effects of normal sizes on attributes picked at random."""
    world, movable = limits.world, limits.movable
    sizes = ndtri(0.5 + (np.arange(sketch.effects) + 0.5) / (2 * sketch.effects))
    sizes *= rng.choice([-1.0, 1.0], len(sizes)) / np.sqrt(np.mean(sizes**2))
    standard_error = sketch.noise / np.sqrt(n) / world.scale
    beta = np.zeros(world.p)
    locked = rng.permutation(np.flatnonzero(~movable))
    count = round(sketch.locked * len(sizes))
    order = np.r_[locked[:count], rng.permutation(np.flatnonzero(movable)), locked[count:]]
    beta[order[: len(sizes)]] = sketch.strength * rng.permutation(sizes)
    made_up = replace(
        world, beta=beta * standard_error, intercept=0.0, noise=NormalNoise(sd=float(sketch.noise))
    )
    if not isinstance(made_up, TableWorld):
        return made_up
    refits = (beta + rng.standard_normal((_REFITS, world.p))) * standard_error
    refits = np.column_stack([refits, np.zeros(_REFITS)])
    alike = Rows.of(made_up.attributes.x)
    return replace(made_up, spread=alike.spread, offset=alike.offset, refits=refits)


def _regret_share(blocks: list[ExpectedLoss], group: Group, limits: Limits, seed: Seed) -> float:
    """Lies are chosen on all the blocks but the last, and scored on that."""
    count = _USERS_IF_SLOW if group.cost.function or blocks[0].asks_models else _USERS
    users = Users.population(limits.world, count, (*seed, "users"), group.wants)
    split = SplitSample.of(blocks, len(blocks) - 1, group, limits, seed)
    gain = float(users.weights @ split.gains(users, split.rule.choose(users, limits).moves))
    loss = split.held_out.squared_error
    return max(gain, 0.0) / loss if loss > 0 else 0.0


@functools.lru_cache(maxsize=512)
def _learnt(
    model: UserModel, procedure: Procedure, n: int, sketch: Sketch, fits: int
) -> tuple[Floats, Floats]:
    """A falling grid of λ and the regret share at each. Its draws do not depend on who asks."""
    seed = (model.seed, "stand-in")
    world = stand_in(model.limits, n, sketch, stream(*seed))
    start = typical_lambda_max(world, n, procedure, model.groups[0].prior, seed) or 1.0
    grid = start * np.geomspace(1, procedure.estimator.depth(world.p), _LAMBDAS)
    shares = [
        [
            _regret_share(blocks, group, model.limits, seed)
            for blocks in blocks_along(
                world, n, procedure, group, grid, fits=fits, blocks=3, seed=seed
            )
        ]
        for group in map(Group.without_dominated_lies, model.groups)
    ]
    return grid, np.max(shares, axis=0)
