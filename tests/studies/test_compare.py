"""`compare`: its field, its pairing and its recommendation."""

import re
import tomllib
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LinearRegression, Ridge
from sklearn.tree import DecisionTreeRegressor

import strategiclasso as sl
from strategiclasso.response.estimate import Estimate
from strategiclasso.studies.compare import study
from strategiclasso.studies.compare.contenders import default_contenders, named_contenders
from strategiclasso.studies.compare.recommendation import recommend


def small(**changes):
    return sl.Scenario(
        rounds=3,
        round_fits=32,
        world={"n": 30, "beta": [1.0, 0.5, 0.0]},
        users={"count": 20, "prior": "gaussian", "lies": "free"},
    ).replace(changes)


def verdicts_only(scenario, policies, fits=64):
    return sl.compare(scenario, policies, fits=fits, rounds=False, curves=False, jobs=1)


def labels(field):
    return [each.statistician.label for each in field.values()]


class Tenth(sl.Policy):
    def choose(self, samples):
        return samples.lambda_max / 10


@pytest.mark.parametrize(
    ("own", "typed", "meant"),
    [
        ({}, "cv", "lasso:cv"),
        ({}, "fixed(value=0.1)", "lasso:fixed(value=0.1)"),
        ({}, " Post-Lasso : ebic ", "post_lasso:ebic"),
        ({}, "ols", "ols"),
        ({}, "ridge", "ridge:cv"),
        ({"policy": "bic"}, "post_lasso", "post_lasso:bic"),
        ({"estimator": "ridge"}, "bic", "ridge:bic"),
        ({"estimator": "ols"}, "cv", "lasso:cv"),
        ({}, "proxy", "proxy:lasso:paper"),
        ({}, "proxy(prior=sparse, fits=99):ols", "proxy(prior=sparse, fits=99):ols"),
        ({"proxy": {"fits": 99}}, "proxy:cv", "proxy(fits=99):lasso:cv"),
        ({"proxy": True}, "cv", "lasso:cv"),
    ],
)
def test_what_a_contender_leaves_out_comes_from_the_scenario(own, typed, meant):
    field = named_contenders(small(statistician=own), typed)
    assert (list(field), labels(field)) == ([typed.strip()], [meant])


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        ("ols:cv", "'ols' has no λ for 'cv'"),
        ("ridge:paper", "'paper' is a rule for the Lasso and does not suit the estimator 'ridge'"),
        ("cv:paper", "each a policy"),
        ("cvv", "did you mean 'cv'"),
        ("fixed", "contender 'fixed': value: this option is required"),
        ("bic", "listed twice"),
        ("proxy(prior=informed)", "depends on the true β"),
        ((Ridge(), "cv"), "'Ridge' has no λ for 'cv'"),
        (("proxy", DecisionTreeRegressor()), "affine in the reports"),
        (Ridge, "pass an instance"),
        (3, "expected a name"),
        ((), "names no policy"),
    ],
)
def test_a_senseless_contender_is_refused_before_any_work(entry, message, monkeypatch):
    monkeypatch.setattr(study, "judge_paired", lambda *_, **__: pytest.fail("work began"))
    with pytest.raises(sl.InputError, match=message):
        sl.compare(small(), ["bic", entry])


def test_the_usual_field_starts_with_the_scenarios_own_and_suits_its_size():
    assert labels(default_contenders(small(**{"statistician.policy": "bic"})))[:2] == [
        "lasso:bic",
        "lasso:paper",
    ]
    assert "ols" in default_contenders(small())
    assert "ols" not in default_contenders(small(world={"n": 50, "p": 100}))
    assert list(default_contenders(sl.Scenario.load("two_point"))) == ["fixed(value=0.5)", "ols"]
    assert list(default_contenders(sl.Scenario.load("proxy")))[:2] == ["proxy:paper", "paper"]


