"""The examples in the README and the manual, and the notebooks, run as they are written."""

import doctest
import inspect
import os
import re
import subprocess
import sys
from pathlib import Path

import nbformat
import numpy as np
import pandas as pd
import pytest
from nbclient import NotebookClient

import strategiclasso as sl

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", *sorted(ROOT.glob("docs/*.md"))]
NOTEBOOKS = sorted(ROOT.glob("notebooks/*.ipynb"))
ENVIRONMENT = os.environ | {
    "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
}


def examples(page, language):
    text = page.read_text(encoding="utf-8")
    return re.findall(rf"^```{language}\n(.*?)^```", text, flags=re.MULTILINE | re.DOTALL)


def with_examples(*languages):
    pages = [page for page in PAGES if any(examples(page, each) for each in languages)]
    return pytest.mark.parametrize("page", pages, ids=lambda page: page.name)


@pytest.mark.manual
@with_examples("python", "sh")
def test_a_pages_examples_run(page, tmp_path):
    """Python first, so that it can write the files that commands then read."""
    (tmp_path / "examples.py").write_text("\n".join(examples(page, "python")), encoding="utf-8")
    script = "\n".join(["python examples.py", *examples(page, "sh")])
    done = subprocess.run(
        ["bash", "-ec", script], cwd=tmp_path, env=ENVIRONMENT, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr


@pytest.mark.manual
@pytest.mark.parametrize("name", sl.__all__)
def test_a_public_names_example_runs(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    known = {"sl": sl, "np": np, "pd": pd}
    example = doctest.DocTestParser().get_doctest(getattr(sl, name).__doc__, known, name, None, 0)
    assert example.examples
    assert doctest.DocTestRunner().run(example).failed == 0


@pytest.mark.parametrize("name", [name for name in sl.__all__ if name.islower()])
def test_a_public_function_describes_every_parameter(name):
    function = getattr(sl, name)
    headings = re.findall(r"^([\w*, ]+?)(?: : .*)?$", inspect.getdoc(function), re.MULTILINE)
    described = {each.strip(" *") for heading in headings for each in heading.split(",")}
    assert inspect.signature(function).parameters.keys() <= described


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    links = re.findall(r"\]\((?!https?:)([^)#\s]+)", page.read_text(encoding="utf-8"))
    assert [link for link in links if not (page.parent / link).exists()] == []


def test_the_readme_lists_every_page():
    readme = (ROOT / "README.md").read_text(encoding="utf-8")
    assert [page.name for page in ROOT.glob("docs/*.md") if f"docs/{page.name}" not in readme] == []


@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
def test_notebooks_are_stored_without_output(path):
    cells = [cell for cell in nbformat.read(path, 4).cells if cell.cell_type == "code"]
    assert cells
    assert not any(cell.outputs or cell.execution_count for cell in cells)


@pytest.mark.manual
@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
def test_a_notebook_runs_and_shows_tables_and_figures(path, tmp_path):
    notebook = nbformat.read(path, 4)
    NotebookClient(notebook, resources={"metadata": {"path": tmp_path}}).execute(env=ENVIRONMENT)
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    assert {"text/html", "image/png"} <= {kind for each in outputs for kind in each.get("data", {})}
