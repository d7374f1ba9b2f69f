"""Each bundled scenario of repeated play shows what its opening comment says to look for."""

import runpy

import numpy as np
import pytest

import strategiclasso as sl
from strategiclasso.runtime import parallel
from strategiclasso.scenario.files import bundled
from strategiclasso.simulation.ending import NEAR_TRUTH, ending
from strategiclasso.studies.run import play


def series(name, changes=()):
    """The ending's outcome, and each column with a row a round and a column a group."""
    scenario = sl.Scenario.load(name).replace(dict(changes))
    rounds = play(scenario)
    since = max((event.round for event in scenario.events), default=0)
    return ending(rounds, since).outcome, rounds.pivot(index="round", columns="group")


def script(name):
    return runpy.run_path(str(bundled()["default"].with_name(name)))["main"]


def test_default():
    """A quarter of its fits, to be quick."""
    result = sl.run(sl.Scenario.load("default").replace({"round_fits": 100}))
    rate = result.rounds.query("group == 'strategic'")["deviation_rate"]
    assert rate.max() > 1 / 3
    assert result.ending == "settled_at_truth"
    assert (result.first.verdict, result.last.verdict) == ("not_equilibrium", "equilibrium")


def test_cookies():
    _, table = series("cookies")
    learners, loss = ["reasoning", "trying", "copying"], table["loss"].tail(20).mean()
    assert table["share_opt_out"].loc[10].idxmax() == "reasoning"
    assert (table["share_opt_out"][learners].iloc[-1] > 0.75).all()
    assert (loss[learners] < loss["loyal"] / 2).all()


def test_arms_race():
    outcome, table = series("arms_race")
    assert outcome == "escalating"
    assert table["loss"]["honest"].tail(5).mean() > 1.5 * table["loss"]["honest"].head(2).mean()
    assert series("arms_race", {"statistician.feedback": 0})[0] == "settled_with_lying"


def test_escalation():
    outcome, table = series("escalation")
    growth = np.diff(np.log(table["lie_size"]["users"]))[5:]
    assert outcome == "escalating"
    assert len(table) < 100
    assert 0 < growth.max() < 2 * growth.min()


def test_more_data():
    rate = series("more_data", {"round_fits": 400})[1]["deviation_rate"]
    quick = rate["best-responding"]
    assert quick[14] > 2 * quick[29] > 4 * quick[49]
    assert quick[49] < NEAR_TRUTH
    assert rate["averaging"][49] > 1 / 3


def test_reform():
    outcome, table = series("reform", {"round_fits": 128})
    rate, loss = table["deviation_rate"]["users"], table["loss"]["users"]
    assert min(rate[9], rate[24]) > 0.5
    assert loss[20:25].mean() < loss[5:10].mean() / 2
    assert outcome == "settled_at_truth"


@pytest.mark.parametrize(
    ("name", "expected"),
    [("invasion", "settled_at_truth"), ("stubborn_invaders", "settled_with_lying")],
)
def test_invasions(name, expected):
    outcome, table = series(name)
    rate = table["deviation_rate"]["bayesians"]
    assert not rate[:5].any()
    assert rate[5] >= 0.3
    assert (rate[5:].diff() > 0).any()  # others are drawn in
    assert outcome == expected


def test_dosing():
    _, table = series("dosing")
    for column in ("deviation_rate", "lie_size"):
        assert table[column]["scrupulous"].iloc[-1] < 0.8 * table[column]["informed"].iloc[-1]
    believed, realised = (table[f"{kind}_gain"].mean() for kind in ("believed", "realised"))
    assert realised["mistaken"] < 0.6 * believed["mistaken"]


def test_classroom():
    rate = series("classroom", {"rounds": 1000})[1]["deviation_rate"]
    assert rate["reasoning"][60] == 0.5
    assert rate["learning"][:100].mean() < 0.4 < rate["learning"][900:].mean() < 0.55


def test_the_script_with_its_own_policy():
    with parallel.workers(1):  # processes would take longer to start than to finish
        results = script("own_policy.py")()
    fixed, own = (result.rounds["deviation_rate"].iloc[-1] for result in results.values())
    assert own < fixed / 2


def test_the_script_with_its_own_behaviour():
    assert (
        script("own_behaviour.py")().rounds.query("group == 'sulking'")["realised_gain"].sum() < 0
    )


def test_the_script_with_its_own_cost():
    down, up = script("own_cost.py")()
    assert down > up
