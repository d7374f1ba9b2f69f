"""The reference fit that stands for a table's truth, and the world around it.

Its random streams do not depend on a scenario's seed: one table is one world.
"""

import functools
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from strategiclasso.estimation import Estimator, Fits, Policy, Procedure, Samples
from strategiclasso.estimation.logistic import LEAST_VARIANCE, Logistic, Reweighted
from strategiclasso.estimation.policies.validation import validation_curve
from strategiclasso.runtime import parallel
from strategiclasso.runtime.arrays import Floats, Ints
from strategiclasso.runtime.seeds import stream
from strategiclasso.tables.design import Design, Field
from strategiclasso.world import Attribute, noise
from strategiclasso.world.outcomes import BinaryOutcomes, Outcomes, PositiveOutcomes
from strategiclasso.world.tabular import TableRows, TableWorld
lazy from strategiclasso.tables.flexible import cross_fit

REPEATS, FOLDS = 5, 10
REFITS = 1000
_NUMBERS_AT_ONCE = 1 << 21
_RELAXED = 0.01  # times λ: no penalty to speak of, yet finite where the classes separate
_LEAST_POSITIVE = 1e-3  # of the mean outcome


class _RepeatedValidation(Policy):
    """The λ with the least cross-validated error over several shuffles of the folds."""

    def choose(self, samples: Samples) -> Floats:
        grid = samples.grid(100, 1e-4 if samples.n > 2 * samples.p else 1e-2)
        return validation_curve(samples, grid, FOLDS, repeats=REPEATS).best_lambda()


