"""Digests of the package's source, since the version stays the same between commits."""

import functools
import hashlib
import re
from pathlib import Path

_PACKAGE = Path(__file__).parents[1]
_PRESENTATION = ("cli", "views")
_COMPILES = re.compile(r"\n(from|import) (numba|strategiclasso\.runtime\.compiled)\b")


def _sources() -> dict[str, str]:
    """The text of each file below the views."""
    names = sorted(path.relative_to(_PACKAGE).as_posix() for path in _PACKAGE.rglob("*.py"))
    below = (name for name in names if name.partition("/")[0] not in _PRESENTATION)
    return {name: (_PACKAGE / name).read_text(encoding="utf-8") for name in below}


def compiled_sources() -> dict[str, str]:
    """The text of each file that imports numba, or this package's decorators for it."""
    return {name: text for name, text in _sources().items() if _COMPILES.search(text)}


def _digest(sources: dict[str, str]) -> str:
    joined = "".join(f"{name}\0{text}\0" for name, text in sources.items())
    return hashlib.sha256(joined.encode()).hexdigest()[:16]


@functools.cache
def fingerprint() -> str:
    """Equal for two installations whose source is equal below the views."""
    return _digest(_sources())


@functools.cache
def compiled_fingerprint() -> str:
    """Equal for two installations whose compiled source is equal."""
    return _digest(compiled_sources())
