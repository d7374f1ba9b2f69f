import json
import re
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
from click.testing import CliRunner

import strategiclasso as sl
from docs.write_scenarios import markdown
from strategiclasso.cli.commands import main
from strategiclasso.scenario import reference
from strategiclasso.views.reference import starter


def test_list_gives_everything_a_line():
    topics = json.loads(CliRunner().invoke(main, ["list", "--json"]).stdout)
    assert {"scenarios", "policies", "estimators", "priors", "lies", "behaviours"} <= set(topics)
    assert all(10 < len(line) < 200 for lines in topics.values() for line in lines.values())
    shown = CliRunner().invoke(main, ["list", "lies"]).stdout
    assert "delete cookies" in shown
    assert "design1" not in shown


def test_new_writes_the_defaults_and_never_overwrites(tmp_path):
    file = tmp_path / "mine.toml"
    assert CliRunner().invoke(main, ["new", str(file)]).exit_code == 0
    assert sl.Scenario.load(file) == sl.Scenario()
    file.write_text("seed = 1")
    assert CliRunner().invoke(main, ["new", str(file)]).exit_code == 2
    assert file.read_text() == "seed = 1"


def test_every_commented_key_of_the_starter_can_be_switched_on():
    text = starter()
    lines = re.findall(r"^# (\w+ = .*)\n(?!#)", text, flags=re.MULTILINE)
    assert len(lines) > 15
    for line in lines:
        assert sl.Scenario(**tomllib.loads(text.replace(f"# {line}\n", f"{line}\n")))


def test_the_reference_page_is_that_of_the_classes():
    """If it fails: python docs/write_scenarios.py > docs/scenarios.md"""
    assert Path("docs/scenarios.md").read_text(encoding="utf-8") == markdown()


@pytest.mark.parametrize(
    "options",
    [options for _, options in reference.tables()]
    + [kind for role in reference.ROLES.values() for kind in role.kinds().values()],
)
def test_every_key_is_explained(options):
    assert [key.name for key in reference.keys(options) if not key.meaning] == []


def test_help_imports_nothing_heavy():
    words = [sys.executable, "-X", "importtime", "-m", "strategiclasso", "--help"]
    done = subprocess.run(words, capture_output=True, text=True, check=True)
    assert "reproduce" in done.stdout
    assert not re.search(r"\| +(numpy|pydantic|rich)$", done.stderr, flags=re.MULTILINE)
