"""The Lasso solver: against scikit-learn, closed forms and an independent duality gap."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.linear_model import lasso_path

from strategiclasso.estimation import Procedure
from strategiclasso.estimation._solver import batch
from tests.estimation.oracles import draw, duality_gap, fit, fixed, lasso

LASSO = Procedure("lasso", "cv")
RAW = Procedure("lasso", "cv", standardize=False, intercept=False)


def samples_of(x, y, procedure=LASSO):
    return procedure.samples(x[None], y[None], np.random.default_rng(0))


def test_two_points_soft_threshold():
    # The slope is 2 and the column's variance 1, so β̂ = 2 − λ.
    coef, intercept, _ = fit(np.array([[-1.0], [1.0]]), np.array([-2.0, 2.0]), policy=fixed(0.5))
    assert (coef[0], intercept) == pytest.approx((1.5, 0))


@pytest.mark.parametrize("procedure", [LASSO, RAW])
def test_all_zero_at_lambda_max_and_not_just_below(procedure):
    for seed in range(20):
        samples = samples_of(*draw(30, 10, seed=seed), procedure)
        path = samples.path(samples.lambda_max[:, None] * [1, 1 - 1e-9])
        assert_array_equal((path.coef[0] != 0).sum(axis=1), [0, 1])


@pytest.mark.parametrize(
    ("n", "p", "depth"),
    [(60, 7, 1e-4), (50, 120, 0.02), (300, 130, 1e-3), (300, 300, 0.2), (140, 600, 0.05)],
)
def test_path_is_scikit_learns(n, p, depth):
    x, y = draw(n, p, effects=7)
    x -= x.mean(axis=0)
    samples = samples_of(x, y, RAW)
    path = samples.path(samples.grid(20, depth))
    expected = lasso_path(x, y, alphas=path.lam[0], tol=1e-13, max_iter=10**6)[1].T
    assert path.converged.all()
    assert_allclose(path.coef[0], expected, atol=1e-7)
    assert_allclose(path.mse[0], ((y - expected @ x.T) ** 2).mean(axis=1), rtol=1e-7)
    assert_array_equal(path.df[0], (path.coef[0] != 0).sum(axis=1))


def test_a_grid_in_any_order_gives_the_same_fits():
    x, y = draw(40, 12)
    grid = [0.1, 0.0, 0.5, 0.01, 0.01, 30.0, 0.2]
    path = LASSO.path(x[None], y[None], grid)
    assert path.converged.all()
    for coef, lam in zip(path.coef[0], grid, strict=True):
        assert_allclose(coef, fit(x, y, policy=fixed(lam))[0], atol=1e-10)


def test_penalty_weights_rescale_columns():
    x, y = draw(50, 20)
    weights = np.random.default_rng(1).uniform(0.1, 3, 20)
    samples = samples_of(x, y, RAW)
    samples.reweigh(weights)
    assert_allclose(samples.path(0.1).coef[0, 0], lasso(x / weights, y, 0.1) / weights, atol=1e-8)


def test_an_unpenalised_column_is_partialled_out():
    x, y = draw(50, 10)
    samples = samples_of(x, y, RAW)
    samples.reweigh(np.arange(10) > 0)
    away = np.eye(50) - np.outer(x[:, 0], x[:, 0]) / (x[:, 0] @ x[:, 0])
    expected = lasso(away @ x[:, 1:], away @ y, 0.2)
    assert_allclose(samples.path([1.0, 0.2]).coef[0, 1, 1:], expected, atol=1e-8)


@pytest.mark.parametrize("order", [[0, 1, 2], [1, 0, 2]])
@pytest.mark.parametrize("distance", [1e-2, 1e-4, 1e-6, 1e-8, 1e-12])
def test_near_identical_columns_converge(distance, order):
    x, y = draw(50, 3)
    x[:, 1] = x[:, 0] + distance * x[:, 1]
    coef, _, _ = fit(x[:, order], y, policy=fixed(0.01))
    assert duality_gap(x[:, order], y, coef, 0.01) < 1e-8


DEGENERATE = {
    "copies": lambda rng, n, p: rng.normal(size=(n, p))[:, rng.integers(p // 2, size=p)],
    "dummies": lambda rng, n, p: np.eye(4)[rng.integers(4, size=(n, p // 4))].reshape(n, p),
    "rare": lambda rng, n, p: 1.0 * (rng.random((n, p)) < 0.1),
    "rank 3": lambda rng, n, p: rng.normal(size=(n, 3)) @ rng.normal(size=(3, p)),
    "one factor": lambda rng, n, p: rng.normal(size=(n, 1)) + 0.05 * rng.normal(size=(n, p)),
}


@pytest.mark.parametrize("design", DEGENERATE)
@pytest.mark.parametrize(("n", "p"), [(2, 8), (5, 40), (30, 100), (100, 20)])
def test_ties_and_dependent_columns_close_the_gap(design, n, p):
    for seed in range(10):
        rng = np.random.default_rng(seed)
        x = DEGENERATE[design](rng, n, p)
        y = x[:, :3].sum(axis=1) + np.arange(n) % 2
        for grid in (np.geomspace(1, 1e-4, 12), [1e-5]):
            path = LASSO.path(x[None], y[None], grid)
            assert path.converged.all()
            for coef, lam in zip(path.coef[0], grid, strict=True):
                assert np.ptp(y) == 0 or duality_gap(x, y, coef, lam) < 1e-7


@pytest.mark.parametrize("lam", [0, 1e-300, 1e-9])
def test_a_vanishing_penalty_interpolates_a_wide_sample(lam):
    x, y = draw(20, 60)
    coef, intercept, _ = fit(x, y, policy=fixed(lam))
    assert_allclose(x @ coef + intercept, y, atol=1e-6)


@pytest.mark.parametrize("policy", [fixed(0.01), "cv", "bic", "plugin", "scaled"])
def test_running_out_of_steps_is_reported(policy, monkeypatch):
    monkeypatch.setattr(batch, "STEPS", 0)
    x, y = draw(50, 10)
    fits = Procedure("lasso", policy).fit(
        np.stack([x, x]), np.stack([y, 0 * y]), np.random.default_rng(0)
    )
    assert_array_equal(fits.converged, [False, True])


def test_a_fit_beyond_the_arithmetic_is_right_or_reported():
    # Powers of one variable: the Gram matrix is singular to working precision.
    for seed in range(30):
        rng = np.random.default_rng(seed)
        x, y = rng.random((30, 1)) ** np.arange(1, 21), rng.normal(size=30)
        path = LASSO.path(x[None], y[None], [1e-9])
        assert np.isfinite(path.coef).all()
        assert not path.converged[0, 0] or duality_gap(x, y, path.coef[0, 0], 1e-9) < 1e-2


def test_a_path_stops_at_its_first_model_over_the_size():
    samples = samples_of(*draw(40, 80))
    full, capped = samples.path(samples.grid()), samples.path(samples.grid(), max_size=10)
    first = (full.df[0] > 10).argmax()
    assert_allclose(capped.coef[0, : first + 1], full.coef[0, : first + 1], atol=1e-10)
    assert (capped.df[0, first:] == full.df[0, first]).all()
    assert_allclose(samples.fit(full.lam[:, -1]).coef, full.coef[:, -1], atol=1e-8)
