"""Ctrl-C: recognising it, and holding it back."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager


def is_interrupt(error: BaseException | None) -> bool:
    """Whether this is a Ctrl-C, or an error that compiled code or an import made of one."""
    if error is None:
        return False
    return isinstance(error, KeyboardInterrupt) or is_interrupt(error.__context__)


@contextmanager
def uninterrupted() -> Iterator[None]:
    """Hold Ctrl-C back until the block ends."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    held: list[int] = []
    usual = signal.signal(signal.SIGINT, lambda number, frame: held.append(number))
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, usual)
    if held:
        signal.raise_signal(signal.SIGINT)
