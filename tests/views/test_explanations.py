"""A result explains itself, and its figures suit a journal."""

from xml.etree import ElementTree

import pytest

import strategiclasso as sl
from tests.every_command import CALLS, on_one_worker, small


def words(result):
    return " ".join(repr(result).split())


def test_a_term_is_defined_once_after_its_first_use_and_a_next_step_follows():
    said = words(on_one_worker("check"))
    assert said.count("The stake is the variance") == 1
    assert said.index("of the stake") < said.index("The stake is") < said.index("Next: ")


def test_like_groups_share_a_section():
    users = [{"name": "a"}, {"name": "b", "lies": ["scale"]}, {"name": "c"}]
    said = words(sl.check(small(users=users), fits=32))
    assert "a, c: " in said and said.count("Truthful users lose") == 2


def test_events_and_contenders_are_described():
    played = sl.run(small(events=[{"kind": "invasion", "round": 1, "share": 0.25, "amount": 2}]))
    assert "In round 1 25% of all users invade: they multiply their reports by 2" in words(played)
    assert "ols Ordinary least squares" in words(on_one_worker("compare"))


@pytest.mark.parametrize("command", CALLS)
def test_a_journals_figures_are_a_column_wide_and_have_no_headline(command, tmp_path):
    result = on_one_worker(command)
    result.save(tmp_path, figures="svg")
    drawn = (tmp_path / "figure-1.svg").read_text(encoding="utf-8")
    assert ElementTree.fromstring(drawn).get("width") == f"{3.5 * 72:g}pt"
    assert result.plot().get_suptitle().splitlines()[0] not in drawn


def test_another_kind_of_figure_is_refused_before_anything_is_written(tmp_path):
    with pytest.raises(sl.InputError, match="pdf or svg"):
        on_one_worker("check").save(tmp_path, figures="gif")
    assert not list(tmp_path.iterdir())
