import json
from pathlib import Path

import numpy as np
import pytest
from scipy import stats

import strategiclasso as sl
from tests import known

# From closed forms and enumeration; design1 from 60,000 fits. Each scenario's header says how.
EXPECTED = json.loads(Path(__file__).with_name("expected.json").read_text())


def assert_near(estimate, exact):
    """Three standard errors, plus 1% because held-out gains are slightly low."""
    assert abs(estimate.mean - exact) <= 3 * estimate.se + 0.01 * abs(exact)


@pytest.mark.parametrize("name", EXPECTED)
def test_bundled_cases_give_their_known_answers(name):
    result, expected = sl.check(name), EXPECTED[name]
    assert (result.verdict, result.uninformative) == (
        expected["verdict"],
        expected["uninformative"],
    )
    for group in result.groups:
        figures = expected[group.name]
        assert group.stake == pytest.approx(figures["stake"], rel=1e-4)
        assert group.regret.lower <= figures["regret"] <= group.regret.upper
        assert_near(group.gain, figures["regret"])
        if "truthful_loss" in figures:
            assert_near(group.truthful_loss, figures["truthful_loss"])
        for lie, gain in figures.get("lies", {}).items():
            assert_near(group.lies[lie], gain)


@pytest.mark.parametrize("case", known.CASES)
def test_both_bounds_close_in_on_a_known_regret(case):
    scenario, regret = case()
    (group,) = sl.check(scenario, fits=64_000).groups
    assert_near(group.gain, regret)
    # The interval is 95%; a third of its width more on each side makes it about three errors.
    slack = (group.regret.upper - group.regret.lower) / 3
    assert group.regret.lower - slack <= regret <= group.regret.upper + slack
    assert 3 * slack <= max(0.5 * regret, 0.001 * group.stake)


def test_a_truthful_statistician_is_not_accused_when_p_exceeds_the_fits():
    (group,) = sl.check(known.truthful(p=100, n=50)[0], fits=64).groups
    assert group.verdict == "undecided"
    assert group.regret.lower == 0
    assert group.gain.mean <= 3 * group.gain.se


@pytest.mark.parametrize(("value", "uninformative"), [(0.125, False), (1.25, True)])
def test_two_point_game_is_truthful_at_both_ends(value, uninformative):
    scenario = sl.Scenario.load("two_point").replace({"statistician.policy.value": value})
    result = sl.check(scenario)
    assert result.groups[0].regret.lower == 0
    assert result.uninformative == uninformative
    assert not result.passes_gate  # one is uninformative, the other worse than a constant


def test_a_stake_of_zero_is_uninformative():
    result = sl.check(known.free()[0].replace({"world.beta": [0.0, 0.0]}), fits=200)
    assert result.groups[0].stake == 0
    assert result.uninformative


def test_equilibrium_needs_2000_fits():
    scenario = known.truthful()[0].replace({"tolerance": 0.2})
    few = sl.check(scenario, fits=1999)
    assert few.groups[0].regret.upper < 0.2 * few.groups[0].stake
    assert (few.verdict, few.fits, few.fits_needed) == ("undecided", 1999, 3998)
    assert sl.check(scenario, fits=2000).verdict == "equilibrium"


def test_noise_too_rare_to_have_been_seen_is_not_certified():
    noise = {"kind": "discrete", "values": [0.0, 1e4], "probabilities": [1 - 1e-8, 1e-8]}
    result = sl.check(known.rare_large_noise()[0].replace({"world.noise": noise}), fits=2000)
    assert result.groups[0].regret.upper < 1e-12
    assert result.verdict == "undecided"
    assert result.groups[0].approximate
    assert "so rare" in result.doubts[0]


def test_fits_are_added_until_the_verdict_is_clear():
    scenario = known.truthful()[0].replace({"tolerance": 0.0001})
    result = sl.check(scenario)
    assert result.verdict == "equilibrium"
    assert 2000 < result.fits < scenario.budget
    short = sl.check(scenario.replace({"budget": 2000}))
    assert short.verdict == "undecided"
    assert result.fits / 4 <= short.fits_needed <= result.fits * 4


def test_one_group_that_gains_breaks_the_equilibrium():
    groups = [{"name": "shared", "prior": "gaussian(sd=0.5)"}, {"name": "insiders"}]
    result = sl.check(sl.Scenario.load("posterior_mean").replace({"users": groups}))
    assert [group.verdict for group in result.groups] == ["equilibrium", "not_equilibrium"]
    assert result.verdict == "not_equilibrium"


def test_the_risk_is_shared_among_groups_and_looks():
    def width(scenario, **options):
        regret = sl.check(scenario, **options).groups[0].regret
        return regret.upper - regret.lower

    alone = known.free()[0]
    twice = alone.replace({"users": [{"lies": ["free"]}] * 2})
    assert width(alone, fits=2000) < width(twice, fits=2000) < width(twice)


