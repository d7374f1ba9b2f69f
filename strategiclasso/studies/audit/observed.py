"""The gain from lying, observed on real outcomes that neither the model nor the liar has seen.

For each fold, the audited model f is fitted to the other folds. Each held-out user reports the r
that brings f nearest to a guess of her ideal, also from the other folds. Her outcome y had no part
in r, so (f(x) − y)² − (f(r) − y)² − cost is an unbiased estimate of what the lie gains: the noise
cancels in the mean. No model of the truth is assumed, and a poor guess only lowers the figure.
The same holds under every built-in motive, since each is linear in y but for a term that cancels.
"""

from dataclasses import dataclass

import numpy as np

from strategiclasso.equilibrium.group_verdict import GroupVerdict
from strategiclasso.estimation import Fits
from strategiclasso.game.game import Game
from strategiclasso.game.motives import QuadraticMotive
from strategiclasso.game.users import Users
from strategiclasso.response.best_response import union
from strategiclasso.response.blocks import is_quadratic, problem_against
from strategiclasso.response.estimate import clustered_interval
from strategiclasso.runtime import parallel, progress
from strategiclasso.runtime.arrays import Floats, Ints
from strategiclasso.runtime.seeds import stream
from strategiclasso.tables.design import Design
from strategiclasso.tables.flexible import FOLDS, cross_fit
from strategiclasso.world import Rows
from strategiclasso.world.tabular import TableWorld

_MOST_CELLS, _MOST_ROWS_IF_SEARCHED = 2_000_000, 1_500  # of the rows that are scored
_SUBSAMPLES, _SUBSAMPLES_IF_SLOW = 32, 4
_PENALTY = 1e-6  # times the sensitivity: among equally good lies, take the smallest


@dataclass(frozen=True)
class Observed:
    """What lies gained on held-out rows, in units of loss, with 95% bounds."""

    gain: float
    lower: float
    upper: float
    stake: float
    threshold: float
    """The tolerance, in the same units."""
    truthful_error: float
    """The mean squared distance of honest users' predictions from their real outcomes."""
    lying_error: float
    """The same once they lie."""
    shift: float
    """What lying adds to a prediction, on average over all users."""
    share_gaining: float
    """The share of users who expect their lie to gain more than the tolerance."""
    rows: int
    decisive: bool
    """False if the audited model has more rows than the table, so that a weaker one stood in; or
    under a motive of one's own, whose loss on a noisy outcome is not that on the ideal."""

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
    lying_error: Floats
    shift: Floats
    gain: Floats
    expected_gain: Floats


def _table(game: Game) -> Floats:
    """The table's columns, with any holes marked as the model sees them."""
    assert isinstance(game.world, TableWorld)
    return game.world.attributes.x


def _models(game: Game, design: Design, training: Ints, fold: int) -> Fits:
    """The audited model, fitted to the training rows.

    If its sample is smaller than the training rows, users do not know which of them it holds, so
    they face fits to several subsamples.
    """
    rng, n, fitter = stream(game.seed, "observed", fold), game.experiment.n, game.experiment.fitter
    samples = [training]
    if n < len(training):
        count = _SUBSAMPLES if fitter.is_affine else _SUBSAMPLES_IF_SLOW
        orders = (rng.permutation(len(design.y))[design.persons] for _ in range(count))
        samples = [training[np.argsort(order[training], kind="stable")[:n]] for order in orders]
    fits = [
        fitter.fit(_table(game)[None, rows], design.y[None, rows], rng, design.persons[rows])
        for rows in samples
    ]
    return Fits.joined(fits)


def _play(game: Game, design: Design, scored: Ints, fold: int) -> HeldOut:
    crossed, (group,) = cross_fit(design), game.groups
    fits = _models(game, design, np.flatnonzero(crossed.fold != fold), fold)
    rows = scored[crossed.fold[scored] == fold]
    x, y, guess = _table(game)[rows], design.y[rows], crossed.guess[rows]
    users = Users.of(game.world, Rows.of(x)).wanting(group.wants, (game.seed, "observed", fold))
    scored_on = y if isinstance(group.wants, QuadraticMotive) else guess
    believed, real = (
        problem_against(fits, users, game.limits, group.cost, ideals)
        for ideals in (guess, scored_on)
    )
    moves, penalty = np.zeros_like(x), _PENALTY * believed.sensitivity
    if len(rows) and (penalty or group.cost.has_jumps or not fits.is_affine):
        lies = group.lies if fits.is_affine else group.without_dominated_lies().lies
        moves = union([believed.best_response(lie, penalty) for lie in lies]).moves
    honest, lying = fits.predict(x), fits.predict(game.limits.reports(x, moves))
    before, after = (np.mean((each - y[:, None]) ** 2, axis=1) for each in (honest, lying))
    shift, gains = (lying - honest).mean(axis=1), (real.gain(moves), believed.gain(moves))
    return HeldOut(rows, honest.mean(axis=1), before, after, shift, *gains)


def play_held_out(game: Game, design: Design) -> HeldOut:
    """Let the users of each fold lie to a model of the other folds. A large table is sampled."""
    (group,), most = game.groups, _MOST_CELLS // game.world.p
    if group.cost.function or not is_quadratic(game.experiment, group.wants):
        most = min(most, _MOST_ROWS_IF_SEARCHED)
    scored = np.sort(stream(game.seed, "observed rows").permutation(len(design.y))[:most])
    cross_fit(design)  # once, before the folds share it
    folds = []
    with progress.task("Lies on held-out rows", FOLDS) as advance:
        for played in parallel.locally(lambda at: _play(game, design, scored, at), range(FOLDS)):
            folds.append(played)
            advance(1)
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
        lying_error=float(played.lying_error.mean()),
        shift=float(played.shift.mean()),
        share_gaining=float(np.mean(played.expected_gain > found.threshold)),
        rows=len(played.rows),
        decisive=decisive,
    )
