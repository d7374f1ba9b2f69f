"""The reference fit that stands for β, and the world around it.

Its random streams do not depend on a scenario's seed: one table is one world.
"""

import functools

import numpy as np

from strategiclasso.estimation import Estimator, Policy, Procedure, Samples
from strategiclasso.runtime import parallel
from strategiclasso.runtime.arrays import Floats
from strategiclasso.runtime.seeds import stream
from strategiclasso.scenario.table.design import Design, Field
from strategiclasso.world import Attribute, noise
from strategiclasso.world.tabular import Population, TableWorld

REPEATS, FOLDS = 5, 10
REFITS = 1000
_NUMBERS_AT_ONCE = 1 << 21


class _RepeatedValidation(Policy):
    """The λ with the least cross-validated error over several shuffles of the folds."""

    def choose(self, samples: Samples) -> Floats:
        grid = samples.grid(100, 1e-4 if samples.n > 2 * samples.p else 1e-2)
        errors = sum(
            samples.held_out_errors(grid, samples.folds(FOLDS))[0].mean(axis=0)
            for _ in range(REPEATS)
        )
        tie = 1e-10 * np.min(errors) + 1e-20 * samples.moments.y_variance[0]
        return grid[:, np.argmax(errors <= np.min(errors) + tie)]


def _refits(z: Floats, fitted: Floats, errors: Floats, estimator: Estimator, lam: float) -> Floats:
    """Fits of standardised columns z to `fitted` ± `errors`, with random signs, at one λ.

    Each fit depends on the rows only through z'z and z'y, so the n rows are replaced by at most
    p that have the same products. The last column is the outcomes' mean.
    """
    n, p = z.shape
    values, vectors = np.linalg.eigh(z.T @ z / n)
    kept = values > 1e-12 * values[-1]
    roots, vectors, rank = np.sqrt(values[kept]), vectors[:, kept], int(kept.sum())
    rows = np.sqrt(rank) * (vectors * roots).T
    procedure = Procedure(estimator, _RepeatedValidation(), standardize=False, intercept=False)
    size = max(1, _NUMBERS_AT_ONCE // max(n, rank * p))

    def some(start: int) -> Floats:
        shape = min(size, REFITS - start), n
        signs = stream(0, "wild bootstrap", start).integers(2, size=shape, dtype=np.int8)
        y = fitted + errors * (2 * signs - 1)
        level = y.mean(axis=1)
        outcomes = (y - level[:, None]) @ z / n @ vectors * (np.sqrt(rank) / roots)
        x = np.broadcast_to(rows, (len(y), rank, p))
        return np.column_stack([procedure.path(x, outcomes, [lam]).coef[:, 0], level])

    return np.concatenate(list(parallel.locally(some, range(0, REFITS, size))))


def _attribute(field: Field) -> Attribute:
    count = len(field.levels)
    levels = np.eye(count, count - 1, -1) if count else None
    return Attribute(field.name, field.columns, levels, field.levels)


@functools.lru_cache(maxsize=2)
def reference_world(design: Design, reference: str) -> TableWorld:
    """The world in which the estimator `reference`, fitted to the whole table, is the truth."""
    estimator = Estimator.parse(reference)
    population = Population.model_construct(x=design.x)  # validation would copy it into lists
    with parallel.workers():
        fit = Procedure(estimator, _RepeatedValidation()).fit(
            design.x[None], design.y[None], stream(0, "reference"), design.records
        )
        (n, p), beta = design.x.shape, fit.coef[0]
        mean, covariance = population.moments(p)
        sd = np.sqrt(np.diag(covariance))
        z = design.x - mean
        fitted = design.y.mean() + z @ beta
        z /= sd
        # Residuals are smaller than the noise, by the degrees of freedom that the fit used.
        errors = (design.y - fitted) * np.sqrt(n / max(n - 1 - np.count_nonzero(beta), 1))
        refits = _refits(z, fitted, errors, estimator, float(fit.lam[0]))
    refits[:, :-1] /= sd
    return TableWorld(
        beta=beta,
        intercept=float(design.y.mean()),
        attributes=population,
        noise=noise.Normal(),
        new_users=population,
        named=tuple(map(_attribute, design.fields)),
        defaults=design.defaults,
        spread=np.abs(errors),
        offset=np.zeros(n),
        person=np.arange(n),
        refits=refits,
    )
