"""Samples that are drawn, and fitted, as sums of products, against those with rows."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import stats

import strategiclasso as sl
from strategiclasso.estimation import Procedure
from strategiclasso.estimation.folds import Folds
from strategiclasso.estimation.sums import PRODUCTS, SQUARES, VALUES
from strategiclasso.game.experiment import Batch, paired
from strategiclasso.runtime.seeds import stream
from strategiclasso.world.priors import Informed
from tests.estimation import oracles


def experiment(world=(), **statistician):
    world = {"n": 6000, "beta": [1.0, -0.5, 0.0]} | dict(world)
    return sl.Scenario(world=world, statistician=statistician).game().experiment


@pytest.mark.parametrize("intercept", [True, False])
@pytest.mark.parametrize(
    ("estimator", "policy"),
    [("lasso", "cv"), ("post_lasso", "bic"), ("ridge", "cv_1se"), ("mcp", "cv"), ("ols", None)],
)
def test_sums_from_any_origin_give_the_fit_of_their_rows(estimator, policy, intercept):
    x, y = oracles.draw(203, 6)
    x[:, 4] = 3.0 * intercept
    procedure = Procedure(estimator, policy, intercept=intercept)
    numbers = procedure.samples(x[None], y[None], stream(1)).folds(10)
    origin = np.arange(7.0)[None] * intercept
    folds = Folds.of_rows(x[None] - origin[0, :-1], y[None] - origin[0, -1], origin, numbers)
    summed, whole = procedure.fit_sums(folds, stream(1)), procedure.fit(x[None], y[None], stream(1))
    assert_allclose(summed.coef, whole.coef, atol=1e-8)
    assert_allclose(summed.intercept, whole.intercept, atol=1e-8)


@pytest.mark.parametrize(("estimator", "theirs"), [("lasso", "Lasso"), ("ridge", "Ridge")])
@pytest.mark.parametrize("n", [40, 700])
def test_held_out_errors_from_rows_and_from_sums_are_scikit_learns(estimator, theirs, n):
    (x, y), numbers = oracles.draw(n, 60), np.arange(n) % 7 // 2
    samples = Procedure(estimator, "cv", standardize=False).samples(x[None], y[None], stream(0))
    assert samples.in_folds(numbers[None]).summed == (n == 700)
    for number, error in enumerate(samples.held_out_errors([0.1], numbers[None])[0, :, 0]):
        kept = numbers != number
        alpha = 0.1 * (kept.sum() if estimator == "ridge" else 1)
        model = getattr(oracles, theirs)(alpha, tol=1e-13, max_iter=10**6).fit(x[kept], y[kept])
        assert error == pytest.approx(np.mean((y - model.predict(x))[~kept] ** 2), rel=1e-7)


def on_a_table():
    rng = np.random.default_rng(0)
    x = rng.exponential(size=(5000, 2))
    frame = pd.DataFrame(x).assign(sum=x.sum(axis=1), y=x[:, 0] * (1 + rng.normal(size=5000)))
    table = {"frame": frame, "target": "y"}
    built = sl.Scenario(world={"table": table}, statistician={"policy": "cv"}).game().experiment
    return replace(built, world=replace(built.world, offset=np.sin(5 * x[:, 1])))


@pytest.mark.parametrize(
    "build",
    [
        lambda: experiment({"attributes": "normal(mean=2, sd=3, toeplitz=0.6)"}, policy="cv"),
        lambda: experiment({"attributes": "normal(mean=2)", "intercept": 4.0}, intercept=False),
        lambda: experiment({"attributes": "binary", "noise": "heteroskedastic(strength=5)"}),
        on_a_table,
    ],
)
def test_drawn_sums_have_the_distribution_of_drawn_rows(build):
    """One fold of each draw, and with β = 0 too, where the noise's products stand alone."""
    built, rng, count = build(), stream(0), 1500
    summed = replace(built.summed, sizes=np.array([12]))
    for coefficients in (built.world.coefficients, 0 * built.world.coefficients):
        drawn = [summed.draw(rng, coefficients[None]) for _ in range(count)]
        origin = drawn[0].origin
        x, y = replace(built, n=12).sample(rng, np.tile(coefficients, (count, 1)))
        numbers = np.zeros(y.shape, np.int64)
        rows = Folds.of_rows(x - origin[0, :-1], y - origin[0, -1], origin, numbers).sums[:, 0]
        sums = np.array([each.sums[0, 0] for each in drawn])

        def statistics(sums):
            fitted = sums[:, PRODUCTS, 0] ** 2 / np.maximum(sums[:, SQUARES, 0], 1e-9)
            chosen = sums[:, VALUES, -1], sums[:, SQUARES, -1], *sums[:, PRODUCTS, :2].T
            return np.round([*chosen, fitted / sums[:, SQUARES, -1]], 6)

        assert stats.ks_2samp(statistics(sums), statistics(rows), axis=1).pvalue.min() > 1e-4


def test_least_squares_on_a_million_summed_rows_has_its_known_variance():
    built, count = experiment({"n": 10**6, "noise": "normal(sd=2)"}, estimator="ols"), 4000
    errors = Batch.joined(list(built.fits(Informed(), count, (0,)))).fits.coef - built.world.beta
    assert_allclose(np.mean(errors**2, axis=0), 4e-6, rtol=4 * np.sqrt(2 / count))


class Peeking(sl.Policy):
    def choose(self, samples):
        return np.abs(samples.y).mean(axis=1) / 10


@pytest.mark.parametrize(
    ("world", "policy"),
    [({"noise": "t"}, "cv"), ({"attributes": "t(df=3)"}, "cv"), ({}, "plugin"), ({}, Peeking())],
)
def test_rows_are_drawn_wherever_sums_would_not_do(world, policy):
    assert experiment(policy="cv").summed
    assert experiment(world, policy=policy).summed is None


@pytest.mark.parametrize("other", ["bic", "cv(folds=5)", "plugin"])
def test_paired_experiments_see_the_same_samples(other):
    """With strong effects alone, every post-Lasso fit is least squares on its sample."""
    world, policies = {"beta": [1.0, 2.0]}, ("cv", other)
    both = paired([experiment(world, estimator="post_lasso", policy=each) for each in policies])
    first, second = (next(each.fits(Informed(), 5, (0,))).fits.coef for each in both)
    assert_allclose(first, second, atol=1e-9)
