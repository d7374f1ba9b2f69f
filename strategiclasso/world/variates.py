"""Normal and Student's t variates, by exact transforms of uniforms that NumPy vectorises.

Drawing a sample costs more than fitting it, and these are several times faster than the
generator's own methods. Both are a radius times the cosine of a uniform angle (Box and Muller
1958; Bailey 1994). The arithmetic is in single precision, so a variate has about seven digits; the
tails are not cut off, because the uniforms that make them get further random bits.
"""

import math
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from strategiclasso.runtime.arrays import Floats

_CHUNK = 1 << 17  # at a time: few enough for the cache, enough to keep threads off the lock
_FAR_TAIL = 1 << 12  # below this, a 32-bit integer has too few digits


def _chunks(values: Floats) -> Iterator[Floats]:
    return (values[start : start + _CHUNK] for start in range(0, len(values), _CHUNK))


def _polar(rng: np.random.Generator, count: int) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
    """Logarithms of uniforms on (0, 1], and independent uniform angles."""
    bits = rng.bit_generator.random_raw(count)
    coarse = bits.view(np.uint32)[:count]
    uniform = np.multiply(coarse, np.float32(2.0**-32), dtype=np.float32)
    if coarse.min() < _FAR_TAIL:
        far = np.flatnonzero(coarse < _FAR_TAIL)
        uniform[far] = (coarse[far] + (1.0 - rng.random(len(far)))) * 2.0**-32
    turn = bits.view(np.int32)[count:]
    angle = np.multiply(turn, np.float32(math.pi / 2**31), dtype=np.float32)
    return np.log(uniform, out=uniform), angle


def normal(rng: np.random.Generator, shape: tuple[int, ...]) -> Floats:
    """Independent standard normal variates."""
    size = math.prod(shape)
    values = np.empty(size + size % 2)
    for chunk in _chunks(values):
        half = len(chunk) // 2
        radius, angle = _polar(rng, half)
        np.sqrt(np.multiply(radius, -2.0, out=radius), out=radius)
        np.multiply(radius, np.sin(angle), out=chunk[half:])
        np.multiply(radius, np.cos(angle, out=angle), out=chunk[:half])
    return values[:size].reshape(shape)


def student(rng: np.random.Generator, df: float, shape: tuple[int, ...]) -> Floats:
    """Independent t variates with `df` degrees of freedom."""
    values = np.empty(math.prod(shape))
    for chunk in _chunks(values):
        radius, angle = _polar(rng, len(chunk))
        # expm1(r) = tanh(r / 2) (exp(r) + 1), and NumPy vectorises those two on every processor.
        half = np.tanh(radius * np.float32(-1.0 / df))
        np.exp(np.multiply(radius, -2.0 / df, out=radius), out=radius)
        np.multiply(np.add(radius, 1.0, out=radius), half, out=radius)
        np.sqrt(np.multiply(radius, df, out=radius), out=radius)
        np.multiply(radius, np.cos(angle, out=angle), out=chunk)
    return values.reshape(shape)
