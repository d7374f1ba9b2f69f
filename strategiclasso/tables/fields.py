"""What a column means in the game: a number, a yes/no, a category, or nothing that users report.

Three rules hold. No reading makes two different cells equal, apart from their letter case and
spacing. A decimal mark holds for the whole file, and a unit for a whole column. What is ambiguous
stops the reading, with the cause and the option that settles it.
"""

import re
import shlex
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from strategiclasso.runtime.arrays import Bools, Floats
from strategiclasso.runtime.errors import InputError
from strategiclasso.runtime.options import LARGEST
from strategiclasso.tables.column import Column
from strategiclasso.tables.words import counted, fold, listed, spell

ID_NAME = re.compile(
    r"(?i:(.*[\W_])?(id|uuid|guid)|id[\W_].*|row[\W_]?names?|unnamed: \d+)|.*[a-z](Id|ID)"
)
_SERIAL_NAME = re.compile(
    r"(?i)(.*[\W_])?(no|nr|number|key|code)\.?|index|row|obs|seqn|#|\(column.*"
)
_MONTH = r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_DATE = (
    rf"(\d{{1,4}}[-/.]\d\d?[-/.]\d{{1,4}}|\d\d?[- ]{_MONTH}[- ,]+\d{{2,4}}"
    rf"|{_MONTH} \d\d?,? \d{{4}})([ T].*)?|(\d+ days? )?\d\d?:\d\d(:[\d.]+)?( ?[ap]m)?"
)
_YES_NO = [("no", "yes"), ("n", "y"), ("false", "true"), ("f", "t")]
_NINES = (99, 999, 9999, 99999)
_FEW_NUMBERS, _MOST_ID_LEVELS, _MOST_LEVELS = 10, 50, 1000

_NOTES = {
    "id": "Left out as IDs or free text (--categorical or --numeric keeps one): {}.",
    "date": "Left out as dates or times (--categorical keeps one): {}.",
    "empty": "Left out as empty: {}.",
    "constant": "Left out as constant: {}.",
    "unit": "Read as numbers without their unit: {}.",
    "marker": "Cells that are no numbers count as missing: {}.",
    "no answer": "Kept as numbers, though they may mean missing (--missing settles it): {}.",
    "codes": "Read as categories, though they hold numbers (--numeric changes that): {}.",
    "level": "Kept as levels, though they may mean missing (--missing settles it): {}.",
    "respelled": "Levels that differ only in letter case or spelling marks are merged: {}.",
}


def holds_numbers(column: Column) -> bool:
    """Whether the column is meant as numbers, whatever stray words it has.

    A few numbers beside a recurring word (`0`, `1`, `2`, `3+`) are levels. So are numbers that are
    outnumbered by the different words.
    """
    words = column.text[column.is_word].value_counts()
    if column.distinct_numbers > _FEW_NUMBERS:
        return column.distinct_numbers >= len(words) or bool(column.is_number.mean() > 0.3)
    return bool(column.is_number.sum() > words.sum() and not (words >= 3).any())


def decimal_mark(columns: Sequence[Column], separator: str | None) -> str:
    """The one mark of these columns of numbers: that which their cells show beyond doubt."""
    shown = {
        mark: f"'{column.name}', where {column.first(only)}"
        for column in columns
        for mark, other in (".,", ",.")
        if (only := ~np.isnan(column.values[mark]) & np.isnan(column.values[other])).any()
    }
    if len(shown) == 2:
        raise InputError(
            f"a file has one decimal mark, but there is a point in {shown['.']}, and a comma in "
            f"{shown[',']}; correct one, or name its column in --categorical or --drop"
        )
    for column in () if shown or separator == "," else columns:
        doubtful = column.is_number & (column.values["."] != column.values[","])
        # A program that writes three decimals writes them on whole numbers too.
        three_decimals = column.text[column.is_number].str.contains(".", regex=False).all()
        if doubtful.any() and not (three_decimals and separator != ";"):
            point, comma = (column.values[mark][doubtful][0] for mark in ".,")
            raise InputError(
                f"column '{column.name}': {column.first(doubtful)}, which could be {point:g} or "
                f"{comma:g}; pass --decimal . or --decimal ,"
            )
    return next(iter(shown), ".")


def _no_answer_codes(values: Floats) -> Bools:
    """The cells with a survey's codes: nines far beyond the rest, or -1 to -9 below a count."""
    nines = np.isin(np.abs(values), _NINES)
    rest = values[~nines & ~np.isnan(values)]
    if not len(rest):
        return np.zeros(len(values), bool)
    codes = nines & (np.abs(values) > 2 * np.abs(rest).max())
    negative = rest[rest < 0]
    if (rest % 1 == 0).all() and 1 < len(negative) < len(rest) / 4 and negative.min() >= -9:
        tail = np.isin(np.arange(negative.min(), 1), rest).all()  # of a scale that crosses zero
        if not tail and np.count_nonzero(negative == negative.min()) > 1:
            return codes | (values < 0)
    return codes


