"""Where long computations say how far they are. Silent until a command installs a display."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from time import monotonic

from strategiclasso.runtime.shared import Shared

Advance = Callable[[int], None]


class Clock:
    """Seconds for estimating the time left. They stand still during work that is done only once."""

    def __init__(self) -> None:
        self._read: Callable[[], float] = monotonic
        self.stopped = Shared(self._stopped)

    def __call__(self) -> float:
        return self._read()

    @contextmanager
    def _stopped(self) -> Iterator[None]:
        now = self()
        self._read = lambda: now
        try:
            yield
        finally:
            behind = monotonic() - now
            self._read = lambda: monotonic() - behind


clock = Clock()


class Display:
    """The silent display; the terminal's overrides both methods."""

    def task(self, label: str, total: int) -> AbstractContextManager[Advance]:
        """Open a count of `total` steps, and give the function that advances it."""
        return nullcontext(lambda steps: None)

    def note(self, text: str) -> None:
        """Say one thing."""


_displays = [Display()]


@contextmanager
def shown_on(display: Display) -> Iterator[None]:
    """Send progress to `display` within the block."""
    _displays.append(display)
    try:
        yield
    finally:
        _displays.remove(display)


def is_shown() -> bool:
    """Whether a display has been installed."""
    return len(_displays) > 1


def task(label: str, total: int) -> AbstractContextManager[Advance]:
    """`with task("Rounds", 30) as advance: ... advance(1)`."""
    return _displays[-1].task(label, total)


def note(text: str) -> None:
    """Tell whoever is waiting one thing."""
    _displays[-1].note(text)
