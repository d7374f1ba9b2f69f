"""Pages and progress in a terminal."""

import re

import rich.table
import rich.text
from rich import box
from rich.console import Console

from strategiclasso.views.page import Code, Heading, Page, Table, Text

_STYLES = {"good": "bold blue", "bad": "bold red", "unsure": "bold yellow", "note": "dim"}
_WIDEST = 110
_CONTROL = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]")


def _text(text: str, style: str = "") -> rich.text.Text:
    return rich.text.Text(_CONTROL.sub(" ", text), style)


def _table(table: Table) -> rich.table.Table:
    shown = rich.table.Table(box=box.SIMPLE_HEAD, show_edge=False, collapse_padding=True)
    for place, column in enumerate(table.columns):
        label = place < table.labels
        shown.add_column(_text(column), justify="left" if label else "right", overflow="fold")
    for row in table.rows:
        shown.add_row(*map(_text, row))
    return shown


def show(page: Page, console: Console | None = None) -> None:
    """Print a page, without its pictures and details."""
    console = console or Console()
    if not console.is_terminal:
        console.width = _WIDEST
    width = min(console.width, _WIDEST)
    console.print(_text(page.title, "bold"), width=width)
    for block in page.flat(detail=False):
        if isinstance(block, Heading):
            console.print("", _text(block.text, "bold underline"), sep="\n", width=width)
        elif isinstance(block, Text):
            console.print("", _text(block.text, _STYLES.get(block.tone, "")), sep="\n", width=width)
        elif isinstance(block, Code):
            console.print("", _text(block.text), sep="\n", soft_wrap=True)
        elif isinstance(block, Table):
            console.print()
            if block.caption:
                console.print(_text(block.caption, "italic"), width=width)
            console.print(_table(block))
