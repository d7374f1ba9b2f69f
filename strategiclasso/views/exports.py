"""Tables and documents as CSV, LaTeX and JSON, in which a user's text stays text."""

import json
import math
from typing import TYPE_CHECKING, Any

from strategiclasso.views.page import Table

if TYPE_CHECKING:
    import pandas as pd

_LATEX = str.maketrans(
    {character: "\\" + character for character in "&%$#_{}"}
    | {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "[": "{[}",
        "]": "{]}",
        "*": "{*}",
        "\n": " ",
        "±": r"$\pm$",
        "×": r"$\times$",
        "−": "$-$",
        "≤": r"$\le$",
        "≥": r"$\ge$",
        "λ": r"$\lambda$",
        "β": r"$\beta$",
    }
)


def _inert(cell: object) -> object:
    """A spreadsheet takes text that starts with one of these for a formula."""
    if isinstance(cell, str) and cell.lstrip().startswith(("=", "+", "-", "@")):
        return "'" + cell
    return cell


def csv(frame: "pd.DataFrame") -> str:
    """A CSV file, without the index."""
    safe = frame.rename(columns=_inert)
    for column in safe.select_dtypes(exclude=["number", "bool"]):
        safe[column] = safe[column].map(_inert)
    return safe.to_csv(index=False, lineterminator="\n")


def latex(table: Table) -> str:
    """A floating table for `\\input`. It needs the booktabs package."""

    def line(cells: Any) -> str:
        return " & ".join(cell.translate(_LATEX) for cell in cells) + r" \\"

    alignment = "l" * table.labels + "r" * (len(table.columns) - table.labels)
    caption = [rf"\caption{{{table.caption.translate(_LATEX)}}}"] if table.caption else []
    return "\n".join(
        [
            r"% Needs \usepackage{booktabs}",
            r"\begin{table}[htbp]",
            r"\centering\small",
            *caption,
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
