"""The shape that every section of `theory` has."""

from collections.abc import Sequence

from strategiclasso.studies.theory import Theory
from strategiclasso.views.page import Block, Heading, Picture, Text
from strategiclasso.views.theory import findings


def section(
    result: Theory, name: str, heading: str, about: str, caption: str, tables: Sequence[Block]
) -> list[Block]:
    """The finding, what was measured, its figure and its tables.

    `name` is that of a function in `findings`, and of one in `figures`.
    """
    finding = getattr(findings, name)(result)
    said = [Text(f"{finding}."), Text(about, "note")]
    return [
        Heading(heading),
        *said,
        Picture(f"theory.figures:{name}", (result, finding), caption),
        *tables,
    ]
