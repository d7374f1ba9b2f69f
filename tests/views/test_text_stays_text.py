import io
import json
import shutil
import subprocess

import pandas as pd
import pytest

import strategiclasso as sl
from strategiclasso.views import exports, figures, html, latex, present
from strategiclasso.views.numbers import number, percent
from strategiclasso.views.page import Table

NAME = "<b>[red]$\\frac$_&\x1b[2J"


def test_a_groups_name_in_the_terminal_a_page_and_a_figure():
    result = sl.check(sl.Scenario.load("two_point").replace({"users.0.name": NAME}), fits=64)
    assert "<b>[red]$\\frac$_&" in repr(result)
    assert "\x1b" not in repr(result)
    for page in (html.report(present.page(result)), result._repr_html_()):
        assert "<b>" not in page
        assert "&lt;b&gt;" in page
    assert figures.png(result.plot()).startswith(
        b"\x89PNG"
    )  # as mathematics, \frac would not parse


def test_spreadsheet_formulas_are_disarmed_and_numbers_are_not():
    frame = pd.DataFrame({"=a": ["=1+1", "plain", " @x"], "b": [-1.5, 2.0, 3.0]})
    back = pd.read_csv(io.StringIO(exports.csv(frame)))
    assert back.to_dict("list") == {"'=a": ["'=1+1", "plain", "' @x"], "b": [-1.5, 2.0, 3.0]}


def test_latex_is_escaped():
    text = latex.floats([Table(["a_b"], [["\\input{x} 5% & $"]])], "any")
    assert r"a\_b" in text
    assert r"\textbackslash{}input\{x\} 5\% \& \$" in text


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="there is no pdflatex on PATH")
def test_every_character_compiles_in_latex(tmp_path):
    codes = [*range(0x400), *range(0x2000, 0x2300), *map(ord, "中😀")]
    rows = [["".join(map(chr, codes[at : at + 40]))] for at in range(0, len(codes), 40)]
    text = latex.floats([Table(["α ≈ 中"], rows)], "any")
    assert r"\alpha" in text and r"\approx" in text and "(U+4E2D)" in text
    preamble = r"\documentclass{article}\usepackage{booktabs}\begin{document}"
    (tmp_path / "a.tex").write_text(preamble + text + r"\end{document}")
    command = ["pdflatex", "-halt-on-error", "-interaction=batchmode", "a.tex"]
    subprocess.run(command, cwd=tmp_path, check=True, capture_output=True)


def test_control_characters_and_missing_glyphs():
    assert "\x1b" not in exports.csv(pd.DataFrame({NAME: [NAME]}))
    assert figures.plain("α中") == "α(U+4E2D)"


def test_json_has_no_nan():
    assert json.loads(exports.json_text({"a": [float("nan"), 1.0]})) == {"a": [None, 1.0]}


def test_numbers_as_people_read_them():
    values = [0, 23.97, 0.0099999, 12345.6, 2e-7]
    assert [number(value) for value in values] == ["0", "24.0", "0.0100", "12,346", "2e-07"]
    assert [percent(share) for share in (0, 0.0053, 0.999, 1)] == ["0%", "0.53%", ">99%", "100%"]
