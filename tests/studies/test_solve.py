"""Rest points against closed forms, and against long runs."""

import json
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner

import strategiclasso as sl
from strategiclasso.cli.commands import main
from strategiclasso.equilibrium.fixed_point import fixed_point, is_stable

CASES = Path(__file__).with_name("rest_points")
EXPECTED = json.loads((CASES / "expected.json").read_text())
UNRAVELS = """
[world]
n = 1000
beta = [1.0]
noise = "normal(sd=0.3)"
[statistician]
policy = "fixed(value=0.08)"
feedback = 1.0
[[users]]
lies = ["free"]
"""


@pytest.mark.parametrize("name", EXPECTED)
def test_a_case_gives_its_closed_form(name):
    scenario = sl.Scenario.load(CASES / f"{name}.toml").replace({"round_fits": 64})
    said = sl.solve(scenario, fits=128).to_dict()
    assert said["stable"] and not said["others"]
    assert said["groups"][0]["regret"]["upper"] < said["groups"][0]["threshold"]
    for key, value in EXPECTED[name].items():
        found = said[key] if key in said else said["groups"][0][key]
        assert found == (value if key == "outcome" else pytest.approx(value, rel=0.03))


def test_without_a_cost_shrinkage_has_no_rest_point(tmp_path):
    changes = {"users.*.cost.quadratic": 0, "round_fits": 32, "world.n": 2000}
    result = sl.solve(sl.Scenario.load(CASES / "shrinkage.toml").replace(changes))
    assert (result.outcome, result.course, result.stable) == ("none_found", "escalating", None)
    assert "grow without limit" in repr(sl.load(result.save(tmp_path)))


def test_a_long_run_ends_at_the_rest_point_that_it_marks():
    changes = {"rounds": 12, "round_fits": 32, "world.n": 2000, "budget": 64}
    played = sl.run(sl.Scenario.load(CASES / "shrinkage.toml").replace(changes))
    (mark,), last = played.rest, played.rounds.tail(6)
    assert mark.loss == pytest.approx(EXPECTED["shrinkage"]["loss"], rel=0.03)
    assert last["loss"].mean() == pytest.approx(mark.loss, abs=4 * last["loss"].sem() + 0.01)
    assert played.survives is False


def test_the_statistician_would_not_commit_if_all_were_honest():
    scenario = sl.Scenario.load(CASES / "committed.toml").replace({"world.n": 2000})
    result = sl.solve(scenario.replace({"round_fits": 32}), fits=32)
    assert result.coefficients_if_all_honest["x1"] == pytest.approx(1, abs=0.02)


@pytest.mark.parametrize(("policy", "survives"), [("fixed(value=0.08)", False), ("bic", True)])
def test_the_gate_fails_where_honesty_unravels(tmp_path, policy, survives):
    (path := tmp_path / "game.toml").write_text(UNRAVELS.replace("fixed(value=0.08)", policy))
    words = ["check", str(path), "--gate", "--json", "--out", tmp_path / "out"]
    said = json.loads((done := CliRunner().invoke(main, words)).stdout)
    assert (said["verdict"], said["survives"]) == ("equilibrium", survives)
    assert done.exit_code == (not survives)


@pytest.mark.parametrize(
    ("slope", "course", "stable"),
    [(0.5, "rest", True), (0.97, "rest", True), (-1.5, "rest", False), (1.02, "escalating", None)],
)
def test_the_iteration_on_a_linear_map(slope, course, stable):
    push = np.random.default_rng(0).normal(size=(50, 2))

    def reply(moves):
        return push + slope * moves

    point = fixed_point(reply, 0 * push, 1e-4)
    assert point.course == course
    if course == "rest":
        assert point.moves == pytest.approx(push / (1 - slope), rel=0.01)
        assert is_stable(reply, point.moves, push, 1.0) == stable
