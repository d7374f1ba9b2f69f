"""Compiled code runs wherever the package is installed. The smallest kernel stands for all."""

import ast
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import strategiclasso
from strategiclasso.runtime.fingerprint import compiled_sources

PROGRAM = """
import strategiclasso.estimation
from strategiclasso.runtime import progress, seeds
from strategiclasso.runtime.progress_bars import TerminalProgress
from strategiclasso.world import Attributes

with progress.shown_on(TerminalProgress()):
    print(Attributes.parse("normal(toeplitz=0.5)").draw(seeds.stream(0), (1,), 3))
"""


@pytest.fixture
def install(tmp_path):
    package = Path(strategiclasso.__file__).parent
    shutil.copytree(package, tmp_path / package.name, ignore=shutil.ignore_patterns("__pycache__"))
    return tmp_path


def start(folder, program=PROGRAM, **variables):
    environment = {key: value for key, value in os.environ.items() if key != "NUMBA_CACHE_DIR"}
    return subprocess.Popen(
        [sys.executable, "-c", program],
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


def test_the_cache_follows_a_change_to_compiled_code_in_another_file_and_no_other(install):
    package = install / "strategiclasso"
    head = '"""A kernel."""\nfrom strategiclasso.runtime.compiled import compiled, inner\n'
    (package / "outer.py").write_text(
        f"{head}from strategiclasso.step import step\n@compiled\ndef outer(): return step()"
    )
    program = "from strategiclasso.outer import outer as f; print(f(), len(f.stats.cache_hits))"

    def value_and_hits(value):
        (package / "step.py").write_text(f"{head}@inner\ndef step(): return {value}")
        return start(install, program).communicate()[0].split()

    assert value_and_hits(1) == ["1", "0"]
    assert value_and_hits(22) == ["22", "0"]
    (package / "world" / "plain.py").write_text("UNUSED = 1")
    assert value_and_hits(22) == ["22", "1"]


def test_compiled_code_takes_nothing_from_a_file_that_the_cache_does_not_follow():
    sources = compiled_sources()
    assert {"runtime/compiled.py", "estimation/_solver/path.py"} <= sources.keys()
    followed = {f"strategiclasso.{name[:-3].replace('/', '.')}" for name in sources}
    for name, text in sources.items():
        nodes = list(ast.walk(ast.parse(text)))
        foreign = {
            each.asname or each.name
            for node in nodes
            if isinstance(node, ast.ImportFrom) and node.module.startswith("strategiclasso")
            for each in node.names
            if not {node.module, f"{node.module}.{each.name}"} & followed
        }
        used = {
            part.id
            for node in nodes
            if {"compiled", "inner"} & set(map(ast.unparse, getattr(node, "decorator_list", [])))
            for statement in node.body
            for part in ast.walk(statement)
            if isinstance(part, ast.Name)
        }
        assert not used & foreign, name