def two_levels(values: Floats) -> pd.Categorical:
    """Two numbers as a yes/no."""
    codes, distinct = pd.factorize(values, sort=True)
    return pd.Categorical.from_codes(codes, list(map(spell, distinct)))


@dataclass
class FieldReader:
    """Reads the columns of one table as fields, and gathers what it did to them."""

    mark: str
    """The decimal mark."""
    typed: bool
    """Whether the table is a DataFrame, whose numbers are taken as they are."""
    done: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))
    left_out: dict[str, str] = field(default_factory=dict)

    def notes(self) -> list[str]:
        """What was done, in sentences."""
        return [
            text.format(listed(self.done[key], 12, ""))
            for key, text in _NOTES.items()
            if self.done[key]
        ]

    def _note(self, key: str, column: Column, detail: str = "") -> None:
        self.done[key].append(f"'{column.name:.30}'" + (f" ({detail})" if detail else ""))

    def _note_cells(self, key: str, column: Column, cells: Bools) -> None:
        self._note(key, column, f"{counted(int(cells.sum()), 'cell')}; {column.first(cells)}")

    def numbers(self, column: Column, forced: bool, other_options: str = "") -> Floats:
        """The column as numbers. Unless `forced`, a doubtful cell stops the reading."""
        values, name = column.values[self.mark], shlex.quote(column.name)
        unread = column.filled & np.isnan(values)
        if (stray := unread & ~column.is_marker).any() and not forced:
            kind = f"numbers in '{column.unit}'" if column.unit else "numbers"
            raise InputError(
                f"column '{column.name}' holds {kind}, but {column.first(stray)} "
                f"({counted(int(stray.sum()), 'such cell')}); correct it, or pass --numeric {name} "
                f"(such cells count as missing){other_options}"
            )
        if (huge := np.abs(values) > LARGEST).any():
            raise InputError(
                f"column '{column.name}': {column.first(huge)}, which is beyond ±{LARGEST:g}; "
                "rescale the column, or name the value in --missing"
            )
        if not forced and (codes := _no_answer_codes(values)).any():
            self._note_cells("no answer", column, codes)
            if not self.typed:
                missing = " ".join(f"--missing={code:g}" for code in np.unique(values[codes]))
                raise InputError(
                    f"column '{column.name}': {column.first(codes)}, which may be a code for no "
                    f"answer; pass {missing} if so, or --numeric {name} if not"
                )
        if column.unit:
            self._note("unit", column, column.unit)
        if unread.any():
            self._note_cells("marker", column, unread)
        return values

    def levels(self, column: Column) -> pd.Categorical:
        """The column as levels. `NA` is a level, except beside numbers, or yes and no."""
        cells = column.is_word | column.is_number
        levels = column.levels(cells)
        if column.is_marker.any():
            missing = not column.is_word.any() or tuple(map(fold, levels.categories)) in _YES_NO
            self._note_cells("marker" if missing else "level", column, column.is_marker)
            if not missing:
                levels = column.levels(cells := column.filled)
        if column.text[cells].nunique() > len(levels.categories):
            self._note("respelled", column)
        return levels

    def _why_no_field(self, column: Column) -> str | None:
        filled = int(np.count_nonzero(column.is_word | column.is_number))
        if not filled:
            return "empty"
        if column.matches(_DATE).sum() > 0.8 * filled:
            return "date"
        if ID_NAME.fullmatch(column.name):
            return "id" if column.distinct > min(_MOST_ID_LEVELS, filled / 2) else None
        if column.has_leading_zeros or not holds_numbers(column):
            most = min(max(filled / 2, min(20, filled - 1), 2), _MOST_LEVELS)
            return "id" if column.distinct > most else None
        values = column.values[self.mark][column.is_number]
        if self.typed or column.unit or (values % 1).any() or column.distinct < 0.9 * filled:
            return None
        counts_rows = filled >= 20 and np.ptp(values) < 1.05 * column.distinct
        return "id" if counts_rows or _SERIAL_NAME.fullmatch(column.name) else None

    def _as_it_looks(self, column: Column) -> Floats | pd.Categorical:
        coded = column.has_leading_zeros or ID_NAME.fullmatch(column.name)
        if column.declared or coded or not holds_numbers(column):
            if column.is_number.any() and not column.declared:
                self._note("codes", column)
            return self.levels(column)
        name = shlex.quote(column.name)
        values = self.numbers(column, False, f", --categorical {name} or --drop {name}")
        return two_levels(values) if pd.Series(values).nunique() == 2 else values

    def read(self, column: Column, asked: str | None) -> Floats | pd.Categorical | None:
        """The field's values, or None if it is left out. `asked` is the user's option for it."""
        if asked == "numeric" and not column.is_number.any():
            raise InputError(f"--numeric: column '{column.name}' holds no numbers")
        values: Floats | pd.Categorical | None = None
        if asked:
            values = self.numbers(column, True) if asked == "numeric" else self.levels(column)
        elif not (reason := self._why_no_field(column)):
            values = self._as_it_looks(column)
        if values is not None and pd.Series(values).nunique() > 1:
            return values
        self.left_out[column.name] = reason if values is None and reason else "constant"
        self._note(self.left_out[column.name], column)
        return None
