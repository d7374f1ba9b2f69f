"""Result folders, written whole or not at all. Only files that are ours to lose are replaced."""

import hashlib
import json
import os
import signal
import tempfile
import threading
import uuid
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from strategiclasso.runtime.errors import InputError

MANIFEST = "manifest.json"
"""Lists a result's files and their digests, so that a later result replaces those and no others."""

_SAVING = 2.0  # seconds by which a file may seem younger than the manifest that was saved with it


def _manifest(folder: Path) -> dict[str, Any]:
    """That of the earlier result in the folder; empty if there is none."""
    try:
        manifest = json.loads((folder / MANIFEST).read_text(encoding="utf-8"))
        if "strategiclasso" in manifest["versions"]:
            return manifest | {"files": {Path(name).name for name in manifest["files"]}}
    except OSError, ValueError, KeyError, TypeError:
        pass
    return {}


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def _why_kept(path: Path, manifest: Mapping[str, Any], inputs: Iterable[Path]) -> str | None:
    """Why a file must be neither replaced nor deleted, if there is a reason."""
    if not path.exists() or (manifest and path.name == MANIFEST):
        return None
    if any(each.exists() and path.samefile(each) for each in inputs):
        return "is an input of this command"
    if path.name not in manifest.get("files", ()) or not path.is_file():
        return "is not part of an earlier result"
    if "sha256" in manifest:
        changed = _digest(path.read_bytes()) not in manifest["sha256"].get(path.name, ())
    else:  # format 1 has no digests
        changed = path.stat().st_mtime > path.with_name(MANIFEST).stat().st_mtime + _SAVING
    return "has changed since it was written" if changed else None


def check_writable(folder: Path, names: Iterable[str], inputs: Collection[Path] = ()) -> None:
    """Refuse a folder that cannot be written, or where something of the user's would be lost."""
    places = folder, *folder.absolute().parents
    existing = next(path for path in places if path.exists(follow_symlinks=False))
    if not existing.is_dir():
        raise InputError(f"cannot write results to {folder}: {existing} is not a folder")
    if not os.access(existing, os.W_OK | os.X_OK):
        raise InputError(f"cannot write results to {folder}: {existing} is not writable")
    manifest = _manifest(folder)
    for name in sorted({MANIFEST, *names}):
        if reason := _why_kept(folder / name, manifest, inputs):
            raise InputError(
                f"{folder / name} {reason} and would be overwritten; choose another folder"
            )


def _write(path: Path, content: bytes) -> None:
    with path.open("wb") as file:
        file.write(content)
        file.flush()
        os.fsync(file.fileno())


@contextmanager
def _uninterrupted() -> Iterator[None]:
    """Hold Ctrl-C back until the block ends. Only the main thread ever receives it."""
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


def write_file(path: Path, content: str) -> None:
    """Write or replace one file, whole or not at all."""
    staged = path.with_name(f".writing-{uuid.uuid4().hex}")
    try:
        _write(staged, content.encode())
        staged.replace(path)
    finally:
        staged.unlink(missing_ok=True)


def write_folder(
    folder: Path,
    files: Mapping[str, str | bytes],
    about: Mapping[str, Any],
    inputs: Collection[Path] = (),
) -> None:
    """Replace the result in `folder`. Every file is complete on disk before any is moved in."""
    check_writable(folder, files, inputs)
    contents = {name: c.encode() if isinstance(c, str) else c for name, c in files.items()}
    earlier = _manifest(folder)
    old = {
        name: [_digest(path.read_bytes())]
        for name in earlier.get("files", ())
        if (path := folder / name).exists() and not _why_kept(path, earlier, inputs)
    }
    new = {name: [_digest(content)] for name, content in contents.items()}

    def manifest(digests: Mapping[str, list[str]], complete: bool) -> bytes:
        listing = {"complete": complete, "files": sorted(digests), "sha256": digests}
        return (json.dumps({**about, **listing}, indent=2) + "\n").encode()

    # A first manifest claims both versions of every file, so that a killed save can be done again.
    either = {name: old.get(name, []) + new.get(name, []) for name in old | new}
    moves = [
        (MANIFEST, manifest(either, complete=False)),
        *contents.items(),
        (MANIFEST, manifest(new, complete=True)),
    ]
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder, prefix=".writing-") as staging:
            for place, (_, content) in enumerate(moves):
                _write(Path(staging, str(place)), content)
            with _uninterrupted():
                for place, (name, _) in enumerate(moves):
                    Path(staging, str(place)).replace(folder / name)
                for name in old.keys() - new.keys():
                    (folder / name).unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"cannot write results to {folder}: {error.strerror}") from None
