"""The schemas of `result.json`: that they describe today's classes, and keep what was decided."""

import dataclasses
import inspect
import json
from typing import get_args

import pytest

import strategiclasso as sl
from strategiclasso.equilibrium.group_verdict import Verdict
from strategiclasso.runtime.decisions import decision
from strategiclasso.simulation.ending import Outcome
from strategiclasso.storage import shapes
from strategiclasso.storage.results import dumps, loads, schema
from strategiclasso.storage.run import OUTCOME
from strategiclasso.storage.verdicts import VERDICT
from strategiclasso.views import html
from strategiclasso.views.present import page
from tests.every_command import CALLS, assert_same, on_one_worker, small


def records(shape):
    if isinstance(shape, shapes.Record):
        yield shape
        for field in shape.keys.values():
            yield from records(field)
    elif hasattr(shape, "shape"):
        yield from records(shape.shape)


RECORDS = {record.kind: record for command in CALLS for record in records(schema(command))}


@pytest.mark.parametrize("kind", RECORDS, ids=lambda kind: kind.__name__)
def test_a_schema_has_each_field_and_decision_of_its_class_and_no_other(kind):
    """After a change to a class, change its schema in `studies/stored`, and `format_1.py` there."""
    stored = {
        field.attribute or key: isinstance(field, shapes.Decided)
        for key, field in RECORDS[kind].keys.items()
    }
    decisions = inspect.getmembers(kind, lambda member: isinstance(member, decision))
    fields = {field.name: False for field in dataclasses.fields(kind)}
    assert stored == fields | {name: True for name, _ in decisions}


def test_the_schemas_know_every_verdict_and_outcome():
    assert (VERDICT.words, OUTCOME.words) == (get_args(Verdict), get_args(Outcome))


def test_a_renamed_field_keeps_its_stored_key():
    renamed = dataclasses.make_dataclass("Renamed", ["penalty"])
    record = shapes.Record(renamed, lam=shapes.StoredKey(shapes.NUMBER, "penalty"))
    assert record.write(renamed(0.5)) == {"lam": 0.5}
    assert record.read({"lam": 0.5}) == renamed(0.5)


@pytest.mark.parametrize("command", CALLS)
def test_loading_and_saving_again_applies_no_rule(command, monkeypatch):
    text = dumps(on_one_worker(command))
    for kind in RECORDS:
        for _, member in inspect.getmembers(kind, lambda member: isinstance(member, decision)):
            monkeypatch.setattr(member, "rule", lambda _: pytest.fail("it was decided again"))
    loaded = loads(text, command, 2)
    assert repr(loaded) and loaded.to_dict()
    assert dumps(loaded) == text


def test_decisions_are_shown_as_they_were_made():
    saved = json.loads(dumps(on_one_worker("audit")))
    other = next(
        c["name"] for c in saved["contenders"] if c["name"] != saved["recommendation"]["choice"]
    )
    saved |= {"verdict": "equilibrium", "passes_gate": True}
    saved["recommendation"] |= {"choice": other, "rule": "By lot."}
    loaded = loads(json.dumps(saved), "audit", 2)
    said = loaded.to_dict()
    assert (said["verdict"], said["passes_gate"], said["recommended"]) == (
        "equilibrium",
        True,
        other,
    )
    assert "By lot." in html.report(page(loaded))


def test_a_table_with_a_renamed_column_is_refused():
    text = dumps(on_one_worker("run")).replace('"liar_loss"', '"liars"')
    with pytest.raises(shapes.Mismatch, match=r"rounds lacks the column 'liar_loss' and .*'liars'"):
        loads(text, "run", 2)


def test_every_part_of_theory_loads_back():
    options = {"sizes": [30], "policies": ["paper"], "lambdas": [0.1], "fits": 32, "jobs": 1}
    result = sl.theory(small(world={"n": 30, "beta": [1.0, 1.0, 0.0]}), **options)
    assert_same(loads(dumps(result), "theory", 2), result)
