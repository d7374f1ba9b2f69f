"""The Mesa model: its idioms, its events, its record and its limits."""

import gc
import pickle
import weakref

import mesa
import numpy as np
import pandas as pd
import pytest

import strategiclasso as sl
from strategiclasso.simulation import cohort
from strategiclasso.strategies.behaviours import Behaviour
from strategiclasso.studies.run import play

SMALL = sl.Scenario(
    rounds=6,
    round_fits=64,
    world={"n": 30, "beta": [2.0, -1.0, 0.0]},
    statistician={"policy": "fixed(value=0.6)"},
    users=[
        {"name": "honest", "count": 40, "behaviour": "truthful"},
        {"name": "strategic", "count": 60, "revise": 0.5, "cost": {"quadratic": 0.05}},
    ],
)
MIXED = SMALL.replace(
    {
        "users": [{"name": name, "behaviour": name, "count": 30} for name in Behaviour.kinds()],
        "statistician.feedback": 0.5,
        "events": ["invasion(round=1)", "policy(round=4, policy=cv)"],
    }
)


def stepped(scenario, steps, **options):
    model = sl.Model(scenario, **options)
    for _ in range(steps):
        model.step()
    return model


def test_a_model_pickled_in_mid_run_continues_identically():
    model = stepped(MIXED, 3)
    copy = pickle.loads(pickle.dumps(model))
    for each in (model, copy):
        each.run_model()
    assert copy.round == 6
    pd.testing.assert_frame_equal(model.rounds, copy.rounds, check_exact=True)
    np.testing.assert_array_equal(model.population.reports, copy.population.reports)


@pytest.mark.parametrize("changes", [{"replicates": 3}, {"users.best_response.count": 60_000}])
def test_the_numbers_do_not_depend_on_the_jobs(changes):
    scenario = MIXED.replace(changes | {"rounds": 3})
    pd.testing.assert_frame_equal(play(scenario, jobs=1), play(scenario, jobs=7), check_exact=True)


def test_replicates_differ_and_the_first_is_the_single_run():
    rounds = play(SMALL.replace({"replicates": 2}))
    first, second = (rows for _, rows in rounds.groupby("replicate"))
    pd.testing.assert_frame_equal(first, play(SMALL))
    assert not np.isin(first["loss"], second["loss"]).any()


def test_mesas_idioms_agree_with_the_record():
    model = stepped(SMALL, 4)
    users = model.agents.select(agent_type=sl.User)
    last = model.rounds.tail(2).set_index("group")
    assert list(model.agents_by_type[sl.Statistician]) == [model.statistician]
    assert len(users.select(lambda user: user.lying)) == round(100 * model.deviation_rate) > 0
    assert users.groupby("group").agg("loss", np.mean) == pytest.approx(last["loss"].to_dict())
    series = model.datacollector.get_model_vars_dataframe()
    assert list(series["round"]) == [0, 1, 2, 3]
    assert series["deviation_rate"].iloc[-1] == model.deviation_rate


def test_the_record_is_what_a_loop_over_the_users_gives():
    model = stepped(SMALL.replace({"world.attributes": "normal(mean=3, sd=[1, 2, 4])"}), 4)
    row, fit, scale = model.rounds.iloc[-1], model.statistician, np.array([1, 2, 4])
    held_out, people = model.cohorts[1].forecast.split.held_out, []
    for user in model.users[40:]:
        ideal, move = user.attributes @ [2, -1, 0], (user.report - user.attributes) / scale
        z, cost = np.append((user.attributes - 3) / scale, 1), 0.05 * move @ move
        loss = (user.report @ fit.coef + fit.intercept - ideal) ** 2 + cost
        truthful = (user.attributes @ fit.coef + fit.intercept - ideal) ** 2
        believed = -move @ held_out.curvature @ move - 2 * move @ held_out.cross @ z - cost
        people.append((user.lie, np.linalg.norm(move), loss, truthful - loss, believed, cost))
    columns = ["lie", "lie_size", "loss", "realised_gain", "believed_gain", "cost"]
    people = pd.DataFrame(people, columns=columns)
    liars, honest = people[people["lie"] != "truth"], people[people["lie"] == "truth"]
    expected = people[columns[2:]].mean().to_dict() | {
        "deviation_rate": len(liars) / 60,
        "lie_size": liars["lie_size"].mean(),
        "liar_loss": liars["loss"].mean(),
        "honest_loss": honest["loss"].mean(),
        "share_free": (people["lie"] == "free").mean(),
        "estimation_error": np.linalg.norm((fit.coef - [2, -1, 0]) * scale),
    }
    assert row[list(expected)].to_dict() == pytest.approx(expected)
    assert row.filter(like="share_").sum() == pytest.approx(row["deviation_rate"])


class Contrarian(sl.User):
    def step(self):
        if self.group == "honest":
            self.report = -self.attributes


def test_a_subclass_of_user_may_set_her_report_within_the_limits():
    model = stepped(SMALL.replace({"reports.locked": ["x1"]}), 1, user_class=Contrarian)
    user = model.users[0]
    np.testing.assert_array_equal(user.report, user.attributes * [1, -1, -1])
    assert model.rounds["share_other"].tolist() == [1.0, 0.0]
    with pytest.raises(sl.InputError, match="not finite"):
        user.report = [np.nan, 0, 0]


def test_events_change_the_sample_and_the_statistician_in_their_rounds():
    events = ["sample(round=2, n=100)", "policy(round=3, estimator=ols)"]
    rounds = play(SMALL.replace({"events": events, "statistician.growth": 5}))[::2]
    assert rounds["n"].tolist() == [30, 35, 100, 105, 110, 115]
    assert rounds["statistician"].tolist() == ["lasso:fixed(value=0.6)"] * 3 + ["ols"] * 3
    assert rounds["lambda"].isna().tolist() == [False] * 3 + [True] * 3


