"""A result as a list of blocks, which the terminal, the report and notebooks each render.

All text in a block is plain text: every renderer escapes it.
"""

import logging
import textwrap
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from typing import Literal

lazy from matplotlib.figure import Figure

from strategiclasso.runtime.errors import is_interrupt
from strategiclasso.views.style import default_style
lazy from strategiclasso.views.figures import for_a_journal, png

Tone = Literal["plain", "good", "bad", "unsure", "note"]
type Drawing = Callable[[], Figure]


@dataclass(frozen=True)
class Heading:
    """The start of a section."""

    text: str


@dataclass(frozen=True)
class Text:
    """A paragraph. `good`, `bad` and `unsure` mark a finding; `note` marks small print."""

    text: str
    tone: Tone = "plain"


@dataclass(frozen=True)
class Code:
    """Lines to copy as they are."""

    text: str


@dataclass(frozen=True)
class Table:
    """Formatted cells. The first `labels` columns are aligned left, the others right."""

    columns: Sequence[str]
    rows: Sequence[Sequence[str]]
    caption: str = ""
    labels: int = 1

    @property
    def widths(self) -> list[int]:
        """The characters that each column takes, with the space beside it."""
        return [max(map(len, cells)) + 2 for cells in zip(self.columns, *self.rows, strict=True)]


@dataclass(frozen=True)
class Picture:
    """A figure, drawn only where it is shown, because matplotlib is slow to import."""

    figure: Drawing
    caption: str

    def draw(self) -> Figure:
        """The figure."""
        with default_style:
            return self.figure()

    def file(self, kind: str = "png") -> bytes | None:
        """The figure as a file. If it fails, None and a logged warning: no result is lost."""
        try:
            with default_style:
                return png(self.draw()) if kind == "png" else for_a_journal(self.figure, kind)
        except Exception as error:
            if is_interrupt(error):
                raise
            cause = textwrap.shorten(f"{type(error).__name__}: {error}", 200)
            logging.getLogger(__name__).warning(
                "A figure could not be drawn, and is left out (%s): %s", cause, self.caption
            )
            return None


@dataclass(frozen=True)
class Detail:
    """Blocks for the report alone, which the terminal and notebooks leave out."""

    blocks: Sequence[Block]


Block = Heading | Text | Code | Table | Picture | Detail


@dataclass(frozen=True)
class Page:
    """A whole result. Its first picture is what `.plot()` returns."""

    title: str
    blocks: Sequence[Block]

    def flat(self, *, detail: bool) -> list[Block]:
        """The blocks, with those of each `Detail` in its place or left out."""
        flat: list[Block] = []
        for block in self.blocks:
            if not isinstance(block, Detail):
                flat.append(block)
            elif detail:
                flat += Page(self.title, block.blocks).flat(detail=True)
        return flat


class Rendering(Enum):
    """The files that can be made of any result."""

    REPORT = auto()
    FIGURE = auto()
    JSON = auto()
