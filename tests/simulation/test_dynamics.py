"""Repeated play against dynamics that are known in closed form or by enumeration."""

import numpy as np
import pytest

import strategiclasso as sl
from strategiclasso.studies.run import play


def played(scenario):
    model = sl.Model(scenario)
    model.run_model()
    return model


def bayesians(changes):
    return sl.Scenario.load("posterior_mean").replace(changes)


@pytest.mark.parametrize("feedback", [0.0, 0.5])
def test_the_posterior_mean_stays_at_truth(feedback):
    model = played(bayesians({"statistician.feedback": feedback}))
    assert model.rounds["deviation_rate"].max() <= 0.01
    assert model.ending.outcome == "settled_at_truth"


def test_noise_in_few_fits_does_not_make_users_lie_when_p_exceeds_the_fits():
    """Exactly truthful, with 60 attributes and 32 fits: any gain in sight is noise.

    A forecast is acted on by mistake with a chance of at most 2.5%, so of 40 independent ones at
    most 5 are, but for a chance of 0.04%.
    """
    changes = {"world.beta": [0.5, -0.5] * 30, "round_fits": 32, "rounds": 1, "replicates": 40}
    rates = play(bayesians(changes | {"users.*.revise": 1.0, "users.*.count": 200}))
    assert np.count_nonzero(rates["deviation_rate"]) <= 5
    assert rates["deviation_rate"].mean() < 0.025


def test_invaders_who_revise_die_out():
    events = [{"kind": "invasion", "share": 0.3, "lie": "scale", "amount": 3}]
    rates = play(bayesians({"statistician.feedback": 0.5, "events": events, "rounds": 41}))
    assert rates["deviation_rate"].iloc[0] >= 0.3
    assert rates["deviation_rate"].iloc[40] <= 0.02


def test_invaders_who_never_revise_drag_everybody_into_lying():
    events = [{"kind": "invasion", "share": 0.3, "stubborn": True}]
    model = played(bayesians({"statistician.feedback": 1.0, "events": events, "rounds": 40}))
    assert model.deviation_rate > 0.95
    stubborn = model.population.stubborn
    assert stubborn.sum() == 300
    np.testing.assert_allclose(model.population.reports[stubborn], 3 * model.population.x[stubborn])


def one_attribute(estimator, lam, **changes):
    return sl.Scenario(
        world={
            "n": 8,
            "beta": [-1.0],
            "attributes": "points(balanced=true)",
            "noise": "normal(sd=2)",
        },
        statistician={
            "estimator": estimator,
            "policy": {"kind": "fixed", "value": lam},
            "standardize": estimator == "lasso",
            "intercept": False,
            "feedback": 1.0,
        },
        users={"count": 10, "lies": ["free"], "revise": 1.0, "effort": 0.0},
    ).replace(changes)


@pytest.mark.parametrize("lam", [2.0, 8.0])
def test_reports_under_ridge_reach_their_fixed_point(lam):
    """Reports cx answer themselves at c = |β| √(nλ) / σ.

    With b ~ N(1, σ²/n), a best reply is proportional to mean(b) / mean(b²) over half the fits. Its
    relative standard error is sd(b − 2b²/3) / √4000, and the map contracts errors by 1/3.
    """
    model = played(one_attribute("ridge", lam, rounds=20, round_fits=8000))
    se = np.sqrt(0.5 / 9 + 2 / 9) / np.sqrt(4000) / np.sqrt(1 - 1 / 9)
    expected = model.population.x * np.sqrt(8 * lam) / 2
    np.testing.assert_allclose(model.population.reports, expected, rtol=4 * se)
    assert model.ending.outcome == "settled_with_lying"


def test_the_scaled_lasso_escalates_and_stops_cleanly():
    model = played(one_attribute("lasso", 0.5, rounds=5000, **{"world.noise": "normal(sd=1)"}))
    assert model.ending.outcome == "escalating"
    assert model.ending.stopped
    assert model.round < 100
    table = model.rounds.drop(columns="honest_loss")  # nobody is honest
    assert np.isfinite(table.select_dtypes("number")).all(axis=None)
    model.step()
    assert len(model.rounds) == len(table)


class Restless(sl.Behaviour):
    def revise(self, turn):
        return np.where(turn.reports == turn.x, 0.0, turn.x)


def test_users_who_alternate_are_found_cycling():
    changes = {"users.*.behaviour": Restless(), "users.*.revise": 0.99, "rounds": 12}
    assert played(bayesians(changes)).ending.outcome == "cycling"


def test_bandits_learn_the_enumerated_best_reports():
    """Users with x = 1 gain 3/8 by reporting 0, and users with x = 0 lose by reporting 1."""
    bandits = {"behaviour": "bandit(patience=300)", "revise": 1.0, "count": 100}
    changes = {f"users.*.{key}": value for key, value in bandits.items()}
    model = played(sl.Scenario.load("two_point").replace(changes | {"rounds": 3000}))
    x, reports = model.population.x[:, 0], model.population.reports[:, 0]
    # In the last round 9% explore, and half of those pick the worse of the two reports.
    straying = 300 / 3300 / 2
    most = straying + 4 * np.sqrt(straying * (1 - straying) / 50)
    assert reports[x == 1].mean() < most
    assert reports[x == 0].mean() < most


def test_the_record_agrees_with_the_two_point_enumeration():
    """Regret is 3/16 and the truthful loss 65/32; half of the users lie, by 2 sd."""
    changes = {"rounds": 1000, "users.*.revise": 1.0, "users.*.count": 2, "round_fits": 20_000}
    rounds = play(sl.Scenario.load("two_point").replace(changes))
    assert (rounds["deviation_rate"] == 0.5).all()
    assert (rounds["lie_size"] == 2).all()
    se = np.sqrt(30 / 16 - 9 / 64) / 2 / np.sqrt(10_000)  # of half a liar's gain, held out
    assert rounds["regret"].iloc[0] == pytest.approx(3 / 16, abs=4 * se)
    assert rounds["believed_gain"].iloc[0] == pytest.approx(3 / 16, abs=4 * se)
    for column, exact in (("realised_gain", 3 / 16), ("truthful_loss", 65 / 32)):
        assert rounds[column].mean() == pytest.approx(exact, abs=4 * rounds[column].sem())


def test_a_wrong_priors_believed_and_realised_gains_are_both_recorded():
    """She is sure that β = 1 and reports 1.5957 x for a gain of 0.0444, as in `soft_threshold`.

    In truth β = 4, where the shrinkage to 3 calls for far less inflation than that.
    """
    changes = {"world.beta": [4.0], "users.*.prior": "point(beta=[1.0])", "users.*.revise": 1.0}
    scenario = sl.Scenario.load("soft_threshold").replace(changes | {"round_fits": 100_000})
    model = played(scenario.replace({"rounds": 400, "users.*.count": 2}))
    rounds, factor = model.rounds, abs(model.users[0].report[0])
    assert rounds["believed_gain"].iloc[0] == pytest.approx(0.0444, abs=4 * rounds["regret_se"][0])
    exact = 1.25 - ((3 * factor - 4) ** 2 + factor**2 / 4)
    realised = rounds["realised_gain"]
    assert realised.mean() == pytest.approx(exact, abs=4 * realised.sem())
