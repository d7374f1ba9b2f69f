"""The array types that pass between layers, and the batches in which they are computed."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Bools = NDArray[np.bool_]

IN_CACHE = 1 << 15
"""The numbers in a batch of rows that stays in the processor's cache."""

# glibc hands freed memory back to the system, and faults it in again for the next batch, until it
# has seen one block this large freed (mallopt(3), M_MMAP_THRESHOLD). The block is never touched.
np.empty(31 << 20, np.uint8)


def batches(count: int, p: int, numbers: int) -> list[slice]:
    """`count` rows in batches, each long enough to repay factorising a p × p matrix."""
    size = max(numbers // p, 2 * p)
    return [slice(start, start + size) for start in range(0, count, size)]