def test_an_invasion_takes_its_share_of_its_group():
    events = ["invasion(round=2, share=0.25, group=honest, lie=shift, amount=2)"]
    model = stepped(SMALL.replace({"events": events}), 3)
    assert model.rounds["share_shift"].tolist() == [0, 0, 0, 0, 0.25, 0]
    invader = next(user for user in model.users if user.lie == "shift")
    np.testing.assert_allclose(invader.report, invader.attributes + 2)


def test_users_differ_in_effort_and_lie_only_where_the_gain_exceeds_it():
    scenario = SMALL.replace({"users.strategic.effort": [0.0, 0.3], "users.*.revise": 1.0})
    model = stepped(scenario, 1)
    eager = stepped(scenario.replace({"users.strategic.effort": 0.0}), 1)
    held_out, stake = eager.cohorts[1].forecast.split.held_out, 5.0
    efforts = np.array([user.effort for user in model.users[40:]]) / stake
    assert 0 <= efforts.min() < 0.1 < 0.2 < efforts.max() <= 0.3
    for user, twin in zip(model.users[40:], eager.users[40:], strict=True):
        move, z = twin.report - twin.attributes, np.append(twin.attributes, 1)
        gain = -move @ (held_out.curvature @ move + 2 * held_out.cross @ z + 0.05 * move)
        assert user.lying == (gain > user.effort)


@pytest.mark.parametrize(
    ("changes", "games", "simulations"),
    [
        ({}, 1, 1),
        ({"users.honest.prior": "noisy"}, 1, 2),
        ({"statistician.growth": 1}, 6, 6),
        ({"statistician.feedback": 1.0, "users.*.behaviour": "truthful"}, 1, 1),
        ({"statistician.feedback": 1.0}, 1, 6),
        ({"events": ["sample(round=2, n=50)", "sample(round=4, n=30)"]}, 2, 3),
        ({"replicates": 3}, 1, 3),
    ],
)
def test_nothing_is_assembled_or_simulated_twice(changes, games, simulations, monkeypatch):
    calls = []

    def counting(function):
        return lambda *given: calls.append(function.__name__) or function(*given)

    scenario = SMALL.replace(changes)
    monkeypatch.setattr(cohort, "simulate_forecast", counting(cohort.simulate_forecast))
    monkeypatch.setattr(sl.Scenario, "game", counting(sl.Scenario.game))
    play(scenario)
    assert (calls.count("game"), calls.count("simulate_forecast")) == (games, simulations)


def test_chosen_users_are_traced():
    model = stepped(
        SMALL.replace({"trace": [99, 3], "users.*.revise": 1.0, "users.*.effort": 0}), 2
    )
    traces, user = model.traces, model.users[99]
    assert traces[["round", "user"]].to_numpy().tolist() == [[0, 3], [0, 99], [1, 3], [1, 99]]
    assert traces["loss"].iloc[-1] == user.loss
    assert f"x1: {user.attributes[0]:.4g} -> {user.report[0]:.4g}" in traces["changes"].iloc[-1]


def test_closing_releases_the_users_and_keeps_the_record():
    model = stepped(SMALL, 2)
    reports, user = weakref.ref(model.population.reports), weakref.ref(model.users[0])
    model.close()
    gc.collect()
    assert reports() is None
    assert user() is None
    assert len(model.rounds) == 4


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"statistician.growth": 300_000}, "statistician.growth, in round 4: a sample of"),
        ({"events": ["sample(round=5, n=2000000)"]}, r"events\[0\], in round 5: a sample of"),
        ({"events": ["policy(estimator=ridge, policy=rate)"]}, r"events\[0\].*does not suit"),
        ({"events": ["policy(round=1)"]}, r"events\[0\]: a policy event needs"),
        ({"events": ["invasion(group=honset)"]}, r"events\[0\].group.*'honest'"),
        ({"events": ["invasion(share=2)"]}, r"events\[0\].share"),
        ({"users.*.count": 3_000_000}, "users.count: 6,000,000 users"),
        ({"world.beta": [1.0] * 200, "users.*.count": 600_000}, "users × attributes"),
        ({"users.honest.effort": [0.2, 0.1]}, r"effort: should be one number or \[lowest"),
        ({"users.honest.behaviour": "bandits"}, "did you mean 'bandit'"),
        ({"trace": [100]}, "trace: the users are numbered 0 to 99"),
        ({"rounds": 10_000, "replicates": 1000}, "rounds × replicates × groups"),
    ],
)
def test_what_cannot_be_played_is_refused_before_the_first_round(changes, message):
    with pytest.raises(sl.InputError, match=message):
        sl.Model(SMALL.replace(changes))


def test_mesas_seeding_gives_plays_that_differ_and_repeat():
    scenario = sl.Scenario.load("least_squares").replace({"rounds": 2, "round_fits": 32})

    def losses(**seeding):
        rows = mesa.batch_run(sl.Model, {"scenario": [scenario]}, display_progress=False, **seeding)
        return [row["loss"] for row in rows]

    seeded = losses(rng=[1, 2, 1])
    assert seeded[0] == seeded[2] != seeded[1]
    assert len(set(losses(rng=[None] * 3))) == 3
    own, same = sl.Model(scenario.replace({"seed": 2})), sl.Model(scenario, rng=2)
    assert own.users[0].ideal == same.users[0].ideal
