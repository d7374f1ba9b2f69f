"""A user's scikit-learn model, shown each sample in the form that it was written for."""

import contextlib
import warnings
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from numbers import Real
from typing import Any, Self

import numpy as np
import pandas as pd
from pydantic import InstanceOf

from strategiclasso.estimation.external import External
from strategiclasso.estimation.predictors import Predictor, is_classifier
from strategiclasso.runtime.arrays import Floats, Ints
from strategiclasso.runtime.errors import InputError
from strategiclasso.runtime.seeds import stream
from strategiclasso.tables.design import Design, Field
from strategiclasso.tables.holes import marked
from strategiclasso.tables.words import fold, listed, spell

_TRIAL_ROWS = 2000

Columns = Mapping[Any, tuple[Field | None, Any]]
"""For each label of the user's frame, its field and an array of its levels' own values. A column
that was left out has no field, and one value."""


def _levels(field: Field, original: pd.Series | None) -> Any:
    """The field's levels as the user's DataFrame holds them, or as pandas reads them from text."""
    if original is None:
        names = pd.Series(field.levels)
        if set(map(fold, names)) == {"true", "false"}:
            return names.map(fold).eq("true").array
        numbers = pd.to_numeric(names, errors="coerce")
        return (numbers if numbers.nunique() == len(names) else names).array
    distinct = original.dropna().drop_duplicates()
    words = [
        spell(float(value)) if isinstance(value, Real) and not isinstance(value, bool) else value
        for value in distinct.tolist()
    ]
    exact = {str(word): place for place, word in enumerate(words)}
    folded = {fold(word): place for word, place in exact.items()}
    places = [exact.get(level, folded.get(fold(level))) for level in field.levels]
    return _levels(field, None) if None in places else distinct.array.take(places)


class OnFrames(Predictor):
    """Gives a model DataFrames of levels, while taking the design's 0/1 columns.

    A level that the sample lacks, which an encoder might refuse, is predicted as the first level
    that the sample has.
    """

    def __init__(self, model: Any, layout: Layout) -> None:
        super().__init__(model)
        self.layout, self.categories = layout, [field for field in layout.fields if field.levels]

    def shown(self, x: Floats) -> Any:
        def column(field: Field | None, values: Any) -> Any:
            if field is None:
                return values.take(np.zeros(len(x), int))
            holes = (x[:, field.start] == field.mark) & (field.name in self.layout.missing)
            if not field.levels:
                return np.where(holes, np.nan, x[:, field.start])
            places = np.where(holes, -1, self.known[field][field.codes(x)])
            return values.take(places, allow_fill=bool(holes.any()))

        frame = pd.DataFrame({name: column(*parts) for name, parts in self.layout.columns.items()})
        return frame if self.layout.named else frame.to_numpy()

    def withheld(self, x: Floats) -> Floats:
        """Each field that can be missing in turn."""
        fields = [field for field in self.layout.fields if field.name in self.layout.missing]
        rows = x[np.arange(len(fields)) % len(x)]
        for row, field in zip(rows, fields, strict=True):
            row[field.columns], row[field.start] = 0.0, field.mark
        return rows

    def fit(self, x: Floats, y: Floats) -> None:
        self.known = {}
        for field in self.categories:
            present = x[x[:, field.start] != field.mark]
            seen, codes = np.unique(field.codes(present)), np.arange(len(field.levels))
            self.known[field] = np.where(np.isin(codes, seen), codes, seen[0] if len(seen) else 0)
        super().fit(x, y)

    def interpolated(self, x: Floats) -> Floats:
        dummies = [at for field in self.categories for at in range(x.shape[1])[field.columns]]
        reports = x.copy()
        for field in self.categories:
            own = x[:, field.columns]
            nearest = np.eye(own.shape[1])[own.argmax(axis=1)] * (own.max(axis=1) > 0.5)[:, None]
            reports[:, field.columns] = np.where(own[:, :1] == field.mark, own, nearest)
        probes = np.tile(x[0], (len(dummies) + 1, 1))
        probes[:, dummies] = np.eye(len(probes), len(dummies), -1)
        predicted = self(np.vstack([reports, probes]))
        effects = predicted[len(x) + 1 :] - predicted[len(x)]
        return predicted[: len(x)] + (x - reports)[:, dummies] @ effects


