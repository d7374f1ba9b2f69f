"""How a command ends when it cannot finish: one line and an exit status, never a traceback."""

import errno
import os
import signal
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NoReturn

import click

from strategiclasso.runtime.errors import InputError
from strategiclasso.runtime.interrupts import is_interrupt

FAILED, INTERRUPTED = 2, 130

_STOPPED = "Interrupted. Whatever was saved is whole."
_PATIENCE = 1.0  # seconds for worker threads to reach a checkpoint


def _leave(message: str, status: int) -> NoReturn:
    """Python would wait for every worker thread, however long its fit or its compilation takes."""
    from strategiclasso.runtime.engines import THREAD_NAME

    click.echo(message, err=True)
    deadline = time.monotonic() + _PATIENCE
    for thread in threading.enumerate():
        if thread.name.startswith(THREAD_NAME):
            thread.join(max(deadline - time.monotonic(), 0))
            if thread.is_alive():
                sys.stdout.flush()
                os._exit(status)
    raise SystemExit(status)


@contextmanager
def _interrupted_once() -> Iterator[None]:
    """Let the first Ctrl-C clean up in peace, and a second one end the process outright."""

    def interrupt(number: int, frame: object) -> None:
        signal.signal(signal.SIGINT, lambda number, frame: os._exit(INTERRUPTED))
        raise KeyboardInterrupt

    def swallowed(event: sys.UnraisableHookArgs) -> None:
        """A callback of the compiler, or a finaliser, cannot pass an exception on."""
        if is_interrupt(event.exc_value):
            click.echo(_STOPPED, err=True)
            os._exit(INTERRUPTED)
        usual_hook(event)

    in_main = threading.current_thread() is threading.main_thread()
    if not in_main or signal.getsignal(signal.SIGINT) is not signal.default_int_handler:
        yield
        return
    signal.signal(signal.SIGINT, interrupt)
    usual_hook, sys.unraisablehook = sys.unraisablehook, swallowed
    try:
        yield
    finally:
        sys.unraisablehook = usual_hook
        if signal.getsignal(signal.SIGINT) is interrupt:
            signal.signal(signal.SIGINT, signal.default_int_handler)


@contextmanager
def reported() -> Iterator[None]:
    """End with a message on bad input, on Ctrl-C, and when the machine refuses something."""
    try:
        with _interrupted_once():
            yield
    except (Exception, KeyboardInterrupt) as error:
        if is_interrupt(error):
            _leave(_STOPPED, INTERRUPTED)
        if isinstance(error, InputError):
            _leave(f"Error: {error}", FAILED)
        if isinstance(error, MemoryError):
            _leave("Error: out of memory; try fewer --jobs, or a smaller sample", FAILED)
        if isinstance(error, OSError) and error.errno != errno.EPIPE:  # click ends a pipe quietly
            place = f"{error.filename}: " if error.filename else ""
            _leave(f"Error: {place}{error.strerror or error}", FAILED)
        raise
