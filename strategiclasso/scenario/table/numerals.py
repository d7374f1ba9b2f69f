"""Numbers as people write them: `1,234.5`, `1.234,5`, `(12)`, `12-`, `$5`, `15 %`, `70 kg`."""

import re
import unicodedata
from collections import Counter
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from strategiclasso.runtime.arrays import Bools, Floats, Ints

_DRESSED = re.compile(
    r"(?P<open>\()?(?P<sign>[-+]?) ?(?P<before>(?:[A-Z]{0,2}[$€£¥₹])?) ?(?P<inner>-?)"
    r"(?P<digits>\d{1,3}(?:[ '’]\d{3})+(?:[.,]\d*)?|[.,]?\d[\d.,]*(?:[eE][-+]?\d+)?)"
    r"(?P<minus>-?) ?(?P<after>[%‰$€£¥₹]|°?[^\W\d][^\d\s()]{0,11}[23]?)?(?(open)\))",
    re.UNICODE,
)
_CURRENCIES = tuple("$€£¥₹")


@dataclass(frozen=True)
class Numerals:
    """Each word's value under either decimal mark; NaN where it is no number under that mark."""

    point: Floats
    comma: Floats
    unit: str
    """The currency, per cent sign or unit that was taken off."""

    @property
    def valid(self) -> Bools:
        return ~(np.isnan(self.point) & np.isnan(self.comma))

    @property
    def ambiguous(self) -> Bools:
        """As `1,234` and `1.234` are."""
        return ~np.isnan(self.point) & ~np.isnan(self.comma) & (self.point != self.comma)

    def votes(self, counts: Ints) -> dict[str, int]:
        """For each mark, the number of cells that can be read only with it."""
        return {
            ".": int(counts[self.valid & np.isnan(self.comma)].sum()),
            ",": int(counts[self.valid & np.isnan(self.point)].sum()),
        }


def matches(words: pa.Array, pattern: str) -> Bools:
    """Which words match the whole pattern."""
    found = pc.match_substring_regex(words, f"^(?:{pattern})$")
    return found.to_numpy(zero_copy_only=False)


def _values(words: pa.Array, mark: str, group: str) -> Floats:
    grouped = rf"[1-9]\d{{0,2}}(?:[{group}]\d{{2,3}})*[{group}]\d{{3}}"
    if group == ".":  # only India groups by two, and with commas
        grouped = r"[1-9]\d{0,2}(?:\.\d{3})+"
    pattern = rf"[-+]?(?:(?:\d+|{grouped})(?:[{mark}]\d*)?|[{mark}]\d+)(?:[eE][-+]?\d+)?"
    valid = matches(words, pattern)
    plain = pc.replace_substring(words.filter(pa.array(valid)), group, "")
    if mark != ".":
        plain = pc.replace_substring(plain, mark, ".")
    values = np.full(len(words), np.nan)
    values[valid] = pc.cast(plain, pa.float64()).to_numpy()
    return values


def _undress(word: str) -> tuple[str, str]:
    """The sign and digits, and the unit around them; two empty strings if it is no number."""
    word = unicodedata.normalize("NFKC", word).replace("−", "-").replace("–", "-")
    if not (found := _DRESSED.fullmatch(word)):
        return "", ""
    negative = found["open"] or found["sign"] == "-" or found["inner"] or found["minus"]
    digits = re.sub("[ '’]", "", found["digits"])
    return ("-" if negative else "") + digits, found["before"] + (found["after"] or "")


def read_numerals(words: pa.Array, counts: Ints) -> Numerals:
    """Read a column's distinct words, which fill `counts` cells.

    One currency may stand on any of the cells, and one unit on most. Cells with another are not
    numbers, and nor are bare cells among percentages, which may be shares.
    """
    bare = matches(words, r"[-+]?[\d.,]+(?:[eE][-+]?\d+)?")
    unit = ""
    if (dressed := ~bare & matches(words, r"(?s).*\p{Nd}.*")).any():
        parts = [_undress(word) for word in words.filter(pa.array(dressed)).to_pylist()]
        cells = Counter({"": int(counts[bare].sum())})
        for (digits, around), count in zip(parts, counts[dressed], strict=True):
            cells[around] += int(count) if digits else 0
        common = max(sorted(cells), key=lambda around: cells[around] if around else 0)
        if common.endswith(_CURRENCIES) or cells[common] > 0.8 * cells.total():
            unit = common
        kept = [digits if around in ("", unit) else "" for digits, around in parts]
        words = pc.replace_with_mask(words, pa.array(dressed), pa.array(kept, words.type))
        if unit == "%":
            words = pc.if_else(pa.array(bare), pa.scalar("", words.type), words)
    return Numerals(_values(words, ".", ","), _values(words, ",", "."), unit)
