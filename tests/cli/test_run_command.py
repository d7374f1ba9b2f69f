"""`strategiclasso run`: its files, its output and its refusals."""

import json

import pandas as pd
import pytest
from click.testing import CliRunner

import strategiclasso as sl
from strategiclasso.cli.commands import main
from strategiclasso.views import present
from strategiclasso.views.page import Picture


def run(*arguments):
    return CliRunner().invoke(main, ["run", *map(str, arguments)], catch_exceptions=False)


def test_it_writes_its_files_and_its_saved_scenario_repeats_the_run(tmp_path):
    events = 'events=["invasion(round=2)", "sample(round=4, n=80)"]'
    options = ["--set", "rounds=6", "--set", events, "--replicates", 3, "--trace", 1, "--json"]
    done = run("least_squares", *options, "--out", tmp_path)
    document, rounds = json.loads(done.stdout), pd.read_csv(tmp_path / "rounds.csv")
    assert document == json.loads((tmp_path / "verdict.json").read_text())
    assert (document["first_round"]["n"], document["n"], len(document["endings"])) == (30, 80, 3)
    assert {"round", "group", "n", "lambda", "deviation_rate", "loss"} <= {*rounds}
    assert len(rounds) == 3 * 6 * 2
    assert pd.read_csv(tmp_path / "trace.csv")["user"].unique().tolist() == [0, 1000]
    assert (tmp_path / "deviation.png").read_bytes().startswith(b"\x89PNG")
    report = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert "delete cookies" in report
    assert "middle 90%" in report
    loaded = sl.load(tmp_path)
    pd.testing.assert_frame_equal(sl.run(tmp_path / "scenario.toml").rounds, loaded.rounds)
    assert loaded.to_dict() == document


@pytest.mark.parametrize(
    ("name", "verdict", "said"),
    [
        ("posterior_mean", "equilibrium", "Settled at truth: nobody lied in any round"),
        ("two_point", "not_equilibrium", "Settled with lying: 50% of users lied at the end"),
        ("escalation", "not_equilibrium", "Play stopped after round"),
    ],
)
def test_it_says_how_the_run_ended(name, verdict, said):
    text = " ".join(repr(sl.run(name)).split())
    assert said in text
    assert f"Verdict: {verdict}." in text


def test_it_warns_when_users_forecasts_miss_the_gain():
    scenario = sl.Scenario.load("soft_threshold").replace({"rounds": 1, "tolerance": 0.001})
    few = (scenario.replace({"round_fits": 32, "seed": seed}) for seed in range(12))
    assert any("round_fits" in repr(sl.run(each)) for each in few)  # some are lucky
    assert "round_fits" not in repr(sl.run(scenario.replace({"round_fits": 40_000})))


def test_every_figure_of_a_single_round_without_a_lie_can_be_drawn():
    changes = {"rounds": 1, "trace": 0, "users.*.name": "_$x", "users.*.count": 1}
    result = sl.run(sl.Scenario.load("posterior_mean").replace(changes))
    blocks = present.page(result).flat(detail=True)
    figures = [block.draw() for block in blocks if isinstance(block, Picture)]
    assert len(figures) == 4
    assert [text.get_text() for text in figures[0].axes[0].get_legend().texts] == [r" _\$x"]


@pytest.mark.parametrize(
    ("options", "key"),
    [(["--replicates", 0], "replicates"), (["--set", "statistician.growth=1e6"], "growth")],
)
def test_bad_input_exits_with_2_and_writes_nothing(options, key, tmp_path):
    done = run(*options, "--out", tmp_path / "out")
    assert done.exit_code == 2
    assert key in done.stderr
    assert not (tmp_path / "out").exists()