def test_on_a_table_the_usual_field_is_free_of_units_and_others_are_labelled(tmp_path):
    rows = np.random.default_rng(0).normal(size=(60, 4))
    rows[:, 3] += 2 * rows[:, 0]
    pd.DataFrame(rows, columns=list("abcy")).to_csv(tmp_path / "t.csv", index=False)
    table = {"path": str(tmp_path / "t.csv"), "target": "y"}
    scenario = sl.Scenario(world={"table": table}, users={"lies": "scale"})
    field = default_contenders(scenario).values()
    assert len(field) > 5
    assert all(part.unit_free for each in field for part in each.statistician.parts)
    text = repr(verdicts_only(scenario, "paper,ebic"))
    assert "paper (units)" in text
    assert "ebic (units)" not in text


def test_three_ways_to_fit_least_squares_see_the_same_samples():
    result = verdicts_only(small(), ["ols", "fixed(value=0)", LinearRegression()], fits=32)
    ols, *others = (each.loss.blocks for each in result.contenders)
    np.testing.assert_allclose(others, [ols, ols], rtol=1e-5)


def test_all_contenders_and_groups_get_as_many_fits_as_the_slowest_verdict_needs():
    """Least squares leaves a regret of p v² / (1 + v), which the tolerance is set just above."""
    error = 1 / (30 - 3 - 1)
    regret_over_stake = error**2 / (1 + error)
    users = [{"prior": "gaussian", "lies": "free"}, {"prior": "gaussian(sd=3)", "lies": "scale"}]
    changes = {"tolerance": 1.1 * regret_over_stake, "statistician.intercept": False}
    scenario = small(users=users, **changes)
    assert sl.check(scenario).fits <= 2000
    result = verdicts_only(scenario, "paper,ols", fits=None)
    assert [each.judgement.verdict for each in result.contenders] == [
        "not_equilibrium",
        "equilibrium",
    ]
    assert set(result.table["fits"]) == {result.fits}
    assert result.fits > 2000
    ols = result.contenders[1].judgement.groups[0]
    assert ols.regret.lower <= 3 * regret_over_stake <= ols.regret.upper


def test_paired_intervals_are_narrower_than_separate_ones():
    table = verdicts_only(small(), "fixed(value=0.05),fixed(value=0.06)", fits=320).table
    other = table[~table["recommended"]].iloc[0]
    assert other["loss_difference"] == pytest.approx(
        other["truthful_loss"] - table["truthful_loss"][table["recommended"]].item()
    )
    assert other["loss_difference_upper"] - other["loss_difference"] < other["truthful_loss_se"]


@pytest.mark.parametrize(
    "typed", ["post_lasso:ebic", "ols", "cv(folds=3)", "proxy(prior=sparse(sd=2), fits=64):bic"]
)
def test_the_printed_lines_reproduce_the_contender(typed):
    scenario = small(**{"statistician.intercept": False, "statistician.proxy": {"fits": 40}})
    result = verdicts_only(scenario, [typed])
    printed = repr(result).partition("[statistician] table:")[2]
    printed = re.split(r"\n\n(?!\[)", printed)[0]
    adopted = sl.Scenario(**tomllib.loads(scenario.to_toml()) | tomllib.loads(printed))
    ours, again = result.contenders[0].judgement.groups[0], sl.check(adopted, fits=64).groups[0]
    assert (again.truthful_loss, again.regret) == (ours.truthful_loss, ours.regret)


def test_python_objects_are_named_and_have_no_lines():
    entries = [Tenth(), Tenth(), ("post_lasso", Tenth()), Ridge(alpha=2), "bic"]
    assert list(named_contenders(small(), entries)) == [
        *("Tenth", "Tenth #2", "post_lasso:Tenth", "Ridge(alpha=2)", "bic")
    ]
    result = verdicts_only(small(), {"mine": Tenth()})
    assert (result.contenders[0].name, result.contenders[0].lines) == ("mine", None)
    assert "A file cannot hold a Python object" in repr(result)


