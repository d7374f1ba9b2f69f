"""Decide what each column is: a number, a yes/no, a category, or nothing that a user reports."""

import re
import shlex
from collections import defaultdict
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from strategiclasso.runtime.arrays import Floats
from strategiclasso.runtime.errors import InputError
from strategiclasso.runtime.options import LARGEST
from strategiclasso.scenario.table.column import Column
from strategiclasso.scenario.table.decimals import decimal_mark
from strategiclasso.scenario.table.words import counted, fold, listed, spell

ID_NAME = re.compile(r"(?i:(.*[\W_])?(id|uuid|guid)|id[\W_].*|row[\W_]?names?)|.*[a-z](Id|ID)")
_SERIAL = re.compile(
    r"(?i)(.*[\W_])?(no|nr|number|index|key|code|row|obs)\.?|\(column \d+\)|unnamed: \d+|#"
)
_MONTH = r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_DATE = (
    rf"(?i)(\d{{1,4}}[-/.]\d\d?[-/.]\d{{1,4}}|\d\d?[- ]{_MONTH}[- ,]+\d{{2,4}}"
    rf"|{_MONTH} \d\d?,? \d{{4}})([ T].*)?|(\d+ days? )?\d\d?:\d\d(:[\d.]+)?( ?[ap]m)?"
)
_YES_NO = [("no", "yes"), ("n", "y"), ("false", "true"), ("f", "t")]

_NOTES = {
    "id": "Left out as IDs or free text (--categorical or --numeric keeps one): {}.",
    "date": "Left out as dates or times (--categorical keeps one): {}.",
    "empty": "Left out as empty: {}.",
    "constant": "Left out as constant: {}.",
    "comma": "Read with a decimal comma (--decimal changes that): {}.",
    "thousands": "Read with commas between thousands (--decimal changes that): {}.",
    "mixed": "Read with both decimal marks, each cell as it is written: {}.",
    "unit": "Read as numbers without their unit: {}.",
    "marker": "Cells that are no numbers count as missing: {}.",
    "sentinel": "Kept as numbers, though they may mean missing (--missing settles it): {}.",
    "codes": "Read as categories, though they hold numbers (--numeric changes that): {}.",
    "level": "Kept as levels, though they may mean missing (--missing settles it): {}.",
    "respelled": "Levels that differ only in letter case or spelling marks are merged: {}.",
}


