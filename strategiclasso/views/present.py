"""From a result to its view, and on to text, HTML, JSON and a folder.

A view is a module with `page(result)`, `document(result)` (what `--json` prints), and `FILES`.
That maps each file's name to a `Rendering`, or to a function that makes its content.
"""

import io
import platform
from collections import defaultdict
from collections.abc import Callable, Collection
from dataclasses import replace
from importlib import metadata
from pathlib import Path
from types import ModuleType
from typing import Any

lazy from matplotlib.figure import Figure
lazy from rich.console import Console

from strategiclasso.runtime import folders
from strategiclasso.runtime.errors import InputError
from strategiclasso.runtime.fingerprint import fingerprint
from strategiclasso.storage import results as stored
from strategiclasso.views import exports, terms
from strategiclasso.views.page import Page, Picture, Rendering, Text
lazy from strategiclasso.views import check as check_view
lazy from strategiclasso.views import html, terminal
lazy from strategiclasso.views.audit import view as audit_view
lazy from strategiclasso.views.compare import view as compare_view
lazy from strategiclasso.views.find import view as find_view
lazy from strategiclasso.views.reproduce import view as reproduce_view
lazy from strategiclasso.views.run import view as run_view
lazy from strategiclasso.views.score_lie import view as score_lie_view
lazy from strategiclasso.views.solve import view as solve_view
lazy from strategiclasso.views.sweep import view as sweep_view
lazy from strategiclasso.views.theory import view as theory_view

VECTOR_KINDS = ("pdf", "svg")
_LIBRARIES = ("strategiclasso", "numpy", "scipy", "numba", "pandas", "scikit-learn", "mesa")

_VIEWS: dict[str, Callable[[], ModuleType]] = {
    "check": lambda: check_view,
    "run": lambda: run_view,
    "compare": lambda: compare_view,
    "audit": lambda: audit_view,
    "solve": lambda: solve_view,
    "sweep": lambda: sweep_view,
    "find": lambda: find_view,
    "reproduce": lambda: reproduce_view,
    "theory": lambda: theory_view,
    "score_lie": lambda: score_lie_view,
}
"""By command. Only the view that is used gets imported."""


def _view(command: str) -> ModuleType:
    return _VIEWS[command]()


def page(result: Any) -> Page:
    """The result's page, with its terms defined, and the keys that had no effect."""
    own, keys = _view(result.command).page(result), defaultdict(list)
    for key, reason in result.unused_keys.items():
        keys[reason].append(key)
    notes = [Text(f"Not used, since {why}: {', '.join(keys[why])}.", "note") for why in keys]
    noted = [at for at, block in enumerate(own.blocks) if getattr(block, "tone", "") == "note"]
    at = max(noted, default=len(own.blocks))
    whole = replace(own, blocks=[*own.blocks[:at], *notes, *own.blocks[at:]])
    return terms.defined(whole, result.scenario)


def document(result: Any) -> dict[str, Any]:
    """The result as plain data."""
    own = _view(result.command).document(result)
    return exports.finite(own | {"unused_keys": result.unused_keys})


def _first_picture(result: Any) -> Picture:
    return next(block for block in page(result).flat(detail=True) if isinstance(block, Picture))


def figure(result: Any) -> Figure:
    """The first picture of the result's page."""
    return _first_picture(result).draw()


def text(result: Any) -> str:
    """What the command prints."""
    printed = io.StringIO()
    terminal.show(page(result), Console(file=printed, force_terminal=False, force_jupyter=False))
    return printed.getvalue().rstrip()


def fragment(result: Any) -> str:
    """What a notebook displays."""
    return html.fragment(page(result))


def json_file(result: Any) -> str:
    """The document as a JSON file."""
    return exports.json_text(document(result))


def _content(result: Any, how: Rendering | Callable[[Any], str]) -> str | bytes | None:
    """None for a figure that cannot be drawn."""
    match how:
        case Rendering.REPORT:
            return html.report(page(result))
        case Rendering.FIGURE:
            return _first_picture(result).file()
        case Rendering.JSON:
            return json_file(result)
    return how(result)


def check_folder(command: str, folder: Path, inputs: Collection[Path]) -> None:
    """Refuse, before any work is done, a folder that the command's result could not go to."""
    folders.check_writable(folder, [*_view(command).FILES, "scenario.toml", stored.FILE], inputs)


def _for_a_journal(result: Any, kind: str) -> dict[str, bytes | None]:
    if kind not in VECTOR_KINDS:
        raise InputError(f"figures should be {' or '.join(VECTOR_KINDS)} (got {kind!r:.40})")
    pictures = (block for block in page(result).flat(detail=True) if isinstance(block, Picture))
    return {f"figure-{at}.{kind}": each.file(kind) for at, each in enumerate(pictures, 1)}


def save(result: Any, folder: Path, figures: str | None = None) -> Path:
    """Write the result's files, its resolved scenario, what `load` reads, and a manifest."""
    made = {name: _content(result, how) for name, how in _view(result.command).FILES.items()}
    made |= {} if figures is None else _for_a_journal(result, figures)
    files = {name: content for name, content in made.items() if content is not None}
    files["scenario.toml"] = result.scenario.to_toml()
    files[stored.FILE] = stored.dumps(result)
    about = {
        "format": stored.FORMAT,
        "command": result.command,
        "seed": result.scenario.seed,
        "reloadable": result.scenario.reloadable,
        "code": fingerprint(),
        "versions": {"python": platform.python_version()}
        | {name: metadata.version(name) for name in _LIBRARIES},
    }
    table = result.scenario.world.table
    folders.write_folder(folder, files, about, [Path(table.path)] if table and table.path else [])
    return folder
