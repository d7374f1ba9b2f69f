from types import SimpleNamespace

import psutil
import pytest

import strategiclasso as sl
from strategiclasso.runtime import progress


@pytest.fixture
def time(monkeypatch):
    now = SimpleNamespace(seconds=0.0)
    monkeypatch.setattr(progress, "clock", lambda: now.seconds)
    return now


@pytest.mark.parametrize(
    ("total", "times", "said"),
    [
        (500, 1, ""),
        (6000, 1, "Fits: this will take about 10 minutes.\n"),
        (600, 3, "Fits, 3 times: this will take about 3 minutes.\n"),
    ],
)
def test_long_work_says_so_once_whatever_the_workers_took_to_start(
    total, times, said, time, capsys
):
    with progress.repeated(times), progress.task("Fits", total) as advance:
        for step in range(100):
            time.seconds += 2.0 if step == 1 else 0.1
            advance(1)
    assert capsys.readouterr().err == said


def test_work_that_needs_most_of_the_memory_says_so(monkeypatch, capsys):
    def stop(*_, **__):
        raise StopAsyncIteration

    monkeypatch.setattr(psutil, "virtual_memory", lambda: SimpleNamespace(available=5e9))
    monkeypatch.setattr("strategiclasso.equilibrium.verdict.simulate", stop)
    for n, warned in ((1000, False), (1_000_000, True)):
        with pytest.raises(StopAsyncIteration):
            sl.check(sl.Scenario.load("design1").replace({"world.n": n}), jobs=2)
        assert ("5.0 GB are free" in capsys.readouterr().err) is warned