@dataclass
class Typist:
    """Types the columns of one table, and gathers what it did to them."""

    rows: np.ndarray
    decimal: str | None
    seen: set[str]
    separator: str | None
    done: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))
    left_out: dict[str, str] = field(default_factory=dict)

    def notes(self) -> list[str]:
        return [
            sentence.format(listed(self.done[key], 12, ""))
            for key, sentence in _NOTES.items()
            if self.done[key]
        ]

    def _note(self, key: str, column: Column, detail: str = "") -> None:
        self.done[key].append(f"'{column.name:.30}'" + (f" ({detail})" if detail else ""))

    def _leave(self, key: str, column: Column) -> None:
        self._note(key, column)
        self.left_out[column.name] = key

    def _cells(self, column: Column, cells: np.ndarray) -> str:
        return f"'{column.text(int(cells.argmax())):.12}', {counted(cells.sum(), 'cell')}"

    def numbers(self, column: Column, forced: bool) -> Floats:
        """The column as numbers. A stray cell stops the reading, unless `forced`."""
        if column.is_stray.any() and not forced:
            cell, others = int(column.is_stray.argmax()), column.is_stray.sum() - 1
            text, name = f"{column.text(cell):.60}", shlex.quote(column.name)
            raise InputError(
                f"column '{column.name}' holds numbers, but row {self.rows[cell]} has '{text}'"
                + (
                    f" and {counted(int(others), 'other cell')} cannot be read either"
                    if others
                    else ""
                )
                + f"; correct it, or pass --numeric {name} (such cells count as missing), "
                f"--categorical {name} or --drop {name}"
            )
        mark = self.decimal or decimal_mark(column, self.seen, self.separator, self.rows)
        values = column.numbers(mark)
        if (huge := np.abs(values) > LARGEST).any():
            cell = int(huge.argmax())
            raise InputError(
                f"column '{column.name}', row {self.rows[cell]}: {column.text(cell)} is beyond "
                f"±{LARGEST:g}; rescale the column, or pass --missing {column.text(cell)}"
            )
        votes = column.numerals.votes(column.counts)
        doubtful = column.where(column.numerals.ambiguous)
        if all(votes.values()):
            self._note("mixed", column)
        elif votes[","] or (mark == "," and doubtful.any()):
            self._note("comma", column)
        elif (doubtful & (np.abs(values) >= 1000)).any():
            self._note("thousands", column)
        if column.numerals.unit:
            self._note("unit", column, column.numerals.unit)
        if (unread := column.filled & np.isnan(values)).any():
            self._note("marker", column, self._cells(column, unread))
        if (odd := np.isin(values, (-9999, -999, -99, 999, 9999, 99999))).any():
            rest = np.abs(values[~odd & ~np.isnan(values)])
            if rest.size and np.abs(values[odd]).min() > 2 * rest.max():
                self._note("sentinel", column, self._cells(column, odd))
        return values

    def levels(self, column: Column) -> pd.Categorical:
        """The column as levels. `NA` and `None` are levels, except beside yes and no."""
        if not column.is_stray.any():
            return _numbered(self.numbers(column, forced=True))
        codes, levels, respelled = column.levels(skip=column.is_marker)
        if column.is_marker.any() and tuple(map(fold, levels)) in _YES_NO:
            self._note("marker", column, self._cells(column, column.is_marker))
        elif column.is_marker.any():
            codes, levels, respelled = column.levels(skip=~column.filled)
            self._note("level", column, self._cells(column, column.is_marker))
        if respelled:
            self._note("respelled", column, counted(respelled, "cell"))
        return pd.Categorical.from_codes(codes, levels)

    def attribute(self, column: Column, asked: str | None) -> Floats | pd.Categorical | None:
        """The typed column, or None if it is left out. `asked` is the user's option for it."""
        typed: Floats | pd.Categorical | None = None
        if not (column.is_number | column.is_stray).any():
            self._leave("empty", column)
        elif asked == "numeric":
            if not column.is_number.any():
                raise InputError(f"--numeric: column '{column.name}' holds no numbers")
            typed = self.numbers(column, forced=True)
        elif asked == "categorical":
            typed = self.levels(column)
        elif reason := _not_an_attribute(column):
            self._leave(reason, column)
        elif column.declared or ID_NAME.fullmatch(column.name) or not holds_numbers(column):
            typed = self.levels(column)
            if not column.declared and column.is_number.any():
                self._note("codes", column)
        else:
            typed = self.numbers(column, forced=False)
            if pd.Series(typed).nunique() == 2:
                typed = _numbered(typed)
        if typed is not None and pd.Series(typed).nunique() < 2:
            self._leave("constant", column)
            return None
        return typed


def _numbered(values: Floats) -> pd.Categorical:
    """Numbers as levels, in their own order."""
    codes, distinct = pd.factorize(values, sort=True)
    names = [spell(value) for value in distinct]
    return pd.Categorical.from_codes(
        codes, names if len(set(names)) == len(names) else [repr(float(x)) for x in distinct]
    )


def holds_numbers(column: Column) -> bool:
    """Whether the column is meant as numbers, whatever stray cells it has.

    A few numbers beside a recurring word (`0`, `1`, `2`, `3+`) are levels, and so are numbers
    among many kinds of code. Many different numbers beside one word are numbers, however few.
    """
    numbers, strays = column.is_number.sum(), column.is_stray.sum()
    if not strays or not numbers:
        return bool(numbers)
    words, counts = np.unique(column.codes[column.is_stray], return_counts=True)
    distinct = len(pd.unique(column.numbers(".")[column.is_number]))
    if distinct <= 10 and counts.min() >= max(3, 0.01 * numbers):
        return False
    shapes = {re.sub(r"[\d.,]+", "0", word) for word in column.words.take(words[:1000]).to_pylist()}
    if len(shapes) > 10 and strays > 0.1 * numbers:
        return False
    return bool(numbers >= strays or distinct > max(10, len(words)))


def _not_an_attribute(column: Column) -> str | None:
    cells = column.is_number | column.is_stray
    filled = int(cells.sum())
    if column.holds(_DATE).sum() > 0.8 * filled:
        return "date"
    distinct = np.count_nonzero(column.counts) + pd.Series(column.stored).nunique()
    if ID_NAME.fullmatch(column.name):
        return "id" if distinct > min(50, filled / 2) else None
    if not holds_numbers(column):
        return "id" if distinct > max(filled / 2, min(20, filled - 1), 2) else None
    values = column.numbers(".")[column.is_number]
    if (values != np.round(values)).any() or (distinct := len(pd.unique(values))) < 0.9 * filled:
        return None
    counts_rows = filled >= 20 and np.ptp(values) < 1.05 * distinct
    return "id" if counts_rows or _SERIAL.fullmatch(column.name) else None
