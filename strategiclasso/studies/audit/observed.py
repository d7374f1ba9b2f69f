"""The gain from lying, observed on real outcomes that neither the model nor the liar has seen.

For each fold, the audited model f is fitted to the other folds. Each held-out user reports the r
that brings f nearest to a guess of her ideal, also from the other folds. Her outcome y had no part
in r, so (f(x) − y)² − (f(r) − y)² − cost is an unbiased estimate of what the lie gains: the noise
cancels in the mean. No model of the truth is assumed, and a poor guess only lowers the figure.
"""

from dataclasses import dataclass

import numpy as np

from strategiclasso.equilibrium.group_verdict import GroupVerdict
from strategiclasso.estimation import Fits
from strategiclasso.game.game import Game
from strategiclasso.response.best_response import union
from strategiclasso.response.blocks import problem_against
from strategiclasso.response.estimate import clustered_interval
from strategiclasso.runtime import parallel
from strategiclasso.runtime.arrays import Floats, Ints
from strategiclasso.runtime.seeds import stream
from strategiclasso.tables.design import Design
from strategiclasso.tables.flexible import FOLDS, cross_fit

_MOST_CELLS, _MOST_ROWS_OWN_COST = 2_000_000, 1_000  # of the rows that are scored
_SUBSAMPLES = 32
_PENALTY = 1e-6  # times the sensitivity: among equally good lies, take the smallest


@dataclass(frozen=True)
class Observed:
    """What lies gained on held-out rows, in squared units of the target, with 95% bounds."""

    gain: float
    lower: float
    upper: float
    stake: float
    threshold: float
    """The tolerance, in the same units."""
    truthful_error: float
    """The mean squared distance of honest users' predictions from their real outcomes."""
    share_gaining: float
    """The share of users who expect their lie to gain more than the tolerance."""
    rows: int
    decisive: bool
    """False if the audited model has more rows than the table, so that a weaker one stood in."""

    @property
    def refutes(self) -> bool:
        """Whether lying surely gains more than the tolerance."""
        return self.decisive and self.lower > self.threshold


@dataclass(frozen=True, eq=False)
class HeldOut:
    """The rows that were scored, with each one's honest prediction and what her lie came to."""

    rows: Ints
    predicted: Floats
    squared_error: Floats
    gain: Floats
    expected_gain: Floats


def _models(game: Game, design: Design, training: Ints, fold: int) -> Fits:
    """The audited model, fitted to the training rows.

    If its sample is smaller than the training rows, users do not know which of them it holds, so
    they face fits to several subsamples.
    """
    rng, n, fitter = stream(game.seed, "observed", fold), game.experiment.n, game.experiment.fitter
    samples = [training]
    if n < len(training):
        orders = (rng.permutation(len(design.y))[design.persons] for _ in range(_SUBSAMPLES))
        samples = [training[np.argsort(order[training], kind="stable")[:n]] for order in orders]
    fits = [
        fitter.fit(design.x[None, rows], design.y[None, rows], rng, design.persons[rows])
        for rows in samples
    ]
    return Fits.joined(fits)


def _play(game: Game, design: Design, scored: Ints, fold: int) -> HeldOut:
    crossed, (group,) = cross_fit(design), game.groups
    fits = _models(game, design, np.flatnonzero(crossed.fold != fold), fold)
    rows = scored[crossed.fold[scored] == fold]
    x, y = design.x[rows], design.y[rows]
    believed, real = (
        problem_against(fits, x, ideals, game.limits, group.cost)
        for ideals in (crossed.guess[rows], y)
    )
    predicted, moves = fits.predict(x), np.zeros_like(x)
    if len(rows) and (penalty := _PENALTY * believed.sensitivity):
        moves = union([believed.best_response(lie, penalty) for lie in group.lies]).moves
    squared_error = np.mean((predicted - y[:, None]) ** 2, axis=1)
    gains = real.gain(moves), believed.gain(moves)
    return HeldOut(rows, predicted.mean(axis=1), squared_error, *gains)


def play_held_out(game: Game, design: Design) -> HeldOut:
    """Let the users of each fold lie to a model of the other folds. A large table is sampled."""
    most = _MOST_ROWS_OWN_COST if game.groups[0].cost.function else _MOST_CELLS // game.world.p
    scored = np.sort(stream(game.seed, "observed rows").permutation(len(design.y))[:most])
    cross_fit(design)  # once, before the folds share it
    folds = parallel.locally(lambda fold: _play(game, design, scored, fold), range(FOLDS))
    return HeldOut(*map(np.concatenate, zip(*(vars(fold).values() for fold in folds), strict=True)))


def observed_gain(played: HeldOut, design: Design, found: GroupVerdict, decisive: bool) -> Observed:
    """The mean gain, to be held against the stake and the tolerance of `found`."""
    bounds = clustered_interval(played.gain, design.persons[played.rows])
    return Observed(
        gain=float(played.gain.mean()),
        lower=bounds.lower,
        upper=bounds.upper,
        stake=found.stake,
        threshold=found.threshold,
        truthful_error=float(played.squared_error.mean()),
        share_gaining=float(np.mean(played.expected_gain > found.threshold)),
        rows=len(played.rows),
        decisive=decisive,
    )
