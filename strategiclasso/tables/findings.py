"""Columns that give the target away, or that repeat each other."""

import functools

import numpy as np
import pandas as pd
from scipy.sparse.csgraph import connected_components

from strategiclasso.runtime.arrays import Floats
from strategiclasso.tables.design import Design, Field
from strategiclasso.tables.words import listed

GIVES_AWAY = 0.98
"""The share of the target's variance, or of its ranks', that one field must explain."""
_EXACT, _ROUNDED, _NEARLY = 1e-10, 1e-6, 1e-3


def _explained(design: Design, field: Field) -> float:
    y = pd.Series(design.y)
    if field.levels:
        spare = len(y) - len(field.levels)
        within = ((y - y.groupby(field.codes(design.known)).transform("mean")) ** 2).sum()
        return 1 - within / spare / y.var() if spare >= 5 else 0.0
    x = pd.Series(design.known[:, field.start])
    share = np.corrcoef(x, y)[0, 1] ** 2
    if share < 0.1:
        return share
    return max(share, np.corrcoef(x.rank(), y.rank())[0, 1] ** 2)


@functools.lru_cache(maxsize=1)
def _correlations(design: Design) -> Floats:
    """Of the design's columns and, last, the target."""
    z = np.column_stack([design.known, design.y])
    z -= z.mean(axis=0)
    z /= np.linalg.norm(z, axis=0)
    return z.T @ z


def _tied(correlations: Floats, rows: int, below: float) -> list[np.ndarray]:
    """The sets of columns among which a combination has a variance of at most `below`."""
    if 2 * len(correlations) > rows:  # so few rows tie columns by chance: trust only pairs
        linked = np.abs(correlations) > 1 - _EXACT
    else:
        values, vectors = np.linalg.eigh(correlations)
        null = vectors[:, values < below]
        linked = np.abs(null @ null.T) > max(1e-6, 10 * below)
    count, sets = connected_components(linked, directed=False)
    return [members for at in range(count) if len(members := np.flatnonzero(sets == at)) > 1]


def _owners(design: Design) -> list[str]:
    return [field.name for field in design.known_fields for _ in field.labels]


def _summands(design: Design) -> list[tuple[str, ...]]:
    """The sets of fields of which the target is a weighted sum, but for rounding."""
    owners = _owners(design)
    return [
        tuple(dict.fromkeys(owners[at] for at in members[:-1]))
        for members in _tied(_correlations(design), len(design.y), _ROUNDED)
        if members[-1] == len(owners)
    ]


@functools.lru_cache(maxsize=1)
def leaks(design: Design) -> tuple[str, ...]:
    """A sentence for each field, or set of fields, that gives the target away unless accepted."""
    alone = {
        (field.name,): f"'{field.name}' gives the target away: alone it explains {share:.1%} of "
        f"'{design.target}'. If it is known before the outcome, --accept it; if not, --drop it."
        for field in design.known_fields
        if (share := _explained(design, field)) >= GIVES_AWAY
    }
    together = {
        names: f"{listed(names)} together give the target away: '{design.target}' is an exact sum "
        "of them. If they are known before the outcome, --accept them; if not, --drop them."
        for names in _summands(design)
        if not any((name,) in alone for name in names)
    }
    found = alone | together
    return tuple(found[names] for names in found if not set(names) <= set(design.accepted))


def collinear(design: Design) -> list[str]:
    """A note on each set of fields that repeat each other."""
    owners, correlations = _owners(design), _correlations(design)[:-1, :-1]
    ties: dict[str, str] = {}
    for below, how in ((_EXACT, "exactly"), (_NEARLY, "almost exactly")):
        for members in _tied(correlations, len(design.y), below):
            if len(fields := dict.fromkeys(owners[at] for at in members)) > 1:
                ties.setdefault(listed(fields), how)
    return [
        f"{names} are {how} collinear. All are kept; the data cannot say which carries the effect."
        for names, how in list(ties.items())[:10]
    ]
