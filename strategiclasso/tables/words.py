"""Names and levels as people type them, and the phrases in which notes list them."""

import re
import unicodedata
from collections.abc import Iterable, Sequence

from strategiclasso.runtime.errors import InputError, nearest

_INVISIBLE = re.compile(r"\x1b\[[0-9;]*m|[\x00-\x08\x0e-\x1f\x7f-\x9f\u200b\ufeff]")


def tidy(text: str) -> str:
    """As it is shown: on one line, without stray spaces or control characters."""
    return " ".join(unicodedata.normalize("NFC", _INVISIBLE.sub("", text)).split())


def fold(text: str) -> str:
    """As it is compared: letter case, character width and a final full stop do not count."""
    folded = unicodedata.normalize("NFKC", tidy(text)).casefold()
    return folded[:-1] if folded.endswith(".") and folded[-2:-1].isalpha() else folded


def find(name: str, names: Sequence[str], option: str) -> str:
    """The column that the user means by `name`, which she gave to `option`."""
    matches = [known for known in names if known == tidy(name)]
    matches = matches or [known for known in names if fold(known) == fold(name)]
    if not matches:
        raise InputError(f"{option}: there is no column '{name}'; {nearest(name, names)}")
    if len(matches) > 1:
        raise InputError(f"{option}: '{name}' could be {listed(matches)}; type it exactly")
    return matches[0]


def counted(count: int, noun: str) -> str:
    """`1 row`, `1,200 rows`."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def listed(names: Iterable[object], most: int = 8, quote: str = "'") -> str:
    """`'a', 'b' and 3 more`."""
    shown = [f"{quote}{name!s:.60}{quote}" if quote else str(name) for name in names]
    if len(shown) > most:
        shown[most:] = [f"{len(shown) - most:,} more"]
    return " and ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))


def spell(number: float) -> str:
    """A number as the name of a level: `2`, not `2.0`."""
    return repr(float(number) + 0.0).removesuffix(".0")
