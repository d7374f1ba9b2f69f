"""One column's cells, and the two ways to read them: as numbers and as levels."""

from dataclasses import dataclass, replace
from functools import cached_property
from numbers import Number
from typing import Self

import numpy as np
import pandas as pd

from strategiclasso.runtime.arrays import Bools, Floats
from strategiclasso.tables.numerals import read_numerals
from strategiclasso.tables.words import fold, spell, tidy

_MARKERS = (
    r"#?n[./]?[ad]\.?|<na>|nan|nat|null|none|nil|missing|unknown|[-+]?inf(inity)?|\\N"
    r"|[-–—?.*]+|#[a-z/0]+[!?]"
)
"""What stands for a missing number. Among text these are levels, unless the user says otherwise."""


def _stored_and_text(cells: pd.Series) -> tuple[Floats, pd.Series]:
    """The cells that the source stores as numbers (NaN elsewhere), and the others as text."""
    stored, text = np.full(len(cells), np.nan), pd.Series("", cells.index, dtype=str)
    if pd.api.types.is_any_real_numeric_dtype(cells):
        stored = cells.to_numpy(float, na_value=np.nan, copy=True)
    elif isinstance(cells.dtype, pd.StringDtype):
        text = cells.astype(str).fillna("")
    else:
        cells = cells.astype(object)
        number = cells.map(lambda c: isinstance(c, Number) and not isinstance(c, bool | complex))
        stored[number] = cells[number].astype(float)
        text = cells.mask(number).astype(str).fillna("")
    infinite = np.isinf(stored)
    return np.where(infinite, np.nan, stored), text.mask(infinite, "inf").str.strip()


@dataclass(frozen=True)
class Column:
    """Cells as text and as numbers. A number that the source stores as one has no text."""

    name: str
    text: pd.Series
    values: dict[str, Floats]
    """Under each decimal mark; NaN where the cell is no number under that mark."""
    unit: str
    """The commonest unit, which may be none. A cell with another is no number."""
    declared: bool
    """Whether the source itself calls the column a category."""

    @classmethod
    def read(cls, name: str, cells: pd.Series, missing: list[str]) -> Self:
        """Cells that the user calls `missing` become empty."""
        stored, text = _stored_and_text(cells)
        places, words = pd.factorize(text)
        numerals = read_numerals(pd.Series(words)).take(places)
        point, comma = (np.where(np.isnan(stored), numerals[mark], stored) for mark in ".,")
        if missing:
            codes = pd.to_numeric(pd.Series(missing), errors="coerce").dropna()
            blank = text.str.lower().isin([word.strip().lower() for word in missing]).to_numpy()
            blank = blank | np.isin(np.fmin(point, comma), codes)
            text, point[blank], comma[blank] = text.mask(blank, ""), np.nan, np.nan
        unit = next(iter(numerals["unit"][~np.isnan(np.fmin(point, comma))].mode()), "")
        point[numerals["unit"] != unit] = comma[numerals["unit"] != unit] = np.nan
        if unit and not np.isnan(stored).all():  # so that they show as the stray cells they are
            text = text.mask(~np.isnan(stored) & (text == ""), list(map(spell, stored)))
        return cls(name, text, {".": point, ",": comma}, unit, cells.dtype == "category")

    def take(self, rows: Bools) -> Self:
        """The column in these rows alone."""
        values = {mark: each[rows] for mark, each in self.values.items()}
        return replace(self, text=self.text[rows], values=values)

    def first(self, cells: Bools) -> str:
        """The first of these cells, for a message, as in `row 7 has 'about 170'`."""
        at = int(cells.argmax())
        shown = tidy(self.text.iloc[at]) or spell(self.values["."][at])
        return f"row {self.text.index[at]} has '{shown:.60}'"

    def matches(self, pattern: str) -> Bools:
        """The cells that are no numbers and match the pattern, whatever their letter case."""
        found = ~self.is_number
        found[found] = self.text[found].str.fullmatch(pattern, case=False)
        return found

    @cached_property
    def is_number(self) -> Bools:
        """The cells that are numbers under either decimal mark."""
        return ~np.isnan(np.fmin(*self.values.values()))

    @cached_property
    def filled(self) -> Bools:
        """The cells that are not empty."""
        return self.is_number | (self.text != "").to_numpy()

    @cached_property
    def is_marker(self) -> Bools:
        """The cells such as `NA` and `?`."""
        return self.matches(_MARKERS)

    @cached_property
    def is_word(self) -> Bools:
        """The cells that are neither numbers, empty nor markers."""
        return self.filled & ~self.is_number & ~self.is_marker

    @cached_property
    def has_leading_zeros(self) -> bool:
        """Whether some cell is a code such as `0073`, which is no quantity."""
        return bool(self.text.str.fullmatch(r"0\d+").any())

    @cached_property
    def distinct(self) -> int:
        """How many different numbers and words it holds."""
        return self.distinct_numbers + self.text[self.is_word].nunique()

    @cached_property
    def distinct_numbers(self) -> int:
        """How many different numbers it holds."""
        return pd.Series(np.fmin(*self.values.values())).nunique()

    def levels(self, cells: Bools) -> pd.Categorical:
        """These cells as levels: numbers in their order, then words. The others are missing.

        A level is its text. Spellings that `fold` makes equal are shown as the commonest of them.
        """
        number, text = pd.Series(np.fmin(*self.values.values())), self.text.reset_index(drop=True)
        stored = number[cells & (text == "")]
        text = text.mask(text == "", stored.map({x: spell(x) for x in stored.unique()}))[cells]
        words = text.value_counts().sort_index().sort_values(ascending=False, kind="stable").index
        shown = {fold(word): tidy(word) for word in words[::-1]}
        level = text.map({word: shown[fold(word)] for word in words})
        order = number.groupby(level).min().fillna(np.inf)
        levels = sorted(order.index, key=lambda name: (order[name], fold(name)))
        return pd.Categorical(level.reindex(number.index), levels)
