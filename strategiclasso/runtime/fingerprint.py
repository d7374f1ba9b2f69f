"""A digest of the code that computes numbers, since the version stays the same between commits."""

import functools
import hashlib
from pathlib import Path

_PACKAGE = Path(__file__).parents[1]
_PRESENTATION = ("cli", "views")


@functools.cache
def fingerprint() -> str:
    """Equal for two installations whose source is equal below the views."""
    digest = hashlib.sha256()
    names = sorted(path.relative_to(_PACKAGE).as_posix() for path in _PACKAGE.rglob("*.py"))
    for name in names:
        if name.partition("/")[0] not in _PRESENTATION:
            digest.update(f"{name}\0{(_PACKAGE / name).read_text(encoding='utf-8')}\0".encode())
    return digest.hexdigest()[:16]
