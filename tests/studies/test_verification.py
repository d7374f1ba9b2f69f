"""An audit of users who want a low premium: what they gain, and what to verify."""

import itertools
import json

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

import strategiclasso as sl
from strategiclasso.cli.commands import main

EFFECTS = {"smoker": 8.0, "diver": 5.0, "biker": 4.0, "climber": 1.0}


def premiums(effects=EFFECTS):
    rng = np.random.default_rng(0)
    has = pd.DataFrame({name: rng.random(400) < 0.3 for name in effects})
    premium = has @ pd.Series(effects) + rng.normal(0, 0.01, 400)
    return has.map(lambda cell: "yes" if cell else "no").assign(premium=premium.astype(float))


def worth(table, effects=EFFECTS):
    """What denying each habit gains the mean user."""
    return {name: effect * np.mean(table[name] == "yes") for name, effect in effects.items()}


def audit(table, **options):
    return sl.audit(table, "premium", estimator="ols", fits=32, changes={"world.n": 400}, **options)


def test_the_command_takes_motives_costs_and_prices(tmp_path):
    (table := premiums()).to_csv(path := tmp_path / "premiums.csv", index=False)
    words = "--target premium --estimator ols --fits 32 --wants low --cost fixed.smoker=3 --json"
    words += " --direction Climber=up --prices smoker=40,diver=25 --prices biker=25 --spend 50"
    done = CliRunner().invoke(main, ["audit", str(path), *words.split(), "--out", tmp_path / "out"])
    said, gains = json.loads(done.stdout), worth(table, EFFECTS | {"smoker": 5.0, "climber": 0.0})
    assert said["observed"]["gain"] == pytest.approx(sum(gains.values()), rel=0.01)
    plan = said["verification"]
    assert (sorted(plan["fields"]), plan["spent"]) == (["biker", "diver"], 50)
    assert plan["regret"] == pytest.approx(gains["smoker"], rel=0.01)


@pytest.mark.parametrize("count", [4, 12])
def test_the_best_fields_by_count_are_those_worth_most(count):
    effects = {f"habit{k}": 1.5**-k for k in range(count)}
    table = premiums(effects)
    result, gains = audit(table, wants="low"), sorted(worth(table, effects).values())
    assert result.verification.exhaustive == (count == 4)
    for step in result.verification.steps:
        assert step.regret == pytest.approx(sum(gains[: count - len(step.fields)]), abs=0.01)
    plan = result.verification.plan
    assert plan.regret <= result.groups[0].threshold < sum(gains[: count - len(plan.fields) + 1])
    assert all(f" {name} " in repr(result).partition("Who gains")[0] for name in plan.fields)


def test_many_priced_fields_are_chosen_nearly_as_well_as_by_enumeration():
    effects = {f"habit{k}": 1 + k % 5 for k in range(14)}
    prices = {name: 2 + k % 3 for k, name in enumerate(effects)}
    gains = worth(table := premiums(effects), effects)
    result = audit(table, wants="low", prices=prices, spend=20).verification
    sets = (each for size in range(11) for each in itertools.combinations(effects, size))
    most = max(sum(map(gains.get, each)) for each in sets if sum(map(prices.get, each)) <= 20)
    assert not result.exhaustive and result.plan.spent <= 20
    assert sum(map(gains.get, result.plan.fields)) >= 0.9 * most


def test_an_audit_of_accuracy_says_what_other_motives_could_do():
    result = audit(table := premiums())
    leeway = result.anatomy.leeway
    assert leeway.down == pytest.approx(sum(worth(table).values()), rel=0.01)
    assert leeway.up + leeway.down == pytest.approx(sum(EFFECTS.values()), rel=0.01)
    assert (leeway.field, leeway.by_field) == ("smoker", pytest.approx(8, rel=0.01))
    assert "--wants high" in " ".join(repr(result).split())


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"prices": {"smoker": 1}}, "go together"),
        ({"prices": {"smokr": 1}, "spend": 1}, "did you mean 'smoker'"),
        ({"prices": {"smoker": -1}, "spend": 1}, "at least 0"),
        ({"prices": {"smoker": 1}, "spend": 1, "lock": ["smoker"]}, "locked already"),
        ({"directions": {"smoker": "left"}}, "'up' or 'down'"),
        ({"wants": "more"}, "unknown motive"),
    ],
)
def test_bad_options_are_refused(options, message):
    with pytest.raises(sl.InputError, match=message):
        audit(premiums(), **options)
