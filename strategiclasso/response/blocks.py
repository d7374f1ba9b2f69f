"""From simulated fits to the loss that users expect under them, in independent blocks.

This is the one place that chooses the form of an expected loss.
"""

import functools
from collections.abc import Iterable, Sequence

from strategiclasso.estimation import Fits
from strategiclasso.game.costs import Cost
from strategiclasso.game.experiment import Batch, Experiment
from strategiclasso.game.limits import Limits
from strategiclasso.response.expected_loss import ExpectedLoss, Problem, pool
from strategiclasso.response.quadratic import moments
from strategiclasso.response.quadratic.moments import QuadraticLoss
from strategiclasso.runtime import parallel, progress
from strategiclasso.runtime.arrays import Floats
from strategiclasso.runtime.seeds import Seed
from strategiclasso.world import Prior, World

_FITS_A_PRODUCT = 512  # fits gathered for one matrix product


def blocks_for(p: int) -> int:
    """How many blocks to keep fits in: more give tighter bounds, but each holds 2p² numbers."""
    return 32 if p <= 300 else 16


def problem_against(fits: Fits, x: Floats, ideals: Floats, limits: Limits, cost: Cost) -> Problem:
    """The choice of users with these attributes and ideals, who face one of these fits."""
    return moments.problem_against(fits, x, ideals, limits, cost)


def expected_loss_of(world: World, batches: Iterable[Batch]) -> ExpectedLoss:
    """The expected loss under any number of fits, in memory that does not grow with it."""
    done: list[ExpectedLoss] = []
    waiting: list[Batch] = []
    gathered = 0
    for batch in batches:
        waiting.append(batch)
        gathered += len(batch.truth)
        if gathered >= _FITS_A_PRODUCT:
            done, waiting, gathered = [pool([*done, QuadraticLoss.of(world, waiting)])], [], 0
    return pool([*done, QuadraticLoss.of(world, waiting)] if waiting else done)


def split(count: int, parts: int) -> list[int]:
    """`count` as `parts` whole numbers that differ by at most 1."""
    return [count // parts + (part < count % parts) for part in range(parts)]


def _block(experiment: Experiment, prior: Prior, task: tuple[int, Seed]) -> ExpectedLoss:
    return expected_loss_of(experiment.world, experiment.fits(prior, *task))


def simulate(
    experiment: Experiment,
    prior: Prior,
    count: int,
    blocks: int,
    seed: Seed,
    *,
    onto: Sequence[ExpectedLoss] = (),
    advance: progress.Advance = lambda fits: None,
) -> list[ExpectedLoss]:
    """`count` fits in independent blocks, run in parallel; added `onto` earlier blocks if given."""
    tasks = [(size, (*seed, block)) for block, size in enumerate(split(count, blocks))]
    work = functools.partial(_block, experiment, prior)
    simulated = []
    for block, fresh in enumerate(parallel.distribute(work, tasks, processes=experiment.holds_gil)):
        advance(fresh.count)
        simulated.append(pool([*onto[block : block + 1], fresh]))
    return simulated
