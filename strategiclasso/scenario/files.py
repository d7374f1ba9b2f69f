"""Scenario files: finding, reading and writing TOML."""

import itertools
import os
import re
import tomllib
from pathlib import Path
from typing import Any

lazy import tomli_w

from strategiclasso.runtime.errors import InputError, nearest

LARGEST_FILE = 20_000_000
"""Bytes."""

_PACKAGE = Path(__file__).parents[1]


def bundled() -> dict[str, Path]:
    """The scenarios that ship with the package, by name."""
    # A wheel carries the folder inside the package; a checkout has it beside the package.
    found = [*_PACKAGE.glob("scenarios/*.toml")] or [*_PACKAGE.parent.glob("scenarios/*.toml")]
    return {path.stem: path for path in sorted(found)}


def locate(source: str | os.PathLike[str]) -> Path:
    """The file at this path or, failing that, the bundled scenario of this name."""
    path = Path(source).expanduser()
    if path.is_file():
        return path
    if str(source).lower() in bundled():
        return bundled()[str(source).lower()]
    if path.is_dir():
        raise InputError(f"'{source}' is a folder, not a scenario file")
    meant = Path(f"{path}.toml")
    hint = f"did you mean '{meant}'?" if meant.is_file() else nearest(path.stem, bundled())
    raise InputError(f"there is no file or bundled scenario '{source}'; {hint}")


def _mistake(text: str, error: str) -> str:
    """The parser's error, with the line that it names."""
    line = ""
    if place := re.search(r"at line (\d+)", error):
        line = text.split("\n")[int(place[1]) - 1]
        error += ": " + repr(line.strip()[:60])
    if re.search(r"[^\S \t\r]", line):
        error += "; it has a non-breaking or other special space, so type its spaces again"
    elif error.startswith("Invalid value"):
        error += '; a word goes in "straight quotes", and true and false in lower case'
    return error


def read(path: Path) -> dict[str, Any]:
    """The tables of a TOML file."""
    if path.stat().st_size > LARGEST_FILE:
        raise InputError(f"{path} is too large for a scenario; the limit is {LARGEST_FILE:,} bytes")
    try:
        return tomllib.loads(text := path.read_text(encoding="utf-8-sig"))
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text, as TOML must be; save it as UTF-8") from None
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise InputError(f"{path} is not valid TOML: {_mistake(text, str(error))}") from None
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None


def write(tables: dict[str, Any]) -> str:
    """The text of a TOML file."""
    return tomli_w.dumps(tables)


def description(source: str | os.PathLike[str]) -> str:
    """The comment with which a scenario's file opens."""
    lines = locate(source).read_text(encoding="utf-8-sig", errors="replace").splitlines()
    comment = itertools.takewhile(lambda line: line.startswith("#"), lines)
    return " ".join(line.lstrip("# ") for line in comment).strip()
