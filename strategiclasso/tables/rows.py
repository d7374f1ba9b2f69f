"""Tell the rows that describe people from blank lines, captions and totals."""

from collections.abc import Sequence

import numpy as np

from strategiclasso.runtime.arrays import Bools
from strategiclasso.tables.column import Column
from strategiclasso.tables.words import counted, listed

_TOTAL = r"(grand )?(totals?|totale|sum|summe|somme|gesamt|average|mean|median):?"


def _captions(columns: Sequence[Column], target: Column) -> Bools:
    """Units, questions, repeated headers and footnotes: no number, and no outcome as the target."""
    captions = target.is_word & ~np.logical_or.reduce([column.is_number for column in columns])
    if target.is_number.sum() > target.is_word.sum():
        return captions
    lone = ~target.text.duplicated(keep=False) & any(each.is_number.any() for each in columns)
    return captions & (lone | (target.text == target.name)).to_numpy()


def _totals(columns: Sequence[Column], target: Column) -> Bools:
    """Last rows that are labelled as totals, or whose target is the sum of all the others."""
    totals, rows = np.zeros(len(target.text), bool), np.flatnonzero(target.is_number)
    if len(rows) < 5:
        return totals
    for column in columns:
        labelled = column.matches(_TOTAL)
        if not labelled[: rows[-3]].any():  # elsewhere the word is a level
            totals |= labelled
    for values in target.values.values():
        others, last = values[rows[:-1]], values[rows[-1]]
        if others.min() >= 0 and last > 3 * others.max() and np.isclose(last, others.sum(), 1e-4):
            totals[rows[-1]] = True
    return totals


def people(columns: Sequence[Column], target: Column, notes: list[str]) -> Bools:
    """The rows to keep. Those without a target are still among them."""
    kept = np.logical_or.reduce([column.filled for column in columns])
    skipped = {"text without any number": _captions(columns, target)}
    for what, rows in (skipped | {"totals": _totals(columns, target)}).items():
        if len(labels := target.text.index[rows]):
            notes.append(
                f"Skipped {counted(len(labels), 'row')} of {what} (row {listed(labels, 3, '')})."
            )
            kept &= ~rows
    return kept
