"""SciPy's BLAS matrix product, callable from compiled code.

numba's own `np.dot` can neither add to its output nor take a block of a matrix without a copy.
"""

from typing import Any

import numpy as np
from llvmlite import binding
from numba import types
from numba.extending import get_cython_function_address
from numpy.typing import NDArray

from strategiclasso.runtime.arrays import Floats
from strategiclasso.runtime.compiled import inner

# Called by name, not by address, so that cached code is valid in the next process.
_SYMBOL = "strategiclasso_dgemm"
binding.add_symbol(_SYMBOL, get_cython_function_address("scipy.linalg.cython_blas", "dgemm"))
_dgemm: Any = types.ExternalFunction(_SYMBOL, types.void(*[types.uintp] * 13))

_SCALARS = np.array([0.0, 1.0])
_PLAIN, _TRANSPOSED = ord("N"), ord("T")
# Tiles this small stay in the cache, and OpenBLAS multiplies them without repacking.
_HEIGHT, _WIDTH = 24, 256

Arguments = NDArray[np.int32]


def argument_space() -> Arguments:
    """Space for `multiply`, since BLAS takes every argument by address."""
    return np.zeros(8, np.int32)


@inner
def multiply(a: Floats, b: Floats, out: Floats, add: bool, upper: bool, space: Arguments) -> None:
    """out = a'b, or out += a'b, on leading rows and columns: `out` (r, ·) takes r columns of a.

    With `upper`, tiles below the diagonal are skipped.
    """
    rows, columns = len(out), b.shape[1]
    space[0], space[1], space[4] = _PLAIN, _TRANSPOSED, len(b)
    space[5], space[6], space[7] = columns, a.shape[1], out.shape[1]
    at, zero = space.ctypes.data, _SCALARS.ctypes.data
    for i in range(0, rows, _HEIGHT):
        for j in range(i if upper else 0, columns, _WIDTH):
            space[2], space[3] = min(_WIDTH, columns - j), min(_HEIGHT, rows - i)
            left, right = a.ctypes.data + 8 * i, b.ctypes.data + 8 * j
            tile = out.ctypes.data + 8 * (i * out.shape[1] + j)
            _dgemm(
                at, at + 4, at + 8, at + 12, at + 16, zero + 8, right, at + 20, left, at + 24,
                zero + 8 * add, tile, at + 28,
            )  # fmt: skip
