import io
import json

import pandas as pd

import strategiclasso as sl
from strategiclasso.views import exports, present
from strategiclasso.views.numbers import number, percent
from strategiclasso.views.page import Table

NAME = "<b>[red]$\\frac$_&\x1b[2J"


def test_a_groups_name_in_the_terminal_a_page_and_a_figure():
    result = sl.check(sl.Scenario.load("two_point").replace({"users.0.name": NAME}), fits=64)
    assert "<b>[red]$\\frac$_&" in repr(result)
    assert "\x1b" not in repr(result)
    for page in (present.report(result), result._repr_html_()):
        assert "<b>" not in page
        assert "&lt;b&gt;" in page
    assert present.picture(result).startswith(b"\x89PNG")  # as mathematics, \frac would not parse


def test_spreadsheet_formulas_are_disarmed_and_numbers_are_not():
    frame = pd.DataFrame({"=a": ["=1+1", "plain", " @x"], "b": [-1.5, 2.0, 3.0]})
    back = pd.read_csv(io.StringIO(exports.csv(frame)))
    assert back.to_dict("list") == {"'=a": ["'=1+1", "plain", "' @x"], "b": [-1.5, 2.0, 3.0]}


def test_latex_is_escaped():
    text = exports.latex([Table(["a_b"], [["\\input{x} 5% & $"]])], "any")
    assert r"a\_b" in text
    assert r"\textbackslash{}input\{x\} 5\% \& \$" in text


def test_json_has_no_nan():
    assert json.loads(exports.json_text({"a": [float("nan"), 1.0]})) == {"a": [None, 1.0]}


def test_numbers_as_people_read_them():
    values = [0, 23.97, 0.0099999, 12345.6, 2e-7]
    assert [number(value) for value in values] == ["0", "24.0", "0.0100", "12,346", "2e-07"]
    assert [percent(share) for share in (0, 0.0053, 0.999, 1)] == ["0%", "0.53%", ">99%", "100%"]
