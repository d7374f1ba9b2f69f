"""What all figures share: their look, safe text, and their files."""

import functools
import io
import textwrap
from collections.abc import Callable, Sequence
from contextvars import ContextVar
from typing import Any

import numpy as np
from matplotlib import font_manager, rc_context, rcParams
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.text import Text
from numpy.typing import ArrayLike

from strategiclasso.views import palette
from strategiclasso.views.journal_words import in_words
from strategiclasso.views.numbers import spelled_out
from strategiclasso.views.style import default_style

_DPI = 120
_CHARACTERS_AN_INCH = 10
_COLUMN_INCHES, _COLUMN_POINTS, _COLUMN_LABEL = 3.5, 7, 40
_JOURNAL: Any = {"font.size": _COLUMN_POINTS, "pdf.fonttype": 42, "svg.hashsalt": "strategiclasso"}
_in_a_column = ContextVar("in a column", default=False)


class Chart(Figure):
    """A figure that a notebook displays without pyplot."""

    def _repr_png_(self) -> bytes:
        return png(self)


@functools.cache
def _glyphs() -> frozenset[int]:
    return frozenset(font_manager.get_font(font_manager.findfont("DejaVu Sans")).get_charmap())


def plain(text: str) -> str:
    """A user's text as a label: `$` starts no mathematics, and `_` hides no legend entry.

    A character that the font lacks is spelled out, so that two such names can be told apart.
    """
    text = in_words(text) if _in_a_column.get() else text
    shown = (each if each == "\n" or ord(each) in _glyphs() else spelled_out(each) for each in text)
    return (" " if text.startswith("_") else "") + "".join(shown).replace("$", r"\$")


def chart(
    title: str, rows: int = 1, columns: int = 1, *, size: tuple[float, float] = (8, 4.5)
) -> tuple[Figure, list[Axes]]:
    """A figure whose title states a finding, and its panels, row by row."""
    if _in_a_column.get():
        height = min(0.7 * size[1] / rows, 2.2 if rows * columns > 1 else 9)
        rows, columns = rows * columns, 1
        size = _COLUMN_INCHES, max(height, 1.6) * rows + 0.4
    figure = Chart(figsize=size, dpi=_DPI, layout="constrained")
    if not _in_a_column.get():
        wrapped = textwrap.fill(title, int(size[0] * _CHARACTERS_AN_INCH))
        figure.suptitle(plain(wrapped), x=0.01, ha="left", fontsize=12, fontweight="bold")
    panels = list(figure.subplots(rows, columns, squeeze=False).flat)
    for panel in panels:
        panel.spines[["top", "right"]].set_visible(False)
        panel.grid(color="#E8E8E8")
        panel.set_axisbelow(True)
    return figure, panels


def png(figure: Figure) -> bytes:
    """The figure as a PNG file."""
    buffer = io.BytesIO()
    with default_style:
        figure.savefig(buffer, format="png", metadata={"Software": None})
    return buffer.getvalue()


def for_a_journal(draw: Callable[[], Figure], kind: str) -> bytes:
    """A PDF or SVG file: a column wide, with its panels stacked and without its headline."""
    buffer = io.BytesIO()
    with default_style, rc_context(_JOURNAL), _in_a_column.set(True):
        figure = draw()
        for text in figure.findobj(Text):
            text.set_fontsize(min(float(text.get_fontsize()), _COLUMN_POINTS))
        for panel in figure.axes:
            panel.xaxis.label.set_text(textwrap.fill(panel.get_xlabel(), _COLUMN_LABEL))
        undated = {"CreationDate" if kind == "pdf" else "Date": None}
        figure.savefig(buffer, format=kind, metadata=undated)
    return buffer.getvalue()


def characters_across(figure: Figure) -> int:
    """How many fit on a line as wide as the figure."""
    return int(figure.get_figwidth() * 120 / rcParams["font.size"])


def tolerance_line(
    panel: Axes, x: ArrayLike, levels: ArrayLike, label: str | None = "tolerance"
) -> None:
    """A dashed line through the tolerance at each x, or across the panel if it does not vary."""
    known = np.extract(np.isfinite(levels), levels)
    if not len(known):
        return
    label = None if label in panel.get_legend_handles_labels()[1] else label
    look: dict[str, Any] = {"color": palette.GREY, "linestyle": "--", "zorder": 1, "label": label}
    if np.allclose(known, known[0], atol=0):
        panel.axhline(known[0], **look)
        panel.update_datalim([(0, known[0])], updatex=False)
    else:
        panel.plot(x, levels, **look)


def bounds_line(panel: Axes, bounds: list[float], row: int, colour: str, size: float) -> None:
    """Horizontal bounds. Without an upper one, an arrow that leads past `size`."""
    look: dict[str, Any] = {"color": colour, "linewidth": 3, "markersize": 12, "clip_on": False}
    if np.isinf(bounds[1]):
        end = 1.3 * max(bounds[0], size)
        panel.plot([bounds[0], end], [row, row], "|-", markevery=[0], **look)
        panel.plot(end, row, ">", color=colour, markersize=8)
    else:
        panel.plot(bounds, [row, row], "|-", **look)


def below(figure: Figure, labels: Sequence[str]) -> dict[str, Any]:
    """The options of a legend beneath the figure, in as many columns as fit."""
    columns = characters_across(figure) // (max(map(len, labels), default=0) + 6)
    return {"loc": "outside lower center", "ncols": min(max(columns, 1), 5), "frameon": False}


def legend_below(
    figure: Figure, sources: Sequence[Axes | Artist], title: str | None = None
) -> None:
    """One legend for these panels or handles, beneath the figure, where it covers nothing."""
    shown: dict[str, Any] = {}
    for each in sources:
        if isinstance(each, Axes):
            handles, names = each.get_legend_handles_labels()
            shown |= dict(zip(names, handles, strict=True))
        else:
            shown[str(each.get_label())] = each
    if shown:
        figure.legend(shown.values(), list(shown), title=title, **below(figure, list(shown)))
