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
from strategiclasso.scenario.table.design import Design, Field
from strategiclasso.scenario.table.words import fold, listed, spell

_TRIAL_ROWS = 2000

Columns = Mapping[Any, tuple[Field, Any]]
"""For each label of the user's frame, its field and an array of its levels' own values."""


def _levels(field: Field, original: pd.Series | None) -> Any:
    """The field's levels as the user's DataFrame holds them, or as pandas reads them from text."""
    if original is None:
        names = pd.Series(field.levels)
        if set(map(fold, names)) == {"true", "false"}:
            return names.map(fold).eq("true").array
        numbers = pd.to_numeric(names, errors="coerce")
        return (names if numbers.isna().any() else numbers).array
    distinct = original.dropna().drop_duplicates()
    words = [
        spell(float(value)) if isinstance(value, Real) and not isinstance(value, bool) else value
        for value in distinct.tolist()
    ]
    exact = {str(word): place for place, word in enumerate(words)}
    folded = {fold(word): place for word, place in exact.items()}
    places = [exact.get(level, folded.get(fold(level))) for level in field.levels]
    return _levels(field, None) if None in places else distinct.array.take(places)


class _OnFrames:
    """Gives a model DataFrames of levels, while taking the design's 0/1 columns.

    Between levels, its prediction is interpolated. A level that the sample lacks, which an
    encoder might refuse, is predicted as the first level that the sample has.
    """

    def __init__(self, model: Any, columns: Columns) -> None:
        self.model, self.columns = model, columns
        self.fields = [field for field, _ in columns.values() if field.levels]

    def __getattr__(self, name: str) -> Any:
        return getattr(self.model, name)

    def _frame(self, x: Floats) -> pd.DataFrame:
        return pd.DataFrame(
            {
                label: values.take(self.known[field][field.codes(x)])
                if field.levels
                else x[:, field.start]
                for label, (field, values) in self.columns.items()
            }
        )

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
class _Layout:
    """The columns of the user's frame, in its order."""

    columns: Columns

    @classmethod
    def of(cls, design: Design, frame: pd.DataFrame | None) -> Self:
        fields = {field.name: field for field in design.fields}
        columns = {}
        for place, name in enumerate(design.names):
            if field := fields.get(name):
                original = None if frame is None else frame.iloc[:, place]
                label = name if frame is None else frame.columns[place]
                columns[label] = field, _levels(field, original) if field.levels else None
        return cls(columns)


class OnTable(External):
    """A regressor that takes the table's own column names and levels."""

    layout: _Layout

    def _seeded(self, rng: np.random.Generator) -> Any:
        return _OnFrames(super()._seeded(rng), self.layout.columns)


def for_table(regressor: Any, design: Design, frame: pd.DataFrame | None) -> External:
    """The regressor on the table's own columns if it takes them, else on the design's numbers."""
    on_numbers = External.wrapping(regressor)
    on_frames = OnTable(regressor=on_numbers.regressor, layout=_Layout.of(design, frame))
    rows = stream(0, "trial rows").permutation(len(design.y))[:_TRIAL_ROWS]
    x, y, failures = design.x[None, rows], design.y[None, rows], []
    for estimator in (on_frames, on_numbers):
        try:
            Procedure(estimator, None).fit(x, y, stream(0, "trial"))
        except (InputError, LookupError, AttributeError) as error:
            failures.append(error)
        else:
            return estimator
    # A failure with no cause is a refusal of the fitted model, not of the form of its input.
    refusals = [e for e in failures if isinstance(e, InputError) and e.__cause__ is None]
    if refusals:
        raise refusals[0]
    raise InputError(
        f"{failures[0]} (it was given the columns {listed(on_frames.layout.columns, 12)}"
        + (f"; left out are {listed(design.left_out)})" if design.left_out else ")")
    )
