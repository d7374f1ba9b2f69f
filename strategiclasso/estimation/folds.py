"""The folds of a batch of samples, as rows or as sums of products.

A least-squares fit depends on a fold only through its sums of products. Where a fold has many rows
for its attributes, those sums replace the rows, and no later step grows with n.
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from strategiclasso.estimation.sums import SQUARES, VALUES
from strategiclasso.runtime.arrays import Floats, Ints

_ROWS_AN_ATTRIBUTE = 0.7  # in a fold, above which its Gram matrix is quicker than its rows


@dataclass(frozen=True)
class Folds:
    """K folds of each of B samples. Everything is measured from `origin`."""

    origin: Floats
    """(B, p + 1), for x and y. It is 0 without an intercept."""
    sizes: Ints
    """(B, K)."""
    sums: Floats
    """(B, K, 3, p + 1)."""
    x: Floats
    """(B, K, m, p): each fold's rows, followed by zeros. m is 0 if the folds are `summed`."""
    y: Floats
    grams: Floats
    """(M, p, p): x'x of the folds, which samples may share. (1, 0, p) unless `summed`."""
    picks: Ints
    """(B, K): the place of each fold in `grams`."""
    numbers: Ints
    """(B, n): each row's fold. (B, 0) where rows were never drawn."""

    @classmethod
    def of_rows(cls, x: Floats, y: Floats, origin: Floats, numbers: Ints) -> Self:
        """Rows that are measured from `origin`, in the folds with these numbers."""
        (batch, n, p), count = x.shape, int(numbers.max()) + 1
        places = (numbers + count * np.arange(batch)[:, None]).ravel()
        sizes = np.bincount(places, minlength=batch * count).reshape(batch, count)
        filled = np.arange(sizes.max()) < sizes[:, :, None]
        rows = np.zeros(filled.shape, np.int64)
        rows[filled] = np.argsort(places.astype(np.min_scalar_type(sizes.size)), kind="stable")
        x, y = x.reshape(-1, p).take(rows, axis=0), y.take(rows) * filled
        x[~filled] = 0.0
        sums = np.empty((batch, count, 3, p + 1))
        sums[:, :, ::2, :p] = np.stack([filled, y], axis=2) @ x
        sums[:, :, SQUARES, :p] = np.einsum("bkij,bkij->bkj", x, x)
        sums[:, :, VALUES, p], sums[:, :, SQUARES:, p] = y.sum(axis=2), np.vecdot(y, y)[..., None]
        if n < _ROWS_AN_ATTRIBUTE * p * count:
            return cls(origin, sizes, sums, x, y, np.empty((1, 0, p)), 0 * sizes, numbers)
        grams, picks = (x.mT @ x).reshape(-1, p, p), np.arange(sizes.size).reshape(sizes.shape)
        return replace(cls.of_sums(origin, sizes, sums, grams, picks), numbers=numbers)

    @classmethod
    def of_sums(cls, origin: Floats, sizes: Ints, sums: Floats, grams: Floats, picks: Ints) -> Self:
        """Folds without rows."""
        x = np.empty((*sizes.shape, 0, grams.shape[2]))
        numbers = np.empty((len(sizes), 0), np.int64)
        return cls(origin, sizes, sums, x, np.empty(x.shape[:3]), grams, picks, numbers)

    @property
    def summed(self) -> bool:
        """Whether `grams` stand for the rows."""
        return self.grams.shape[1] > 0

    def take(self, samples: Ints) -> Self:
        """The folds of the samples at these rising positions."""
        if len(samples) == len(self.sizes):
            return self
        each = {name: values[samples] for name, values in vars(self).items() if name != "grams"}
        return replace(self, **each)

    def only(self, folds: Ints) -> Self:
        """Some of the summed folds, of every sample."""
        sizes, picks = self.sizes.take(folds, axis=1), self.picks.take(folds, axis=1)
        sums = self.sums.take(folds, axis=1)
        return self.of_sums(self.origin, sizes, sums, self.grams, picks)

    def means(self) -> Floats:
        """(B, 3, p + 1): over the rows of all folds."""
        return self.sums.sum(axis=1) / self._rows

    def gram(self) -> Floats:
        """(B, p, p): x'x / n over all the summed folds."""
        return sum(self.grams[picks] for picks in self.picks.T) / self._rows

    @property
    def _rows(self) -> Ints:
        return np.maximum(self.sizes.sum(axis=1), 1)[:, None, None]
