"""The proxy against closed forms, and what it may know."""

import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import strategiclasso as sl

GAUSSIAN = "gaussian(sd=0.5)"


def scenario(**changes):
    return sl.Scenario(
        world={"n": 20, "beta": [1.0, 0.0, -0.5]},
        statistician={"estimator": "ols", "proxy": {"prior": GAUSSIAN, "fits": 2000}},
        users={"prior": GAUSSIAN, "lies": "free"},
    ).replace(changes)


def fitted(each):
    rng = np.random.default_rng(0)
    x, y = rng.normal(size=(4, 20, 3)), rng.normal(size=(4, 20))
    return each.game().experiment.fitter.fit(x, y, rng)


def test_the_map_around_least_squares_is_the_closed_form():
    """β̂ has mean β and variance v = 1 / (n − p − 1), so the best report is τ² / (τ² + v) x."""
    fits, prior, error = 20_000, 0.25, 1 / 16
    changes = {"statistician.intercept": False, "statistician.proxy.fits": fits}
    proxied = scenario(**changes).game().experiment.fitter
    se = np.sqrt(prior * error / (prior + error) ** 2 / fits)  # of a regression of β on β̂
    assert_allclose(
        np.eye(3) + proxied.rule.slopes, prior / (prior + error) * np.eye(3), atol=5 * se
    )


def test_users_who_share_the_prior_gain_nothing_and_lose_what_liars_did():
    """Attributes off centre and in other units exercise the map's offset and scaling."""
    changes = {
        "world.attributes": {"kind": "normal", "mean": [3.0, -1.0, 0.0], "sd": [0.5, 1.0, 2.0]},
        "world.intercept": 2.0,
        "statistician.estimator": "lasso",
        "statistician.policy": "fixed(value=0.4)",
        "statistician.proxy.fits": 16_000,
    }
    proxied = sl.check(scenario(**changes), fits=8000).groups[0]
    unproxied = scenario(**changes).replace({"statistician.proxy": False})
    plain = sl.check(unproxied, fits=8000).groups[0]
    assert (plain.verdict, proxied.verdict) == ("not_equilibrium", "equilibrium")
    saved = plain.truthful_loss - proxied.truthful_loss
    assert abs(saved.mean - plain.gain.mean) < 4 * np.hypot(saved.se, plain.gain.se)


def test_users_who_know_beta_still_gain():
    found = sl.check(scenario(**{"users.*.prior": "informed"}), fits=2000)
    assert found.verdict == "not_equilibrium"


@pytest.mark.parametrize("users", ["informed", "noisy", GAUSSIAN])
def test_it_never_sees_beta(users):
    first, second = (
        fitted(scenario(**{"world.beta": beta, "users.*.prior": users}))
        for beta in ([1.0, 0.0, -0.5], [0.0, 70.0, 3.0])
    )
    assert_array_equal(first.coef, second.coef)
    assert_array_equal(first.intercept, second.intercept)


class Peeking(sl.Prior):
    def draw(self, beta, rng, count):
        return beta + rng.normal(size=(count, len(beta)))


@pytest.mark.parametrize("prior", ["informed", "noisy", "mixture", Peeking()])
def test_a_prior_that_needs_beta_is_refused(prior):
    with pytest.raises(sl.InputError, match=r"statistician\.proxy: .* depends on the true β"):
        scenario(**{"statistician.proxy.prior": prior})


def test_a_tables_bootstrap_prior_is_refused(tmp_path):
    rows = np.random.default_rng(0).normal(size=(40, 3))
    pd.DataFrame(rows, columns=["a", "b", "y"]).to_csv(tmp_path / "t.csv", index=False)
    table = {"path": str(tmp_path / "t.csv"), "target": "y"}
    with pytest.raises(sl.InputError, match="every group's prior depends on the true β"):
        sl.Scenario(world={"table": table}, statistician={"proxy": True}).game()


def test_without_a_prior_it_takes_the_first_that_does_not_need_beta():
    users = [{"prior": "informed"}, {"prior": GAUSSIAN}, {"prior": "sparse"}]
    borrowed = scenario(**{"statistician.proxy": {"fits": 2000}, "users": users})
    assert_array_equal(fitted(borrowed).coef, fitted(scenario()).coef)


def test_it_survives_a_file_and_a_pickle(tmp_path):
    (tmp_path / "s.toml").write_text(scenario().to_toml(), encoding="utf-8")
    assert sl.Scenario.load(tmp_path / "s.toml") == scenario()
    fitter = scenario().game().experiment.fitter
    assert_array_equal(pickle.loads(pickle.dumps(fitter)).rule.slopes, fitter.rule.slopes)


def test_an_empty_model_is_left_as_it_is():
    changes = {"statistician.estimator": "lasso", "statistician.policy": "fixed(value=1000)"}
    assert not fitted(scenario(**changes)).coef.any()
