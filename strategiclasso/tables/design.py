"""A typed table as a matrix of numbers, and back in the table's own words."""

import functools
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

import numpy as np
import pandas as pd

from strategiclasso.estimation.estimator import Outcome
from strategiclasso.runtime.arrays import Bools, Floats, Ints
from strategiclasso.runtime.errors import InputError
from strategiclasso.tables.clean import TypedTable
from strategiclasso.tables.limits import check_size
from strategiclasso.tables.persons import copies
from strategiclasso.tables.words import counted, listed

_HAIR = 2.0**-24


@dataclass(frozen=True)
class Field:
    """One column of the table: a number, or a 0/1 column for each level but the default."""

    name: str
    start: int
    """Its first column in the design."""
    default: float | str
    """The mean, or the most frequent level (the first in order, among equals)."""
    levels: tuple[str, ...] = ()
    """The default, then the level of each column. Empty for a number."""
    low: float = 0.0
    high: float = 1.0

    @property
    def kind(self) -> Literal["number", "yes/no", "category"]:
        return "category" if len(self.levels) > 2 else "yes/no" if self.levels else "number"

    @property
    def columns(self) -> slice:
        return slice(self.start, self.start + max(1, len(self.levels) - 1))

    @property
    def labels(self) -> list[str]:
        """The names of its columns: `age`, or `region=south`."""
        return [f"{self.name}={level}" for level in self.levels[1:]] or [self.name]

    @property
    def mark(self) -> float:
        """What stands in its first column for "missing": a hair from the default, so that no real
        value equals it and a model of numbers sees no difference."""
        return _HAIR if self.levels else float(self.default) + _HAIR * (self.high - self.low)

    def codes(self, x: Floats) -> Ints:
        """Each row's place in `levels`."""
        return np.rint(x[:, self.columns] @ np.arange(1, len(self.levels))).astype(np.int64)

    def decode(self, x: Floats) -> np.ndarray:
        """Its numbers or levels in rows of the design."""
        return np.array(self.levels, object)[self.codes(x)] if self.levels else x[:, self.start]


@dataclass(frozen=True, eq=False)
class Design:
    """The table in numbers. A missing attribute stands at its default, as if withheld."""

    known: Floats
    """All that users know: the columns of `fields`, then those of `private`."""
    y: Floats
    target: str
    fields: tuple[Field, ...]
    """What users report to the model."""
    private: tuple[Field, ...]
    """What they know besides."""
    accepted: tuple[str, ...]
    """The fields that are known before the outcome, even if they give the target away."""
    rows: np.ndarray
    """Each row's number in the file, or its label in the DataFrame."""
    persons: Ints
    """Each row's person, counted from 0. Without a column of persons, copies are one person."""
    names: tuple[str, ...]
    """All the source's columns, in its own order."""
    left_out: dict[str, str]
    notes: tuple[str, ...]
    holes: Bools
    """(rows, fields): the cells that were missing."""
    outcome: Outcome = "number"
    """The kind of outcome that simulated samples get."""

    def with_outcome(self, outcome: Outcome) -> Design:
        """The design for such outcomes. It is the same object each time, so its fits are shared."""
        return self if outcome == self.outcome else _with_outcome(self, outcome)

    @cached_property
    def x(self) -> Floats:
        """The model's columns."""
        return np.ascontiguousarray(self.known[:, : self.fields[-1].columns.stop])

    @property
    def known_fields(self) -> tuple[Field, ...]:
        return self.fields + self.private

    @property
    def labels(self) -> list[str]:
        return [label for field in self.fields for label in field.labels]

    @property
    def defaults(self) -> Floats:
        """The row of somebody who withholds everything."""
        defaults = np.zeros(self.x.shape[1])
        for field in self.fields:
            if not field.levels:
                defaults[field.start] = field.default
        return defaults

    def decode(self, x: Floats) -> pd.DataFrame:
        """Rows of the design under the table's own names and levels."""
        return pd.DataFrame({field.name: field.decode(x) for field in self.fields})


@functools.lru_cache(maxsize=2)
def _with_outcome(design: Design, outcome: Outcome) -> Design:
    if outcome == "binary" and not np.isin(design.y, (0, 1)).all():
        raise InputError(f"a classifier needs a target with two values, unlike '{design.target}'")
    if outcome == "positive" and design.y.min() < 0:
        raise InputError(f"'{design.target}' has negative values, so it is not 'positive'")
    return replace(design, outcome=outcome)


def _field(name: str, column: pd.Series, start: int) -> Field:
    if not isinstance(column.dtype, pd.CategoricalDtype):
        low, high = float(column.min()), float(column.max())
        return Field(name, start, float(np.clip(column.mean(), low, high)), (), low, high)
    levels = list(column.cat.categories)
    default = levels.pop(int(np.bincount(column.cat.codes[column.notna()]).argmax()))
    return Field(name, start, default, (default, *levels))


def _holes(attributes: pd.DataFrame) -> list[str]:
    holes = attributes.isna()
    counts = holes.sum().sort_values(ascending=False, kind="stable")
    if not counts.any():
        return []
    worst = (f"'{name:.30}' ({count:,})" for name, count in counts[counts > 0].items())
    return [
        f"{counted(counts.sum(), 'missing cell')} in {counted(holes.any(axis=1).sum(), 'row')} "
        f"taken as withheld, at the column's mean or most frequent level: {listed(worst, 8, '')}."
    ]


def encode(table: TypedTable) -> Design:
    """Spread categories into 0/1 columns and fill the holes."""
    fields: list[Field] = []
    for name in sorted(table.attributes, key=lambda name: name in table.private):
        start = fields[-1].columns.stop if fields else 0
        fields.append(_field(str(name), table.attributes[name], start))
    shape = len(table.outcomes), fields[-1].columns.stop
    widest = max(fields, key=lambda field: len(field.levels))
    advice = f"each level counts as a column, and '{widest.name}' has {len(widest.levels):,}: "
    check_size(*shape, advice + "--drop it, or merge its levels" if widest.levels else "")

    x = np.zeros(shape)
    for field in fields:
        column = table.attributes[field.name]
        if field.levels:
            codes = column.cat.reorder_categories(field.levels).cat.codes.to_numpy(np.int64)
            rows = np.flatnonzero(codes > 0)
            x[rows, field.start + codes[rows] - 1] = 1.0
        else:
            x[:, field.start] = column.fillna(field.default)
    y = table.outcomes.astype(np.float64)
    notes, persons = [*table.notes, *_holes(table.attributes)], table.persons
    if persons is None:
        persons = copies(x, y)
        if count := len(y) - 1 - int(persons.max()):
            notes.append(
                f"Kept {counted(count, 'row')} equal to another in every column used; copies stay "
                "together in every split and sample."
            )
    reported = len(fields) - len(table.private)
    return Design(
        known=x,
        y=y,
        target=table.target,
        fields=tuple(fields[:reported]),
        private=tuple(fields[reported:]),
        accepted=table.accepted,
        rows=table.attributes.index.to_numpy(),
        persons=persons,
        names=table.names,
        left_out=table.left_out,
        notes=tuple(notes),
        holes=table.attributes[[field.name for field in fields[:reported]]].isna().to_numpy(),
    )
