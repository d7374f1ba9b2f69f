"""Finished cells on disk: one file each, named by a digest of all that determines its rows.

The code is among those things, so a cell is only ever read by the code that wrote it.
"""

import hashlib
import json
import shlex
from importlib import metadata
from pathlib import Path
from typing import Any

import numpy as np

from strategiclasso.runtime import folders
from strategiclasso.runtime.errors import InputError
from strategiclasso.runtime.fingerprint import fingerprint

CellRows = list[dict[str, Any]]

CELLS = "cells"
"""The store within a result folder."""

_LIBRARIES = ("numpy", "scipy", "numba", "scikit-learn")


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:32]


class Store:
    """A folder of cells, which several sweeps may share, even at the same time."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._code = [fingerprint(), *map(metadata.version, _LIBRARIES)]

    @property
    def is_empty(self) -> bool:
        """Whether it holds no cell, so that none need be looked up."""
        return not any(self.folder.glob("*.json"))

    def notice(self, found: int, cells: int) -> str:
        """Where the cells are, and how a command gets back to them."""
        said = f"Finished cells are kept in {self.folder}; {found:,} of {cells:,} are there."
        if self.folder.name != CELLS or found == cells:
            return said
        return (
            f"{said}\nTo resume, repeat the sweep with --out {shlex.quote(str(self.folder.parent))}"
        )

    def key(self, inputs: dict[str, Any]) -> str:
        """The name of the cell that this code computes from these inputs."""
        return _digest(json.dumps([self._code, inputs], sort_keys=True))

    def read(self, key: str) -> CellRows | None:
        """The cell's rows, or None if its file is missing or altered."""
        try:
            saved = json.loads((self.folder / f"{key}.json").read_text(encoding="utf-8"))
            whole = saved["digest"] == _digest(key + json.dumps(saved["cell"]))
            return saved["cell"] if whole else None
        except OSError, ValueError, KeyError, TypeError:
            return None

    def write(self, key: str, rows: CellRows) -> None:
        """Keep a finished cell."""
        cell = [{key: np.asarray(value).item() for key, value in row.items()} for row in rows]
        text = json.dumps({"digest": _digest(key + json.dumps(cell)), "cell": cell}) + "\n"
        try:
            self.folder.mkdir(parents=True, exist_ok=True)
            folders.write_file(self.folder / f"{key}.json", text)
        except OSError as error:
            raise InputError(
                f"cannot store a cell in {self.folder}: {error.strerror}; the cells that are there "
                "are kept, and the same sweep resumes from them"
            ) from None
