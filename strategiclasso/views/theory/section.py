"""The shape that every section of `theory` has."""

import importlib
from collections.abc import Sequence
from typing import TYPE_CHECKING

from strategiclasso.studies.theory import Theory
from strategiclasso.views.page import Block, Heading, Picture, Text
from strategiclasso.views.theory import findings

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def section(
    result: Theory, name: str, heading: str, about: str, caption: str, tables: Sequence[Block]
) -> list[Block]:
    """The finding, what was measured, its figure and its tables.

    `name` is that of a function in `findings`, and of one in `figures`.
    """
    finding = getattr(findings, name)(result)

    def draw() -> "Figure":
        figures = importlib.import_module("strategiclasso.views.theory.figures")
        return getattr(figures, name)(result, finding)

    said = [Text(f"{finding}."), Text(about, "note")]
    return [Heading(heading), *said, Picture(draw, caption), *tables]
