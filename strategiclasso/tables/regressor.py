"""A user's scikit-learn regressor, shown each sample in the form that it was written for."""

from collections.abc import Mapping
from dataclasses import dataclass
from numbers import Real
from typing import Any, Self

import numpy as np
import pandas as pd

from strategiclasso.estimation import Procedure
from strategiclasso.estimation.external import External
from strategiclasso.runtime.arrays import Floats
from strategiclasso.runtime.errors import InputError
from strategiclasso.runtime.seeds import stream
from strategiclasso.tables.design import Design, Field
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


class OnFrames:
    """Gives a model DataFrames of levels, while taking the design's 0/1 columns.

    Between levels, its prediction is interpolated. A level that the sample lacks, which an
    encoder might refuse, is predicted as the first level that the sample has.
    """

    def __init__(self, model: Any, columns: Columns) -> None:
        self.model, self.columns = model, columns
        self.fields = list({field: None for field, _ in columns.values() if field and field.levels})

    def __getattr__(self, name: str) -> Any:
        return getattr(self.model, name)

    def _frame(self, x: Floats) -> pd.DataFrame:
        def column(field: Field | None, values: Any) -> Any:
            if field is None:
                return values.take(np.zeros(len(x), int))
            if field.levels:
                return values.take(self.known[field][field.codes(x)])
            return x[:, field.start]

        return pd.DataFrame({label: column(*parts) for label, parts in self.columns.items()})

    def fit(self, x: Floats, y: Floats) -> None:
        self.known = {}
        for field in self.fields:
            seen, codes = np.unique(field.codes(x)), np.arange(len(field.levels))
            self.known[field] = np.where(np.isin(codes, seen), codes, seen[0])
        self.model.fit(self._frame(x), y)

    def predict(self, x: Floats) -> Floats:
        dummies = [at for field in self.fields for at in range(x.shape[1])[field.columns]]
        reports = x.copy()
        for field in self.fields:
            own = x[:, field.columns]
            reports[:, field.columns] = np.eye(own.shape[1])[own.argmax(axis=1)]
            reports[own.max(axis=1) <= 0.5, field.columns] = 0.0
        probes = np.tile(x[0], (len(dummies) + 1, 1))
        probes[:, dummies] = np.eye(len(probes), len(dummies), -1)
        predicted = np.ravel(self.model.predict(self._frame(np.vstack([reports, probes]))))
        effects = predicted[len(x) + 1 :] - predicted[len(x)]
        return predicted[: len(x)] + (x - reports)[:, dummies] @ effects


@dataclass(frozen=True, eq=False)
class Layout:
    """The columns of the user's frame, in its order."""

    columns: Columns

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
    """A regressor that takes the table's own column names and levels."""

    layout: Layout

    def _seeded(self, rng: np.random.Generator) -> Any:
        return OnFrames(super()._seeded(rng), self.layout.columns)


def for_table(regressor: Any, design: Design, frame: pd.DataFrame | None) -> External:
    """The regressor on the table's own columns if it takes them, else on the design's numbers."""
    on_numbers = External.wrapping(regressor)
    whole = Layout.of(design, frame)
    fields = {label: column for label, column in whole.columns.items() if column[0]}
    on_all = OnTable(regressor=on_numbers.regressor, layout=whole)
    on_fields = OnTable(regressor=on_numbers.regressor, layout=Layout(fields))
    rows = stream(0, "trial rows").permutation(len(design.y))[:_TRIAL_ROWS]
    x, y, failures = design.x[None, rows], design.y[None, rows], []
    for estimator in (on_all, on_fields, on_numbers):
        try:
            Procedure(estimator, None).fit(x, y, stream(0, "trial"))
        except (InputError, LookupError, AttributeError) as error:
            failures.append(error)
        else:
            return estimator
    # A failure with no cause is a refusal of the fitted model, not of the form of its input.
    refusals = [e for e in failures if isinstance(e, InputError) and e.__cause__ is None]
    if refusals:
        raise InputError(
            f"{refusals[0]}, and list any number that it one-hot encodes as categorical"
        )
    raise InputError(
        f"{failures[1]} (it was given the columns {listed(fields, 12)}"
        + (f"; left out are {listed(design.left_out)})" if design.left_out else ")")
    )
