"""Tell the rows that describe people from blank lines, units, footnotes and totals."""

from collections.abc import Sequence

import numpy as np

from strategiclasso.runtime.arrays import Bools
from strategiclasso.scenario.table.column import Column
from strategiclasso.scenario.table.words import counted, fold, listed

_TOTAL = r"(?i)(grand )?(totals?|totale|sum|summe|somme|gesamt|average|mean|median):?"


def _captions(columns: Sequence[Column], target: Column) -> Bools:
    """Rows of units, repeated headers and footnotes: text under the target, and no number."""
    if target.is_number.sum() > target.is_stray.sum():
        captions = target.is_stray.copy()
    else:
        named = [fold(word) == fold(target.name) for word in target.words.to_pylist()]
        captions = target.where(np.array(named, bool)) & (target.codes >= 0)
        for column in columns:
            named = [
                fold(column.text(int(row))) == fold(column.name) for row in np.flatnonzero(captions)
            ]
            captions[captions] = np.array(named, bool) | ~column.filled[captions]
    for column in columns:
        captions &= ~column.is_number
    return captions


def _totals(columns: Sequence[Column], target: Column, kept: Bools) -> Bools:
    """Last rows that are labelled as totals, or whose target is the sum of all the others."""
    totals = np.zeros(len(kept), bool)
    rows = np.flatnonzero(kept & target.is_number)
    if len(rows) < 5:
        return totals
    for column in columns:
        labelled = column.holds(_TOTAL)
        if not labelled[: rows[-3]].any():  # elsewhere the word is a level
            totals |= labelled & kept
    for mark in ".,":
        *others, last = target.numbers(mark)[rows]
        if min(others) >= 0 and last > 3 * max(others) and np.isclose(last, sum(others), 1e-4, 0):
            totals[rows[-1]] = True
    return totals


def people(columns: Sequence[Column], target: Column, rows: np.ndarray, notes: list[str]) -> Bools:
    """The rows to keep. Those without a target are still among them."""
    kept = np.logical_or.reduce([column.filled for column in columns])
    captions = _captions(columns, target)
    totals = _totals(columns, target, kept & ~captions)
    for skipped, what in ((captions, "text without any number"), (totals, "totals")):
        if skipped.any():
            notes.append(
                f"Skipped {counted(int(skipped.sum()), 'row')} of {what} "
                f"(row {listed(rows[skipped], 3, '')})."
            )
    return kept & ~captions & ~totals
