"""The strategic Lasso against SciPy, and against users who reply."""

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import minimize
from sklearn.linear_model import LassoCV
from sklearn.utils.estimator_checks import check_estimator

import strategiclasso as sl
from strategiclasso.views.page import Code
from strategiclasso.views.present import page


def sample(n=300, p=5, seed=0):
    rng = np.random.default_rng(seed)
    x = rng.normal(size=(n, p)) @ (np.eye(p) + 0.3) * np.geomspace(1, 50, p)
    return x, (x / x.std(axis=0)) @ np.linspace(1, -0.5, p) + rng.normal(size=n)


@pytest.mark.parametrize(("n", "p"), [(300, 5), (12, 20)])
@pytest.mark.parametrize("alpha", [None, 0.001, 0.2])
def test_it_minimises_its_objective_as_well_as_scipy(n, p, alpha):
    (x, y), cost = sample(n, p), np.linspace(0.2, 1, p)
    prices = {"quadratic": {f"x{j + 1}": each for j, each in enumerate(cost)}}
    model = sl.StrategicLasso("low(value=1, sd=2)", prices, locked=["x1"], alpha=alpha).fit(x, y)
    z = (x - x.mean(axis=0)) / x.std(axis=0)

    def objective(parts):
        w = parts[:p] - parts[p:]
        shift = np.sum(w[1:] ** 2 / (2 * cost[1:]))
        return np.var(y - z @ w) / 2 + 4 * shift**2 / 2 + model.alpha_ * parts.sum()

    starts = np.random.default_rng(0).random((5, 2 * p))
    best = min(minimize(objective, each, bounds=[(0, None)] * 2 * p).fun for each in starts)
    w = model.coef_ * x.std(axis=0)
    assert objective(np.r_[w.clip(0), (-w).clip(0)]) <= best * (1 + 1e-6)
    lowered = np.sum(w[1:] ** 2 / (2 * cost[1:]))
    assert model.predict(x).mean() - lowered == pytest.approx(y.mean())


def test_it_passes_scikit_learns_checks():
    check_estimator(sl.StrategicLasso())


def test_it_leaves_out_a_category_that_is_free_to_fake_and_keeps_a_costly_one():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"cheap": rng.choice(list("abc"), 600), "dear": rng.random(600) < 0.5})
    y = 2.0 * (frame["cheap"] == "c") + frame["dear"] + rng.normal(0, 0.1, 600)
    model = sl.StrategicLasso("high", {"fixed": {"dear": 10}}).fit(frame, y)
    assert model.coef_names_ == ["cheap=b", "cheap=c", "dear=True"]
    assert model.coef_[2] == pytest.approx(1, abs=4 * 2 * 0.95 / 600**0.5)
    best_level = frame.assign(cheap="abc"[np.r_[0, model.coef_[:2]].argmax()])
    assert np.mean((model.predict(best_level) - y) ** 2) < 1.05 * np.var(y - frame["dear"])


def test_within_bounds_it_beats_a_lasso_even_with_a_new_intercept():
    (x, y), rng = sample(1000), np.random.default_rng(1)
    value, sd = rng.gamma(1, size=(500, 1)), x[:500].std(axis=0)

    def errors(model):
        model.fit(x[:500], y[:500])
        lie = (x[500:] + value * model.coef_ * sd**2 / 0.5).clip(x[:500].min(0), x[:500].max(0))
        return model.predict(lie) - y[500:]

    assert (
        np.mean(errors(sl.StrategicLasso(cost=0.25, domain="range")) ** 2) < errors(LassoCV()).var()
    )


def test_for_other_motives_it_names_the_remedies():
    with pytest.raises(sl.InputError, match="post_lasso, the policy truthful"):
        sl.StrategicLasso("accuracy").fit(*sample())
    with pytest.raises(sl.InputError, match="post_lasso, the policy truthful"):
        sl.Scenario(statistician={"estimator": "strategic_lasso"})


def test_compare_recommends_it_by_the_error_after_lying_and_prints_code_that_runs():
    scenario = sl.Scenario(
        world={"n": 500, "beta": [1.0], "noise": "normal(sd=0.3)"},
        statistician={"estimator": "ols"},
        reports={"bounds": {"x1": [-np.inf, np.inf]}},
        users={"wants": "high(value=2, sd=1)", "cost": {"quadratic": 0.5}, "lies": ["free"]},
    )
    result = sl.compare(scenario, fits=64, rounds=False, curves=False)
    after = result.table.set_index("policy")["error_after_lying"]
    assert result.recommendation.choice.name == "strategic_lasso"
    assert after[["ols", "strategic_lasso"]].tolist() == pytest.approx([5, 0.28927], rel=0.03)
    made = {}
    exec([block for block in page(result).blocks if isinstance(block, Code)][-1].text, made)
    x = np.random.default_rng(0).normal(size=(5000, 1))
    assert made["model"].fit(x, x[:, 0]).coef_ == pytest.approx([0.58975], rel=0.03)
