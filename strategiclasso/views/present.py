"""From a result to its view: the module of `views` that is named after its command.

A view defines `page(result)`, `document(result)` (what `--json` prints), and `FILES`, which maps
each file's name to the function that makes its content from the result, or None to leave it out.
"""

import importlib
import io
import platform
from collections import defaultdict
from collections.abc import Collection
from dataclasses import replace
from importlib import metadata
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING, Any

from strategiclasso.runtime import folders
from strategiclasso.runtime.fingerprint import fingerprint
from strategiclasso.studies.stored import results as stored
from strategiclasso.views import exports
from strategiclasso.views.page import Page, Picture, Text

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_LIBRARIES = ("strategiclasso", "numpy", "scipy", "numba", "pandas", "scikit-learn", "mesa")


def _view(command: str) -> ModuleType:
    return importlib.import_module(f"strategiclasso.views.{command}")


def page(result: Any) -> Page:
    """The result's page, with the keys that had no effect before its last note."""
    own, keys = _view(result.command).page(result), defaultdict(list)
    for key, reason in result.unused_keys.items():
        keys[reason].append(key)
    notes = [Text(f"Not used, since {why}: {', '.join(keys[why])}.", "note") for why in keys]
    noted = [at for at, block in enumerate(own.blocks) if getattr(block, "tone", "") == "note"]
    at = max(noted, default=len(own.blocks))
    return replace(own, blocks=[*own.blocks[:at], *notes, *own.blocks[at:]])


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
    from rich.console import Console

    from strategiclasso.views import terminal

    printed = io.StringIO()
    terminal.show(page(result), Console(file=printed, force_terminal=False, force_jupyter=False))
    return printed.getvalue().rstrip()


def fragment(result: Any) -> str:
    """What a notebook displays."""
    from strategiclasso.views import html

    return html.fragment(page(result))


def report(result: Any) -> str:
    """The content of `report.html`."""
    from strategiclasso.views import html

    return html.report(page(result))


def picture(result: Any) -> bytes | None:
    """The main figure as a PNG file, or None if it cannot be drawn."""
    return _first_picture(result).png()


def json_file(result: Any) -> str:
    """The document as a JSON file."""
    return exports.json_text(document(result))


def check_folder(command: str, folder: Path, inputs: Collection[Path]) -> None:
    """Refuse, before any work is done, a folder that the command's result could not go to."""
    folders.check_writable(folder, [*_view(command).FILES, "scenario.toml", stored.FILE], inputs)


def save(result: Any, folder: Path) -> Path:
    """Write the result's files, its resolved scenario, what `load` reads, and a manifest."""
    made = {name: make(result) for name, make in _view(result.command).FILES.items()}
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
