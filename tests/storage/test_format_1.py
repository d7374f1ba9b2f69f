"""What release 0.1.0 saved, in `format_1/`, still opens whole. It is never written again."""

import json
import math
import shutil
from pathlib import Path

import pytest

import strategiclasso as sl
from strategiclasso.storage.results import dumps

FOLDERS = Path(__file__).with_name("format_1")


def saved_by(command):
    return json.loads((FOLDERS / command / "result.json").read_text())


def load_edited(command, saved, tmp_path):
    shutil.copy(FOLDERS / command / "manifest.json", tmp_path)
    (tmp_path / "result.json").write_text(json.dumps(saved))
    return sl.load(tmp_path)


def assert_kept(old, new):
    """Everything in `old` is in `new`, which may have more keys, options and columns."""
    if isinstance(old, dict) and "$columns" in old:
        columns = {name: cells for name, _, cells in new["$columns"]}
        assert_kept({name: cells for name, _, cells in old["$columns"]}, columns)
    elif isinstance(old, dict):
        for key in old:
            assert_kept(old[key], new["holds_every_report" if key == "everything" else key])
    elif isinstance(old, list):
        for pair in zip(old, new, strict=True):
            assert_kept(*pair)
    else:
        assert old == (new["kind"] if isinstance(new, dict) else new)


@pytest.mark.parametrize(
    "command", sorted(path.parent.name for path in FOLDERS.glob("*/result.json"))
)
def test_a_folder_opens_with_every_value_that_it_holds(command):
    loaded = sl.load(FOLDERS / command)
    assert loaded.command == command
    assert loaded.plot().axes and repr(loaded)
    assert_kept(saved_by(command), json.loads(dumps(loaded)))
    if loaded.scenario.reloadable:
        assert sl.Scenario.load(FOLDERS / command / "scenario.toml") == loaded.scenario


def test_values_reach_the_fields_that_mean_them():
    (old,), (found,) = saved_by("check")["groups"], sl.load(FOLDERS / "check").groups
    assert (found.regret.lower, found.regret.upper) == (
        old["regret"]["lower"],
        old["regret"]["upper"],
    )
    assert (found.stake, found.fits, found.lam, found.size) == (1.25, 64, old["lam"], old["size"])
    blocks = old["truthful_loss"]["blocks"]
    assert found.truthful_loss.mean == pytest.approx(math.fsum(blocks) / len(blocks))
    assert found.example.report == old["example"]["report"]
    audited = sl.load(FOLDERS / "audit")
    assert (audited.target, audited.rows, audited.scenario.budget) == ("spend", 60, 16_000)
    assert (audited.references[0].size, audited.references[0].noise) == (2, 0.9702694832539074)
    assert list(audited.fields["field"]) == ["age", "town"]
    assert list(sl.load(FOLDERS / "sweep").table["world.n"]) == [20, 30, 40]
    assert sl.load(FOLDERS / "reproduce").tables["report"][0] == 565.2889734510966


def test_decisions_are_those_that_the_release_printed():
    checked, played, compared, audited = (
        sl.load(FOLDERS / command) for command in ("check", "run", "compare", "audit")
    )
    assert (checked.verdict, checked.passes_gate) == ("not_equilibrium", False)
    assert (played.verdict, played.ending) == ("not_equilibrium", "unsettled")
    assert [each.judgement.useful for each in compared.contenders] == [False, True]
    best, (paper, ols) = compared.recommendation, compared.contenders
    assert best.choice is best.most_accurate is ols and best.current is paper
    assert best.change.mean == pytest.approx(-1.0306993370791189)
    assert (audited.verdict, audited.passes_gate) == ("undecided", False)
    assert (audited.recommended, audited.anatomy.verify) == ("lasso:ebic", None)


@pytest.mark.parametrize(
    ("second", "size", "expected"),
    [
        ("equilibrium", 2, ("equilibrium", True, "lasso:ebic")),
        ("equilibrium", 0, ("equilibrium", False, None)),
        ("not_equilibrium", 2, ("undecided", False, None)),
    ],
)
def test_an_audit_has_the_gate_of_its_release(tmp_path, second, size, expected):
    saved = saved_by("audit") | {"contenders": []}
    for reference, verdict in zip(saved["references"], ("equilibrium", second), strict=True):
        reference["judgement"]["verdict"], reference["size"] = verdict, size
    audited = load_edited("audit", saved, tmp_path)
    assert (audited.verdict, audited.passes_gate, audited.recommended) == expected


@pytest.mark.parametrize("line", range(9))
def test_a_scenario_of_any_kinds_opens_and_takes_no_later_default(tmp_path, line):
    """A new key or option needs its value for old results in `storage.format_1._scenario`."""
    old = json.loads((FOLDERS / "every_kind.jsonl").read_text().splitlines()[line])
    loaded = load_edited("score_lie", saved_by("score_lie") | {"scenario": old}, tmp_path)
    assert_kept(old, json.loads(dumps(loaded))["scenario"])


def test_a_policy_that_was_left_out_means_what_it_meant():
    """Results store no policy then, so another default would need a conversion."""
    usual = {"lasso": "paper", "post_lasso": "paper", "conservative_lasso": "paper", "ridge": "cv"}
    assert {name: sl.Estimator.parse(name).default_policy for name in usual} == usual
