"""Normal and Student's t variates, from a table of their quantile functions.

Drawing a sample costs more than fitting it, and this is several times faster than the generator's
own methods. A variate takes 32 random bits: a sign, and a tail probability. Each halving of that
probability has 128 quadratic pieces, so the quantile has about eight digits. The tails are not cut
off: the smallest probabilities get further random bits, and the quantile function itself.
"""

import functools
import math

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtri, stdtrit

from strategiclasso.runtime.arrays import Floats
from strategiclasso.runtime.compiled import compiled

_CHUNK = 1 << 17  # at a time: few enough for the cache, enough to keep threads off the lock
_FAR_TAIL = 1 << 12  # below this, a 31-bit integer has too few digits
_PIECES = 128
# A double's leading bits count its piece, and the rest say where in the piece it lies.
_REST = 52 - int(math.log2(_PIECES))
_FIRST_PIECE = int(np.float64(_FAR_TAIL).view(np.int64)) >> _REST


def _quantile(df: float, probability: Floats) -> Floats:
    return ndtri(probability) if df == math.inf else stdtrit(df, probability)


@functools.lru_cache(maxsize=16)
def _table(df: float) -> Floats:
    """Each piece's polynomial in the share of the piece, through its ends and its middle."""
    steps = 1 + np.arange(2 * _PIECES) / (2 * _PIECES)
    knots = np.append(np.outer(2.0 ** np.arange(math.log2(_FAR_TAIL), 31), steps), 2.0**31)
    values = _quantile(df, knots / 2.0**32)
    start, middle, end = values[:-1:2], values[1::2], values[2::2]
    return np.column_stack([start, 4 * middle - 3 * start - end, 2 * (start + end) - 4 * middle])


@compiled
def _look_up(words: NDArray[np.int32], table: Floats, values: Floats) -> bool:
    """Fill in `values`, and say whether any word lies beyond the table."""
    beyond = False
    for i in range(len(values)):
        size = words[i] & 0x7FFFFFFF
        beyond |= size < _FAR_TAIL
        bits = np.float64(max(size, _FAR_TAIL) + 0.5).view(np.int64)
        piece, t = np.uint64((bits >> _REST) - _FIRST_PIECE), (bits & (2**_REST - 1)) * 0.5**_REST
        sign = (words[i] >> 31) | 1
        values[i] = sign * (table[piece, 0] + t * (table[piece, 1] + t * table[piece, 2]))
    return beyond


def student(rng: np.random.Generator, df: float, shape: tuple[int, ...]) -> Floats:
    """Independent t variates with `df` degrees of freedom."""
    values, table = np.empty(math.prod(shape)), _table(df)
    for start in range(0, len(values), _CHUNK):
        chunk = values[start : start + _CHUNK]
        words = rng.bit_generator.random_raw((len(chunk) + 1) // 2).view(np.int32)[: len(chunk)]
        if _look_up(words, table, chunk):
            sizes = words & 0x7FFFFFFF
            far = np.flatnonzero(sizes < _FAR_TAIL)
            probability = (sizes[far] + (1.0 - rng.random(len(far)))) / 2.0**32
            chunk[far] = np.copysign(_quantile(df, probability), chunk[far])
    return values.reshape(shape)


def normal(rng: np.random.Generator, shape: tuple[int, ...]) -> Floats:
    """Independent standard normal variates."""
    return student(rng, math.inf, shape)
