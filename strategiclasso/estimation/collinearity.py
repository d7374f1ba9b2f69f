"""Which columns of a table are combinations of one another."""

import numpy as np
from numpy.typing import ArrayLike
lazy from scipy.linalg import lapack, solve_triangular
lazy from scipy.sparse import coo_array
lazy from scipy.sparse.csgraph import connected_components

from strategiclasso.estimation.moments import PLAIN, moments
from strategiclasso.estimation.sums import DEPENDENT


def collinear_columns(x: ArrayLike, intercept: bool = True) -> list[list[int]]:
    """The sets of columns of x (n, p) that are tied by exact linear relations, in any units.

    With an intercept a relation may include a constant, as a category's dummies do. Constant
    columns are not listed. Where the columns are so many that the rows alone force relations,
    only columns that are multiples of one another are.
    """
    table = np.require(x, np.float64, PLAIN)
    n, p = table.shape
    data = moments(table[None], np.zeros((1, n)), intercept)
    varying = np.flatnonzero(data.x_variance[0])
    if len(varying) < 2:
        return []
    sd = np.sqrt(data.x_variance[0, varying])
    correlation = (data.x[0].T @ data.x[0])[np.ix_(varying, varying)] / n / sd / sd[:, None]
    factor, order, rank, _ = lapack.dpstrf(correlation, tol=DEPENDENT)
    if rank >= n - intercept:
        first, second = np.nonzero(1 - correlation**2 < DEPENDENT)
    else:
        # Each column left over is a combination of the pivots: link it to those it cannot spare.
        inverse = solve_triangular(factor[:rank, :rank], np.eye(rank))
        lost = (inverse @ factor[:rank, rank:]) ** 2 / (inverse**2).sum(axis=1, keepdims=True)
        first, second = np.nonzero(lost > DEPENDENT)
        first, second = order[first] - 1, order[rank + second] - 1
    links = coo_array((np.ones(len(first)), (varying[first], varying[second])), shape=(p, p))
    labels = connected_components(links, directed=False)[1]
    shared = np.flatnonzero(np.bincount(labels) > 1)
    return sorted(np.flatnonzero(labels == label).tolist() for label in shared)
