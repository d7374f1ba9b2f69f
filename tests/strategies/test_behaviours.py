"""The contract of every behaviour, what sets each apart, and behaviours of one's own."""

import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import strategiclasso as sl
from strategiclasso.studies.run import play

MANUAL = Path(__file__).parents[2] / "docs" / "rounds.md"
every_behaviour = pytest.mark.parametrize("name", sl.Behaviour.kinds())


def game(behaviour, *, units=(1.0, 1.0, 1.0), outcome=1.0, **tables):
    """The behaviour beside best-responders, so that imitators have somebody to copy."""
    units = np.array(units)
    return sl.Scenario(
        rounds=8,
        round_fits=128,
        world={
            "n": 30,
            "beta": outcome * np.array([2.0, -1.0, 0.5]) / units,
            "attributes": {"kind": "normal", "sd": units},
            "noise": {"kind": "normal", "sd": outcome},
        },
        statistician={"policy": "fraction(value=0.4)", "feedback": 0.2},
        users=[
            {"name": "tested", "behaviour": behaviour, "count": 60, "revise": 0.6},
            {"name": "others", "count": 60, "revise": 0.6},
        ],
        **tables,
    )


def played(scenario):
    model = sl.Model(scenario)
    model.run_model()
    return model


@every_behaviour
def test_it_is_seeded(name):
    scenario = game(name).replace({"rounds": 3})
    pd.testing.assert_frame_equal(play(scenario), play(scenario), check_exact=True)
    assert not play(scenario).equals(play(scenario.replace({"seed": 1})))


@every_behaviour
def test_it_is_picklable_and_documented(name):
    behaviour = sl.Behaviour.parse(name)
    assert pickle.loads(pickle.dumps(behaviour)) == behaviour
    assert f"| `{name}` |" in MANUAL.read_text(encoding="utf-8")
    assert behaviour.summary().endswith(".")


@every_behaviour
def test_it_is_free_of_units(name):
    assert sl.Behaviour.parse(name).unit_free
    usual, other = play(game(name)), play(game(name, units=(1e-12, 1.0, 1e9), outcome=1e-6))
    assert usual.query("group == 'tested'")["deviation_rate"].any() == (name != "truthful")
    np.testing.assert_array_equal(usual["deviation_rate"], other["deviation_rate"])
    np.testing.assert_allclose(usual["lie_size"], other["lie_size"], rtol=1e-4)
    np.testing.assert_allclose(usual["loss"], other["loss"] * 1e12, rtol=1e-4)


@every_behaviour
def test_it_keeps_within_the_limits_on_reports(name):
    scenario = game(name, reports={"locked": ["x2"], "bounds": {"x1": [-1.5, 2.0]}})
    population = played(scenario.replace({"rounds": 4})).population
    liars = population.lie_size > 0
    np.testing.assert_array_equal(population.reports[:, 1], population.x[:, 1])
    assert -1.5 <= population.reports[liars, 0].min() <= population.reports[liars, 0].max() <= 2
    np.testing.assert_array_equal(population.reports[~liars], population.x[~liars])


@every_behaviour
def test_it_reports_only_levels_and_ranges_that_a_table_has(name, tmp_path):
    rng = np.random.default_rng(0)
    rows = pd.DataFrame({"age": rng.uniform(20, 60, 80), "job": rng.choice(list("abc"), 80)})
    rows["pay"] = rows["age"] / 10 + 2 * (rows["job"] == "b") + rng.normal(size=80)
    rows.to_csv(tmp_path / "pay.csv", index=False)
    table = {"table": {"path": str(tmp_path / "pay.csv"), "target": "pay"}}
    model = played(game(name).replace({"world": table, "rounds": 4}))
    (age, job), reports = model.world.fields, model.population.reports
    assert model.deviation_rate > 0
    assert {*map(tuple, reports[:, job.columns])} <= {*map(tuple, job.levels)}
    assert 20 <= reports[:, age.columns].min() <= reports[:, age.columns].max() <= 60


def test_fictitious_play_answers_the_mean_of_the_rounds():
    """Without noise β̂ is 1/2 in rounds 0 to 2 and then 1, so the best factor is Σβ̂ / Σβ̂²."""
    model = played(
        sl.Scenario.load("soft_threshold").replace(
            {
                "rounds": 5,
                "world.noise": "normal(sd=0)",
                "statistician.policy.value": 0.5,
                "users": {"behaviour": "fictitious", "revise": 1.0, "count": 2, "lies": ["scale"]},
                "events": ["policy(round=3, policy=fixed(value=0))"],
            }
        )
    )
    factor = (3 * 0.5 + 2) / (3 * 0.25 + 2)
    np.testing.assert_allclose(model.population.reports, factor * model.population.x, rtol=1e-2)


def imitators(lies, policy):
    """Without noise, doubling is the perfect answer to a λ that halves β̂."""
    return sl.Scenario.load("soft_threshold").replace(
        {
            "rounds": 40,
            "world.noise": "normal(sd=0)",
            "statistician.policy.value": policy,
            "users": {"behaviour": "imitate(peers=1)", "revise": 1.0, "count": 100, "lies": lies},
            "events": ["invasion(share=0.1, lie=scale, amount=2)"],
        }
    )


def test_imitators_take_over_a_lie_that_pays_and_apply_it_to_their_own_attributes():
    population = played(imitators(["scale"], 0.5)).population
    np.testing.assert_allclose(population.reports, 2 * population.x)


def test_imitators_drop_a_lie_that_loses_and_copy_none_outside_their_families():
    assert played(imitators(["scale"], 0.0)).deviation_rate == 0
    assert played(imitators(["opt_out"], 0.5)).deviation_rate == 0.1


def test_a_bandit_is_not_credited_with_a_lie_that_an_invasion_put_in_her_mouth():
    """The truth is perfect here. Charged with the invasion's loss, it would lose to opting out."""
    bandits = {"behaviour": "bandit(patience=1)", "revise": 1.0, "count": 200, "lies": ["opt_out"]}
    changes = {"users": bandits, "events": ["invasion(round=10, share=1, amount=1000)"]}
    chance = 1 / 40 / 2  # of a trial of opting out in the last round
    rate = played(imitators(["scale"], 0.0).replace(changes)).deviation_rate
    assert rate <= chance + 4 * np.sqrt(chance / 200)


class Returning(sl.Behaviour):
    value: object = None

    def revise(self, turn):
        return self.value(turn)


def test_a_behaviour_of_ones_own_plays_and_is_not_reloadable():
    scenario = game(Returning(value=lambda turn: turn.x + 0.5))
    model = played(scenario.replace({"rounds": 1, "users.tested.revise": 1.0}))
    np.testing.assert_array_equal(model.population.reports[:60], model.population.x[:60] + 0.5)
    assert model.rounds["share_other"].tolist() == [1.0, 0.0]
    assert not scenario.reloadable


@pytest.mark.parametrize(
    ("behaviour", "message"),
    [
        (Returning(value=lambda turn: None), "should give numbers in the shape"),
        (Returning(value=lambda turn: turn.x[0]), "should give numbers in the shape"),
        (Returning(value=lambda turn: turn.x * np.nan), "not finite"),
        (sl.Behaviour(), r"should define revise\(turn\)"),
    ],
)
def test_a_faulty_behaviour_gets_a_message(behaviour, message):
    with pytest.raises(sl.InputError, match=message):
        play(game(behaviour))
