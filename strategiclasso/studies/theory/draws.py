"""Fits at the true β, kept one by one: the norms of Theorems 1 and 2, and the event A1."""

import functools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from strategiclasso.estimation import Samples
from strategiclasso.estimation.lasso import Lasso
from strategiclasso.game.experiment import Experiment
from strategiclasso.response.blocks import split
from strategiclasso.runtime import parallel
from strategiclasso.runtime.arrays import Floats
from strategiclasso.runtime.seeds import Seed, stream
from strategiclasso.scenario.scenario import Scenario
from strategiclasso.world.priors import Informed

_BLOCKS = 16


@dataclass(frozen=True, eq=False)
class Draws:
    """One entry a fit."""

    error: Floats
    """‖β̂ − β‖₁."""
    size: Floats
    """‖β̂‖₁."""
    lam: Floats
    noise: Floats
    """2 ‖X'u / n‖∞, on the columns as the statistician centres and scales them."""
    converged: Floats

    @property
    def exceptions(self) -> int:
        """The fits in which the event A1 fails."""
        return int(np.sum(self.noise > self.lam))


def noise_level(x: Floats, u: Floats, standardize: bool, intercept: bool) -> Floats:
    """2 ‖X'u / n‖∞ for each sample: twice the λ at which the Lasso selects nothing for u."""
    return 2 * Samples(x, u, stream(0), Lasso(), standardize, intercept).lambda_max


def _block(
    experiments: Sequence[Experiment], scaling: tuple[bool, bool], task: tuple[int, Seed]
) -> Floats:
    count, seed = task
    world, folds = experiments[0].world, [stream(*seed, "procedure") for _ in experiments]
    batches = []
    for coefficients, x, y in experiments[0].samples(Informed(), count, seed):
        noise = noise_level(x, y - world.ideal(x, coefficients), *scaling)
        batch = []
        for experiment, rng in zip(experiments, folds, strict=True):
            fits = experiment.fitter.fit(x, y, rng)
            error, size = (np.abs(a).sum(axis=1) for a in (fits.coef - world.beta, fits.coef))
            batch.append([error, size, fits.lam, noise, fits.converged])
        batches.append(batch)
    return np.concatenate(batches, axis=2)


def draw(lassos: Mapping[str, Scenario], n: int, count: int) -> dict[str, Draws]:
    """`count` fits by each of several statisticians of one world, all on the same samples."""
    first = next(iter(lassos.values()))
    experiments = [scenario.game(n).experiment for scenario in lassos.values()]
    scaling = first.statistician.standardize, first.statistician.intercept
    tasks = [(size, (first.seed, "norms", n, at)) for at, size in enumerate(split(count, _BLOCKS))]
    blocks = parallel.distribute(
        functools.partial(_block, experiments, scaling),
        tasks,
        processes=any(experiment.holds_gil for experiment in experiments),
    )
    columns = np.concatenate(list(blocks), axis=2)
    return {label: Draws(*each) for label, each in zip(lassos, columns, strict=True)}
