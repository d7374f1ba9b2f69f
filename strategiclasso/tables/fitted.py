"""A scikit-learn model that arrives fitted: the columns that it takes, and its coefficients."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.exceptions import NotFittedError
from sklearn.frozen import FrozenEstimator
from sklearn.utils.validation import check_is_fitted

from strategiclasso.estimation import Estimator, Procedure
from strategiclasso.estimation.external import External
from strategiclasso.estimation.frozen import Frozen
from strategiclasso.runtime.arrays import Floats
from strategiclasso.runtime.errors import InputError
from strategiclasso.runtime.seeds import stream
from strategiclasso.tables.design import Design
from strategiclasso.tables.regressor import Columns, Layout, OnFrames, OnTable, tried_on_table
from strategiclasso.tables.words import listed

_TRIAL_ROWS = 100
_ADVICE = "To audit its procedure alone, pass sklearn.base.clone(model)."


def is_fitted(model: Any) -> bool:
    """Whether it is a scikit-learn model that can predict as it stands, or claims to."""
    if not isinstance(model, BaseEstimator):
        return False
    try:
        check_is_fitted(model)
    except NotFittedError:
        return isinstance(model, FrozenEstimator)
    return True


def _columns(model: Any, design: Design, frame: pd.DataFrame | None) -> Columns:
    """The table's columns in the order of the model's own, `pandas.get_dummies` names included."""
    whole = dict(Layout.of(design, frame).columns)
    fields = {label: column for label, column in whole.items() if column[0]}
    if not hasattr(model, "feature_names_in_"):
        return fields if getattr(model, "n_features_in_", None) == len(fields) else whole
    for label, (field, levels) in fields.items():
        for place, level in enumerate(() if levels is None else levels):
            whole.setdefault(
                f"{label}_{level}", (field, pd.Series(np.arange(len(levels)) == place).array)
            )
    return {name: whole[name] for name in model.feature_names_in_ if name in whole}


def _predictions(model: Any, columns: Columns, design: Design) -> Floats:
    on_frames = OnFrames(FrozenEstimator(model), _layout(model, columns))
    try:
        on_frames.fit(design.x, design.y)
        return on_frames(design.x[:_TRIAL_ROWS])
    except InputError as error:
        cause = " ".join(str(error.__cause__ or error).split()).rstrip(".")
        raise InputError(
            f"the fitted model cannot predict from the columns {listed(columns, 12)}: {cause}. "
            + _ADVICE
        ) from error


def _layout(model: Any, columns: Columns) -> Layout:
    return Layout(columns, named=hasattr(model, "feature_names_in_"))


def _check_columns(model: Any, columns: Columns, design: Design, frame: Any) -> None:
    """Refuse a model that cannot take these columns, or that uses one which is not reported."""
    usual = _predictions(model, columns, design)
    for label in (label for label, (field, _) in columns.items() if field is None):
        other = None, frame[label].drop_duplicates().dropna().array[-1:]
        if (
            len(other[1])
            and (_predictions(model, {**columns, label: other}, design) != usual).any()
        ):
            raise InputError(
                f"the fitted model uses '{label}', which is no field of this audit. {_ADVICE}"
            )


def frozen_on_table(model: Any, design: Design, frame: pd.DataFrame | None) -> OnTable:
    """A fitted model that is never fitted again, on the columns that it was fitted to."""
    model = model.estimator if isinstance(model, FrozenEstimator) else model
    if not is_fitted(model):
        raise InputError("the FrozenEstimator holds a model that is not fitted")
    columns = _columns(model, design, frame)
    _check_columns(model, columns, design, frame)
    standing = OnTable(regressor=FrozenEstimator(model), layout=_layout(model, columns))
    return tried_on_table(standing, design)


def read_fitted(model: Any, design: Design, frame: pd.DataFrame | None) -> tuple[Frozen, Estimator]:
    """The model as it stands, and its procedure on the same columns. A frozen model is both."""
    standing = frozen_on_table(model, design, frame)
    fit = Procedure(standing, None).fit(design.x[None], design.y[None], stream(0, "as fitted"))
    read = Frozen(source=standing, only=fit)
    if isinstance(model, FrozenEstimator):
        return read, read
    layout = replace(standing.layout, missing=frozenset())
    procedure = OnTable(regressor=External.wrapping(model).regressor, layout=layout)
    return read, tried_on_table(procedure, design)
