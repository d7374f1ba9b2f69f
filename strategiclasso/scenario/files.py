"""Scenario files: finding, reading and writing TOML."""

import os
import tomllib
from pathlib import Path
from typing import Any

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
    hint = nearest(path.stem, bundled())
    raise InputError(f"there is no file or bundled scenario '{source}'; {hint}")


def read(path: Path) -> dict[str, Any]:
    """The tables of a TOML file."""
    if path.stat().st_size > LARGEST_FILE:
        raise InputError(f"{path} is too large for a scenario; the limit is {LARGEST_FILE:,} bytes")
    try:
        return tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text, as TOML must be; save it as UTF-8") from None
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise InputError(f"{path} is not valid TOML: {error}") from None
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None


def write(tables: dict[str, Any]) -> str:
    """The text of a TOML file."""
    import tomli_w

    return tomli_w.dumps(tables)
