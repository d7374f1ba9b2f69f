"""The dashboard without a browser: its form, its session, and its refusals."""

import socket
from contextlib import closing
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import strategiclasso as sl
from strategiclasso.scenario.files import bundled, description
from strategiclasso.views.dashboard import charts, server, words
from strategiclasso.views.dashboard.form import FieldError, Form, typed_number
from strategiclasso.views.dashboard.play import labels
from strategiclasso.views.dashboard.session import Offer, Session
from strategiclasso.views.dashboard.trial import Trial
from tests.every_command import small


@pytest.fixture
def session():
    made = Session("mine", Offer(small(rounds=4), ""))
    with closing(made.worker):
        yield made


def played(session, rounds=None, **fields):
    session.edit(**fields)
    session.play(rounds)
    session.worker.wait()
    assert not session.errors and not any(play.problem for play in session.plays)
    return session.current


@pytest.mark.parametrize("name", bundled())
def test_an_untouched_form_leaves_a_scenario_as_it_is(name):
    scenario = sl.Scenario.load(name)
    assert list(Form.of(scenario).scenarios(scenario).values()) == [scenario]
    assert description(name)


def test_each_field_sets_its_key_and_truthful_groups_stay_truthful():
    scenario = sl.Scenario.load("default")
    form = Form(("cv",), "0,3", "1,000", "0.5", "bias", ".1", "bandit", "7")
    keys = {
        "seed": 7,
        "world.n": 1000,
        "statistician.feedback": 0.5,
        "users.strategic.wants": "bias",
        "users.strategic.cost.quadratic": 0.1,
        "users.strategic.behaviour": "bandit",
    }
    assert form.scenarios(scenario) == {
        "cv": scenario.replace(keys | {"statistician.policy": "cv"}),
        "λ = 0.3": scenario.replace(keys | {"statistician.policy": "fixed(value=0.3)"}),
    }


@pytest.mark.parametrize(
    ("field", "text", "message"),
    [
        ("n", "", "type a number"),
        ("n", "2.5", "whole number"),
        ("n", "-3", "should be"),
        ("lam", "-1", "at least 0"),
        ("cost", "1,500", "may be 1.5 or 1500"),
        ("feedback", "2", "should be"),
        ("policies", (), "choose a policy"),
    ],
)
def test_bad_input_is_a_message_at_its_field_without_internal_keys(field, text, message):
    with pytest.raises(FieldError, match=message) as raised:
        replace(Form.of(small()), **{field: text}).scenarios(small())
    assert raised.value.field == field
    assert "world." not in str(raised.value) and "statistician." not in str(raised.value)


@pytest.mark.parametrize(("text", "value"), [("0,3", 0.3), ("0.125", 0.125), (" 1e-3 ", 0.001)])
def test_numbers_are_read_as_they_are_typed(text, value):
    assert typed_number(text) == value


def test_earlier_plays_stay_with_what_differed_until_they_are_removed(session):
    first, _ = played(session, policies=("paper", "ols"))
    played(session, policies=("paper",), n="40")
    assert labels(session.plays) == ["paper, n = 30", "ols, n = 30", "paper, n = 40"]
    assert len({play.colour for play in session.plays}) == 3
    assert charts.rounds_table(session.plays).count("\n") == 1 + 3 * 4
    session.edit(n="many")
    session.play()
    assert list(session.errors) == ["n"] and len(session.plays) == 3
    session.remove(first)
    assert labels(session.plays) == ["ols, n = 30", "paper, n = 40"]


def test_the_downloaded_scenario_repeats_a_play_with_its_events(session, tmp_path):
    (play,) = played(session, 2, feedback="0.3")
    before = play.snapshot.rounds
    session.invade("50%")
    session.switch("ols")
    session.worker.wait()
    (tmp_path / "saved.toml").write_text(play.scenario.to_toml(), encoding="utf-8")
    again = sl.run(tmp_path / "saved.toml").rounds
    pd.testing.assert_frame_equal(again, play.snapshot.rounds, check_dtype=False)
    pd.testing.assert_frame_equal(again[before.columns].head(2), before, check_dtype=False)
    assert again["statistician"].iloc[-1] == "ols" and again["deviation_rate"][2] >= 0.5


def test_the_seed_is_kept_for_another_scenario(session):
    session.edit(seed="7")
    session.choose("two_point")
    assert played(session, 1)[0].scenario.seed == 7


def test_lying_under_an_equilibrium_is_one_story(session):
    session._offers["mine"] = Offer(small(rounds=2, budget=2000, tolerance=0.9), "")
    (play,) = played(session, policies=("ols",))
    session.invade("100")
    session.pause()
    session.play(1)
    session.worker.wait()
    assert play.verdict.verdict == "equilibrium"
    assert "100% lie now, although" in words.story(play).blocks[0].text


def test_a_users_expected_loss_is_that_of_the_closed_form():
    """Least squares on n normal rows without an intercept: σ² ‖r‖² / (n − p − 1) + bias²."""
    world = {"n": 200, "beta": [1.0, 0.5], "attributes": "normal", "noise": "normal"}
    statistician = {"estimator": "ols", "intercept": False}
    game = sl.Scenario(
        world=world, statistician=statistician, users={"cost": {"quadratic": 0.5}}
    ).game()
    trial = Trial.of(game, game.groups[0])
    truth = trial.users.x[0]
    for report in (truth, truth + 1, trial.without_cookies(0)):
        move = report - truth
        expected = report @ report / 197 + (move @ [1, 0.5]) ** 2 + 0.5 * move @ move
        assert trial.outlook(0, report)[1] == pytest.approx(expected, rel=4 * np.sqrt(2 / 400))


def test_a_missing_extra_gives_the_install_command(monkeypatch):
    monkeypatch.setattr(server, "find_spec", lambda name: None)
    with pytest.raises(sl.InputError, match=r"pip install 'strategiclasso\[app\]'"):
        sl.app()


def test_a_port_in_use_is_refused():
    with socket.create_server((server.HOST, 0)) as taken:
        port = taken.getsockname()[1]
        with pytest.raises(sl.InputError, match=f"cannot listen on port {port}"):
            sl.app("two_point", port=port, browser=False)
