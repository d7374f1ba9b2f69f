"""Result folders, written whole or not at all."""

import json
import os
import tempfile
import uuid
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from strategiclasso.runtime.errors import InputError
from strategiclasso.runtime.interrupts import uninterrupted

MANIFEST = "manifest.json"
"""Lists a result's files, so that a later result replaces those and no others."""


def _earlier_files(folder: Path) -> set[str]:
    try:
        manifest = json.loads((folder / MANIFEST).read_text(encoding="utf-8"))
        if "strategiclasso" in manifest["versions"]:
            return {MANIFEST, *(Path(name).name for name in manifest["files"])}
    except OSError, ValueError, KeyError, TypeError:
        pass
    return set()


def check_writable(folder: Path, names: Iterable[str]) -> None:
    """Refuse a folder that cannot be written, or where a file that is no result would be lost."""
    existing = next(path for path in (folder, *folder.absolute().parents) if path.exists())
    if not existing.is_dir():
        raise InputError(f"cannot write results to {folder}: {existing} is not a folder")
    if not os.access(existing, os.W_OK | os.X_OK):
        raise InputError(f"cannot write results to {folder}: {existing} is not writable")
    for name in sorted({MANIFEST, *names} - _earlier_files(folder)):
        if (folder / name).exists():
            raise InputError(
                f"{folder / name} is not part of an earlier result and would be overwritten; "
                "choose another folder"
            )


def _write(path: Path, content: str | bytes) -> None:
    with path.open("wb") as file:
        file.write(content.encode() if isinstance(content, str) else content)
        file.flush()
        os.fsync(file.fileno())


def write_file(path: Path, content: str) -> None:
    """Write or replace one file, whole or not at all."""
    staged = path.with_name(f".writing-{uuid.uuid4().hex}")
    try:
        _write(staged, content)
        staged.replace(path)
    finally:
        staged.unlink(missing_ok=True)


def write_folder(folder: Path, files: Mapping[str, str | bytes], about: Mapping[str, Any]) -> None:
    """Replace the result in `folder`. Every file is complete on disk before any is moved in."""
    check_writable(folder, files)
    outdated = _earlier_files(folder) - {MANIFEST, *files}

    def manifest(names: Iterable[str], complete: bool) -> str:
        return json.dumps({**about, "complete": complete, "files": sorted(names)}, indent=2) + "\n"

    # A first manifest claims every file, so that a save which is killed can be done again.
    moves = [
        (MANIFEST, manifest({*files, *outdated}, complete=False)),
        *files.items(),
        (MANIFEST, manifest(files, complete=True)),
    ]
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder, prefix=".writing-") as staging:
            for place, (_, content) in enumerate(moves):
                _write(Path(staging, str(place)), content)
            with uninterrupted():
                for place, (name, _) in enumerate(moves):
                    Path(staging, str(place)).replace(folder / name)
                for name in outdated:
                    (folder / name).unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"cannot write results to {folder}: {error.strerror}") from None
