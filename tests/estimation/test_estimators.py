"""Each estimator against an independent implementation, and on awkward columns."""

import itertools

import numpy as np
import pytest
from numpy.testing import assert_allclose
from statsmodels.regression.linear_model import OLS

from strategiclasso.estimation import Procedure, collinear_columns
from tests.estimation.oracles import SOLVERS, draw, fit, fixed, slow_fit

OPTIONS = [
    {"standardize": standardize, "intercept": intercept}
    for standardize, intercept in itertools.product([True, False], repeat=2)
]
EVERY = [(name, fixed(0.1)) for name in SOLVERS] + [("ols", None), ("ridge", "cv")]


@pytest.mark.parametrize("options", OPTIONS)
@pytest.mark.parametrize(("n", "p"), [(50, 8), (25, 40)])
@pytest.mark.parametrize("estimator", SOLVERS)
def test_fits_and_paths_are_the_oracles(estimator, n, p, options):
    x, y = draw(n, p)
    grid = [0.8, 0.3, 0.1]
    path = Procedure(estimator, "cv", **options).path(x[None], y[None], grid)
    for at, lam in enumerate(grid):
        coef, intercept = slow_fit(x, y, estimator, lam, **options)
        assert_allclose(path.coef[0, at], coef, atol=1e-7)
        assert path.intercept[0, at] == pytest.approx(intercept, abs=1e-6)
        assert path.mse[0, at] == pytest.approx(((y - x @ coef - intercept) ** 2).mean())
        alone = fit(x, y, estimator, fixed(lam), **options)
        assert_allclose(np.hstack(alone), [*coef, intercept, lam], atol=1e-6)


@pytest.mark.parametrize("options", OPTIONS)
@pytest.mark.parametrize(("n", "p"), [(9, 8), (200, 70)])
def test_least_squares_is_statsmodels(n, p, options):
    x, y = draw(n, p)
    coef, intercept, lam = fit(x, y, "ols", **options)
    expected = OLS(y, np.c_[x, np.ones(n)] if options["intercept"] else x).fit().params
    assert_allclose(np.r_[coef, intercept][: len(expected)], expected, atol=1e-8)
    assert np.isnan(lam)


@pytest.mark.parametrize(("n", "p"), [(30, 8), (8, 30)])
def test_ridge_without_a_penalty_is_the_shortest_least_squares(n, p):
    x, y = draw(n, p)
    x[:, 1] = x[:, 0]
    coef, _, _ = fit(x, y, "ridge", fixed(0), standardize=False, intercept=False)
    assert_allclose(coef, np.linalg.pinv(x) @ y, atol=1e-8)


@pytest.mark.parametrize(("n", "p"), [(30, 8), (8, 30)])
def test_unstandardised_ridge_keeps_small_columns_beside_a_huge_one(n, p):
    x, y = draw(n, p)
    # In the limit the huge column is not penalised, which least squares on extra rows expresses.
    extra = np.sqrt(n * 0.1) * np.eye(p)[1:]
    expected = np.linalg.lstsq(np.vstack([x, extra]), np.r_[y, np.zeros(p - 1)])[0]
    units = np.r_[1e9, np.ones(p - 1)]
    coef, _, _ = fit(x * units, y, "ridge", fixed(0.1), standardize=False, intercept=False)
    assert_allclose(coef * units, expected, atol=1e-8)


def test_ridges_degrees_of_freedom_are_the_hat_matrixs_trace():
    x, y = draw(20, 30)
    path = Procedure("ridge", "cv", False, False).path(x[None], y[None], [0.3])
    assert path.df[0, 0] == pytest.approx(
        np.trace(x @ np.linalg.solve(x.T @ x + 6 * np.eye(30), x.T))
    )


@pytest.mark.parametrize(("estimator", "policy"), EVERY)
@pytest.mark.parametrize("constant", [[0.1] * 3, [0.0] * 3, [1e8] * 3, [0.3, 0.1 + 0.2, 0.3]])
def test_a_constant_column_gets_zero(estimator, policy, constant):
    x, y = np.c_[constant, [1.0, 2.0, 4.0]], np.array([1.0, 3.0, 4.0])
    coef, _, _ = fit(x, y, estimator, policy)
    assert coef[0] == 0
    assert coef[1] > 0


def test_a_constant_column_stands_in_for_a_missing_intercept():
    x, y = draw(20, 3)
    coef, intercept, _ = fit(x, y, "ols")
    own, _, _ = fit(np.c_[x, np.full(20, 0.1)], y, "ols", intercept=False)
    assert_allclose(own, [*coef, 10 * intercept])


@pytest.mark.parametrize(("estimator", "policy"), EVERY)
def test_exactly_collinear_columns_give_a_finite_fit(estimator, policy):
    x, y = draw(40, 5)
    x = np.c_[x, x[:, 0] - 2 * x[:, 1], x[:, 2]]
    coef, intercept, _ = fit(x, y, estimator, policy)
    assert np.abs(coef).max() < 10
    assert ((y - x @ coef - intercept) ** 2).mean() < y.var() / 2


def test_least_squares_on_collinear_columns_is_the_projection():
    x, y = draw(40, 5)
    wider = np.c_[x, x[:, 0] - 2 * x[:, 1]]
    coef, intercept, _ = fit(wider, y, "ols")
    assert_allclose(wider @ coef + intercept, OLS(y, np.c_[x, np.ones(40)]).fit().fittedvalues)


def test_collinear_columns_are_named_in_any_units():
    rng = np.random.default_rng(0)
    x = rng.normal(size=(60, 12))
    x[:, 5] = x[:, 0] - x[:, 2] - 6
    x[:, 6:9] = np.eye(3)[np.arange(60) % 3]
    x[:, 9], x[:, 10], x[:, 11] = 0.1, -3 * x[:, 1], x[:, 3] + 1e-4 * x[:, 11]
    expected = [[0, 2, 5], [1, 10], [6, 7, 8]]
    assert collinear_columns(x) == expected
    assert collinear_columns(x * np.geomspace(1e-12, 1e9, 12)) == expected
    assert collinear_columns(x + 1e8 * (np.arange(12) == 0)) == expected
    assert collinear_columns(x[:, :5]) == []
    assert collinear_columns(x[:, 6:9], intercept=False) == []
    assert collinear_columns(x[:1]) == []


def test_a_wide_table_names_only_copies():
    x, _ = draw(10, 30)
    x[:, 20] = 2 * x[:, 4] + 1
    assert collinear_columns(x) == [[4, 20]]


@pytest.mark.parametrize("policy", [None, "cv", fixed(0.05)])
@pytest.mark.parametrize("units", [1, -3.3, 1e9, 1e-12])
def test_the_first_of_identical_columns_takes_the_coefficient(policy, units):
    for seed in range(10):
        x, y = draw(40, 5, seed=seed)
        coef, _, _ = fit(np.c_[x, units * x], y, "lasso" if policy else "ols", policy)
        assert coef[:3].all()
        assert not coef[5:].any()
