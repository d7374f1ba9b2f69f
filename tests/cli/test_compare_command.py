"""`strategiclasso compare`, its files and its figures."""

import json

import pandas as pd
import pytest
from click.testing import CliRunner

import strategiclasso as sl
from strategiclasso.cli.commands import main
from strategiclasso.views.compare import figures
from strategiclasso.views.figures import png

POLICIES = ["paper", "fixed(value=100)", "post_lasso:ebic(count=20, depth=0.01)", "ols"]
QUICK = ["least_squares", "--fits", "32", "--set", "rounds=2", "--set", "round_fits=32"]


def invoke(*arguments):
    return CliRunner().invoke(main, ["compare", *map(str, arguments)])


def test_the_files_and_the_json_agree(tmp_path):
    listed = "--policies", ",".join(POLICIES[:3]), "--policies", POLICIES[3]
    done = invoke(*QUICK, *listed, "--no-curves", "--no-rounds", "--json", "--out", tmp_path)
    assert done.exit_code == 0, done.output
    document, table = json.loads(done.stdout), pd.read_csv(tmp_path / "compare.csv")
    assert list(table["policy"]) == [name for name in POLICIES for _ in range(2)]
    groups = [group for each in document["contenders"] for group in each["groups"]]
    assert list(table["regret_upper"]) == pytest.approx([g["regret"]["upper"] for g in groups])
    assert set(table["policy"][table["recommended"]]) == {document["recommendation"]["policy"]}
    assert pd.read_csv(tmp_path / "rounds.csv").empty
    assert r"post-Lasso, EBIC" in (tmp_path / "compare.tex").read_text(encoding="utf-8")
    assert (tmp_path / "report.html").read_text(encoding="utf-8").count("<img") == 2


def test_a_senseless_pair_exits_with_2_and_writes_nothing(tmp_path):
    done = invoke(*QUICK, "--policies", "cv,ridge:ebic", "--out", tmp_path / "out")
    assert done.exit_code == 2
    assert "contender 'ridge:ebic'" in done.stderr
    assert not (tmp_path / "out").exists()


@pytest.fixture(scope="module")
def awkward():
    users = {"name": "$a_b$", "count": 20, "lies": "scale"}
    world = {"n": 30, "beta": [1.0, 0.5, 0.0]}
    scenario = sl.Scenario(rounds=2, round_fits=32, world=world, users=users)
    names = ["<script>$\\x$", "_hidden", "=1+1 " + "long " * 20]
    return sl.compare(scenario, dict(zip(names, POLICIES, strict=False)), fits=32)


def test_a_contender_has_one_colour_and_no_label_is_clipped(awkward):
    colours = []
    for draw in (figures.frontier, figures.along_lambda, figures.deviations):
        figure = draw(awkward, "$a_b$")
        png(figure)
        drawn = figure.get_tightbbox()
        assert figure.bbox_inches.contains(*drawn.min)
        assert figure.bbox_inches.contains(*drawn.max)
        marked = [line for line in figure.legends[0].legend_handles if line.get_marker() != "None"]
        colours.append({line.get_marker(): line.get_color() for line in marked})
    assert colours[0] == colours[1] == colours[2]
    assert len(set(colours[0].values())) == 3


def test_names_stay_text(awkward, tmp_path):
    awkward.save(tmp_path)
    assert "<script>" not in (tmp_path / "report.html").read_text(encoding="utf-8")
    assert "\n'=1+1" in (tmp_path / "compare.csv").read_text(encoding="utf-8")
    assert r"\$\textbackslash{}x\$" in (tmp_path / "compare.tex").read_text(encoding="utf-8")