def test_a_useless_model_is_never_recommended():
    scenario = small(**{"users.*.prior": "informed"})
    result = verdicts_only(scenario, "fixed(value=100),fixed(value=0.3)", fits=2000)
    assert result.contenders[0].judgement.verdict == "equilibrium"
    assert result.recommendation.choice.name == "fixed(value=0.3)"
    assert not result.recommendation.certified
    noisy = verdicts_only(scenario.replace({"world.noise.sd": 30}), "fixed(value=1000),ols")
    assert noisy.contenders[1].judgement.groups[0].worse_than_constant
    assert noisy.recommendation is None
    assert "No recommendation" in repr(noisy)


@pytest.fixture(scope="module")
def made_up():
    (real,) = verdicts_only(small(), "ols").contenders

    def contender(name, verdict, loss, gain, *, wobble=0.0, current=False):
        noise = wobble * np.resize([1, -1], 16)
        figures = {"squared_error": Estimate.of(loss + noise), "gain": Estimate.of(gain + noise)}
        found = replace(real.judgement.groups[0], verdict=verdict, **figures)
        judgement = replace(real.judgement, verdict=verdict, groups=(found,))
        return replace(real, name=name, judgement=judgement, current=current)

    return contender


def test_the_rule(made_up):
    accurate = made_up("accurate", "not_equilibrium", 0.1, 0.09)
    honest = made_up("honest", "undecided", 0.5, 0.05)
    about_as_honest = made_up("about as honest", "undecided", 0.3, 0.051, wobble=0.02)
    certified = made_up("certified", "equilibrium", 0.6, 0.02)
    coarse = made_up("coarse", "equilibrium", 0.9, 0.0)
    own = made_up("own", "equilibrium", 0.601, 0.02, wobble=0.02, current=True)
    assert recommend([accurate, honest]).choice is honest
    assert recommend([accurate, honest, about_as_honest]).choice is about_as_honest
    best = recommend([accurate, coarse, honest, certified])
    assert (best.choice, best.most_accurate, best.change) == (certified, accurate, None)
    assert best.cost.mean == pytest.approx(0.5)
    assert recommend([certified, own]).choice is own


def test_an_undecided_statistician_gives_way_only_to_a_better_one(made_up):
    own = made_up("own", "undecided", 0.4, 0.005, current=True)
    coarser = made_up("coarser", "undecided", 0.5, 0.0)
    more_lying = made_up("more lying", "undecided", 0.3, 0.009)
    better = made_up("better", "undecided", 0.35, 0.004)
    assert recommend([own, coarser, more_lying]).choice is own
    assert recommend([own, coarser, more_lying, better]).choice is better


def test_where_lying_pays_under_all_the_least_gain_wins(made_up):
    accurate = made_up("accurate", "not_equilibrium", 0.1, 0.09)
    least = made_up("least", "not_equilibrium", 0.5, 0.05)
    about_as_little = made_up("about as little", "not_equilibrium", 0.3, 0.051, wobble=0.02)
    assert recommend([accurate, least]).choice is least
    assert recommend([accurate, least, about_as_little]).choice is about_as_little


def test_curves_and_rounds_are_those_of_check_and_run():
    scenario = small(replicates=2, round_fits=512)
    result = sl.compare(scenario, "paper,ols", fits=64)
    assert set(result.curves["estimator"]) == {"lasso"}
    point = result.curves.iloc[7]
    fixed = scenario.replace({"statistician.policy": {"kind": "fixed", "value": point["lambda"]}})
    found = sl.check(fixed, fits=64).groups[0]
    assert point["squared_error"] == pytest.approx(found.truthful_loss.mean, rel=1e-5)
    assert point["regret_upper"] == pytest.approx(found.regret.upper, rel=1e-4)
    rounds = sl.run(scenario.replace({"budget": 32})).rounds
    last = rounds["deviation_rate"][rounds["round"] == 2].mean()
    assert result.table["deviation_rate"][0] == last > 0


def test_an_event_does_not_replace_a_contender():
    events = [{"kind": "policy", "round": 1, "policy": "bic"}]
    rounds = sl.compare(small(events=events), "paper", fits=32, curves=False).rounds
    assert set(rounds["statistician"]) == {"lasso:paper"}
