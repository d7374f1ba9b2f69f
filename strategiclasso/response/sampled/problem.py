"""The users' choice against models that are asked for predictions.

A family with few reports is listed, which gives its best response and its ceiling exactly. Any
other is searched. A search finds feasible lies, so it bounds regret from below, but not from above.
"""

import itertools
import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from strategiclasso.estimation import Fits
from strategiclasso.game.costs import Cost
from strategiclasso.game.lies import Free, Hide, Lie, Scale
from strategiclasso.game.limits import Limits
from strategiclasso.game.motives import Accuracy, Bias
from strategiclasso.game.users import Users
from strategiclasso.response.expected_loss import Problem, Response
from strategiclasso.response.sampled.search import Search
from strategiclasso.runtime import parallel
from strategiclasso.runtime.arrays import Floats, Ints, batches
from strategiclasso.runtime.errors import InputError

MOST_LISTED = 256
"""The most reports that are tried in turn for each user."""

_SLOW_MODELS, _FAST_MODELS = 8, 64  # the most on which a lie is chosen
_PREDICTIONS_A_USER = 6000  # of a search among slow models
_USERS_AT_ONCE, _NUMBERS_AT_ONCE = 256, 6_000_000
_TIE_BREAK = 1e-6  # times the sensitivity: among equally good lies, take the smallest
_CAUTION = 10.0


def predictions(fits: Fits, reports: Floats) -> Floats:
    """(rows, fits), for reports that every model must be able to take."""
    predicted = fits.predict(reports)
    if not np.isfinite(predicted).all():
        raise InputError("the model's prediction is not finite for some report; give it bounds")
    return predicted


def is_listed(lie: Lie, limits: Limits) -> bool:
    """Whether all the family's reports can be tried in turn."""
    match lie:
        case Free():
            combinations = math.prod(len(menu.values) for menu in limits.menus)
            return not limits.continuous.any() and combinations <= MOST_LISTED
        case Hide():
            return 2 ** len(limits.movable_fields) <= MOST_LISTED
        case Scale():
            return not limits.continuous.any()
    return True


def _listed(lie: Lie, users: Users, limits: Limits) -> list[Floats]:
    """Each of the family's reports, with a row for each user."""
    x = users.x
    if isinstance(lie, Free):
        choices = [[(menu.columns, value) for value in menu.values] for menu in limits.menus]
    elif isinstance(lie, Hide):
        columns = [field.columns for field in limits.movable_fields]
        choices = [[(at, x[:, at]), (at, limits.default[at])] for at in columns]
    else:
        rules = lie.rules(limits)
        return [np.where(limits.movable, rule.reports(users.people, limits), x) for rule in rules]
    listed = []
    for combination in itertools.product(*choices):
        listed.append(x.copy())
        for at, value in combination:
            listed[-1][:, at] = value
    return listed


