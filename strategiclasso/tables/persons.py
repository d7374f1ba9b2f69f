"""Which rows are one person's: those with one ID, or else copies of each other.

A person's rows are no independent evidence, so they share a fold and their noise.
"""

import re
from collections.abc import Mapping

import numpy as np
import pandas as pd

from strategiclasso.runtime.arrays import Floats, Ints
from strategiclasso.tables.column import Column
from strategiclasso.tables.fields import ID_NAME
from strategiclasso.tables.limits import FEWEST_ROWS

_PERSON_NAME = re.compile(
    r"(?i)id|(person|patient|participant|respondent|customer|client|user)([\W_]?id)?"
    r"|(subject|student|member|employee|individual)[\W_]?id"
)
_MOST_LEVELS = 50  # an ID of something else, such as a shop, with fewer values is a category


def person_codes(column: Column) -> Ints:
    """A number for each row's person. A row without an ID is a person of its own."""
    codes = column.levels(column.is_word | column.is_number).codes.astype(np.int64)
    return np.where(codes < 0, -1 - np.arange(len(codes)), codes)


def person_column(columns: Mapping[str, Column]) -> str | None:
    """The column whose name and repeated values mark it as a person's ID, if there is one.

    Among several, one that names a kind of person comes first, then the one with most values.
    """
    found = []
    for name, column in columns.items():
        personal = bool(_PERSON_NAME.fullmatch(name))
        if personal or ID_NAME.fullmatch(name):
            values = column.distinct
            if (FEWEST_ROWS if personal else _MOST_LEVELS + 1) <= values < column.filled.sum():
                found.append((personal, values, name))
    return max(found)[-1] if found else None


def copies(x: Floats, y: Floats) -> Ints:
    """A number for each of these sorted rows, which its copies share.

    In a table of few values, different people are equal by chance. Its mark is that most equal
    rows have attributes that also come with another outcome, and an outcome that also comes with
    other attributes. Then no row is taken for a copy.
    """
    alike = np.append(0, np.cumsum((x[1:] != x[:-1]).any(axis=1)))
    repeats = np.append(False, (alike[1:] == alike[:-1]) & (y[1:] == y[:-1]))
    other_outcomes = pd.Series(y).groupby(alike).transform("nunique").to_numpy() > 1
    other_attributes = pd.Series(alike).groupby(y).transform("nunique").to_numpy() > 1
    distinct = np.cumsum(~repeats) - 1
    by_chance = 2 * np.sum(repeats & other_outcomes & other_attributes) > repeats.sum()
    return np.arange(len(y)) if by_chance or distinct[-1] + 1 < FEWEST_ROWS else distinct
