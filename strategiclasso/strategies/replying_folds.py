"""Commitment under any limits and costs, by cross-validation in which held-out rows lie.

A candidate is an elastic net with a ridge weight for each column, times a factor. The search tries
common ridge weights, then leaves out or frees single fields, then tries factors: bounds make users
crowd at the top, and a steeper model makes up for that.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from strategiclasso.estimation import Fits, Samples
from strategiclasso.estimation.lasso import ElasticNet
from strategiclasso.estimation.policies.validation import validation_curve
from strategiclasso.game.game import Group
from strategiclasso.game.limits import Limits
from strategiclasso.game.users import Users
from strategiclasso.response.best_response import union
from strategiclasso.response.blocks import problem_of_climbers
from strategiclasso.runtime.arrays import Bools, Floats, Ints
from strategiclasso.world import Rows

_LEFT_OUT = 1e12
_RIDGES = (0.0, 0.1, 0.3, 1.0, 3.0, 10.0, _LEFT_OUT)  # times a column's variance
_FACTORS = (0.7, 1.0, 1.3, 1.7, 2.5)
_USERS, _NUMBERS, _FIELDS_TRIED, _PASSES = 600, 20_000, 5, 2
_WORTH_A_CHANGE = 1e-3  # of the error


@dataclass(frozen=True, eq=False)
class Crowd:
    """Groups who want a high or a low prediction, each with its share of all users."""

    limits: Limits
    groups: Sequence[tuple[Group, float]]

    def draw(self, count: int, rng: np.random.Generator) -> tuple[Ints, Floats]:
        """Each of `count` users' group, or one past the last if she is honest, and her taste."""
        edges = np.cumsum([share for _, share in self.groups])
        member, taste = np.searchsorted(edges, rng.random(count)), np.zeros(count)
        for place, (group, _) in enumerate(self.groups):
            taste[member == place] = group.wants.tastes(rng, int(np.sum(member == place)))
        return member, taste

    def moves(self, x: Floats, coef: Floats, member: Ints, taste: Floats) -> Floats:
        """Each user's best move against her own row of `coef`, in the columns' own units."""
        world, moves = self.limits.world, np.zeros_like(x)
        for place, (group, _) in enumerate(self.groups):
            if len(who := np.flatnonzero(member == place)):
                users = Users.of(world, Rows.of(x[who])).wanting(group.wants, taste[who])
                problem = problem_of_climbers(coef[who], users, self.limits, group.cost)
                moves[who] = union([problem.best_response(lie) for lie in group.lies]).moves
        return moves * world.scale


def _training_rows(
    x: Floats, y: Floats, training: Bools, intercept: bool
) -> tuple[Samples, Floats]:
    """For each row of `training`, at most p + 1 rows with the same moments; and the means."""
    table = np.column_stack([x, y])
    means = np.array([table[kept].mean(axis=0) * intercept for kept in training])
    rows = min(len(y), table.shape[1])
    factors = np.zeros((len(training), rows, table.shape[1]))
    for factor, kept, mean in zip(factors, training, means, strict=True):
        centred = (table[kept] - mean) * (np.ptp(table[kept], axis=0) > 0 if intercept else 1)
        triangle = np.linalg.qr(centred, mode="r") * np.sqrt(rows / kept.sum())
        factor[: len(triangle)] = triangle
    rng = np.random.default_rng(0)
    return Samples(factors[..., :-1], factors[..., -1], rng, ElasticNet(), intercept=False), means


@dataclass(frozen=True, order=True)
class _Candidate:
    """Candidates are ordered by their held-out error after lying."""

    error: float
    ridge: Floats = field(compare=False)
    lam: float = field(compare=False)
    factor: float = field(compare=False)
    shifts: Floats = field(compare=False)
    """What each held-out user's lie in each column adds to her prediction."""


class _Validation:
    """One sample's folds, with the whole sample last, and the held-out rows that reply."""

    def __init__(self, samples: Samples, b: int, crowd: Crowd, folds: int) -> None:
        x, y, fold = samples.x[b], samples.y[b], samples.folds(folds)[b]
        training = fold != np.arange(fold.max() + 2)[:, None]
        self.parts, self.means = _training_rows(x, y, training, samples.intercept)
        count = int(np.clip(_NUMBERS // samples.p, min(len(y), _USERS), _USERS))
        rows = np.resize(samples.rng.permutation(len(y)), count)
        self.x, self.y, self.fold = x[rows], y[rows], fold[rows]
        self.crowd, self.users = crowd, crowd.draw(count, samples.rng)
        self.variance, self.intercept = samples.moments.x_variance[b], samples.intercept

    def fits(self, ridge: Floats, lam: float) -> Fits:
        net = ElasticNet.with_weights(ridge * self.variance)
        return net.fit_at(self.parts, np.full(self.parts.count, lam))

    def scored(self, ridge: Floats, lam: float, factor: float = 1.0) -> _Candidate:
        own, means = factor * self.fits(ridge, lam).coef[self.fold], self.means[self.fold]
        shifts = self.crowd.moves(self.x, own, *self.users) * own
        added = shifts.sum(axis=1)
        errors = np.vecdot(self.x - means[:, :-1], own) + means[:, -1] - self.y
        error = float(np.mean((errors + added - added.mean() * self.intercept) ** 2))
        return _Candidate(error, ridge, lam, factor, shifts)


def _search(validation: _Validation, lambdas: Sequence[float]) -> _Candidate:
    limits, scored = validation.crowd.limits, validation.scored
    best = min(scored(np.where(limits.movable, each, 0.0), lambdas[0]) for each in _RIDGES)
    best = min([best, *(scored(best.ridge, each) for each in lambdas[1:])])
    for _ in range(_PASSES):
        before, fields = best.error, limits.movable_fields
        harm = {
            attribute: best.shifts[:, attribute.columns].sum(axis=1).var() for attribute in fields
        }
        for attribute in sorted(fields, key=harm.__getitem__, reverse=True)[:_FIELDS_TRIED]:
            for weight in {_LEFT_OUT, 0.0} - {best.ridge[attribute.columns.start]}:
                ridge = np.where(limits.marking(attribute.columns), weight, best.ridge)
                best = min(best, scored(ridge, best.lam, best.factor))
        others = (each for each in _FACTORS if each != best.factor)
        best = min([best, *(scored(best.ridge, best.lam, each) for each in others)])
        if best.error > before * (1 - _WORTH_A_CHANGE):
            break
    return best


def validated_fit(samples: Samples, b: int, crowd: Crowd, folds: int, lam: float | None) -> Fits:
    """The model to commit to for sample b."""
    validation = _Validation(samples, b, crowd, folds)
    if lam is None:
        with samples.subset(np.array([b])) as one:
            honest = validation_curve(one, one.grid(30), folds, go_on=False).best_lambda()[0]
    best = _search(validation, [honest, honest / 4] if lam is None else [lam])
    fit = validation.fits(best.ridge, best.lam).take(slice(-1, None))
    coef, means = best.factor * fit.coef * (best.ridge < _LEFT_OUT), validation.means[-1]
    x = samples.x[b][np.resize(samples.rng.permutation(samples.n), 4 * len(validation.x))]
    lies = crowd.moves(x, np.broadcast_to(coef, x.shape), *crowd.draw(len(x), samples.rng))
    level = means[-1] - coef @ (means[:-1] + lies.mean(axis=0) * samples.intercept)
    return replace(fit, coef=coef, intercept=level)
