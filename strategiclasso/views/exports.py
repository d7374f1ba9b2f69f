"""Tables and documents as CSV, LaTeX and JSON, in which a user's text stays text."""

import functools
import json
import math
import re
from collections.abc import Iterable, Sequence
from typing import Any

lazy import pandas as pd
lazy from pylatexenc.latexencode import unicode_to_latex

from strategiclasso.views.numbers import spelled_out
from strategiclasso.views.page import Table

PAGE_CHARACTERS = 74
"""What a line of LaTeX's article class holds in a small font."""

_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")
_OWN_LATEX = {"[": "{[}", "]": "{]}", "*": "{*}", "|": r"\textbar{}", "†": "†", "−": "$-$"}
# What pdflatex can set without further packages.
_SETTABLE = re.compile(r"(?![«»ÐÞðþĄąĐđĘęĮįŉŊŋŲų])[ -~¡-žΑ-Ωα-ω–—‘’“”•…‰€™←→↔≈≠≤≥∞∑]")


@functools.cache
def _latex_of(character: str) -> str:
    if character in _OWN_LATEX or not _SETTABLE.fullmatch(character):
        return _OWN_LATEX.get(character, spelled_out(character))
    options = {"unknown_char_policy": "ignore", "unknown_char_warning": False}
    code = unicode_to_latex(character, replacement_latex_protection="braces-after-macro", **options)
    return code or spelled_out(character)


def _escaped(text: str) -> str:
    return "".join(map(_latex_of, _CONTROL.sub(" ", text)))


def _inert(cell: object) -> object:
    """A spreadsheet takes text that starts with one of these for a formula."""
    if not isinstance(cell, str):
        return cell
    cell = _CONTROL.sub(" ", cell)
    return "'" + cell if cell.lstrip().startswith(("=", "+", "-", "@")) else cell


def csv(frame: pd.DataFrame) -> str:
    """A CSV file, without the index."""
    safe = frame.rename(columns=_inert)
    for column in safe.select_dtypes(exclude=["number", "bool"]):
        safe[column] = safe[column].map(_inert)
    return safe.to_csv(index=False, lineterminator="\n")


def _cell(text: str) -> str:
    """Marks after a bracket hang in the margin, so that the brackets line up."""
    return re.sub(r"(?<=\{\]\})((\{\*\}|[?†])+)$", r"\\rlap{\1}", _escaped(text))


def _float(table: Table, label: str) -> str:
    def line(cells: Iterable[str]) -> str:
        return " & ".join(map(_cell, cells)) + r" \\"

    wide = sum(table.widths) > PAGE_CHARACTERS
    alignment = "l" * table.labels + "r" * (len(table.columns) - table.labels)
    return "\n".join(
        [
            r"\begin{table}[htbp]",
            r"\centering" + (r"\footnotesize\setlength{\tabcolsep}{2.5pt}" if wide else r"\small"),
            rf"\caption{{{_escaped(table.caption)}}}\label{{{label}}}\medskip",
            rf"\begin{{tabular}}{{{alignment}}}",
            r"\toprule",
            line(table.columns),
            r"\midrule",
            *map(line, table.rows),
            r"\bottomrule",
            r"\end{tabular}",
            "\\end{table}\n",
        ]
    )


def latex(tables: Sequence[Table], name: str) -> str:
    """Floating tables for `\\input`, labelled `tab:NAME-1` and so on."""
    floats = [_float(table, f"tab:{name}-{place}") for place, table in enumerate(tables, 1)]
    between = "\\clearpage\n" if len(floats) > 12 else "\n"  # LaTeX holds back only so many
    return "% Needs \\usepackage{booktabs}\n" + between.join(floats)


def finite(value: Any) -> Any:
    """The value with None for each NaN and infinity, which JSON lacks."""
    if isinstance(value, dict):
        return {key: finite(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [finite(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value


def json_text(document: dict[str, Any]) -> str:
    """A JSON file."""
    return json.dumps(finite(document), indent=2) + "\n"
