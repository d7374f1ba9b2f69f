"""The reference fit that stands for a table's truth, and the world around it.

Its random streams do not depend on a scenario's seed: one table is one world.
"""

import functools

import numpy as np

from strategiclasso.estimation import Estimator, Fits, Policy, Procedure, Samples
from strategiclasso.estimation.policies.validation import validation_curve
from strategiclasso.runtime import parallel
from strategiclasso.runtime.arrays import Floats, Ints
from strategiclasso.runtime.seeds import stream
from strategiclasso.tables.design import Design, Field
from strategiclasso.world import Attribute, noise
from strategiclasso.world.tabular import TableRows, TableWorld
lazy from strategiclasso.tables.flexible import cross_fit

REPEATS, FOLDS = 5, 10
REFITS = 1000
_NUMBERS_AT_ONCE = 1 << 21


class _RepeatedValidation(Policy):
    """The λ with the least cross-validated error over several shuffles of the folds."""

    def choose(self, samples: Samples) -> Floats:
        grid = samples.grid(100, 1e-4 if samples.n > 2 * samples.p else 1e-2)
        return validation_curve(samples, grid, FOLDS, repeats=REPEATS).best_lambda()


def _refits(
    z: Floats, fitted: Floats, errors: Floats, persons: Ints, estimator: str, lam: float
) -> Floats:
    """Fits of standardised columns z to `fitted` ± `errors`, with a random sign a person, at one λ.

    Each fit depends on the rows only through z'z and z'y, so the n rows are replaced by at most
    p that have the same products. The last column is the outcomes' mean.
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

    def some(start: int) -> Floats:
        shape = min(size, REFITS - start), persons.max() + 1
        signs = stream(0, "wild bootstrap", start).integers(2, size=shape, dtype=np.int8)
        y = fitted + errors * (2 * signs - 1).take(persons, axis=1)
        level = y.mean(axis=1)
        outcomes = (y - level[:, None]) @ z / n @ vectors * (np.sqrt(rank) / roots)
        x = np.broadcast_to(rows, (len(y), rank, p))
        return np.column_stack([procedure.path(x, outcomes, [lam]).coef[:, 0], level])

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


@functools.lru_cache(maxsize=3)
def reference_world(design: Design, reference: str) -> TableWorld:
    """The world in which the fit `reference` to the whole table is the truth.

    What the private columns and the flexible pattern add to a row's ideal is its offset.
    """
    estimator = "lasso" if reference == "flexible" else reference
    p, persons = design.x.shape[1], design.persons
    count = int(persons.max()) + 1
    with parallel.workers():
        fit, sd = _linear_fit(design, estimator), design.known.std(axis=0)
        z, slopes = (design.known - design.known.mean(axis=0)) / sd, fit.coef[0] * sd
        linear, offset = design.y.mean() + z[:, :p] @ slopes[:p], z[:, p:] @ slopes[p:]
        if reference == "flexible":
            offset += _pattern(design)
        # Residuals are smaller than the noise, by the degrees of freedom that the fit used.
        spare = max(count - 1 - _degrees_of_freedom(z[:, slopes != 0], persons), 1)
        errors = (design.y - linear - offset) * np.sqrt(count / spare)
        refits = _refits(z[:, :p], linear, errors, persons, estimator, float(fit.lam[0]))
    refits[:, :-1] /= sd[:p]
    population = TableRows.model_construct(x=design.x)  # validation would copy it into lists
    return TableWorld(
        beta=fit.coef[0, :p],
        intercept=float(design.y.mean()),
        attributes=population,
        noise=noise.NormalNoise(),
        new_users=population,
        named=tuple(map(_attribute, design.fields)),
        defaults=design.defaults,
        spread=np.abs(errors) if count == len(errors) else errors,
        offset=offset,
        person=persons,
        refits=refits,
    )
