"""The tolerance's forms, who is in the sample, and one headline that agrees with the play."""

import numpy as np
import pytest

import strategiclasso as sl
from tests import known

STAKE, LOSS = 1.25, 5 * known.VARIANCE


def words(result):
    return " ".join(str(result).split())


@pytest.mark.parametrize(("times", "verdict"), [(0.7, "not_equilibrium"), (1.4, "equilibrium")])
@pytest.mark.parametrize(("form", "unit"), [(None, STAKE), ("of_loss", LOSS), ("absolute", 1)])
def test_each_form_of_the_tolerance_turns_the_verdict_at_the_known_regret(
    form, unit, times, verdict, tmp_path
):
    scenario, regret = known.quadratic_cost()
    amount = times * regret / unit
    result = sl.check(scenario.replace({"tolerance": {form: amount} if form else amount}))
    (found,) = result.groups
    assert result.verdict == verdict
    error = amount * found.truthful_loss.margin(1e-4) if form == "of_loss" else 1e-12
    assert found.threshold == pytest.approx(times * regret, abs=error)
    assert sl.load(result.save(tmp_path)).to_dict() == result.to_dict()
    assert sl.Scenario.load(tmp_path / "scenario.toml") == result.scenario


@pytest.mark.parametrize(
    "bad", [0, 2, True, "1%", {"of_loss": 1}, {"loss": 0.1}, {"of_loss": 0.1, "absolute": 1}, {}]
)
def test_a_tolerance_that_means_nothing_is_refused(bad):
    with pytest.raises(sl.InputError, match=r"^tolerance: "):
        sl.Scenario(tolerance=bad)


@pytest.mark.parametrize("tolerance", [{"of_loss": 0.1}, {"absolute": 0.05}])
def test_every_command_shows_such_a_tolerance(tolerance, tmp_path):
    small = {"tolerance": tolerance, "rounds": 2, "budget": 32, "round_fits": 32}
    scenario = sl.Scenario(world={"n": 30, "beta": [1, 1, 0]}, **small)
    results = [
        sl.run(scenario),
        sl.compare(scenario, "cv,ols", rounds=False),
        sl.sweep(scenario, {"world.n": [20, 40], "world.noise.sd": [1, 2]}),
        sl.sweep(scenario, {"tolerance.absolute": [0.1, 0.2]}),
        sl.theory(scenario, parts="n", sizes=[30, 60], fits=32),
    ]
    for result in results:
        assert result.plot().axes
        assert sl.load(result.save(tmp_path / result.command)).to_dict() == result.to_dict()


def test_the_default_effort_is_the_tolerance_in_any_form():
    model = sl.Model(known.free()[0].replace({"tolerance": {"of_loss": 0.5}}))
    model.step()
    forecast = model.cohorts[0].forecast.split.held_out
    assert model.users[0].effort == pytest.approx(0.5 * forecast.squared_error)
    assert model.users[0].effort < STAKE / 2


def test_honest_users_in_the_sample_count_as_who_they_are():
    """Least squares on users alone has the variance 1 / (25 (n − p − 1)), and they have 25."""
    scenario = known.free()[0].replace({"world.new_users": "normal(sd=5)"})
    for feedback, loss in ((1.0, LOSS), (0.0, 25 * LOSS)):
        (found,) = sl.check(scenario.replace({"statistician.feedback": feedback}), fits=4000).groups
        assert abs(found.truthful_loss.mean - loss) <= found.truthful_loss.margin(1e-4)


def test_yes_or_no_is_reported_as_0_or_1_unless_any_number_is_allowed():
    world = {"n": 20, "beta": [1, 1, 0], "attributes": "binary"}
    scenario = sl.Scenario(world=world, statistician={"policy": "fixed(value=0.2)"}, rounds=3)
    for changes, discrete in (({}, True), ({"reports.domain": "any"}, False)):
        model = sl.Model(scenario.replace(changes | {"users.0.effort": 0.0}))
        model.run_model()
        assert np.isin(model.population.reports, [0, 1]).all() == discrete


def test_an_equilibrium_says_who_still_gains_and_how_far_it_holds():
    scenario, regret = known.free()
    result = sl.check(scenario.replace({"tolerance": {"absolute": 1.3 * regret}}))
    share = result.groups[0].share_gaining
    first = words(result).partition("Verdict: equilibrium.")[2].partition("Truthful users")[0]
    assert share > 0.1 and f"{100 * share:.0f}% of users gain more" in first
    assert "Definition 1" in first and "theory SCENARIO --parts worst" in first


def test_a_run_in_which_honesty_unravels_is_not_announced_as_an_equilibrium():
    scenario = sl.Scenario(
        rounds=40,
        world={"n": 1000, "beta": [1.0], "noise": "normal(sd=0.3)"},
        statistician={"policy": "fixed(value=0.08)", "feedback": 1.0},
        users={"lies": ["free"], "revise": 1.0},
    )
    result = sl.run(scenario)
    assert result.verdict == "equilibrium" and result.endings[0].deviation_rate > 0.5
    assert "Honesty does not survive" in words(result)
    assert "Verdict: equilibrium" not in words(result)
