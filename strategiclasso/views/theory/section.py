"""The shape that every section of `theory` has."""

from collections.abc import Sequence

from strategiclasso.views.page import Block, Heading, Picture, Text


def section(
    heading: str, finding: str, about: str, picture: Picture, tables: Sequence[Block]
) -> list[Block]:
    """The finding, what was measured, its figure and its tables."""
    return [Heading(heading), Text(f"{finding}."), Text(about, "note"), picture, *tables]
