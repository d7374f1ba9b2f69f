"""Rows of the Gram matrix, computed in blocks when first needed and shared among folds.

A fold's Gram matrix is the whole sample's less the held-out rows' part, recentred.
"""

from typing import NamedTuple

import numpy as np

from strategiclasso.runtime.arrays import Floats, Ints
from strategiclasso.runtime.compiled import compiled

_BLOCK = 24
"""The fewest rows computed in one pass over the sample."""


class Rows(NamedTuple):
    """Some rows of a p × p matrix."""

    values: Floats
    """(p, p), filled from the top."""
    slot: Ints
    """(p + 1,): where attribute j's row is, or −1; the last entry counts the rows."""


class Gram(NamedTuple):
    """The Gram matrix of one sample without its held-out rows."""

    x: Floats
    held_out: Floats
    mean: Floats
    """Of the rows that remain."""
    whole: Rows
    """x'x."""
    fold: Rows
    """The covariance matrix of the rows that remain."""
    chosen: Ints
    """(2, p) of scratch space."""
    columns: Floats
    """Flat scratch space."""


@compiled
def clear(rows: Rows) -> None:
    """Forget every row."""
    for j in range(len(rows.slot) - 1):
        rows.slot[j] = -1
    rows.slot[-1] = 0


@compiled
def best(score: Floats, above: float, slot: Ints, limit: int, out: Ints) -> int:
    """List up to `limit` attributes with no slot and a score above `above`, the highest first."""
    found = 0
    for j in range(len(score)):
        if score[j] > above and slot[j] < 0:
            at = found if found < limit else limit - 1
            while at > 0 and score[out[at - 1]] < score[j]:
                out[at] = out[at - 1]
                at -= 1
            out[at] = j
            found += found < limit
            if found == limit:
                above = score[out[limit - 1]]
    return found


@compiled
def _extend(rows: Rows, x: Floats, chosen: Ints, count: int, scratch: Floats) -> None:
    """Append the chosen rows of x'x."""
    n, start = len(x), rows.slot[-1]
    columns = scratch[: n * count].reshape(n, count)
    for i in range(n):
        for c in range(count):
            columns[i, c] = x[i, chosen[c]]
    if n > 0:
        np.dot(columns.T, x, rows.values[start : start + count])
    for c in range(count):
        rows.slot[chosen[c]] = start + c
    rows.slot[-1] = start + count


@compiled
def fetch(gram: Gram, score: Floats) -> None:
    """Compute a block of the fold's missing rows, for the attributes with the highest scores."""
    x, held_out, mean, whole, fold, chosen, columns = gram
    limit = max(_BLOCK, min(fold.slot[-1] // 2, len(columns) // len(x)))
    count = best(score, -1.0, fold.slot, limit, chosen[0])
    missing = False
    for c in range(count):
        missing |= whole.slot[chosen[0, c]] < 0
    if missing:
        _extend(whole, x, chosen[1], best(score, -1.0, whole.slot, limit, chosen[1]), columns)
    _extend(fold, held_out, chosen[0], count, columns)
    share = 1 / (len(x) - len(held_out))
    for c in range(count):
        j = chosen[0, c]
        row, total, centre = fold.values[fold.slot[j]], whole.values[whole.slot[j]], mean[j]
        for m in range(len(row)):
            part = row[m] if len(held_out) else 0.0
            row[m] = (total[m] - part) * share - centre * mean[m]


def empty_gram(n: int, p: int) -> Gram:
    """Space for samples of this size."""
    whole, fold = (Rows(np.empty((p, p)), np.empty(p + 1, np.int64)) for _ in range(2))
    nothing = np.empty((0, p))
    columns = np.empty(n * max(_BLOCK, min(p, 128)))
    return Gram(nothing, nothing, np.empty(p), whole, fold, np.empty((2, p), np.int64), columns)
