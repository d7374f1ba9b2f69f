"""`load`: a result folder as the result that was saved in it."""

import json
import os
from pathlib import Path
from typing import Any

from strategiclasso.runtime.errors import InputError
from strategiclasso.runtime.folders import MANIFEST
from strategiclasso.storage import results as stored
from strategiclasso.storage.shapes import Mismatch
from strategiclasso.studies.result import Result


def _read(folder: Path) -> Result:
    manifest = json.loads((folder / MANIFEST).read_text(encoding="utf-8"))
    if manifest["format"] > stored.FORMAT:
        raise InputError(
            f"{folder} has format {manifest['format']}, and this release reads up to format "
            f"{stored.FORMAT}; upgrade strategiclasso"
        )
    if not manifest["complete"]:
        raise InputError(f"saving {folder} was cut short; run its command again")
    text = (folder / stored.FILE).read_text(encoding="utf-8")
    return stored.loads(text, manifest["command"], manifest["format"])


def load(folder: str | os.PathLike[str]) -> Any:
    """Open a result folder. It needs neither the scenario's table nor its Python objects.

    Parameters
    ----------
    folder : path
        Where a command, or `.save()`, wrote a result.

    Returns
    -------
    Result
        Of the class that was saved.

    Examples
    --------
    >>> sl.load(sl.check("design1").save("checked")).verdict
    'not_equilibrium'
    """
    folder = Path(folder).expanduser()
    if not (folder / MANIFEST).is_file():
        hint = "; run its sweep again to finish it" * (folder / "cells").is_dir()
        raise InputError(f"{folder} is not a result folder: it has no {MANIFEST}{hint}")
    try:
        return _read(folder)
    except InputError:
        raise
    except Mismatch as error:
        raise InputError(f"cannot load {folder}: {stored.FILE} is damaged: {error}") from None
    except OSError as error:
        raise InputError(f"cannot read {error.filename}: {error.strerror}") from None
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
        raise InputError(f"cannot load {folder}: {MANIFEST} or {stored.FILE} is damaged") from error