@dataclass(frozen=True, eq=False)
class SampledProblem(Problem):
    """Users who face one of K fits."""

    fits: Fits
    weights: Floats
    """(K,)."""
    ideals: Floats
    """(U, K): each user's ideal, where each fit is the one that she faces."""
    users: Users
    limits: Limits
    cost: Cost
    penalty: float = 0.0

    def _losses(self, who: Ints, predicted: Floats) -> Floats:
        taste = self.users.taste[who, None]
        with np.errstate(all="ignore"):
            losses = self.users.motive.checked_loss(predicted, self.ideals[who], taste)
        mean = losses @ self.weights / len(self.weights)
        return np.where(np.isfinite(predicted).all(axis=1), mean, np.inf)

    @cached_property
    def truthful(self) -> Floats:
        """Each user's expected loss under the truth."""
        return self._losses(np.arange(len(self.users)), predictions(self.fits, self.users.x))

    def gains(self, who: Ints, reports: Floats) -> Floats:
        """What user `who[i]` gains by `reports[i]`; −∞ where a model has no prediction for it."""
        parallel.checkpoint()
        x = self.users.x[who]
        moves = (reports - x) / self.limits.world.scale
        paid = self.cost.of(x, moves, self.limits) + self.penalty * np.vecdot(moves, moves)
        return self.truthful[who] - self._losses(who, self.fits.predict(reports)) - paid

    def gain(self, moves: Floats) -> Floats:
        moves, gain = np.broadcast_to(moves, self.users.x.shape), np.zeros(len(self.users))
        if len(liars := np.flatnonzero(moves.any(axis=1))):
            reports = self.limits.reports(self.users.x[liars], moves[liars])
            gain[liars] = self.gains(liars, reports)
            if np.isinf(gain).any():
                predictions(self.fits, reports)
        return gain

    def shares(self, value: Callable[[Ints, Floats], Floats], moves: Floats) -> Floats:
        """(U, p): what the moves add to a value, divided among the attributes' first columns.

        An attribute has the mean of what it adds first and what it adds last, which is its Shapley
        value where the value is quadratic. Any remainder is shared equally.
        """
        x, world = self.users.x, self.limits.world
        reports, changed = self.limits.reports(x, moves), world.by_attribute(moves != 0)
        (who, field), everyone = np.nonzero(changed), np.arange(len(x))
        own = self.limits.whole_attributes(np.arange(world.p) == world.starts[field, None])
        first, last = np.where(own, reports[who], x[who]), np.where(own, x[who], reports[who])
        owners, rows = np.r_[everyone, everyone, who, who], np.vstack([x, reports, first, last])
        none, whole, alone, without = np.split(
            value(owners, rows), np.cumsum([len(x), len(x), len(who)])
        )
        parts = np.nan_to_num((alone - none[who] + whole[who] - without) / 2, posinf=0, neginf=0)
        remainder = whole - none - np.bincount(who, parts, len(x))
        shares = np.zeros_like(x)
        shares[who, world.starts[field]] = parts + remainder[who] / changed.sum(axis=1)[who]
        return shares

    def gain_by_column(self, moves: Floats) -> Floats:
        return self.shares(self.gains, moves)

    def _part(self, rows: slice, most_fits: int) -> SampledProblem:
        asked = slice(None, None, -(-len(self.weights) // most_fits))
        return replace(
            self,
            fits=self.fits.take(asked),
            weights=self.weights[asked],
            ideals=self.ideals[rows, asked],
            users=self.users.take(rows),
        )

    def _respond(self, lie: Lie) -> Response:
        search = Search(self.users.x, self.limits, self.gains)
        budget = _PREDICTIONS_A_USER / self.fits.calls if self.fits.is_slow else np.inf
        if is_listed(lie, self.limits):
            search.consider_feasible(_listed(lie, self.users, self.limits))
        elif isinstance(lie, Scale):
            search.scale()
        elif isinstance(lie, Hide):
            search.hide()
        else:
            search.anywhere(budget)
        return search.response()

    def _responses(self, lie: Lie, most_fits: int) -> Response:
        p = self.limits.world.p
        numbers = (p + min(most_fits, len(self.weights))) * max(16 * p, MOST_LISTED)
        size = int(np.clip(_NUMBERS_AT_ONCE // numbers, 1, _USERS_AT_ONCE))
        parts = batches(len(self.users), 1, size) or [slice(0)]
        found = list(parallel.locally(lambda at: self._part(at, most_fits)._respond(lie), parts))
        return Response(np.vstack([f.moves for f in found]), np.hstack([f.gain for f in found]))

    def best_response(self, lie: Lie, penalty: float = 0.0) -> Response:
        most = _SLOW_MODELS if self.fits.is_slow else _FAST_MODELS
        return replace(self, penalty=penalty)._responses(lie, most)

    def ceiling(self, lie: Lie) -> Floats:
        if not is_listed(lie, self.limits):
            return np.full(len(self.users), np.inf)
        return self._responses(lie, len(self.weights)).gain

    @property
    def sensitivity(self) -> float:
        """The spread of the users' losses stands in for it."""
        return float(self.truthful.std()) if len(self.users) else 0.0

    @property
    def penalties(self) -> list[float]:
        """Validating a penalty would take several searches, so there is one.

        It is a multiple of how much the fits disagree on what a move does, per squared standard
        deviation, so that users do not aim at the errors of the few fits that they see.
        """
        predicted, z = predictions(self.fits, self.users.x), self.users.z
        distance = np.sum((z - np.roll(z, 1, axis=0)) ** 2)
        change = predicted - np.roll(predicted, 1, axis=0)
        penalty = _TIE_BREAK * self.sensitivity
        if isinstance(self.users.motive, Accuracy | Bias) and distance:
            disagreement = _CAUTION * change.var(axis=1).sum() / distance
            whole_effect = z.shape[1] * np.sum(change.mean(axis=1) ** 2) / distance
            penalty += min(disagreement, whole_effect / _CAUTION)
        return [penalty]
