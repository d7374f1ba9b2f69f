"""Whether `1,234` and `1.234` are about a thousand or about one."""

from collections.abc import Iterable

import numpy as np

from strategiclasso.runtime.errors import InputError
from strategiclasso.scenario.table.column import Column


def marks_seen(columns: Iterable[Column]) -> set[str]:
    """The decimal marks that the columns of numbers use beyond doubt."""
    return {
        mark
        for column in columns
        if column.is_number.sum() > column.is_stray.sum() and (mark := _own(column))
    }


def _own(column: Column) -> str | None:
    votes = column.numerals.votes(column.counts)
    return None if votes["."] == votes[","] else max(votes, key=votes.__getitem__)


def decimal_mark(column: Column, seen: set[str], separator: str | None, rows: np.ndarray) -> str:
    """The mark that the column's own cells show, else the other columns', else the file's kind."""
    doubtful = column.where(column.numerals.ambiguous)
    if own := _own(column):
        return own
    if not doubtful.any():
        return "."
    if len(seen) == 1:
        return next(iter(seen))
    cell = int(doubtful.argmax())
    # A program that writes three decimals writes them on whole numbers too.
    three_decimals = "." in column.text(cell) and (doubtful == column.is_number).all()
    if "," not in seen and (separator == "," or (three_decimals and separator != ";")):
        return "."
    point, comma = (column.numbers(mark)[cell] for mark in ".,")
    raise InputError(
        f"column '{column.name}', row {rows[cell]}: '{column.text(cell)}' could be {point:g} or "
        f"{comma:g}; pass --decimal . or --decimal ,"
    )
