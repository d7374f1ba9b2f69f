"""Simulated fits at every λ of a grid, from one set of samples."""

import functools
from collections.abc import Iterator

from strategiclasso.estimation import Fits, Path, Procedure
from strategiclasso.game.experiment import Batch, Experiment
from strategiclasso.game.game import Group
from strategiclasso.response.blocks import expected_loss_of, split
from strategiclasso.response.expected_loss import ExpectedLoss
from strategiclasso.runtime import parallel
from strategiclasso.runtime.arrays import Floats
from strategiclasso.runtime.seeds import Seed, stream
from strategiclasso.world import Prior, World

_SAMPLES_FOR_LAMBDA_MAX = 16


def typical_lambda_max(
    world: World, n: int, procedure: Procedure, prior: Prior, seed: Seed
) -> float:
    """The mean, over a few samples, of the λ at which the estimator's path starts."""
    batches = Experiment(world, n, procedure).samples(prior, _SAMPLES_FOR_LAMBDA_MAX, seed)
    starts = (procedure.samples(x, y, stream(*seed)).lambda_max for _, x, y in batches)
    return float(sum(start.sum() for start in starts)) / _SAMPLES_FOR_LAMBDA_MAX


def _paths(
    world: World, n: int, procedure: Procedure, prior: Prior, grid: Floats, task: tuple[int, Seed]
) -> list[tuple[Floats, Path, Floats]]:
    batches = Experiment(world, n, procedure).weighted_samples(prior, *task)
    return [(truth, procedure.path(x, y, grid), weights) for truth, x, y, weights in batches]


def _at(path: Path, at: int) -> Fits:
    return Fits(path.coef[:, at], path.intercept[:, at], path.lam[:, at], path.converged[:, at])


def blocks_along(
    world: World,
    n: int,
    procedure: Procedure,
    group: Group,
    grid: Floats,
    *,
    fits: int,
    blocks: int,
    seed: Seed,
) -> Iterator[list[ExpectedLoss]]:
    """For each λ in turn, the blocks that `simulate` would give if the policy were fixed at it."""
    tasks = [(size, (*seed, block)) for block, size in enumerate(split(fits, blocks))]
    work = functools.partial(_paths, world, n, procedure, group.prior, grid)
    simulated = list(parallel.distribute(work, tasks))
    experiment = Experiment(world, n, procedure)
    for at in range(len(grid)):
        batches = ([Batch(truth, _at(path, at), w) for truth, path, w in b] for b in simulated)
        yield [
            expected_loss_of(experiment, block, group.wants, task[1])
            for block, task in zip(batches, tasks, strict=True)
        ]