def test_share_gaining_is_that_of_the_closed_form():
    """A normal user gains x² / 20, which exceeds a tolerance of 0.05 when |x| > 1."""
    scenario = known.bounds()[0].replace({"reports.bounds": {}, "tolerance": 0.05})
    (group,) = sl.check(scenario, fits=64_000).groups
    from_the_gain = 0.242 * group.gain.se / 0.05  # the share's slope in the gain
    assert abs(group.share_gaining - 0.3173) <= 3 * np.hypot(from_the_gain, 0.47 / 128_000**0.5)


def test_oversampled_users_need_no_fourth_moment():
    assert not sl.check(known.heavy_tails_and_absolute_cost()[0]).groups[0].approximate


def test_users_too_rare_to_be_sampled_leave_the_truthful_loss_as_the_bound():
    world = {"beta": [1.0] * 15, "n": 200, "new_users": "binary(probability=0.0001)"}
    group = {"lies": ["opt_out"]}
    scenario = sl.Scenario(world=world, statistician={"estimator": "ols"}, users=[group])
    (found,) = sl.check(scenario, fits=2000).groups
    assert found.regret.upper > found.truthful_loss.mean


def test_the_numbers_do_not_depend_on_the_workers_or_the_count():
    scenario = sl.Scenario.load("design1").replace({"world.p": 30, "world.n": 40})
    results = [sl.check(scenario, fits=500, jobs=jobs).to_dict() for jobs in (1, 2, 7)]
    results.append(sl.check(scenario.replace({"users.informed.count": 3}), fits=500).to_dict())
    assert "users.informed.count" in results[-1]["unused_keys"]
    results[-1]["unused_keys"] = results[0]["unused_keys"]
    assert all(result == results[0] for result in results)
    assert sl.check(scenario.replace({"seed": 1}), fits=500).to_dict() != results[0]


@pytest.mark.parametrize("policy", ["cv", "ebic"])
def test_units_change_nothing(policy):
    def scaled(sd, mean, y):
        world = {
            "n": 40,
            "beta": y * np.array([1.0, -0.5, 0.0, 0.3]) / sd,
            "attributes": {"kind": "normal", "sd": sd, "mean": mean, "toeplitz": 0.3},
            "noise": {"kind": "normal", "sd": y},
        }
        scenario = sl.Scenario(
            world=world, statistician={"policy": policy}, reports={"default": "typical"}
        )
        (group,) = sl.check(scenario, fits=320).groups
        gains = [gain.mean for gain in group.lies.values()]
        return np.array([group.stake, group.regret.lower, group.regret.upper, *gains]) / y**2

    plain = scaled(np.ones(4), 0.0, 1.0)
    odd = scaled(np.array([1e-12, 1e9, 1.0, 1.0]), [0.0, 0.0, 0.0, 1e8], 1e-6)
    assert odd == pytest.approx(plain, rel=1e-4)


def test_the_example_is_the_enumerated_best_report():
    example = sl.check("two_point").groups[0].example
    assert (example.truth, example.report) == ({"x1": 1.0}, {"x1": 0.0})
    assert example.ideal == pytest.approx(1.0)


def test_an_own_cost_function_matches_the_built_in_one():
    scenario, regret = known.quadratic_cost()
    own = scenario.replace({"users.*.cost": lambda r, x: 0.1 * np.sum((r - x) ** 2)})
    (group,) = sl.check(own, fits=8000).groups
    assert_near(group.gain, regret)
    assert group.regret.lower <= regret <= group.regret.upper
    assert not own.reloadable


def test_fits_that_do_not_converge_are_counted_across_workers():
    from dataclasses import replace

    from strategiclasso.equilibrium.verdict import judge
    from strategiclasso.runtime import parallel
    from strategiclasso.views.verdict import cautions

    game = known.free()[0].game()

    class Failing:
        is_affine, holds_gil = True, False

        def fit(self, x, y, rng, groups):
            fits = game.experiment.fitter.fit(x, y, rng, groups)
            return replace(fits, converged=np.arange(len(x)) > 0)  # one in each block

    with parallel.workers(2):
        failing = replace(game, experiment=replace(game.experiment, fitter=Failing()))
        (group,) = judge(failing, budget=320)[0].groups
    assert group.unconverged == 32
    assert "32 of 320 fits did not converge" in cautions(group)[0].text


def test_the_share_who_gain_undoes_the_oversampling_of_heavy_tails():
    """A t(3) user gains (|x| / 4 − 0.1)² / 1.25, above 5% of the stake of 3 in the tails."""
    scenario = known.heavy_tails_and_absolute_cost()[0].replace({"tolerance": 0.05})
    exact = 2 * stats.t(3).sf(4 * (0.1 + np.sqrt(1.25 * 0.15)))
    shares = [
        sl.check(scenario.replace({"seed": seed}), fits=16_000).groups[0].share_gaining
        for seed in range(12)
    ]
    assert abs(np.mean(shares) - exact) <= 4 * stats.sem(shares)


def test_a_clear_gain_ends_the_check_early_and_its_bounds_hold():
    scenario, regret = known.free()
    (found,) = sl.check(scenario).groups
    assert (found.verdict, found.fits) == ("not_equilibrium", 256)
    assert found.regret.lower <= regret <= found.regret.upper
