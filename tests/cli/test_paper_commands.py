import json

import pandas as pd
import pytest
from click.testing import CliRunner

import strategiclasso as sl
from strategiclasso.cli.commands import main


def invoke(line, out):
    return CliRunner().invoke(main, [*line.split(), "--out", str(out)], catch_exceptions=False)


def test_reproduce_writes_one_set_of_numbers_everywhere(tmp_path):
    done = invoke("reproduce --designs 3 --n 100,50 --p 100 --repetitions 64", tmp_path)
    tables = pd.read_csv(tmp_path / "tables.csv")
    assert list(tables)[:7] == ["table", "design", "shift", "n", "p", "truth", "report"]
    assert list(tables["table"]) == [7, 7, 8, 8, 9, 9]
    report, latex = ((tmp_path / name).read_text("utf-8") for name in ("report.html", "tables.tex"))
    for shown in (done.stdout, report, latex):
        assert f"{tables['report'][1]:.2f}" in shown
        assert "2766.29" in shown  # the paper's Table 7, at n = p = 100
    assert latex.isascii()
    assert report.count("<img") == 2
    assert "of 6 numbers" in sl.load(tmp_path).plot().get_suptitle()


def test_reproduce_takes_the_common_options_and_a_fraction(tmp_path):
    options = "--exponent 1/8 --c2 1,2 --one-user --seed 3 --set world.noise=normal --json"
    done = invoke(f"reproduce --designs 1 --n 40 --p 25 --repetitions 32 {options}", tmp_path)
    document, saved = json.loads(done.stdout), sl.Scenario.load(tmp_path / "scenario.toml")
    assert document["statistician"] == "lasso:paper(exponent=0.125, c2=[1, 2])"
    assert (document["one_user"], document["tables"][0]["printed_truth"]) == (True, None)
    assert (saved.seed, saved.world.noise.kind) == (3, "normal")


def test_theory_reports_every_part_and_loads_back(tmp_path):
    done = invoke("theory least_squares --fits 32 --sizes 30,60 --policies rate(c=2)", tmp_path)
    result, stacked = sl.load(tmp_path), pd.read_csv(tmp_path / "theory.csv")
    assert stacked.groupby("part").size().to_dict() == {
        name: len(table) for name, table in result.tables.items()
    }
    assert (tmp_path / "report.html").read_text("utf-8").count("<img") == 7
    assert "A2" in done.stdout
    assert done.stdout.split() == repr(result).split()


def test_theory_measures_only_the_parts_asked(tmp_path):
    line = "theory --parts split --lies multiply(factor=2),add(amount=1) --fits 32 --json"
    document = json.loads(invoke(f"{line} --set world.n=50 --seed 1", tmp_path).stdout)
    assert (list(document["parts"]), document["n"]) == (["split"], 50)
    lies = [row["lie"] for row in document["parts"]["split"]]
    assert lies == ["multiply(factor=2)", "add(amount=1)"]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("reproduce --n many", "not a valid integer"),
        ("reproduce --exponent 1/0", "such as 1/16"),
        ("reproduce --designs 0", "designs are 1, 2 and 3"),
        ("theory --parts lamda", "lambda"),
        ("theory --lambdas nan", "positive and finite"),
    ],
)
def test_bad_input_exits_with_2_and_writes_nothing(tmp_path, line, message):
    done = invoke(line, tmp_path / "out")
    assert (done.exit_code, (tmp_path / "out").exists()) == (2, False)
    assert message in done.stderr
