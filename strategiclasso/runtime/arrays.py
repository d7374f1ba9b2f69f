"""Names for the array types that pass between layers."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Bools = NDArray[np.bool_]

IN_CACHE = 1 << 15
"""The numbers in a batch of rows that stays in the processor's cache."""


def batches(count: int, p: int, numbers: int) -> list[slice]:
    """`count` rows in batches, each long enough to repay factorising a p × p matrix."""
    size = max(numbers // p, 2 * p)
    return [slice(start, start + size) for start in range(0, count, size)]
