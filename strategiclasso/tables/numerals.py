"""Numbers as people write them: `1,234.5`, `1.234,5`, `(12)`, `12-`, `$5`, `15 %`, `70 kg`."""

import re
import unicodedata

import numpy as np
import pandas as pd

from strategiclasso.runtime.arrays import Floats

_BARE = r"[-+]?[\d.,]+(?:[eE][-+]?\d+)?"
_DRESSED = re.compile(
    r"(?P<open>\()?(?P<sign>[-+]?) ?(?P<before>(?:[A-Z]{0,2}[$€£¥₹])?) ?(?P<inner>-?)"
    r"(?P<digits>\d{1,3}(?:[ '’]\d{3})+(?:[.,]\d+)?|[.,]?\d(?:[\d.,]*\d)?(?:[eE][-+]?\d+)?)"
    r"(?P<minus>-?) ?(?P<after>[%‰$€£¥₹]|°?[^\W\d][^\d\s()]{0,11}[23]?)?(?(open)\))"
)
_THOUSANDS = {
    ".": r"[1-9]\d{0,2}(?:,\d{2,3})*,\d{3}",  # India groups by two
    ",": r"[1-9]\d{0,2}(?:\.\d{3})+",
}


def _digits_and_unit(word: str) -> tuple[str, str]:
    """Two empty strings if it is no number."""
    word = unicodedata.normalize("NFKC", word).replace("−", "-").replace("–", "-")
    if not (found := _DRESSED.fullmatch(word)):
        return "", ""
    negative = found["open"] or found["sign"] == "-" or found["inner"] or found["minus"]
    digits = re.sub("[ '’]", "", found["digits"])
    return ("-" if negative else "") + digits, found["before"] + (found["after"] or "")


def _values(digits: pd.Series, mark: str) -> Floats:
    whole = rf"(?:\d+|{_THOUSANDS[mark]})"
    valid = digits.str.fullmatch(rf"[-+]?(?:{whole}(?:[{mark}]\d*)?|[{mark}]\d+)(?:[eE][-+]?\d+)?")
    plain = digits[valid].str.replace("," if mark == "." else ".", "").str.replace(mark, ".")
    values = np.full(len(digits), np.nan)
    values[valid] = plain.astype("float64[pyarrow]")
    return values


def read_numerals(words: pd.Series) -> pd.DataFrame:
    """Each word's `unit`, and its value under the decimal marks `.` and `,`; NaN if it has none."""
    digits, unit = words.copy(), pd.Series("", words.index, dtype=str)
    if (dressed := words.str.contains(r"[0-9０-９]") & ~words.str.fullmatch(_BARE)).any():
        parts = pd.DataFrame(map(_digits_and_unit, words[dressed]), words.index[dressed], dtype=str)
        digits[dressed], unit[dressed] = parts[0], parts[1]
    return pd.DataFrame({"unit": unit, ".": _values(digits, "."), ",": _values(digits, ",")})
