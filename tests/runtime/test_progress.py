"""Estimates of the time left, on a clock that the test moves."""

import io
from types import SimpleNamespace

import numba
import pytest
from numba.extending import overload
from rich.console import Console

import strategiclasso.runtime.compiled  # noqa: F401  (it watches the compiler)
from strategiclasso.runtime import progress
from strategiclasso.runtime.progress_bars import TerminalProgress


@pytest.fixture
def time(monkeypatch):
    time = SimpleNamespace(now=0)
    monkeypatch.setattr(progress, "monotonic", lambda: time.now)
    monkeypatch.setattr(progress, "clock", progress.Clock())
    return time


def compile_for(time, seconds):
    def slow():
        """Only its compiled version is called."""

    @overload(slow)
    def typed():
        time.now += seconds
        return lambda: 1

    numba.njit(lambda: slow())()


@pytest.mark.parametrize(
    ("terminal", "expected"), [(False, "4 of 10, about 12 s left"), (True, "0:00:12")]
)
def test_the_time_left_has_neither_compilation_nor_the_start_of_workers(time, terminal, expected):
    display, shown = TerminalProgress(), io.StringIO()
    display._console = Console(file=shown, force_terminal=terminal, _environ={})
    with display.task("Rounds", 10) as advance:
        time.now += 60  # workers start, and compile where this process cannot see it
        for step in range(4):
            time.now += 2
            if step == 2:
                compile_for(time, 600)
            advance(1)
    assert time.now > 600
    assert expected in shown.getvalue()