@dataclass(frozen=True, eq=False)
class Layout:
    """The columns of the user's frame, in its order."""

    columns: Columns
    missing: frozenset[str] = frozenset()
    """The fields that the model sees as missing where they are withheld."""
    named: bool = True
    """Whether the model takes a DataFrame, and not an array."""

    @cached_property
    def fields(self) -> list[Field]:
        """Those that the model sees."""
        return list(dict.fromkeys(field for field, _ in self.columns.values() if field))

    def suits(self, design: Design) -> bool:
        """Whether it was made for a design with these fields."""
        return set(self.fields) <= set(design.fields)

    @classmethod
    def of_numbers(cls, design: Design) -> Self:
        """The design's own columns: numbers, and a 0/1 column for each level but the default."""
        columns: dict[Any, tuple[Field | None, Any]] = {}
        for field in design.fields:
            indicators = np.eye(max(len(field.levels), 2))[1:]
            for values in indicators:
                columns[len(columns)] = field, pd.Series(values).array
        return cls(columns, named=False)

    @classmethod
    def of(cls, design: Design, frame: pd.DataFrame | None) -> Self:
        """It keeps a frame's columns that were left out, as constants in their places."""
        fields = {field.name: field for field in design.fields}
        columns: dict[Any, tuple[Field | None, Any]] = {}
        for place, name in enumerate(design.names):
            if field := fields.get(name):
                original = None if frame is None else frame.iloc[:, place]
                label = name if frame is None else frame.columns[place]
                columns[label] = field, _levels(field, original) if field.levels else None
            elif frame is not None and name != design.target:
                original = frame.iloc[:, place]
                columns[frame.columns[place]] = (
                    None,
                    original.array.take([original.notna().argmax()]),
                )
        return cls(columns)


class OnTable(External):
    """A model that takes the table's own columns."""

    layout: InstanceOf[Layout]

    @property
    def missing_fields(self) -> frozenset[str]:
        return self.layout.missing

    def predictor(self, model: Any) -> Predictor:
        return OnFrames(model, self.layout)


def _seeing_holes(estimator: OnTable, design: Design, rows: Ints) -> OnTable:
    """The estimator, given as missing each field that it can predict without and be fitted so."""

    def seeing(names: Iterable[str]) -> OnTable:
        layout = replace(estimator.layout, missing=frozenset(names))
        return estimator.model_copy(update={"layout": layout})

    everything = seeing(field.name for field in estimator.layout.fields)
    model = everything.fitted(design.x[rows], design.y[rows], stream(0, "trial"))[0]
    taken = []
    for field, row in zip(everything.layout.fields, model.withheld(design.x[rows]), strict=True):
        with contextlib.suppress(InputError), warnings.catch_warnings(action="ignore"):
            taken += [field.name] * bool(np.isfinite(model(np.vstack([row, design.x[0]]))).all())
    able = seeing(taken)
    return (
        able if able.takes(marked(design, able.missing_fields)[rows], design.y[rows]) else estimator
    )


def tried_on_table(estimator: OnTable, design: Design) -> OnTable:
    """The estimator, with what a few fits to the table show of it."""
    rows = stream(0, "trial rows").permutation(len(design.y))[:_TRIAL_ROWS]
    estimator = _seeing_holes(estimator, design, rows)
    return estimator.tried_on(marked(design, estimator.missing_fields)[rows], design.y[rows])


def for_table(regressor: Any, design: Design, frame: pd.DataFrame | None) -> OnTable:
    """The model on the table's own columns if it takes them, else on the design's numbers."""
    regressor, whole = External.wrapping(regressor).regressor, Layout.of(design, frame)
    if is_classifier(regressor):
        design.with_outcome("binary")
    fields = {label: column for label, column in whole.columns.items() if column[0]}
    failures = []
    for layout in (whole, Layout(fields), Layout.of_numbers(design)):
        try:
            return tried_on_table(OnTable(regressor=regressor, layout=layout), design)
        except InputError as error:
            failures.append(error)
    raise InputError(
        f"{failures[1]} (it was given the columns {listed(fields, 12)}"
        + (f"; left out are {listed(design.left_out)})" if design.left_out else ")")
    )
