"""Normal and Student's t variates, by exact transforms of uniforms that NumPy vectorises.

Drawing a sample costs as much as fitting it, and these are several times faster than the
generator's own methods. Both are a radius times the cosine of a uniform angle (Box and Muller
1958; Bailey 1994). The radius sets the tails and is computed in double precision; the angle in
single precision.
"""

import math
from collections.abc import Iterator

import numpy as np

from strategiclasso.runtime.arrays import Floats

_CHUNK = 1 << 16  # numbers transformed at a time, so that they stay in the processor's cache


def _chunks(values: Floats) -> Iterator[Floats]:
    return (values[start : start + _CHUNK] for start in range(0, len(values), _CHUNK))


def _log_uniform(rng: np.random.Generator, out: Floats) -> Floats:
    rng.random(out=out)
    return np.log(np.subtract(1.0, out, out=out), out=out)


def _angles(rng: np.random.Generator, count: int) -> Floats:
    bits = rng.bit_generator.random_raw((count + 1) // 2).view(np.int32)[:count]
    return np.multiply(bits, np.float32(math.pi / 2**31), dtype=np.float32)


def normal(rng: np.random.Generator, shape: tuple[int, ...]) -> Floats:
    """Independent standard normal variates."""
    size = math.prod(shape)
    values = np.empty(size + size % 2)
    for chunk in _chunks(values):
        half = len(chunk) // 2
        radius = _log_uniform(rng, chunk[:half])
        np.sqrt(np.multiply(radius, -2.0, out=radius), out=radius)
        angle = _angles(rng, half)
        np.multiply(radius, np.sin(angle), out=chunk[half:])
        radius *= np.cos(angle, out=angle)
    return values[:size].reshape(shape)


def student(rng: np.random.Generator, df: float, shape: tuple[int, ...]) -> Floats:
    """Independent t variates with `df` degrees of freedom."""
    values = np.empty(math.prod(shape))
    for chunk in _chunks(values):
        radius = _log_uniform(rng, chunk)
        np.expm1(np.multiply(radius, -2.0 / df, out=radius), out=radius)
        np.sqrt(np.multiply(radius, df, out=radius), out=radius)
        angle = _angles(rng, len(chunk))
        radius *= np.cos(angle, out=angle)
    return values.reshape(shape)