def _refits(
    z: Floats,
    fitted: Floats,
    errors: Floats,
    persons: Ints,
    estimator: str,
    lam: float,
    constant: Floats,
) -> Floats:
    """Fits of standardised columns z to `fitted` ± `errors`, with a random sign a person, at one λ.

    Each fit depends on the rows only through z'z and z'y, so the n rows are replaced by at most
    p that have the same products. The last column is the coefficient of the column `constant`, to
    which z is orthogonal.
    """
    n, p = z.shape
    values, vectors = np.linalg.eigh(z.T @ z / n)
    kept = values > 1e-12 * values[-1]
    roots, vectors, rank = np.sqrt(values[kept]), vectors[:, kept], int(kept.sum())
    rows = np.sqrt(rank) * (vectors * roots).T
    procedure = Procedure(
        Estimator.parse(estimator), _RepeatedValidation(), standardize=False, intercept=False
    )
    size = max(1, _NUMBERS_AT_ONCE // max(n, rank * p))

    # Outcomes y enter as y'readings: the outcomes of the new rows, and then the level.
    level = constant / (constant @ constant)
    slopes = (z - np.outer(level, constant @ z)) @ (vectors * (np.sqrt(rank) / roots / n))
    readings = np.column_stack([slopes, level])
    by_person = np.column_stack([np.bincount(persons, errors * each) for each in readings.T])
    if_all_negative = (fitted - errors) @ readings

    def some(start: int) -> Floats:
        shape = min(size, REFITS - start), len(by_person)
        positive = stream(0, "wild bootstrap", start).integers(2, size=shape, dtype=bool)
        read = if_all_negative + 2 * (positive.astype(float) @ by_person)
        x = np.broadcast_to(rows, (len(read), rank, p))
        return np.column_stack([procedure.path(x, read[:, :-1], [lam]).coef[:, 0], read[:, -1]])

    return np.concatenate(list(parallel.locally(some, range(0, REFITS, size))))


def _attribute(field: Field) -> Attribute:
    count = len(field.levels)
    levels = np.eye(count, count - 1, -1) if count else None
    return Attribute(field.name, field.columns, levels, field.levels)


def _degrees_of_freedom(z: Floats, persons: Ints) -> float:
    """What a fit to these standardised columns uses up of the persons' independent noise.

    A column counts by the share of its variance that lies between persons.
    """
    sizes = np.bincount(persons)
    return float(sum(np.sum(np.bincount(persons, column) ** 2 / sizes) for column in z.T) / len(z))


def _pattern(design: Design) -> Floats:
    crossed = cross_fit(design)
    return crossed.weight * (crossed.pattern - crossed.pattern.mean())


@functools.lru_cache(maxsize=2)
def _linear_fit(design: Design, estimator: str) -> Fits:
    procedure = Procedure(Estimator.parse(estimator), _RepeatedValidation())
    return procedure.fit(design.known[None], design.y[None], stream(0, "reference"), design.persons)


class _Truth(NamedTuple):
    beta: Floats
    intercept: float
    """At the mean attributes."""
    offset: Floats
    errors: Floats
    refits: Floats
    """With slopes per standard deviation."""


def _linear_truth(design: Design, z: Floats, estimator: str, pattern: Floats) -> _Truth:
    p, persons, fit = design.x.shape[1], design.persons, _linear_fit(design, estimator)
    count, slopes = int(persons.max()) + 1, fit.coef[0] * design.known.std(axis=0)
    linear, offset = design.y.mean() + z[:, :p] @ slopes[:p], z[:, p:] @ slopes[p:] + pattern
    # Residuals are smaller than the noise, by the degrees of freedom that the fit used.
    spare = max(count - 1 - _degrees_of_freedom(z[:, slopes != 0], persons), 1)
    errors = (design.y - linear - offset) * np.sqrt(count / spare)
    lam, ones = float(fit.lam[0]), np.ones(len(z))
    refits = _refits(z[:, :p], linear, errors, persons, estimator, lam, ones)
    return _Truth(fit.coef[0, :p], float(design.y.mean()), offset, errors, refits)


def _logistic_truth(design: Design, z: Floats, estimator: str, pattern: Floats) -> _Truth:
    """A refit is one Newton step from the reference, which is a weighted linear fit."""
    p, y = design.x.shape[1], design.y
    fit = Procedure(Logistic(folds=FOLDS), None).fit(
        z[None], y[None], stream(0, "reference"), design.persons
    )
    slopes, level, lam = fit.coef[0], float(fit.intercept[0]), float(fit.lam[0])
    if estimator == "post_lasso" and slopes.any():
        refit = Reweighted(z[:, slopes != 0], y, np.ones((1, len(y))), intercept=True)
        refit.converge(lam * _RELAXED)
        slopes[slopes != 0], level = refit.coef[0], float(refit.level[0])
    log_odds = level + z[:, :p] @ slopes[:p]
    chance = np.clip(expit(level + z @ slopes) + pattern, 0, 1)
    roots = np.sqrt(np.maximum(expit(log_odds) * expit(-log_odds), LEAST_VARIANCE))
    centre = np.average(z[:, :p], axis=0, weights=roots**2)
    weighted, errors = (z[:, :p] - centre) * roots[:, None], (y - chance) / roots
    refits = _refits(weighted, log_odds * roots, errors, design.persons, estimator, lam, roots)
    refits[:, -1] -= refits[:, :-1] @ centre
    beta = slopes[:p] / design.x.std(axis=0)
    return _Truth(beta, level, chance - expit(log_odds), np.ones(len(y)), refits)


def _outcomes(design: Design) -> Outcomes:
    if design.outcome == "positive":
        return PositiveOutcomes(float(max(design.y.min(), _LEAST_POSITIVE * design.y.mean())))
    return BinaryOutcomes() if design.outcome == "binary" else Outcomes()


@functools.lru_cache(maxsize=3)
def reference_world(design: Design, reference: str) -> TableWorld:
    """The world in which the fit `reference` to the whole table is the truth.

    What the private columns and the flexible pattern add to a row's ideal is its offset.
    """
    estimator, persons = "lasso" if reference == "flexible" else reference, design.persons
    sd = design.known.std(axis=0)
    with parallel.workers():
        pattern = _pattern(design) if reference == "flexible" else np.zeros(len(persons))
        fitted = _logistic_truth if design.outcome == "binary" else _linear_truth
        truth = fitted(design, (design.known - design.known.mean(axis=0)) / sd, estimator, pattern)
    truth.refits[:, :-1] /= sd[: len(truth.beta)]
    population = TableRows.model_construct(x=design.x)  # validation would copy it into lists
    return TableWorld(
        beta=truth.beta,
        intercept=truth.intercept,
        attributes=population,
        noise=noise.NormalNoise(),
        new_users=population,
        outcomes=_outcomes(design),
        named=tuple(map(_attribute, design.fields)),
        defaults=design.defaults,
        spread=np.abs(truth.errors) if persons.max() + 1 == len(persons) else truth.errors,
        offset=truth.offset,
        person=persons,
        refits=truth.refits,
    )
