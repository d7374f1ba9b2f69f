"""Figures ignore the user's matplotlib settings, and a figure that fails loses no number."""

import json
import os

import matplotlib
import pytest

import strategiclasso as sl
from strategiclasso.views import figures
from tests.every_command import CALLS, assert_same, on_one_worker
from tests.processes import contents, python

SETTINGS = {
    "text.usetex": True,
    "text.latex.preamble": r"\usepackage{absent}",
    "text.parse_math": False,
    "font.size": 40,
    "font.family": "serif",
    "axes.facecolor": "black",
    "savefig.dpi": 10,
    "savefig.bbox": "tight",
}
SAVE = "import sys, strategiclasso as sl; sl.load(sys.argv[1]).save(sys.argv[2])"


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    return on_one_worker("run").save(tmp_path_factory.mktemp("saved"))


def run_python(*words, **variables):
    with python("-c", *words, env=os.environ | variables) as process:
        printed, said = process.communicate()
    assert process.returncode == 0, said
    return printed, said


def test_settings_made_in_python_change_no_file_and_are_kept(saved, tmp_path):
    with matplotlib.rc_context(SETTINGS):
        assert contents(on_one_worker("run").save(tmp_path)) == contents(saved)
        assert on_one_worker("run").plot()._repr_png_() == (saved / "deviation.png").read_bytes()
        assert matplotlib.rcParams["text.usetex"] and matplotlib.rcParams["font.size"] == 40


@pytest.mark.parametrize("command", CALLS)
def test_the_user_can_save_a_plot_without_latex(command, tmp_path):
    with matplotlib.rc_context(SETTINGS):
        on_one_worker(command).plot().savefig(tmp_path / "plot.pdf")
    assert (tmp_path / "plot.pdf").read_bytes().startswith(b"%PDF")


def test_a_matplotlibrc_and_an_absent_backend_change_no_file(saved, tmp_path):
    settings = tmp_path / "matplotlibrc"
    settings.write_text("".join(f"{key}: {value}\n" for key, value in SETTINGS.items()))
    variables = {"MATPLOTLIBRC": str(settings), "MPLBACKEND": "absent"}
    assert run_python(SAVE, saved, tmp_path / "again", **variables) == ("", "")
    assert contents(tmp_path / "again") == contents(saved)


def test_the_users_own_plots_keep_their_backend(saved):
    program = (
        "import os, sys, strategiclasso as sl; sl.load(sys.argv[1]).plot(); import matplotlib;"
        "print(matplotlib.get_backend(), os.environ['MPLBACKEND'])"
    )
    assert run_python(program, saved, MPLBACKEND="svg")[0] == "svg svg\n"


def test_numbers_are_saved_when_matplotlib_cannot_be_imported(saved, tmp_path):
    (tmp_path / "matplotlibrc").write_bytes("# Größe".encode("latin-1"))
    _, said = run_python(SAVE, saved, tmp_path / "again", MATPLOTLIBRC=str(tmp_path))
    assert "could not be drawn" in said and "Traceback" not in said
    assert_same(sl.load(tmp_path / "again"), on_one_worker("run"))


@pytest.mark.parametrize("failure", [RuntimeError, MemoryError])
def test_a_figure_that_fails_is_left_out_and_named(saved, tmp_path, monkeypatch, caplog, failure):
    def fail(*arguments, **keywords):
        raise failure("no ink")

    on_one_worker("run").save(tmp_path)
    monkeypatch.setattr(figures.Chart, "savefig", fail)
    files, whole = contents(on_one_worker("run").save(tmp_path)), contents(saved)
    assert whole.keys() - files.keys() == {"deviation.png"}
    assert {name for name in files if files[name] != whole[name]} == {
        "report.html",
        "manifest.json",
    }
    assert "deviation.png" not in json.loads(files["manifest.json"])["files"]
    assert b"could not be drawn" in files["report.html"] and b"<table>" in files["report.html"]
    assert "no ink" in caplog.text
    caplog.clear()
