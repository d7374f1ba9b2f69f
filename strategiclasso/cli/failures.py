"""How a command ends when it cannot finish: one line and an exit status, never a traceback."""

import errno
import os
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NoReturn

import click

from strategiclasso.runtime.errors import InputError, is_interrupt
lazy from strategiclasso.runtime.parallel import THREAD_NAME
lazy from strategiclasso.runtime.processes import KILLED, is_killed_worker

FAILED, INTERRUPTED = 2, 130


def _leave(message: str, status: int) -> NoReturn:
    """Python would wait for every worker thread, however long its fit or its compilation takes."""
    click.echo(message, err=True)
    for thread in threading.enumerate():
        if thread is not threading.current_thread() and thread.name.startswith(THREAD_NAME):
            thread.join(timeout=1.0)
            if thread.is_alive():
                sys.stdout.flush()
                os._exit(status)
    raise SystemExit(status)


@contextmanager
def reported() -> Iterator[None]:
    """End with a message on bad input, on Ctrl-C, and when the machine refuses something."""
    try:
        yield
    except (Exception, KeyboardInterrupt) as error:
        if is_interrupt(error):
            _leave("Interrupted. Whatever was saved is whole.", INTERRUPTED)
        if isinstance(error, InputError):
            _leave(f"Error: {error}", FAILED)
        if is_killed_worker(error):
            _leave(f"Error: {KILLED}", FAILED)
        if isinstance(error, MemoryError):
            _leave("Error: out of memory; try fewer --jobs, or a smaller sample", FAILED)
        if isinstance(error, OSError) and error.errno != errno.EPIPE:  # click ends a pipe quietly
            place = f"{error.filename}: " if error.filename else ""
            _leave(f"Error: {place}{error.strerror or error}", FAILED)
        raise
