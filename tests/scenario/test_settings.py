"""Every setting takes effect, is named as unused, or is refused together with its rival."""

import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

import strategiclasso as sl
from strategiclasso.cli.commands import main


def write_table(path, rows):
    x = np.random.default_rng(0).normal(size=(rows, 3))
    table = pd.DataFrame(x, columns=["Sepal.Length", "b", "c"])
    table.assign(y=x[:, 0] + np.sin(np.arange(rows))).to_csv(path, index=False)
    return str(path)


@pytest.fixture
def command(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_table("t.csv", 40)
    return lambda line: CliRunner().invoke(main, line.split(), catch_exceptions=False)


AUDIT = "audit t.csv --target y "
SWEEP = "sweep two_point --vary statistician."


@pytest.mark.parametrize(
    ("line", "named"),
    [
        (AUDIT + "--drop c --set world.table.drop=[b]", ["--drop", "world.table.drop"]),
        (AUDIT + "--lock c --set reports.locked=[b]", ["--lock", "reports.locked"]),
        (AUDIT + "--set world.table.target=b", ["--target", "world.table.target"]),
        (AUDIT + "--set world.table={target='b'}", ["--target", "world.table"]),
        (AUDIT + "--tolerance 0.1 --set tolerance.of_loss=0.2", ["--tolerance", "of_loss"]),
        (AUDIT + "--bounds b=0:1 --set reports.bounds.b=[0,2]", ["--bounds", "bounds.b"]),
        (AUDIT + "--cost 1 --set users.uncertain.cost.quadratic=2", ["--cost", "users.uncertain"]),
        (AUDIT + "--estimator ridge --policy post_lasso:ebic", ["--estimator", "--policy"]),
        (AUDIT + "--estimator ols --policy cv", ["'ols'", "--policy"]),
        ("check default --seed 1 --set seed=2", ["--seed", "--set seed"]),
        ("check default --set world.n=30 --set world.n=40", ["world.n two values"]),
        ("check default --fits 32 --set budget=64", ["--fits", "budget"]),
        ("run --replicates 2 --set replicates=3", ["--replicates", "--set"]),
        ("check least_squares --set statistician.policy=cv", ["'ols'", "statistician.policy"]),
        (
            SWEEP + "estimator=lasso,ridge --vary statistician.policy=post_lasso:cv,cv",
            ["statistician.estimator and statistician.policy"],
        ),
        (
            SWEEP + "policy=fixed(value=1),fixed(value=2) --vary statistician.policy.value=3,4",
            ["statistician.policy and statistician.policy.value"],
        ),
        (SWEEP + "policy=cv,cv_1se --set statistician.policy.folds=3", ["--vary", "policy.folds"]),
        (SWEEP + "estimator=lasso,ols --vary statistician.policy=bic,cv", ["'ols'", "policy"]),
    ],
)
def test_a_conflict_is_refused_with_both_names(command, tmp_path, line, named):
    done = command(line)
    assert done.exit_code == 2
    assert all(name in " ".join(done.output.split()) for name in named), done.output
    assert not (tmp_path / "results").exists()


def test_settings_that_agree_or_refine_each_other_all_take_effect_in_any_order():
    changes = {
        "statistician.policy.folds": 3,
        "statistician.policy": "post_lasso:cv",
        "statistician.estimator": "post_lasso",
        "users.honest.prior": "sparse",
        "users.*.prior": "noisy",
    }
    for order in (changes, dict(reversed(changes.items()))):
        scenario = sl.Scenario.load("default").replace(order)
        assert scenario.statistician.label == "post_lasso:cv(folds=3)"
        assert [group.prior.kind for group in scenario.users] == ["sparse", "noisy"]


@pytest.mark.parametrize("name", ["Sepal.Length", '"Sepal.Length"', "'Sepal.Length'"])
def test_a_name_with_a_dot_takes_bounds(tmp_path, name):
    world = {"table": {"path": write_table(tmp_path / "t.csv", 40), "target": "y"}}
    scenario = sl.Scenario(world=world).replace({f"reports.bounds.{name}": [0, 1]})
    assert scenario.reports.bounds == {"Sepal.Length": [0, 1]}


def test_defaults_follow_a_new_table_and_choices_stay(tmp_path):
    small, large = (write_table(tmp_path / f"{rows}.csv", rows) for rows in (40, 70))
    table = {"world.table": {"path": small, "target": "y"}}
    scenario = sl.Scenario().replace({"seed": 1}).replace(table)
    assert (scenario.world.n, scenario.users[0].prior.kind) == (40, "bootstrap")
    assert scenario.statistician.label == "lasso:cv"
    assert scenario.replace({"seed": 2}).replace({"world.table.path": large}).world.n == 70
    chosen = sl.Scenario().replace({"world.n": 30, "users.0.prior": "informed"}).replace(table)
    assert (chosen.world.n, chosen.users[0].prior.kind) == (30, "informed")


def test_keys_without_effect_are_named():
    scenario = sl.Scenario(
        rounds=2,
        world={"n": 20, "p": 2, "beta": [1, 1]},
        statistician={"estimator": "ols", "policy": "cv", "growth": 5},
        events=[{"kind": "invasion", "round": 2}],
        budget=32,
    )
    checked, played = sl.check(scenario), sl.run(scenario)
    of_rounds = {"rounds", "events", "statistician.growth"}
    assert set(checked.to_dict()["unused_keys"]) == of_rounds | {"statistician.policy"}
    assert set(played.unused_keys) == {"events[0]", "statistician.policy"}
    assert "statistician.growth" in str(checked) and "events[0]" in str(played)


@pytest.mark.parametrize(
    "first",
    [
        "sl.Policy.parse('truthful')",
        "sl.Prior.parse('bootstrap')",
        "sl.PolicyRegressor(policy='truthful(fits=30)').fit([[1], [2], [4], [3]], [1, 2, 3, 5])",
    ],
)
def test_every_kind_is_known_first_thing(first):
    subprocess.run([sys.executable, "-c", f"import strategiclasso as sl; {first}"], check=True)


def test_an_edited_or_changed_input_is_never_replaced(command, tmp_path):
    saved = tmp_path / "r/scenario.toml"
    assert command("check two_point --fits 32 --out r").exit_code == 0
    assert command("check r/scenario.toml --fits 32 --out r").exit_code == 0
    assert "is an input" in command("check r/scenario.toml --seed 3 --out r").output
    saved.write_text(edited := saved.read_text() + "# mine\n")
    assert "has changed" in command("check r/scenario.toml --out r").output
    assert saved.read_text() == edited


def test_a_dangling_results_link_is_one_error(command, tmp_path):
    (tmp_path / "results").symlink_to("nowhere")
    for line in ("check two_point", "check two_point --out results/mine"):
        done = command(line)
        assert (done.exit_code, done.output.count("not a folder")) == (2, 1)
