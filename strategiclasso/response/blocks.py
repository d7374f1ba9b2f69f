"""From simulated fits to the loss that users expect under them, in independent blocks.

This is the one place that chooses the form of an expected loss.
"""

import functools
from collections.abc import Iterable, Iterator, Sequence

from strategiclasso.estimation import Fits
from strategiclasso.game.costs import Cost
from strategiclasso.game.experiment import Batch, Experiment
from strategiclasso.game.limits import Limits
from strategiclasso.game.motives import ACCURACY, Motive, QuadraticMotive
from strategiclasso.game.users import Users
from strategiclasso.response.expected_loss import ExpectedLoss, Problem, pool
from strategiclasso.response.quadratic import moments
from strategiclasso.response.quadratic.moments import QuadraticLoss
from strategiclasso.response.sampled import loss as sampled
from strategiclasso.response.sampled.loss import SampledLoss
from strategiclasso.runtime import parallel, progress
from strategiclasso.runtime.arrays import Floats
from strategiclasso.runtime.seeds import Seed
from strategiclasso.world import Prior

_COPIES_OF_A_SAMPLE = 2.5  # as drawn, centred, and in folds
_FITS_A_PRODUCT = 512  # fits gathered for one matrix product


def blocks_for(p: int) -> int:
    """How many blocks to keep fits in: more give tighter bounds, but each holds 2p² numbers."""
    return 32 if p <= 300 else 16


def is_quadratic(experiment: Experiment, motive: Motive) -> bool:
    """Whether two matrices describe the expected loss. If not, the models must be asked."""
    return experiment.is_linear and isinstance(motive, QuadraticMotive)


def problem_against(
    fits: Fits, users: Users, limits: Limits, cost: Cost, ideals: Floats
) -> Problem:
    """The choice of users with these ideals, who face one of these fits."""
    form = moments if fits.is_affine and isinstance(users.motive, QuadraticMotive) else sampled
    return form.problem_against(fits, users, limits, cost, ideals)


def problem_of_climbers(coef: Floats, users: Users, limits: Limits, cost: Cost) -> Problem:
    """The choice of users who want a high or a low prediction, each against her row of `coef`."""
    return moments.problem_of_climbers(coef, users, limits, cost)


def expected_loss_of(
    experiment: Experiment, batches: Iterable[Batch], motive: Motive = ACCURACY, seed: Seed = (0,)
) -> ExpectedLoss:
    """The expected loss under any number of fits, in memory that does not grow with it."""
    world = experiment.world
    if not is_quadratic(experiment, motive):
        parts = (SampledLoss.of(world, each, (*seed, at)) for at, each in enumerate(batches))
        return functools.reduce(lambda a, b: SampledLoss.pool([a, b]).keeping(), parts).keeping()
    done: list[ExpectedLoss] = []
    waiting: list[Batch] = []
    for batch in batches:
        waiting.append(batch)
        if sum(len(each.truth) for each in waiting) >= _FITS_A_PRODUCT:
            done, waiting = [pool([*done, QuadraticLoss.of(world, Batch.joined(waiting))])], []
    return pool([*done, QuadraticLoss.of(world, Batch.joined(waiting))] if waiting else done)


def split(count: int, parts: int) -> list[int]:
    """`count` as `parts` whole numbers that differ by at most 1."""
    return [count // parts + (part < count % parts) for part in range(parts)]


def _counted(batches: Iterable[Batch], advance: progress.Advance) -> Iterator[Batch]:
    for batch in batches:
        advance(len(batch.weights))
        yield batch


def _block(
    experiment: Experiment,
    prior: Prior,
    motive: Motive,
    advance: progress.Advance | None,
    task: tuple[int, Seed],
) -> ExpectedLoss:
    batches = experiment.fits(prior, *task)
    batches = _counted(batches, advance) if advance else batches
    return expected_loss_of(experiment, batches, motive, task[1])


def memory_for(experiment: Experiment, fits: int) -> float:
    """Roughly the bytes that so many fits take: the workers' samples, the blocks and a bracket."""
    p = experiment.world.p
    samples = 0 if experiment.summed else _COPIES_OF_A_SAMPLE * experiment.n * p
    return 8 * (parallel.width() * samples + 2 * p * min(fits, blocks_for(p) * p) + 14 * p**2)


def simulate(
    experiment: Experiment,
    prior: Prior,
    count: int,
    blocks: int,
    seed: Seed,
    *,
    motive: Motive = ACCURACY,
    onto: Sequence[ExpectedLoss] = (),
    advance: progress.Advance = lambda fits: None,
) -> list[ExpectedLoss]:
    """`count` fits in independent blocks, run in parallel; added `onto` earlier blocks if given.

    They serve users with this motive. Those for one built-in motive serve all the others.
    """
    tasks = [(size, (*seed, block)) for block, size in enumerate(split(count, blocks))]
    here = not (experiment.holds_gil or parallel.is_remote())  # so each batch can be counted
    work = functools.partial(_block, experiment, prior, motive, advance if here else None)
    simulated = []
    for block, fresh in enumerate(parallel.distribute(work, tasks, processes=experiment.holds_gil)):
        if not here:
            advance(fresh.count)
        simulated.append(pool([*onto[block : block + 1], fresh]))
    return simulated
