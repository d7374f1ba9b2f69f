"""SciPy's BLAS matrix products, callable from compiled code.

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


def _routine(name: str, arguments: int) -> Any:
    """Called by name, not by address, so that cached code is valid in the next process."""
    symbol = f"strategiclasso_{name}"
    binding.add_symbol(symbol, get_cython_function_address("scipy.linalg.cython_blas", name))
    return types.ExternalFunction(symbol, types.void(*[types.uintp] * arguments))


_dgemm, _dsyrk = _routine("dgemm", 13), _routine("dsyrk", 10)

_SCALARS = np.array([0.0, 1.0])
_PLAIN, _TRANSPOSED, _LOWER = ord("N"), ord("T"), ord("L")

Arguments = NDArray[np.int32]


def argument_space() -> Arguments:
    """Space for the products, since BLAS takes every argument by address."""
    return np.zeros(8, np.int32)


@inner
def multiply(a: Floats, b: Floats, out: Floats, add: bool, space: Arguments) -> None:
    """out = a'b, or out += a'b, on leading rows and columns: `out` (r, ·) takes r columns of a."""
    space[0], space[1], space[2], space[3] = _PLAIN, _TRANSPOSED, b.shape[1], len(out)
    space[4], space[5], space[6], space[7] = len(b), b.shape[1], a.shape[1], out.shape[1]
    at, zero = space.ctypes.data, _SCALARS.ctypes.data
    _dgemm(
        at, at + 4, at + 8, at + 12, at + 16, zero + 8, b.ctypes.data, at + 20, a.ctypes.data,
        at + 24, zero + 8 * add, out.ctypes.data, at + 28,
    )  # fmt: skip


@inner
def square(x: Floats, out: Floats, space: Arguments) -> None:
    """The upper triangle of x'x, in the leading columns of `out`."""
    space[0], space[1], space[2], space[3] = _LOWER, _PLAIN, x.shape[1], len(x)
    space[4] = out.shape[1]
    at, zero = space.ctypes.data, _SCALARS.ctypes.data
    _dsyrk(
        at, at + 4, at + 8, at + 12, zero + 8, x.ctypes.data, at + 8, zero, out.ctypes.data, at + 16
    )
