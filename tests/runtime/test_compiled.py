"""Compiled code runs wherever the package is installed. The smallest kernel stands for all."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import strategiclasso

PROGRAM = """
import strategiclasso.estimation
from strategiclasso.runtime import progress, seeds
from strategiclasso.views.terminal import TerminalProgress
from strategiclasso.world import Attributes

with progress.shown_on(TerminalProgress()):
    print(Attributes.parse("normal(toeplitz=0.5)").draw(seeds.stream(0), (1,), 3))
"""


@pytest.fixture
def install(tmp_path):
    package = Path(strategiclasso.__file__).parent
    shutil.copytree(package, tmp_path / package.name, ignore=shutil.ignore_patterns("__pycache__"))
    return tmp_path


def start(folder, **variables):
    environment = {key: value for key, value in os.environ.items() if key != "NUMBA_CACHE_DIR"}
    return subprocess.Popen(
        [sys.executable, "-c", PROGRAM],
        cwd=folder,
        env=environment | variables,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
    )


def test_two_processes_on_a_cold_cache_announce_it_and_a_third_finds_it_warm(install):
    cold = [process.communicate() for process in [start(install), start(install)]]
    printed, said = start(install).communicate()
    assert printed.startswith("[[")
    assert [output for output, _ in cold] == [printed, printed]
    assert any("Compiling" in errors for _, errors in cold)
    assert said == ""


def test_a_read_only_install_with_no_writable_home(install):
    # Permissions do not bind root, but nobody can make a folder where a file is.
    for folder in [path for path in install.rglob("*") if path.is_dir()]:
        (folder / "__pycache__").touch()
    home = install / "home"
    home.touch()
    printed, said = start(install, HOME=str(home), XDG_CACHE_HOME=str(home)).communicate()
    assert printed.startswith("[["), said
    assert not list(install.rglob("*.nbi"))
