"""Rows of the Gram matrix, computed in blocks when first needed and shared among folds.

A fold's Gram matrix is the whole sample's less the held-out rows' part, recentred.
"""

from typing import NamedTuple

import numpy as np
from numba import uint64

from strategiclasso.estimation._solver.blas import Arguments, argument_space, multiply, square
from strategiclasso.runtime.arrays import Floats, Ints
from strategiclasso.runtime.compiled import inner

_BLOCK = 24
"""The fewest rows computed in one pass over the sample."""
_CHUNK = 128
"""Rows of the sample multiplied at a time."""


class GramRows(NamedTuple):
    """Some rows of a p × p matrix."""

    values: Floats
    """(p, p), filled from the top."""
    slot: Ints
    """(p + 1,): where attribute j's row is, or −1; the last entry counts the rows."""


class Gram(NamedTuple):
    """The Gram matrix of one sample without its held-out rows."""

    x: Floats
    held_out: Floats
    held_out_gram: Floats
    """x'x of the held-out rows, in place of them; or empty."""
    share: float
    """One over the number of rows that remain."""
    mean: Floats
    """Of the rows that remain."""
    ridge: Floats
    """What is added to the diagonal."""
    whole: GramRows
    """x'x."""
    fold: GramRows
    """The covariance matrix of the rows that remain."""
    chosen: Ints
    """(2, p) of scratch space."""
    columns: Floats
    """(chunk, ·) of scratch space."""
    arguments: Arguments


@inner
def clear(rows: GramRows) -> None:
    """Forget every row."""
    for j in range(len(rows.slot) - 1):
        rows.slot[j] = -1
    rows.slot[-1] = 0


@inner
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


@inner
def _extend(
    rows: GramRows, x: Floats, chosen: Ints, count: int, columns: Floats, arguments: Arguments
) -> None:
    """Append the chosen rows of x'x."""
    start = rows.slot[-1]
    for first in range(0, len(x), _CHUNK):
        chunk = x[first : first + _CHUNK]
        for i in range(len(chunk)):
            for c in range(count):
                columns[i, c] = chunk[i, uint64(chosen[c])]
        multiply(columns, chunk, rows.values[start : start + count], first > 0, arguments)
    for c in range(count):
        rows.slot[chosen[c]] = start + c
    rows.slot[-1] = start + count


@inner
def complete(rows: GramRows, x: Floats, arguments: Arguments) -> None:
    """Compute all of x'x, which symmetry makes cheaper than most of it."""
    p = x.shape[1]
    square(x, rows.values, arguments)
    for first in range(0, p, 8):
        for j in range(first, p):
            for m in range(first, min(first + 8, j)):
                rows.values[j, m] = rows.values[m, j]
    for j in range(p + 1):
        rows.slot[j] = j


@inner
def add_up(rows: GramRows, grams: Floats, picks: Ints) -> None:
    """Compute all of x'x as the sum of its folds'."""
    p = grams.shape[2]
    for j in range(p):
        for m in range(p):
            rows.values[j, m] = 0.0
        for pick in picks:
            for m in range(p):
                rows.values[j, m] += grams[pick, j, m]
    for j in range(p + 1):
        rows.slot[j] = j


@inner
def fetch(gram: Gram, score: Floats) -> None:
    """Compute a block of the fold's missing rows, for the attributes with the highest scores."""
    x, held_out, held_out_gram, share, mean, ridge, whole, fold, chosen, columns, arguments = gram
    limit = min(_BLOCK * (1 + fold.slot[-1] // (4 * _BLOCK)), columns.shape[1])
    count = best(score, -1.0, fold.slot, limit, chosen[0])
    missing = False
    for c in range(count):
        missing |= whole.slot[chosen[0, c]] < 0
    if missing:
        more = best(score, -1.0, whole.slot, limit, chosen[1])
        _extend(whole, x, chosen[1], more, columns, arguments)
    _extend(fold, held_out, chosen[0], count, columns, arguments)
    rows = fold.values
    for c in range(count):
        j = chosen[0, c]
        row, total, centre = fold.slot[j], whole.slot[j], mean[j]
        for m in range(0 if len(held_out) else len(mean)):
            rows[row, m] = held_out_gram[j, m] if len(held_out_gram) else 0.0
        for m in range(len(mean)):
            rows[row, m] = (whole.values[total, m] - rows[row, m]) * share - centre * mean[m]
        rows[row, j] += ridge[j]


def empty_gram(p: int) -> Gram:
    """Space for samples with p attributes."""
    whole, fold = (GramRows(padded(p, p), np.empty(p + 1, np.int64)) for _ in range(2))
    nothing, chosen = np.empty((0, p)), np.empty((2, p), np.int64)
    columns = np.empty((_CHUNK, 5 * _BLOCK))
    mean, ridge = np.empty((2, p))
    return Gram(
        nothing, nothing, nothing, 0.0, mean, ridge, whole, fold, chosen, columns, argument_space()
    )


def padded(rows: int, columns: int) -> Floats:
    """An empty matrix with at least this many columns, each row starting on a cache line."""
    columns = (-(-columns // 8) | 1) * 8  # an odd number of lines spreads a column over the cache
    flat = np.empty(rows * columns + 8)
    start = -flat.__array_interface__["data"][0] % 64 // 8
    return flat[start : start + rows * columns].reshape(rows, columns)
