"""Named random streams. A stream belongs to a piece of work, never to the worker that runs it."""

import zlib

import numpy as np

Seed = tuple[int | str, ...]
"""The scenario's seed followed by the name of the work, as in `(0, "fits", 3)`."""


def stream(*seed: int | str) -> np.random.Generator:
    """The generator for this name: the same every time, and independent of every other name's."""
    root, *key = (zlib.crc32(part.encode()) if isinstance(part, str) else part for part in seed)
    return np.random.Generator(np.random.SFC64(np.random.SeedSequence(root, spawn_key=key)))
