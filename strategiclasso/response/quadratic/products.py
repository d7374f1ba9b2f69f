"""M = W'W and G = W'E, held as the two matrices or, while the fits are few, as W and E.

W and E have a row for each fit. With thousands of attributes, they are far smaller than M and G.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from strategiclasso.response.quadratic.objective import used_columns
from strategiclasso.runtime.arrays import Floats

_MOST_ROWS = 0.5  # times p
_SMALL = 300  # attributes, up to which the matrices are always formed


@dataclass(frozen=True, eq=False)
class Products:
    """W and E if `factored`, and otherwise M and G."""

    left: Floats
    right: Floats
    factored: bool

    @classmethod
    def of(cls, w: Floats, e: Floats) -> Self:
        """From W (fits, p) and E (fits, p + 1)."""
        rows, p = w.shape
        if p > _SMALL and rows <= _MOST_ROWS * p:
            return cls(w, e, True)
        return cls(w.T @ w, w.T @ e, False)

    @classmethod
    def mean(cls, parts: Sequence[Self], counts: Sequence[int]) -> Self:
        """The parts' mean, weighted by their counts."""
        shared = [(part, count / sum(counts)) for part, count in zip(parts, counts, strict=True)]
        if factors := [(part, np.sqrt(share)) for part, share in shared if part.factored]:
            w = np.vstack([part.left * root for part, root in factors])
            stacked = cls.of(w, np.vstack([part.right * root for part, root in factors]))
            if len(factors) == len(parts):
                return stacked
            shared = [(stacked.formed(), 1.0), *(each for each in shared if not each[0].factored)]
        left, right = np.zeros_like(shared[0][0].left), np.zeros_like(shared[0][0].right)
        for part, share in shared:
            left += share * part.left
            right += share * part.right
        return cls(left, right, False)

    def formed(self) -> Self:
        """As M and G."""
        right = self.left.T @ self.right if self.factored else self.right
        return type(self)(self.curvature(), right, False)

    def curvature(self) -> Floats:
        """M."""
        if not self.factored:
            return self.left
        used, matrix = np.flatnonzero(self.left.any(axis=0)), np.zeros((self.left.shape[1],) * 2)
        matrix[np.ix_(used, used)] = (w := self.left[:, used]).T @ w
        return matrix

    def slope(self, z: Floats) -> Floats:
        """Gz for each row of z."""
        if self.factored:
            return z @ self.right.T @ self.left
        used, slope = used_columns(self.left), np.zeros((len(z), len(self.left)))
        slope[:, used] = z @ self.right[used].T
        return slope


def mean_terms(parts: Sequence[Products], moves: Floats, z: Floats, weights: Floats) -> Floats:
    """(parts, 2): the weighted sums over users of δ'Mδ and of 2 δ'Gz."""
    terms = np.empty((len(parts), 2))
    if not all(part.factored for part in parts):
        square, cross = (weighted := moves.T * weights) @ moves, weighted @ z
    for place, part in enumerate(parts):
        if part.factored:
            changes, errors = moves @ part.left.T, z @ part.right.T
            terms[place] = [weights @ np.vecdot(changes, each) for each in (changes, errors)]
        else:
            terms[place] = np.vdot(square, part.left), np.vdot(cross, part.right)
    return terms * [1, 2]
