"""What a linear fit misses: boosted trees on its residuals, judged on rows that they never saw.

The rows are split into five folds by person. For each pair of folds, a Lasso and then trees are
fitted to the other three. A row's pattern h is the mean of the four sets of trees that left its
fold out. The stacking weight α is the slope of held-out residuals on h, within [0, 1]. Where the
table is linear, h is noise and α h vanishes. Binary outcomes take a logistic fit for the Lasso.

Leaving out pairs lets each fold have a weight that owes nothing to its own outcomes.
"""

import functools
import itertools
from dataclasses import dataclass

import numpy as np
from sklearn.ensemble import HistGradientBoostingRegressor
from threadpoolctl import threadpool_limits

from strategiclasso.estimation import Estimator, Policy, Procedure
from strategiclasso.estimation.logistic import Logistic
from strategiclasso.response.estimate import clustered_interval
from strategiclasso.runtime import parallel
from strategiclasso.runtime.arrays import Floats, Ints
from strategiclasso.runtime.seeds import stream
from strategiclasso.tables.design import Design

FOLDS = 5
_TRAINING_CELLS, _MOST_TRAINING_ROWS, _FEWEST_TRAINING_ROWS = 2_000_000, 30_000, 3_000


@dataclass(frozen=True, eq=False)
class CrossFit:
    """One entry a row. `linear`, `pattern` and `guess` use no outcome of the row's own fold."""

    fold: Ints
    linear: Floats
    """The linear prediction from all that users know."""
    pattern: Floats
    """h."""
    guess: Floats
    """The best guess of the ideal: `linear`, plus `pattern` times the fold's own weight."""
    weight: float
    """α, from all folds."""
    nonlinear: bool
    """Whether `guess` predicts the real outcomes better than `linear`, with 97.5% confidence."""


def _stacking_weight(pattern: Floats, residual: Floats) -> float:
    size = pattern @ pattern
    return float(np.clip(pattern @ residual / size, 0, 1)) if size > 0 else 0.0


def _boosted(x: Floats, residual: Floats, held_out: Floats) -> Floats:
    """Small trees, which find a faint pattern in far fewer rows than the library's default."""
    trees = HistGradientBoostingRegressor(
        max_iter=int(np.clip(len(x) // 25, 60, 200)),
        max_leaf_nodes=8,
        min_samples_leaf=int(np.clip(len(x) // 10, 3, 20)),
        early_stopping=False,
    )
    unit = residual.std() or 1.0  # the library keeps gradients in single precision
    with threadpool_limits(1, "openmp"):
        return unit * trees.fit(x, residual / unit).predict(held_out)


def _without(design: Design, fold: Ints, pair: tuple[int, int]) -> tuple[Floats, Floats]:
    """The linear prediction and the pattern for the rows of two folds, from the other rows."""
    rng, left_out = stream(0, "cross-fit", *pair), np.isin(fold, pair)
    affordable = _TRAINING_CELLS // design.known.shape[1]
    most = int(np.clip(affordable, _FEWEST_TRAINING_ROWS, _MOST_TRAINING_ROWS))
    rows = rng.permutation(np.flatnonzero(~left_out))[:most]
    x, y, held_out = design.known[rows], design.y[rows], design.known[left_out]
    lasso = Procedure(Estimator.parse("lasso"), Policy.parse("cv(folds=5)"))
    linear = Procedure(Logistic(), None) if design.outcome == "binary" else lasso
    fit = linear.fit(x[None], y[None], rng, design.persons[rows])
    return fit.predict(held_out)[:, 0], _boosted(x, y - fit.predict(x)[:, 0], held_out)


@functools.lru_cache(maxsize=1)
def cross_fit(design: Design) -> CrossFit:
    """Predict each row from the other folds. The same table always gives the same numbers."""
    fold = stream(0, "folds").permutation(design.persons.max() + 1)[design.persons] % FOLDS
    pairs = list(itertools.combinations(range(FOLDS), 2))
    # Entry (k, i) comes from the fit without fold k and row i's fold; it is 0 where they are one.
    linears, patterns = np.zeros((2, FOLDS, len(fold)))
    with parallel.workers():
        fits = parallel.locally(functools.partial(_without, design, fold), pairs)
        for pair, (linear, pattern) in zip(pairs, fits, strict=True):
            rows = np.flatnonzero(np.isin(fold, pair))
            other = sum(pair) - fold[rows]
            linears[other, rows], patterns[other, rows] = linear, pattern
    weights = np.array([_stacking_weight(patterns[k], design.y - linears[k]) for k in range(FOLDS)])
    linear, pattern = linears.sum(axis=0) / (FOLDS - 1), patterns.sum(axis=0) / (FOLDS - 1)
    guess = linear + weights[fold] * pattern
    if design.outcome != "number":
        guess = guess.clip(design.y.min(), design.y.max())
    saved = (design.y - linear) ** 2 - (design.y - guess) ** 2
    return CrossFit(
        fold=fold,
        linear=linear,
        pattern=pattern,
        guess=guess,
        weight=_stacking_weight(pattern - pattern.mean(), design.y - linear),
        nonlinear=clustered_interval(saved, design.persons).lower > 0,
    )
