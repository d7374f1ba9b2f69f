"""Pages and progress in a terminal."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

import rich.table
import rich.text
from rich import box
from rich.console import Console
lazy from rich.markup import escape
lazy from rich.progress import Progress

from strategiclasso.runtime import progress
from strategiclasso.views.page import Code, Heading, Page, Table, Text

_QUIET_SECONDS = 5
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


class TerminalProgress(progress.Display):
    """Bars on standard error or, where that is no terminal, a line for each outermost task."""

    def __init__(self) -> None:
        self._console = Console(stderr=True)
        self._depth = 0

    def note(self, text: str) -> None:
        self._console.print(_text(text, "dim"), soft_wrap=True)

    @contextmanager
    def task(self, label: str, total: int) -> Iterator[progress.Advance]:
        self._depth += 1
        try:
            if self._depth > 1:
                yield lambda steps: None
            elif self._console.is_terminal:
                with self._bar(label, total) as advance:
                    yield advance
            else:
                yield self._lines(label, total)
        finally:
            self._depth -= 1

    @contextmanager
    def _bar(self, label: str, total: int) -> Iterator[progress.Advance]:
        with Progress(
            console=self._console, transient=True, redirect_stdout=False, get_time=progress.clock
        ) as bars:
            bar = bars.add_task(escape(label), total=total)
            yield lambda steps: bars.advance(bar, steps)

    def _lines(self, label: str, total: int) -> progress.Advance:
        """As in the bar, the pace counts from the first step: workers start and compile before."""
        self.note(f"{label} ...")
        started = said = progress.clock()
        done = first = 0

        def advance(steps: int) -> None:
            nonlocal done, first, started, said
            now, done = progress.clock(), done + steps
            if not first:
                first, started = done, now
            if now - said > _QUIET_SECONDS and 0 < done < total:
                said, line = now, f"{label}: {done:,} of {total:,}"
                if now - started > _QUIET_SECONDS and done > first:
                    line += (
                        f", about {(now - started) * (total - done) / (done - first):,.0f} s left"
                    )
                self.note(line)

        return advance
