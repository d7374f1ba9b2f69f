"""Heavy tails, and how to oversample them.

A loss grows with the square of a value, so a heavy tail leaves it with no variance, or with one
that thousands of draws do not show. Drawing from the density x² f(x) / E[x²] instead of f, and
weighting by the ratio of the two, keeps weight × x² bounded (defensive importance sampling).
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from strategiclasso.runtime.arrays import Floats

HEAVY = 6.0
"""The excess kurtosis above which a tail is oversampled: that of t(5), and of the exponential."""

_FARTHEST = 1e6  # standard deviations; beyond, weight × loss no longer changes


class Tail(Protocol):
    """A second distribution for a value, which reaches far into the tail of its own."""

    def draw(self, rng: np.random.Generator, count: int) -> Floats:
        """`count` independent values."""
        ...

    def ratio(self, values: Floats) -> Floats:
        """This density over the value's own."""
        ...


@dataclass(frozen=True)
class StudentTail:
    """For scale × t: under x² f(x) / E[x²], t² / df is beta-prime(3/2, df/2 − 1)."""

    df: float
    scale: float = 1.0

    @property
    def heavy(self) -> bool:
        """Whether the excess kurtosis, 6 / (df − 4) or infinite, is above `HEAVY`."""
        return self.scale > 0 and self.df < 4 + 6 / HEAVY

    def draw(self, rng: np.random.Generator, count: int) -> Floats:
        """`count` independent values."""
        above, below = rng.gamma(1.5, size=count), rng.gamma(self.df / 2 - 1, size=count)
        size = np.sqrt(self.df * above / np.maximum(below, above * (self.df - 2) / _FARTHEST**2))
        return self.scale * size * rng.choice([-1.0, 1.0], count)

    def ratio(self, values: Floats) -> Floats:
        """x² / E[x²]."""
        return (values / self.scale) ** 2 * ((self.df - 2) / self.df)


@dataclass(frozen=True)
class GammaTail:
    """For a gamma variate g, centred and scaled to `sd`: g² f(g) / E[g²] is gamma(shape + 2)."""

    shape: float
    sd: float

    @property
    def heavy(self) -> bool:
        """Whether the excess kurtosis, 6 / shape, is above `HEAVY`."""
        return self.sd > 0 and self.shape < 6 / HEAVY

    def draw(self, rng: np.random.Generator, count: int) -> Floats:
        """`count` independent values."""
        return self.sd * (rng.gamma(self.shape + 2, size=count) - self.shape) / np.sqrt(self.shape)

    def ratio(self, values: Floats) -> Floats:
        """g² / E[g²]."""
        return (values / self.sd + np.sqrt(self.shape)) ** 2 / (self.shape + 1)


class Oversampling:
    """Of `count` independent arrays, half are left alone; each other gets one value from a tail."""

    def __init__(self, rng: np.random.Generator, count: int, tails: Sequence[Tail | None]) -> None:
        self._rng, self._tails = rng, tails
        used = [place for place, tail in enumerate(tails) if tail is not None]
        self._picks = rng.choice(used + [-1] * len(used), count) if used else np.full(count, -1)
        self._share = 0.5 / max(len(used), 1)
        self._density = np.full(count, 0.5 if used else 1.0)

    def redraw(self, place: int, values: Floats) -> None:
        """Apply `tails[place]` to `values` (count, ...) in place. Each tail is applied once."""
        if (tail := self._tails[place]) is None:
            return
        picked = np.flatnonzero(self._picks == place)
        cells = [self._rng.integers(size, size=len(picked)) for size in values.shape[1:]]
        values[picked, *cells] = tail.draw(self._rng, len(picked))
        self._density += self._share * tail.ratio(values).reshape(len(values), -1).mean(axis=1)

    @property
    def weights(self) -> Floats:
        """Each array's own density over that of this mixture: at most 2, and 1 on average."""
        return 1 / self._density
