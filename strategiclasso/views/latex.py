"""Tables as LaTeX, in a journal's words and notation. A user's text stays text."""

import functools
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

lazy from pylatexenc.latexencode import unicode_to_latex

from strategiclasso.views.journal_words import in_words
from strategiclasso.views.numbers import spelled_out
from strategiclasso.views.page import Table

PAGE_CHARACTERS = 86
"""What a line of LaTeX's article class holds in the smaller of two fonts."""
_ROOMY_CHARACTERS = 70

_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")
_OWN_LATEX = {"[": "{[}", "]": "{]}", "*": "{*}", "|": r"\textbar{}", "†": "†", "−": "$-$"}
# What pdflatex can set without further packages.
_SETTABLE = re.compile(r"(?![«»ÐÞðþĄąĐđĘęĮįŉŊŋŲų])[ -~¡-žΑ-Ωα-ω–—‘’“”•…‰€™←→↔≈≠≤≥∞∑]")

_EXPONENT = re.compile(r"(?<![\w.])(\d(?:\.\d+)?)e(?:\+|(-))0*(\d+)\b")


@dataclass(frozen=True)
class Float:
    """One numbered table. Its panels stand one above the other, each under its own caption."""

    caption: str
    panels: Sequence[Table]

    @classmethod
    def of(cls, table: Table) -> Float:
        """With one panel."""
        return cls(table.caption, [Table(table.columns, table.rows, labels=table.labels)])


@functools.cache
def _latex_of(character: str) -> str:
    if character in _OWN_LATEX or not _SETTABLE.fullmatch(character):
        return _OWN_LATEX.get(character, spelled_out(character))
    options = {"unknown_char_policy": "ignore", "unknown_char_warning": False}
    code = unicode_to_latex(character, replacement_latex_protection="braces-after-macro", **options)
    return code or spelled_out(character)


def _set(text: str) -> str:
    escaped = "".join(map(_latex_of, _CONTROL.sub(" ", in_words(text))))
    return _EXPONENT.sub(r"$\1{\\cdot}10^{\2\3}$", escaped)


def _line(cells: Iterable[str]) -> str:
    """Marks after a bracket hang in the margin, so that the brackets line up."""
    marks = r"(?<=\{\]\})((\{\*\}|[?†])+)$"
    return " & ".join(re.sub(marks, r"\\rlap{\1}", _set(cell)) for cell in cells) + r" \\"


def _panel(table: Table) -> list[str]:
    alignment = "l" * table.labels + "r" * (len(table.columns) - table.labels)
    return [
        *([rf"\textit{{{_set(table.caption)}}}\par\smallskip"] if table.caption else []),
        rf"\begin{{tabular}}{{{alignment}}}",
        r"\toprule",
        _line(table.columns),
        r"\midrule",
        *map(_line, table.rows),
        r"\bottomrule",
        r"\end{tabular}\par\medskip",
    ]


def _float(table: Float, label: str) -> str:
    dense = len(table.panels) > 1 or sum(table.panels[0].widths) > _ROOMY_CHARACTERS
    return "\n".join(
        [
            r"\begin{table}[htbp]",
            r"\centering" + (r"\footnotesize\setlength{\tabcolsep}{4pt}" if dense else r"\small"),
            rf"\caption{{{_set(table.caption)}}}\label{{{label}}}\medskip",
            *(line for panel in table.panels for line in _panel(panel)),
            "\\end{table}\n",
        ]
    )


def floats(tables: Sequence[Table | Float], name: str) -> str:
    """Floating tables for `\\input`, labelled `tab:NAME-1` and so on."""
    each = (table if isinstance(table, Float) else Float.of(table) for table in tables)
    written = [_float(table, f"tab:{name}-{place}") for place, table in enumerate(each, 1)]
    between = "\\clearpage\n" if len(written) > 12 else "\n"  # LaTeX holds back only so many
    return "% Needs \\usepackage{booktabs}\n" + between.join(written)
