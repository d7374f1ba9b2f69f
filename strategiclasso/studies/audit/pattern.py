"""What the audited model misses: the field, or the pair of fields, that its errors depend on.

The search runs on the gap between the guess of the ideal and the model's prediction, which is free
of noise. What is kept for the figure is the real outcomes, so a reader need not trust the guess.
"""

import itertools
from dataclasses import dataclass

import numpy as np
import pandas as pd

from strategiclasso.response.estimate import Interval, clustered_interval
from strategiclasso.runtime.arrays import Floats, Ints
from strategiclasso.studies.audit.observed import HeldOut
from strategiclasso.tables.design import Design, Field
from strategiclasso.tables.flexible import cross_fit

_BINS, _LINES_OF_A_NUMBER, _LINES = 8, 3, 4
_PAIRED = 12  # the fields among which pairs are tried
_PAIR_MUST_EXPLAIN = 1.5  # times as much as the best field alone
_FEWEST_ROWS = 3  # in a cell
_CLEAR_SHARE = 0.3


@dataclass(frozen=True)
class PatternCell:
    """Rows that are alike in the pattern's fields."""

    at: float | str
    """The first field's mean, or its level."""
    line: str
    """The second field's level or range; empty where there is one field."""
    error: float
    """The mean of real outcome less honest prediction."""
    bounds: Interval


@dataclass(frozen=True)
class Pattern:
    """Where the model errs systematically."""

    fields: tuple[str, ...]
    share: float
    """How much of the model's predictable error these fields account for."""
    cells: tuple[PatternCell, ...]

    @property
    def clear(self) -> bool:
        """Whether much of the error lies in these fields, and is not spread over many."""
        return self.share >= _CLEAR_SHARE


def _bins(field: Field, x: Floats, most: int) -> Ints:
    """Quantile bins of a number; the commonest levels of a category, and -1 for the rest."""
    if field.levels:
        codes = field.codes(x)
        commonest = np.argsort(-np.bincount(codes), kind="stable")[:most]
        return np.where(np.isin(codes, commonest), codes, -1)
    values = x[:, field.start]
    edges = np.quantile(values, np.arange(1, most) / most, method="inverted_cdf")
    return np.searchsorted(np.unique(edges), values)


def _explained(values: Floats, *bins: Ints) -> float:
    """The share of the variance that lies between bins, adjusted for their number."""
    groups = pd.Series(values).groupby(list(bins))
    spare = len(values) - groups.ngroups
    if spare < 1 or values.var() == 0:
        return 0.0
    return float(1 - np.sum((values - groups.transform("mean")) ** 2) / spare / values.var(ddof=1))


def _best_fields(design: Design, x: Floats, gap: Floats) -> tuple[tuple[Field, ...], float]:
    bins = {field: _bins(field, x, _BINS) for field in design.known_fields}
    alone = {field: _explained(gap, bins[field]) for field in bins}
    single = max(alone, key=lambda field: alone[field])
    # A product of two fields leaves no trace in the mean along either, but one in the spread.
    promise = {field: alone[field] + _explained(gap**2, bins[field]) for field in bins}
    tried = sorted(promise, key=lambda field: -promise[field])[:_PAIRED]
    pairs = {(a, b): _explained(gap, bins[a], bins[b]) for a, b in itertools.combinations(tried, 2)}
    pair = max(pairs, key=lambda pair: pairs[pair], default=None)
    if pair and pairs[pair] > _PAIR_MUST_EXPLAIN * max(alone[single], 0):
        return tuple(sorted(pair, key=lambda field: -len(np.unique(bins[field])))), pairs[pair]
    return (single,), alone[single]


def _line(field: Field, x: Floats) -> str:
    if field.levels:
        return field.levels[field.codes(x)[0]]
    low, high = (f"{end:.4g}" for end in np.quantile(x[:, field.start], [0, 1]))
    return low if low == high else f"{low} to {high}"


def missed_pattern(played: HeldOut, design: Design) -> Pattern:
    """The fields that best explain the model's errors on the rows that were played."""
    x, persons = design.known[played.rows], design.persons[played.rows]
    errors = design.y[played.rows] - played.predicted
    gap = cross_fit(design).guess[played.rows] - played.predicted
    fields, share = _best_fields(design, x, gap)
    first, second = fields[0], fields[1] if len(fields) > 1 else None
    places, lines = _bins(first, x, _BINS), np.zeros(len(x), np.int64)
    if second:
        lines = _bins(second, x, _LINES if second.levels else _LINES_OF_A_NUMBER)
    cells = []
    for line in np.unique(lines[lines >= 0]):
        label = _line(second, x[lines == line]) if second else ""
        for place in np.unique(places[places >= 0]):
            if (inside := (lines == line) & (places == place)).sum() >= _FEWEST_ROWS:
                values = first.decode(x[inside])
                at = str(values[0]) if first.levels else float(values.mean())
                bounds = clustered_interval(errors[inside], persons[inside])
                cells.append(PatternCell(at, label, float(errors[inside].mean()), bounds))
    return Pattern(tuple(field.name for field in fields), max(share, 0.0), tuple(cells))
