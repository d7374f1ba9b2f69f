"""Where long computations say how far they are.

Until a command installs a display, only work that needs minutes or most of the memory speaks.
"""

import sys
import threading
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from contextvars import ContextVar
from time import monotonic
lazy import multiprocessing

lazy import psutil

from strategiclasso.runtime.shared import Shared

Advance = Callable[[int], None]

_LONG = 60  # seconds
_SECONDS_FOR_A_PACE = 5
_FAR_TOO_LITTLE = 500e6  # bytes that no machine lacks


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
    """The silent display; the terminal's overrides `task` and `note`."""

    def task(self, label: str, total: int) -> AbstractContextManager[Advance]:
        """Open a count of `total` steps, and give the function that advances it."""
        return nullcontext(lambda steps: None)

    def note(self, text: str) -> None:
        """Say one thing."""

    def warn(self, text: str) -> None:
        """Say that work will take long, or much memory."""
        if type(self) is not Display:
            self.note(text)
        elif multiprocessing.parent_process() is None:
            print(text, file=sys.stderr)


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


class Pace:
    """How fast a task goes, over the later half of the time since its first step.

    Workers start and compile before that.
    """

    def __init__(self) -> None:
        self.done, self._started = 0, 0.0
        self._marks: deque[tuple[float, int]] = deque()

    def advance(self, steps: int) -> float | None:
        """Count steps, and give the seconds that a step takes, once that is known."""
        now, self.done, marks = clock(), self.done + steps, self._marks
        self._started = self._started if marks else now
        elapsed = now - self._started
        if not marks or now - marks[-1][0] > elapsed / 100:
            marks.append((now, self.done))
        while len(marks) > 1 and marks[1][0] <= now - elapsed / 2:
            marks.popleft()
        since, before = marks[0]
        known = elapsed >= _SECONDS_FOR_A_PACE and self.done > before
        return (now - since) / (self.done - before) if known else None


def in_words(seconds: float) -> str:
    """A rough length of time."""
    for unit, length in (("days", 86_400), ("hours", 3600), ("minutes", 60)):
        if seconds >= 1.5 * length:
            return f"{seconds / length:,.0f} {unit}"
    return f"{seconds:.0f} s"


_times: ContextVar[int] = ContextVar("times", default=1)
_forewarned: ContextVar[threading.Event | None] = ContextVar("forewarned", default=None)


def repeated(times: int) -> AbstractContextManager[object]:
    """Within the block, a task is the first of so many like it."""
    return _times.set(times)


@contextmanager
def task(label: str, total: int) -> Iterator[Advance]:
    """`with task("Rounds", 30) as advance: ... advance(1)`, from any thread.

    If its pace shows that it needs over a minute, it says so. Of the tasks within it, one may too.
    """
    pace, lock, times = Pace(), threading.Lock(), _times.get()
    said = _forewarned.get() or threading.Event()

    def advance(steps: int) -> None:
        with lock:
            shown(steps)
            step = pace.advance(steps)
            if step and step * (times * total - pace.done) > _LONG and not said.is_set():
                said.set()
                left = in_words(step * (times * total - pace.done))
                what = label if times == 1 else f"{label}, {times} times"
                _displays[-1].warn(f"{what}: this will take about {left}.")

    within = _forewarned.get() or threading.Event()
    with _displays[-1].task(label, total) as shown, _forewarned.set(within), _times.set(1):
        yield advance


def needs_memory(size: float, advice: str) -> None:
    """Say so if work that is about to start needs more than half of the free memory."""
    if size > _FAR_TOO_LITTLE and size > (free := psutil.virtual_memory().available) / 2:
        _displays[-1].warn(
            f"This needs about {size / 1e9:.1f} GB of memory, and {free / 1e9:.1f} GB are free. "
            + advice
        )


def note(text: str) -> None:
    """Tell whoever is waiting one thing."""
    _displays[-1].note(text)
