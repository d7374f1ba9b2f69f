"""A grid of λ goes on while the error falls, and only then."""

from itertools import product

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.linear_model import LassoCV
from sklearn.model_selection import PredefinedSplit

from strategiclasso.estimation import Procedure, Samples
from strategiclasso.estimation.lasso import Lasso
from strategiclasso.estimation.policies.validation import validation_curve
from strategiclasso.strategies.truthful import Truthful, default_users
from tests.estimation.oracles import SOLVERS, fit, slow_fit

N, P = 200, 12


def draw(beta, count=1, seed=0):
    rng = np.random.default_rng(seed)
    x = rng.normal(size=(count, N, P))
    return x, x[:, :, : len(beta)] @ beta + rng.normal(size=(count, N))


def fits(x, y, estimator, policy, **options):
    if isinstance(policy, Truthful):
        policy = policy.with_users(default_users(x.shape[2]))
    return Procedure(estimator, policy, **options).fit(x, y, np.random.default_rng(0))


@pytest.fixture
def stretches(monkeypatch):
    """The number of samples in each further stretch or final fit."""
    sizes, subset = [], Samples.subset

    def counted(self, positions):
        sizes.append(len(positions))
        return subset(self, positions)

    monkeypatch.setattr(Samples, "subset", counted)
    return sizes


def test_cv_is_lassocv_on_a_longer_grid():
    (x,), (y,) = draw([300.0, 1.0, 1.0])
    samples = Procedure("lasso", "cv").samples(x[None], y[None], np.random.default_rng(0))
    folds = PredefinedSplit(samples.folds(10)[0])
    top = np.abs((x - x.mean(axis=0)).T @ y).max() / N
    peer = LassoCV(alphas=top * np.geomspace(1, 1e-6, 298), cv=folds, tol=1e-14, max_iter=10**6)
    coef, _, lam = fit(x, y, policy="cv", standardize=False)
    assert lam == pytest.approx(peer.fit(x, y).alpha_)
    assert lam < top / 1000
    assert_allclose(coef, peer.coef_, atol=1e-6)


@pytest.mark.parametrize(
    ("estimator", "policy"),
    [
        *product(SOLVERS, ["cv", "cv_1se", "bic", Truthful(fits=30)]),
        *product(["lasso", "post_lasso"], ["ebic", "gic"]),
    ],
)
def test_small_effects_are_found_beside_a_huge_one(estimator, policy):
    beta = np.r_[1e5, 1.0, 1.0, np.zeros(P - 3)]
    x, y = draw(beta)
    if isinstance(policy, Truthful):
        policy = policy.with_users(default_users(P))
    coef, intercept, lam = fit(x[0], y[0], estimator, policy)
    assert np.abs(coef - beta).max() < 6 / np.sqrt(N)  # in standard errors, with room to shrink
    slow = slow_fit(x[0], y[0], estimator, lam)
    assert_allclose([*coef, intercept], np.r_[slow], atol=1e-4)


@pytest.mark.parametrize("policy", ["cv", "ebic"])
def test_an_idle_attribute_that_enters_first_does_not_end_the_search(policy):
    x, y = draw([5000.0, 0.0, 1.0, 1.0], count=30)
    x[:, :, 1] = x[:, :, 0] + 0.05 * x[:, :, 1]
    assert fits(x, y, "post_lasso", policy).coef[:, 2:4].all()


@pytest.mark.parametrize("estimator", SOLVERS)
def test_a_column_in_small_units_is_reached_without_standardising(estimator):
    x, y = draw([1.0, 1.0], count=10)
    x[:, :, 0] *= 1e5
    coef = fits(x, y, estimator, "cv", standardize=False).coef
    assert np.abs(coef[:, 1] - 1).max() < 6 / np.sqrt(N)


@pytest.mark.parametrize("policy", ["cv", "bic"])
def test_a_depth_that_is_given_ends_the_grid(policy):
    x, y = draw([1e4, 1.0])
    top = fits(x, y, "lasso", "fraction(value=1)").lam
    assert_allclose(fits(x, y, "lasso", f"{policy}(depth=0.01)").lam, 0.01 * top)


@pytest.mark.parametrize("estimator", SOLVERS)
def test_a_sample_gets_the_same_fit_in_any_batch(estimator):
    x, y = draw([1.0, 1.0], count=4)
    y += x[:, :, 2] * np.array([[0.0], [1e6], [0.0], [1e4]])
    y[2] = 7.0
    together = fits(x, y, estimator, "bic")
    for b in range(4):
        coef, intercept, lam = fit(x[b], y[b], estimator, "bic")
        assert together.lam[b] == pytest.approx(lam)
        assert_allclose([*together.coef[b], together.intercept[b]], [*coef, intercept], atol=1e-6)


@pytest.mark.parametrize("policy", ["cv", "bic"])
@pytest.mark.parametrize("estimator", SOLVERS)
def test_an_ordinary_game_fits_nothing_more(estimator, policy, stretches):
    x, y = draw([0.3] * P, count=20)
    fits(x, y, estimator, policy)
    assert not stretches


def test_copies_of_a_column_are_not_waited_for(stretches):
    x, y = draw([1.0, 1.0], count=5)
    fits(x[:, :, [0, 1, 1]], y, "post_lasso", "cv")
    assert not stretches


def test_a_fit_that_fails_below_the_first_grid_is_flagged(monkeypatch):
    x, y = draw([0.3] * P, count=2)
    y[1] += 1e4 * x[1, :, 0]
    solve = Lasso.cross_validate

    def failing(self, samples, grid, folds):
        path, errors = solve(self, samples, grid, folds)
        path.converged[grid < 0.005 * samples.lambda_max[:, None]] = False
        return path, errors

    monkeypatch.setattr(Lasso, "cross_validate", failing)
    assert_array_equal(fits(x, y, "lasso", "cv").converged, [True, False])


def test_repeated_folds_are_averaged():
    x, y = draw([300.0, 1.0], count=2)
    ours, slow = (Procedure("lasso", "cv").samples(x, y, np.random.default_rng(0)) for _ in "12")
    curve = validation_curve(ours, ours.grid(20), 5, repeats=3)
    errors = [slow.held_out_errors(curve.lam, slow.folds(5)) for _ in range(3)]
    assert curve.lam.shape[1] > 20
    assert_allclose(curve.error * y.var(axis=1)[:, None], np.mean(errors, axis=(0, 2)), rtol=1e-6)
