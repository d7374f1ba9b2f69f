"""Commands that are interrupted, killed or refused by the machine."""

import errno
import json
import os
import signal

import pytest
from click.testing import CliRunner

import strategiclasso as sl
from strategiclasso.cli.commands import main
from tests.every_command import on_one_worker, small
from tests.processes import contents, python, wait_until

ENDLESS = "check", "design1", "--fits", "10000000", "--jobs", "2"
MAIN = """
signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job inherits it ignored
from strategiclasso.cli.commands import main; main()"""


def on_fit(statement):
    """A command that runs a statement at each fit; `calls` counts them."""
    return f"""
import itertools, os, signal, time
from strategiclasso import InputError
from strategiclasso.estimation import Procedure
usual, calls = Procedure.fit, itertools.count()
def fit(*given):
    {statement}
    return usual(*given)
Procedure.fit = fit{MAIN}"""


ON_SAVING = f"""
import os, signal
os.fsync = lambda file: os.kill(os.getpid(), signal.SIGINT){MAIN}"""

STOPPED = 130, "Interrupted. Whatever was saved is whole."
CTRL_C = "os.kill(os.getpid(), signal.SIGINT)"


@pytest.mark.parametrize(
    ("script", "words", "ending"),
    [
        (on_fit(f"if next(calls) == 9: {CTRL_C}"), ENDLESS, STOPPED),
        (on_fit(f"if next(calls) == 9: {CTRL_C}; time.sleep(600)"), ENDLESS, STOPPED),
        (ON_SAVING, ("check", "two_point", "--fits", "32"), STOPPED),
        (on_fit("if next(calls) == 9: raise InputError('no')"), ENDLESS, (2, "Error: no")),
    ],
    ids=["Ctrl-C in fits", "Ctrl-C in one long fit", "Ctrl-C in saving", "a task's error"],
)
def test_a_stopped_command_ends_with_one_line_and_spares_results(tmp_path, script, words, ending):
    before = contents(on_one_worker("check").save(tmp_path))
    with python("-c", script, *words, "--out", tmp_path) as process:
        printed, said = process.communicate(timeout=120)
    assert (process.returncode, said.splitlines()[-1]) == ending
    assert "Traceback" not in said and not printed
    assert contents(tmp_path) == before


@pytest.mark.parametrize(
    ("error", "line"),
    [
        (MemoryError(), "Error: out of memory; try fewer --jobs, or a smaller sample\n"),
        (OSError(errno.EIO, "Input/output error", "a.csv"), "Error: a.csv: Input/output error\n"),
    ],
)
def test_a_refusal_by_the_machine_is_one_line(tmp_path, monkeypatch, error, line):
    def refuse(*given, **options):
        raise error

    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("strategiclasso.studies.check.judge", refuse)
    done = CliRunner().invoke(main, ["check", "two_point"], catch_exceptions=False)
    assert (done.exit_code, done.output, list(tmp_path.iterdir())) == (2, line, [])


def test_a_sweep_resumes_after_kill_9_as_its_first_words_say(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "small.toml").write_text(small().to_toml())
    vary = {"world.n": [20, 30, 40, 50], "statistician.policy": ["fixed(value=0.1)", "ebic"]}
    words = ["sweep", "small.toml", "--jobs", "1", "--json", "--vary", "world.n=20,30,40,50"]
    words += ["--vary", "statistician.policy=fixed(value=0.1),ebic"]
    stalling = on_fit("if given[1].shape[1] == 40: time.sleep(600)")
    with python("-c", stalling, *words) as process:
        wait_until(lambda: len(list(tmp_path.glob("results/*/cells/*.json"))) == 4)
        os.killpg(process.pid, signal.SIGKILL)
        (advice,) = (line for line in process.stderr if line.startswith("To resume"))
    kept = {path: path.stat().st_ino for path in tmp_path.glob("results/*/cells/*.json")}
    resumed = CliRunner().invoke(main, words + advice.split()[-2:], catch_exceptions=False)
    assert "4 of 8 are there" in resumed.stderr
    assert kept == {path: path.stat().st_ino for path in kept}
    unbroken = sl.sweep(small(), vary, jobs=1)
    assert json.loads(resumed.stdout) == unbroken.to_dict()
    assert (tmp_path / advice.split()[-1] / "sweep.csv").read_text() == unbroken.table.to_csv(
        index=False, lineterminator="\n"
    )


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["--vary", "world.nn=1,2"], "world.nn: unknown key; did you mean 'n'?"),
        (["--vary", "world.n"], "--vary takes KEY=VALUE"),
        (["--vary", "world.n=20", "--vary", "world.n=30"], "--vary names world.n twice"),
    ],
)
def test_a_bad_sweep_is_one_line_and_leaves_no_folder(tmp_path, monkeypatch, words, message):
    monkeypatch.chdir(tmp_path)
    done = CliRunner().invoke(main, ["sweep", "two_point", *words], catch_exceptions=False)
    (line,) = done.output.splitlines()
    assert (done.exit_code, message in line, list(tmp_path.iterdir())) == (2, True, [])
