"""One column's cells, and the two ways to read them: as numbers and as levels."""

import numbers
from collections import Counter
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from strategiclasso.runtime.arrays import Bools, Floats, Ints
from strategiclasso.scenario.table.numerals import Numerals, matches, read_numerals
from strategiclasso.scenario.table.words import fold, spell, tidy

MARKERS = (
    r"(?i)#?n[./]?[ad]\.?|<na>|nan|nat|null|none|nil|missing|unknown|[-+]?inf(inity)?|\\N"
    r"|[-–—?.*]+|#[a-z/0]+[!?]"
)
"""What stands for a missing number. Among text these are levels, unless the user says otherwise."""


def _split(series: pd.Series) -> tuple[Floats, pa.Array]:
    """The cells stored as numbers (NaN elsewhere), and the rest as text (null elsewhere)."""
    if pd.api.types.is_any_real_numeric_dtype(series):
        stored = series.to_numpy(np.float64, na_value=np.nan, copy=True)
        return stored, pa.nulls(len(series), pa.large_string())
    stored = np.full(len(series), np.nan)
    if series.dtype == object or not pd.api.types.is_string_dtype(series.dtype):
        cells, empty = series.to_numpy(object), series.isna().to_numpy()
        kinds = [type(cell) for cell in cells]
        numeric = {
            kind
            for kind in set(kinds)
            if issubclass(kind, numbers.Number) and not issubclass(kind, bool | complex)
        }
        number = np.array([kind in numeric for kind in kinds], bool) & ~empty
        stored[number] = cells[number].astype(np.float64)
        text = [
            None if skip else str(cell) for cell, skip in zip(cells, number | empty, strict=True)
        ]
        return stored, pa.array(text, pa.large_string())
    text = pa.table({"cells": pa.array(series)})["cells"]  # in chunks, whatever pandas stores
    return stored, text.cast(pa.large_string()).combine_chunks()


@dataclass(frozen=True)
class Column:
    """Each cell is a stored number, one of the distinct `words`, or empty."""

    name: str
    stored: Floats
    codes: Ints
    """Places in `words`; −1 where the cell holds no text."""
    words: pa.Array
    numerals: Numerals
    declared: bool
    """Whether the source itself calls the column a category."""

    @classmethod
    def read(cls, name: str, series: pd.Series, missing: list[str]) -> Self:
        """Cells that the user calls `missing` become empty."""
        stored, text = _split(series)
        encoded = pc.utf8_trim(pc.utf8_trim_whitespace(text), "\0").dictionary_encode()
        words, codes = encoded.dictionary, encoded.indices.fill_null(-1).to_numpy()
        asked = pa.array(["", *(word.strip().lower() for word in missing)], words.type)
        blank = pc.is_in(pc.utf8_lower(words) if missing else words, asked)
        codes = np.where(np.append(blank.to_numpy(zero_copy_only=False), True)[codes], -1, codes)
        counts = np.bincount(codes + 1, minlength=len(words) + 1)[1:]
        numerals = read_numerals(words, counts)
        if missing:
            sentinels = read_numerals(asked, np.ones(len(asked), np.int64)).point
            same = np.isin(numerals.point, sentinels) | np.isin(numerals.comma, sentinels)
            codes[np.append(same & ~numerals.ambiguous, False)[codes]] = -1
            stored[np.isin(stored, sentinels)] = np.nan
        declared = isinstance(series.dtype, pd.CategoricalDtype)
        return cls(name, stored, codes.astype(np.int64), words, numerals, declared)

    def take(self, rows: Bools) -> Self:
        return replace(self, stored=self.stored[rows], codes=self.codes[rows])

    def where(self, words: Bools) -> Bools:
        """The cells that hold one of the chosen words."""
        return np.append(words, False)[self.codes]

    def text(self, cell: int) -> str:
        """One cell, for a message."""
        code = self.codes[cell]
        return tidy(self.words[code].as_py()) if code >= 0 else spell(self.stored[cell])

    @cached_property
    def counts(self) -> Ints:
        """How many cells hold each word."""
        return np.bincount(self.codes + 1, minlength=len(self.words) + 1)[1:]

    @cached_property
    def filled(self) -> Bools:
        return (self.codes >= 0) | ~np.isnan(self.stored)

    @cached_property
    def is_number(self) -> Bools:
        return np.isfinite(self.stored) | self.where(self.numerals.valid)

    def holds(self, pattern: str) -> Bools:
        """The cells that are no numbers and match the pattern."""
        found = ~self.numerals.valid
        found[found] = matches(self.words.filter(pa.array(found)), pattern)
        return self.where(found)

    @cached_property
    def is_marker(self) -> Bools:
        return self.holds(MARKERS) | np.isinf(self.stored)

    @cached_property
    def is_stray(self) -> Bools:
        """The cells that are neither numbers, empty nor markers of a missing number."""
        return self.filled & ~self.is_number & ~self.is_marker

    def numbers(self, decimal: str) -> Floats:
        """NaN where the cell is no number. `decimal` decides only what could be read both ways."""
        first, second = self.numerals.point, self.numerals.comma
        if decimal == ",":
            first, second = second, first
        written = np.append(np.where(np.isnan(first), second, first), np.nan)[self.codes]
        values = np.where(self.codes >= 0, written, self.stored)
        return np.where(np.isfinite(values), values, np.nan)

    def levels(self, skip: Bools) -> tuple[Ints, list[str], int]:
        """Codes (−1 if empty or skipped), sorted levels, and how many cells were respelled.

        Spellings that `fold` makes equal are one level, shown in its most frequent spelling.
        """
        distinct, places = np.unique(self.stored, return_inverse=True)
        words = [*map(tidy, self.words.to_pylist()), *map(spell, distinct)]
        codes = np.where(self.codes >= 0, self.codes, len(self.words) + places)
        codes[skip | ~self.filled] = -1
        spellings: dict[str, Counter[str]] = {}
        counts = np.bincount(codes + 1, minlength=len(words) + 1)[1:]
        for word, count in zip(words, counts.tolist(), strict=True):
            if count and word:
                spellings.setdefault(fold(word), Counter())[word] += count
        place = {key: at for at, key in enumerate(sorted(spellings))}
        levels = [max(sorted(spellings[key]), key=spellings[key].__getitem__) for key in place]
        respelled = sum(seen.total() - max(seen.values()) for seen in spellings.values())
        merged = np.array([*(place.get(fold(word), -1) for word in words), -1])
        return merged[codes], levels, respelled
