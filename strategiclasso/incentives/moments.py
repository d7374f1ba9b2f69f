"""The moments of simulated fits, which are all that a user needs to know of the statistician.

Attributes are standardised and followed by a 1: z = ((x − center) / scale, 1). A fit predicts z'w
and errs by z'e. A report that moves the attributes by δ standard deviations has the expected loss

    E(z'e + δ'w)² = truthful loss + 2 δ'Gz + δ'Mδ,    M = E[ww'],  G = E[we'].

A user with an offset h in her ideal has the error z'e − h, so Gz − h E[w] takes the place of Gz.

Forming e for each fit keeps a large mean or a small error from cancelling in these sums.
"""

import functools
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields

import numpy as np

from strategiclasso.incentives import pareto
from strategiclasso.incentives.experiment import Batch, Experiment
from strategiclasso.runtime import parallel, progress
from strategiclasso.runtime.arrays import Floats
from strategiclasso.runtime.seeds import Seed
from strategiclasso.world import Prior, World

_FITS_A_PRODUCT = 512  # fits gathered for one matrix product


@dataclass(frozen=True, eq=False)
class Moments:
    """Means of weight × value over `count` fits.

    They are not divided by the mean weight, which would bias the moments of a few fits.
    """

    count: int
    curvature: Floats
    """M, (p, p)."""
    cross: Floats
    """G, (p, p + 1)."""
    prediction: Floats
    """E[w], (p + 1,)."""
    error: Floats
    """E[e], (p + 1,)."""
    truthful_loss: float
    """Over fits and, exactly, over users."""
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
    def of(cls, world: World, batches: Sequence[Batch]) -> Moments:
        """The moments of these batches' fits."""
        truth = np.concatenate([batch.truth for batch in batches])
        weights = np.concatenate([batch.weights for batch in batches])
        coef, intercept, lam, converged = (
            np.concatenate([getattr(batch.fits, name) for batch in batches])
            for name in ("coef", "intercept", "lam", "converged")
        )
        w = np.column_stack([coef * world.scale, intercept + coef @ world.center])
        level = truth[:, -1] + truth[:, :-1] @ (world.center - world.origin)
        e = w - np.column_stack([truth[:, :-1] * world.scale, level])
        count, slopes, misses = len(w), w[:, :-1], e[:, :-1]
        losses = weights * (world.variances(-misses) + e[:, -1] ** 2)
        shares = slopes.T * weights / count
        return cls(
            count=count,
            curvature=shares @ slopes,
            cross=shares @ e,
            prediction=weights @ w / count,
            error=weights @ e / count,
            truthful_loss=float(losses.mean()),
            lam=float(np.mean(weights * lam)),
            size=float(weights @ np.count_nonzero(coef, axis=1)) / count,
            unconverged=float(np.mean(~converged)),
            weight=float(weights.mean()),
            largest=pareto.largest(losses, count),
        )

    @classmethod
    def pool(cls, parts: Sequence[Moments]) -> Moments:
        """The moments of all the parts' fits together."""
        if len(parts) == 1:
            return parts[0]
        count = sum(part.count for part in parts)

        def mean(name: str) -> Floats:
            total = getattr(parts[0], name) * (parts[0].count / count)
            for part in parts[1:]:
                total += getattr(part, name) * (part.count / count)
            return total

        largest = pareto.largest(np.concatenate([part.largest for part in parts]), count)
        means = {field.name: mean(field.name) for field in fields(cls)[1:-1]}
        return cls(count=count, largest=largest, **means)  # type: ignore[arg-type]


def summarise(world: World, batches: Iterable[Batch]) -> Moments:
    """The moments of any number of fits, in memory that does not grow with that number."""
    done: list[Moments] = []
    waiting: list[Batch] = []
    gathered = 0
    for batch in batches:
        waiting.append(batch)
        gathered += len(batch.truth)
        if gathered >= _FITS_A_PRODUCT:
            done, waiting, gathered = [Moments.pool([*done, Moments.of(world, waiting)])], [], 0
    return Moments.pool([*done, Moments.of(world, waiting)] if waiting else done)


def split(count: int, parts: int) -> list[int]:
    """`count` as `parts` whole numbers that differ by at most 1."""
    return [count // parts + (part < count % parts) for part in range(parts)]


def _block(experiment: Experiment, prior: Prior, task: tuple[int, Seed]) -> Moments:
    return summarise(experiment.world, experiment.fits(prior, *task))


def simulate(
    experiment: Experiment,
    prior: Prior,
    count: int,
    blocks: int,
    seed: Seed,
    *,
    onto: Sequence[Moments] = (),
    advance: progress.Advance = lambda fits: None,
) -> list[Moments]:
    """`count` fits in independent blocks, run in parallel; added `onto` earlier blocks if given."""
    tasks = [(size, (*seed, block)) for block, size in enumerate(split(count, blocks))]
    work = functools.partial(_block, experiment, prior)
    simulated = []
    for block, fresh in enumerate(parallel.distribute(work, tasks, processes=experiment.holds_gil)):
        advance(fresh.count)
        simulated.append(Moments.pool([*onto[block : block + 1], fresh]))
    return simulated
