"""Progress on standard error."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext

from rich.console import Console
from rich.text import Text
lazy from rich.markup import escape
lazy from rich.progress import Progress

from strategiclasso.runtime import progress

_QUIET_SECONDS = 5


class TerminalProgress(progress.Display):
    """Bars on standard error or, where that is no terminal, a line for each outermost task."""

    def __init__(self) -> None:
        self._console = Console(stderr=True)
        self._depth = 0

    def note(self, text: str) -> None:
        printable = "".join(each if each.isprintable() or each == "\n" else " " for each in text)
        self._console.print(Text(printable, "dim"), soft_wrap=True)

    @contextmanager
    def task(self, label: str, total: int) -> Iterator[progress.Advance]:
        self._depth += 1
        try:
            if self._depth > 1 or total < 2:
                yield lambda steps: None
            elif self._console.is_terminal or self._console.is_jupyter:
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
        self.note(f"{label} ...")
        pace, said = progress.Pace(), progress.clock()

        def advance(steps: int) -> None:
            nonlocal said
            step, now = pace.advance(steps), progress.clock()
            if now - said > _QUIET_SECONDS and 0 < pace.done < total:
                said, line = now, f"{label}: {pace.done:,} of {total:,}"
                if step:
                    line += f", about {progress.in_words(step * (total - pace.done))} left"
                self.note(line)

        return advance


def shown_anyway() -> AbstractContextManager[None]:
    """Show progress within the block, as a command does, unless something shows it already."""
    return nullcontext() if progress.is_shown() else progress.shown_on(TerminalProgress())
