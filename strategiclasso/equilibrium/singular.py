"""Least squares on a sample that is nearly square, and so now and then nearly singular.

With continuous attributes and m rows more (or fewer) than coefficients, the error of least squares
has the tail of Student's t with m + 1 degrees of freedom. So its loss has no mean if m < 2, and no
variance if m < 4. Other fitters share this: a tiny λ, a scikit-learn model, a proxy around either.
They are recognised by what they do to a sample whose weakest direction has been squeezed.
"""

from dataclasses import replace

import numpy as np

from strategiclasso.game.experiment import Experiment
from strategiclasso.runtime.arrays import Floats
from strategiclasso.runtime.seeds import stream
from strategiclasso.world import Prior

ROWS_FOR_A_MEAN, ROWS_FOR_A_VARIANCE = 2, 4

_SAMPLES = 16
_SQUEEZE = 100.0


def _squeezed(x: Floats, scale: Floats, intercept: bool) -> Floats:
    """The samples, each with its least singular value divided by `_SQUEEZE`."""
    mean = x.mean(axis=1, keepdims=True) * intercept
    left, values, right = np.linalg.svd((x - mean) / scale, full_matrices=False)
    values[:, min(x.shape[1] - intercept, x.shape[2]) - 1] /= _SQUEEZE
    return (left * values[:, None]) @ right * scale + mean


def _amplified(experiment: Experiment, prior: Prior, intercept: bool) -> float:
    """The share of samples in which squeezing multiplies the noise's effect by 10 or more."""
    world, rng = experiment.world, stream(0, "singular")
    coefficients = prior.coefficients(world, rng, _SAMPLES)
    rows = world.draw_rows(rng, _SAMPLES, experiment.n)
    noise = world.draw_noise(rng, rows)

    def effect(x: Floats) -> Floats:
        signal = world.signal(replace(rows, x=x), coefficients)
        up, down = (experiment.fitter.fit(x, signal + u, stream(0), None) for u in (noise, -noise))
        return np.sum(((up.coef - down.coef) * world.scale) ** 2, axis=1)

    amplified = effect(_squeezed(rows.x, world.scale, intercept)) > _SQUEEZE * effect(rows.x)
    return float(amplified.mean())


def too_few_spare_rows(experiment: Experiment, prior: Prior) -> int | None:
    """m, if it leaves the loss of this fitter without a variance; otherwise None."""
    world, n = experiment.world, experiment.n
    if experiment.finite or not experiment.is_linear:  # a bounded error, or no least squares
        return None
    spares = sorted((abs(n - each - world.p), each) for each in (False, True) if n > each)
    shares = {
        spare: _amplified(experiment, prior, intercept)
        for spare, intercept in spares
        if spare < ROWS_FOR_A_VARIANCE
    }
    return max(shares, key=shares.__getitem__) if max(shares.values(), default=0) >= 0.25 else None
