"""`sweep` with `find`: the values of one key between which truth-telling is an equilibrium.

A coarse grid comes first. If no point of it passes, the search closes in on the least regret.
Each edge is then bisected twice: up to the last value that is certified, and up to the first that
is refuted. Between those two the verdict is undecided, and that is the edge's interval.
"""

import itertools
import math
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
import pandas as pd

from strategiclasso.equilibrium.verdict import FITS_TO_CERTIFY, GameVerdict, judge
from strategiclasso.runtime import progress
from strategiclasso.runtime.errors import InputError
from strategiclasso.runtime.options import under
from strategiclasso.scenario.scenario import Scenario
from strategiclasso.studies.check import verdict_row
from strategiclasso.studies.result import Result
from strategiclasso.studies.sweep.grid import Grid, Label

RESOLUTION = 0.04
"""Of an edge: a share of its value or, where the range reaches 0, a tenth of this of the range."""
EDGE_COLUMNS = ("edge", "certified", "refuted")
_COARSE, _CLOSING_IN = 7, 3


@dataclass(frozen=True, repr=False)
class Thresholds(Result):
    """Where a useful model makes truth-telling an equilibrium, along one key."""

    command: ClassVar[str] = "find"
    scenario: Scenario
    key: str
    low: float
    high: float
    vary: dict[str, tuple[Label, ...]]
    edges: pd.DataFrame
    """For each point of `vary`, a row for each `edge`: `from` or `to`, the outermost value that is
    `certified`, and the nearest beyond it that is `refuted`, if any. Where no value passes, one
    row whose edge is `none`."""
    table: pd.DataFrame
    """A row for each value that was tried and each group."""


class _Line:
    """The verdicts along the key, each computed once."""

    def __init__(self, scenario: Scenario, key: str, ends: tuple[float, float], fits: int) -> None:
        self.scenario, self.key, self.ends, self.fits = scenario, key, ends, fits
        self.whole, self.logarithmic = _takes_whole_numbers(scenario, key, ends), ends[0] > 0
        self.known: dict[float, GameVerdict] = {}

    def between(self, low: float, high: float, share: float = 0.5) -> float:
        value = low * (high / low) ** share if self.logarithmic else low + (high - low) * share
        return round(value) if self.whole else float(f"{value:.4g}")

    def __call__(self, value: float) -> GameVerdict:
        if value not in self.known:
            with under(f"at {self.key} = {value:g}"):
                game = self.scenario.replace({self.key: value}).game()
                self.known[value] = judge(game, budget=self.fits, fits=self.fits)[0]
        return self.known[value]

    def passes(self, value: float) -> bool:
        return self(value).passes_gate

    def may_pass(self, value: float) -> bool:
        return self(value).useful and self(value).verdict != "not_equilibrium"

    def excess(self, value: float) -> float:
        """Regret over the tolerance, in the worst group."""
        ratios = (g.gain.mean / g.threshold if g.useful else math.inf for g in self(value).groups)
        return max(ratios)

    def bisect(
        self, inside: float, outside: float, holds: Callable[[float], bool]
    ) -> tuple[float, float]:
        """Two near values of which `holds` is true of the first alone."""
        while True:
            unit = min(inside, outside) if self.logarithmic else (self.ends[1] - self.ends[0]) / 10
            middle = self.between(inside, outside)
            if abs(inside - outside) <= RESOLUTION * unit or middle in (inside, outside):
                return inside, outside
            inside, outside = (middle, outside) if holds(middle) else (inside, middle)


def _takes_whole_numbers(scenario: Scenario, key: str, ends: tuple[float, float]) -> bool:
    try:
        scenario.replace(
            {key: (math.floor(ends[1]) - 0.5) if ends[1] > ends[0] + 1 else sum(ends) / 2}
        )
    except InputError as error:
        return "valid integer" in str(error)
    return False


def _edge(line: _Line, inside: float, side: int) -> tuple[float, float]:
    """From a value that passes, down or up: the last that is certified and the first refuted."""

    def beyond(start: float, holds: Callable[[float], bool]) -> tuple[float, float]:
        values = [
            start,
            *sorted((v for v in line.known if side * (v - start) > 0), key=lambda v: side * v),
        ]
        for pair in itertools.pairwise(values):
            if not holds(pair[1]):
                return line.bisect(*pair, holds)
        return values[-1], math.nan

    certified = beyond(inside, line.passes)[0]
    return certified, beyond(certified, line.may_pass)[1]


def _edges(line: _Line) -> list[tuple[str, float, float]]:
    for share in np.linspace(0, 1, _COARSE):
        line(line.between(*line.ends, share))
    for _ in range(_CLOSING_IN):
        values = sorted(line.known)
        if any(map(line.passes, values)):
            break
        at = values.index(min(values, key=line.excess))
        for neighbour in values[max(at - 1, 0) : at + 2]:
            line(line.between(values[at], neighbour))
    edges, reached = [], -math.inf
    for value in sorted(line.known):
        if value > reached and line.passes(value):
            edges += [("from", *_edge(line, value, -1)), ("to", *_edge(line, value, 1))]
            reached = edges[-1][1]
    return edges or [("none", math.nan, math.nan)]


def _checked(find: Mapping[str, Any]) -> tuple[str, tuple[float, float]]:
    match list(find.items()) if isinstance(find, Mapping) else None:
        case [(key, (int() | float() as low, int() | float() as high))] if (
            -math.inf < low < high < math.inf
        ):
            return key, (float(low), float(high))
    raise InputError(
        f"find takes one key, with a lowest and a higher value, as in world.n=50:20000 "
        f"(got {find!r:.60})"
    )


def thresholds(
    scenario: Scenario, find: Mapping[str, Any], vary: Mapping[str, Iterable[Any]], fits: int | None
) -> Thresholds:
    """The edges along the key in `find`, at each point of `vary`."""
    key, ends = _checked(find)
    if key in vary:
        raise InputError(f"{key} cannot be both varied and found")
    if fits is not None and fits < FITS_TO_CERTIFY:
        raise InputError(f"find needs the {FITS_TO_CERTIFY:,} fits that certify (got {fits})")
    grid = Grid(scenario, {**vary, key: ends[1:]}, 1)
    cells, edges, rows = list(grid), [], []
    with progress.task("Thresholds", len(cells)) as advance:
        for cell in cells:
            point = {name: label for name, label in grid.point(cell).items() if name != key}
            entered = Scenario.model_construct(**vars(grid.scenario(cell)))
            line = _Line(entered, key, ends, fits or FITS_TO_CERTIFY)
            edges += [point | dict(zip(EDGE_COLUMNS, each, strict=True)) for each in _edges(line)]
            for value, verdict in sorted(line.known.items()):
                rows += [point | {key: value} | verdict_row(found) for found in verdict.groups]
            advance(1)
    labels = {name: values for name, values in grid.labels.items() if name != key}
    return Thresholds(scenario, key, *ends, labels, pd.DataFrame(edges), pd.DataFrame(rows))
