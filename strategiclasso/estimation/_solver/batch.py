"""The solver run over a batch of samples and their folds, without the interpreter lock."""

from typing import NamedTuple

import numpy as np

from strategiclasso.estimation._solver.active_set import ActiveSet, LassoProblem, empty_active_set
from strategiclasso.estimation._solver.fold import (
    TESTED,
    Data,
    Fold,
    HeldOut,
    Settings,
    add_errors,
    remainder,
)
from strategiclasso.estimation._solver.gram import Gram, add_up, clear, complete, empty_gram
from strategiclasso.estimation._solver.path import TOLERANCE, LassoSolution, solve_path
from strategiclasso.estimation.fits import Path
from strategiclasso.estimation.folds import Folds
from strategiclasso.estimation.moments import SampleMoments
from strategiclasso.estimation.sums import PRODUCTS, SQUARES
from strategiclasso.runtime.arrays import Floats
from strategiclasso.runtime.compiled import compiled, inner

STEPS = 1000
"""The most steps at one λ, after which the fit is reported as not converged."""
CONSERVATIVE, ADAPTIVE, MCP = range(3)
_HEAVIEST, _SETTLED = 1e6, 1e-7  # as factors on the Lasso's weight


class Stages(NamedTuple):
    """The Lasso, fitted again with weights from the fit before, until they settle."""

    reweighting: int = CONSERVATIVE
    most: int = 1
    gamma: float = 0.0


ONE_STAGE = Stages()


def lasso_paths(
    data: SampleMoments,
    grid: Floats,
    loadings: Floats,
    *,
    intercept: bool,
    standardize: bool,
    refit: bool = False,
    stages: Stages = ONE_STAGE,
    ridge: Floats | None = None,
    max_size: int | None = None,
    folds: Folds | None = None,
) -> tuple[Path, Floats]:
    """Each sample's path along its grid (B, L), and its K folds' held-out mean squared errors.

    Column j's penalty is λ × loadings[b, j], times its standard deviation if `standardize`.
    `ridge` (B, p) adds Σ ridge_j β_j² / 2 to the objective.
    The errors have shape (B, K, L), where K is 0 without `folds`.
    """
    (batch, _, p), n, length = data.x.shape, data.n, grid.shape[1]
    means = data.folds.means() if data.folds else data.central
    variance, covariance, slack, scale = np.empty((4, p))
    weights = np.empty((1 + length * (stages.most > 1), p))
    testing = np.empty((p, TESTED)), np.empty((p, length)), np.empty((TESTED, length))
    mse, df = np.empty((2, batch, length))
    out = LassoSolution(np.empty((batch, length, p)), mse, df, np.ones((batch, length), np.bool_))
    errors = np.zeros((batch, folds.sizes.shape[1] if folds else 0, length))
    limit = p if max_size is None else max_size
    ridges = np.zeros((batch, p)) + (0.0 if ridge is None else ridge)
    _solve_batch(
        Data(n, data.x, means, data.y_variance.copy(), loadings, ridges),
        grid,
        _held_out(folds or data.folds, batch, p),
        Settings(intercept, standardize, refit, *stages, limit, STEPS),
        empty_gram(p),
        empty_active_set(n if ridge is None else p, p),
        Fold(*testing, variance, covariance, slack, scale, weights),
        out,
        errors,
    )
    if folds:
        errors = np.maximum(errors, 0.0) / np.maximum(folds.sizes, 1)[:, :, None]
    if ridge is not None:
        mse -= np.minimum(np.vecdot(out.coef**2, ridges[:, None]), mse)
    intercepts = data.intercepts(out.coef) if intercept else np.zeros((batch, length))
    return Path(grid, out.coef, intercepts, mse, df, out.converged), errors


