"""Result folders, written whole or not at all."""

import json
import os
import signal
import tempfile
import threading
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from strategiclasso.runtime.errors import InputError

MANIFEST = "manifest.json"
"""Lists a result's files, so that a later result replaces those and no others."""


def _earlier_files(folder: Path) -> set[str]:
    try:
        manifest = json.loads((folder / MANIFEST).read_text(encoding="utf-8"))
        if "strategiclasso" in manifest["versions"]:
            return {MANIFEST, *(Path(name).name for name in manifest["files"])}
    except (OSError, ValueError, KeyError, TypeError):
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


@contextmanager
def _uninterrupted() -> Iterator[None]:
    """Hold Ctrl-C back until the block ends."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    held: list[int] = []
    usual = signal.signal(signal.SIGINT, lambda number, frame: held.append(number))
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, usual)
    if held:
        signal.raise_signal(signal.SIGINT)


def write_folder(folder: Path, files: Mapping[str, str | bytes], about: Mapping[str, Any]) -> None:
    """Replace the result in `folder`. Every file is complete on disk before any is moved in."""
    check_writable(folder, files)
    manifest = json.dumps({**about, "files": sorted(files)}, indent=2) + "\n"
    contents = {**files, MANIFEST: manifest}
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder, prefix=".writing-") as staging:
            for name, content in contents.items():
                Path(staging, name).write_bytes(
                    content.encode() if isinstance(content, str) else content
                )
            with _uninterrupted():
                outdated = _earlier_files(folder) - contents.keys()
                for name in contents:
                    Path(staging, name).replace(folder / name)
                for name in outdated:
                    (folder / name).unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"cannot write results to {folder}: {error.strerror}") from None
