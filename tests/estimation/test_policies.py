"""Each policy's λ against its formula, scikit-learn or a slow search."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.optimize import brentq
from scipy.stats import norm
from sklearn.linear_model import LassoCV
from sklearn.model_selection import PredefinedSplit

from strategiclasso.estimation import Policy, Procedure
from tests.estimation.oracles import SOLVERS, draw, fit, lasso, least_squares, slow_fit


def samples_of(x, y, estimator="lasso", groups=None, **options):
    procedure = Procedure(estimator, "cv", **options)
    return procedure.samples(x[None], y[None], np.random.default_rng(0), groups)


def lambda_max(x, y):
    return np.abs((x - x.mean(axis=0)).T @ y / x.std(axis=0)).max() / len(y)


def slow_errors(x, y, estimator, grid, folds, **options):
    errors = np.empty((folds.max() + 1, len(grid)))
    for (number, at), _ in np.ndenumerate(errors):
        held = folds == number
        coef, intercept = slow_fit(x[~held], y[~held], estimator, grid[at], **options)
        errors[number, at] = ((y[held] - x[held] @ coef - intercept) ** 2).mean()
    return errors


def slow_choice(x, y, estimator, grid, price, cap=np.inf):
    scores = []
    for lam in grid:
        coef, intercept = slow_fit(x, y, estimator, lam)
        df = (np.abs(coef) > 1e-10).sum()
        if estimator == "ridge":
            values = np.linalg.eigvalsh(np.corrcoef(x.T))
            df = (values / (values + lam)).sum()
        if df > cap:
            break
        scores.append(len(y) * np.log(((y - x @ coef - intercept) ** 2).mean()) + price * df)
    return grid[np.argmin(np.round(scores, 6))]


def test_formulas():
    x, y = draw(50, 20)
    assert fit(x, y, policy="fixed(value=0.3)")[2] == 0.3
    assert fit(x, y, policy="rate(c=2)")[2] == pytest.approx(2 * np.sqrt(np.log(20) / 50))
    assert fit(x, y, policy="fraction(value=0.25)")[2] == pytest.approx(lambda_max(x, y) / 4)


@pytest.mark.parametrize("estimator", ["lasso", "post_lasso", "conservative_lasso"])
@pytest.mark.parametrize(("policy", "exponent"), [("paper", 1 / 16), ("paper(exponent=0.5)", 0.5)])
def test_paper_minimises_gic_over_equation_13(estimator, policy, exponent):
    grid = (2 + np.array([100, 50, 20, 10, 2, 1, 0.5, 0.1]) / np.log(40) ** 2) ** exponent
    for seed in range(4):
        x, y = draw(60, 40, effects=10, seed=seed)
        expected = slow_choice(x, y, estimator, grid, np.log(60) * np.log(np.log(40)))
        assert fit(x, y, estimator, policy)[2] == pytest.approx(expected)


@pytest.mark.parametrize(("n", "p"), [(40, 60), (80, 6)])
@pytest.mark.parametrize("policy", ["bic", "ebic", "gic"])
@pytest.mark.parametrize("estimator", ["lasso", "post_lasso", "conservative_lasso"])
def test_criteria_score_the_estimators_own_model(estimator, policy, n, p):
    xi = np.clip(1 - np.log(n) / (2 * np.log(p)), 0, 1)
    price = {
        "bic": np.log(n),
        "ebic": np.log(n) + 2 * xi * np.log(p),
        "gic": np.log(n) * np.log(np.log(p)),
    }[policy]
    x, y = draw(n, p)
    grid = lambda_max(x, y) * np.geomspace(1, 1e-3, 30)
    expected = slow_choice(x, y, estimator, grid, price, cap=n / 2)
    coef, _, lam = fit(x, y, estimator, f"{policy}(count=30)")
    assert lam == pytest.approx(expected)
    assert_allclose(coef, slow_fit(x, y, estimator, expected)[0], atol=1e-7)


def test_bic_counts_ridges_effective_coefficients():
    x, y = draw(40, 10)
    expected = slow_choice(x, y, "ridge", np.geomspace(1000, 1e-5, 30), np.log(40))
    assert fit(x, y, "ridge", "bic(count=30)")[2] == pytest.approx(expected)


@pytest.mark.parametrize(
    ("estimator", "policy"),
    [("lasso", "bic"), ("lasso", "gic"), ("lasso", "ebic"), ("post_lasso", "ebic")],
)
def test_pure_noise_gives_a_near_empty_model(estimator, policy):
    rng = np.random.default_rng(0)
    x, y = rng.normal(size=(100, 50, 100)), rng.normal(size=(100, 50))
    sizes = (Procedure(estimator, policy).fit(x, y, rng).coef != 0).sum(axis=1)
    assert np.median(sizes) <= 1
    assert sizes.max() <= 25


@pytest.mark.parametrize("policy", ["bic", "ebic", "gic", "paper", "plugin", "scaled", "cv"])
def test_a_perfect_fit_keeps_the_smallest_model(policy):
    x, _ = draw(60, 10)
    y = 5 * x[:, 0] / x[:, 0].std()
    with np.errstate(divide="raise", invalid="raise"):
        coef, intercept, _ = fit(x, y, "post_lasso", policy)
    assert np.flatnonzero(coef).tolist() == [0]
    assert_allclose(x @ coef + intercept, y, atol=1e-9)


@pytest.mark.parametrize(("n", "p"), [(63, 10), (40, 70)])
def test_cv_is_lassocv(n, p):
    x, y = draw(n, p)
    x, folds = x - x.mean(axis=0), samples_of(x, y).folds(10)[0]
    peer = LassoCV(eps=0.01, cv=PredefinedSplit(folds), tol=1e-12, max_iter=10**6).fit(x, y)
    samples = samples_of(x, y, standardize=False)
    errors = samples.held_out_errors(samples.grid(), folds[None])[0]
    assert_allclose(errors, peer.mse_path_.T, rtol=1e-6)
    pooled = np.bincount(folds) @ peer.mse_path_.T
    assert fit(x, y, policy="cv", standardize=False)[2] == pytest.approx(
        peer.alphas_[pooled.argmin()]
    )


@pytest.mark.parametrize("intercept", [True, False])
@pytest.mark.parametrize("estimator", SOLVERS)
def test_each_fold_runs_the_whole_procedure(estimator, intercept):
    x, y = draw(43, 30)
    x[:, 5] = np.arange(43) == 7  # a rare dummy: constant without its row
    y[7] += 10
    samples = samples_of(x, y, estimator, intercept=intercept)
    grid, folds = samples.grid(8)[0], samples.folds(4)[0]
    errors = slow_errors(x, y, estimator, grid, folds, intercept=intercept)
    assert_allclose(samples.held_out_errors(grid, folds[None])[0], errors, rtol=1e-6)

    # glmnet's rule: fold means weighted by size, and their weighted standard error.
    mean = np.average(errors, axis=0, weights=np.bincount(folds))
    se = np.sqrt(np.average((errors - mean) ** 2, axis=0, weights=np.bincount(folds)) / 3)
    best = np.round(mean, 7).argmin()
    for policy, at in [("cv", best), ("cv_1se", np.argmax(mean <= mean[best] + se[best]))]:
        coef, _, lam = fit(x, y, estimator, f"{policy}(folds=4, count=8)", intercept=intercept)
        assert lam == pytest.approx(grid[at])
        assert_allclose(coef, slow_fit(x, y, estimator, lam, intercept=intercept)[0], atol=1e-7)


@pytest.mark.parametrize(("n", "p", "depth"), [(300, 150, 0.003), (60, 400, 0.1)])
def test_folds_of_samples_larger_than_a_block(n, p, depth):
    x, y = draw(n, p)
    samples = samples_of(x, y)
    grid, folds = samples.grid(3, depth)[0], samples.folds(2)[0]
    expected = slow_errors(x, y, "lasso", grid, folds)
    assert_allclose(samples.held_out_errors(grid, folds[None])[0], expected, rtol=1e-6)


def test_an_outcome_that_is_constant_in_one_fold():
    x, _ = draw(20, 5)
    y = 0.1 + (np.arange(20) == 3)
    samples = samples_of(x, y)
    grid, folds = samples.grid(5)[0], samples.folds(5)[0]
    errors = samples.held_out_errors(grid, folds[None])[0]
    assert_allclose(errors[folds[3]], 1 / 4)  # predicts 0.1, and misses one of four rows by 1


def test_folds_are_shuffled_balanced_and_differ_between_samples():
    rng = np.random.default_rng(0)
    folds = Procedure("lasso", "cv").samples(np.ones((2, 103, 1)), np.ones((2, 103)), rng).folds(10)
    assert set(np.bincount(folds[0])) == {10, 11}
    assert not np.array_equal(folds[0], folds[1])
    assert abs(np.corrcoef(folds[0], np.arange(103))[0, 1]) < 4 / np.sqrt(102)


@pytest.mark.parametrize("estimator", SOLVERS)
def test_one_standard_error_is_never_below_the_minimiser_on_a_sorted_table(estimator):
    for seed in range(10):
        x, y = draw(40, 10, seed=seed)
        x, y = x[np.argsort(y)], np.sort(y)
        assert fit(x, y, estimator, "cv_1se")[2] >= fit(x, y, estimator, "cv")[2]


def test_copies_of_a_row_share_a_fold():
    rng = np.random.default_rng(0)
    rows = rng.integers(100, size=100)
    x, y = rng.normal(size=(60, 100, 40))[:, rows], rng.normal(size=(60, 100))[:, rows]
    procedure = Procedure("lasso", "cv")
    folds = procedure.samples(x, y, rng, rows).folds(10)
    first = np.array([np.flatnonzero(rows == row)[0] for row in rows])
    assert_array_equal(folds, folds[:, first])
    apart, leaky = ((procedure.fit(x, y, rng, by).coef != 0).sum(axis=1) for by in (rows, None))
    assert (leaky - apart).mean() > 4 * (leaky - apart).std() / np.sqrt(60)


def test_ridge_folds_of_unequal_groups_in_a_batch():
    x, y = map(np.stack, zip(*(draw(30, 4, seed=seed) for seed in range(4)), strict=True))
    rng = np.random.default_rng(0)
    samples = Procedure("ridge", "cv").samples(x, y, rng, rng.integers(9, size=30))
    folds = samples.folds(3)
    expected = [slow_errors(x[b], y[b], "ridge", [1.0, 0.1], folds[b]) for b in range(4)]
    assert_allclose(samples.held_out_errors([1.0, 0.1], folds), expected)


@pytest.mark.parametrize("estimator", ["lasso", "post_lasso"])
@pytest.mark.parametrize(("n", "p"), [(100, 30), (60, 90)])
def test_plugin_is_the_iteration_on_unscaled_columns(estimator, n, p):
    x, y = draw(n, p, effects=8)
    y += x[:, 0] * np.random.default_rng(1).normal(size=n) / 2
    z, centred = x - x.mean(axis=0), y - y.mean()
    support = np.argsort(-np.abs(z.T @ centred) / z.std(axis=0))[:5]
    for turn in range(15):
        residuals = centred - z @ least_squares(z, centred, support)
        loadings = np.sqrt(residuals**2 @ z**2 / n)
        penalty = 1.1 * norm.isf(0.1 / np.log(n) / (2 * p)) * loadings / np.sqrt(n)
        expected = lasso(z / penalty, centred, 1 if turn else 0.5) / penalty
        support = expected != 0
    if estimator == "post_lasso":
        expected = least_squares(z, centred, support)
    assert support.any()
    for standardize in (True, False):
        assert_allclose(
            fit(x, y, estimator, "plugin", standardize=standardize)[0], expected, atol=1e-7
        )


@pytest.mark.parametrize(
    ("n", "p", "noise"), [(100, 30, 1), (60, 90, 1), (100, 30, 0.01), (8, 30, 3)]
)
def test_scaled_is_the_fixed_point(n, p, noise):
    x, y = draw(n, p, noise=noise)

    def excess(lam):
        coef, intercept = slow_fit(x, y, "lasso", lam)
        return lam - np.sqrt(((y - x @ coef - intercept) ** 2).mean() * 2 * np.log(p) / n)

    expected = brentq(excess, noise / 20, 10 * y.std())
    assert fit(x, y, policy="scaled")[2] == pytest.approx(expected, rel=1e-6)


def test_a_policy_of_ones_own():
    class Half(Policy):
        def choose(self, samples):
            return 0.5 * samples.lambda_max

    x, y = draw(30, 5)
    assert_array_equal(fit(x, y, policy=Half())[0], fit(x, y, policy="fraction(value=0.5)")[0])
    assert Procedure("lasso", Half()).holds_gil
    assert not Procedure("lasso", "cv").holds_gil