def _held_out(folds: Folds | None, batch: int, p: int) -> HeldOut:
    if folds:
        return HeldOut(folds.sizes, folds.sums, folds.x, folds.y, folds.grams, folds.picks)
    zeros, rows = np.zeros((batch, 1), np.int64), np.empty((batch, 1, 0, p))
    sums, y, grams = np.zeros((batch, 1, 3, p + 1)), np.empty((batch, 1, 0)), np.empty((1, 0, p))
    return HeldOut(zeros, sums, rows, y, grams, zeros)


@inner
def _mostly_needed(data: Data, b: int, lam: float, settings: Settings) -> bool:
    """Guess whether a path down to λ will ask for most rows of the Gram matrix."""
    _, n, p = data.x.shape
    candidates = 0
    for j in range(p):
        scale = np.sqrt(data.means[b, SQUARES, j]) if settings.standardize else 1.0
        candidates += abs(data.means[b, PRODUCTS, j]) >= lam * scale * data.loadings[b, j]
    return min(candidates, 2 * n, 2 * settings.max_size) > 0.7 * p


@inner
def _reweigh(fold: Fold, grid: Floats, coef: Floats, settings: Settings, stage: int) -> float:
    """Weigh coefficients by their sizes against the Lasso's shrinkage; give the largest change."""
    change = 0.0 if stage > 1 else np.inf
    for at in range(len(grid)):
        for j in range(coef.shape[1]):
            weight, size = fold.weights[0, j], abs(coef[at, j]) * fold.variance[j]
            shrinkage = grid[at] * weight
            if settings.reweighting == MCP:
                spared = abs(coef[at, j]) * fold.scale[j] ** 2 / settings.gamma
                factor = 1 - spared / shrinkage if spared < shrinkage else 0.0
            else:
                most = _HEAVIEST if settings.reweighting == ADAPTIVE else 1.0
                factor = shrinkage / size if size * most > shrinkage else most
            if weight > 0:
                change = max(change, abs(factor - fold.weights[1 + at, j] / weight))
            fold.weights[1 + at, j] = weight * factor
    return change


@compiled
def _solve_batch(
    data: Data,
    grid: Floats,
    folds: HeldOut,
    settings: Settings,
    space: Gram,
    state: ActiveSet,
    fold: Fold,
    out: LassoSolution,
    errors: Floats,
) -> None:
    _, _, _, _, mean, _, whole, part, chosen, columns, arguments = space
    for b in range(len(grid)):
        clear(whole)
        if folds.grams.shape[1]:
            add_up(whole, folds.grams, folds.picks[b])
        elif _mostly_needed(data, b, grid[b, -1], settings):
            complete(whole, data.x[b], arguments)
        path = LassoSolution(out.coef[b], out.mse[b], out.df[b], out.converged[b])
        # The last turn holds nothing out, and leaves the whole sample's path in place.
        for number in range(errors.shape[1] + 1):
            clear(part)
            at = number if number < errors.shape[1] else 0
            held, sums = folds.sizes[b, at] * (number < errors.shape[1]), folds.sums[b, at]
            y_mean, y_variance = remainder(data, b, sums, held, fold, settings, mean)
            gram = Gram(
                data.x[b],
                folds.x[b, at, :held],
                folds.grams[folds.picks[b, at], : len(mean) if held else 0],
                1 / (data.n - held),
                mean,
                data.ridge[b],
                whole,
                part,
                chosen,
                columns,
                arguments,
            )
            tolerance = TOLERANCE * data.y_variance[b] / 2
            problem = LassoProblem(
                fold.variance, fold.covariance, fold.slack, y_variance, tolerance, settings.steps
            )
            for stage in range(settings.stages):
                if stage and _reweigh(fold, grid[b], path.coef, settings, stage) < _SETTLED:
                    break
                weights = fold.weights[1:] if stage else fold.weights[:1]
                solve_path(
                    gram, problem, weights, grid[b], settings.refit, settings.max_size, state, path
                )
            if held:
                add_errors(fold, folds.y[b, at], sums, held, gram, y_mean, path.coef, errors[b, at])
