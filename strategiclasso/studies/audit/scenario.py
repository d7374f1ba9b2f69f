"""The scenario that an audit's options describe."""

import os
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from strategiclasso.estimation import Estimator
from strategiclasso.incentives.verdict import FITS_TO_CERTIFY
from strategiclasso.runtime.errors import InputError
from strategiclasso.runtime.options import explained
from strategiclasso.scenario import keys
from strategiclasso.scenario.scenario import Scenario
from strategiclasso.scenario.table.design import Design, Field
from strategiclasso.scenario.table.options import TableOptions
from strategiclasso.scenario.table.words import find

GROUP = "uncertain"

_MOST_BUDGET = 16_000
_BUDGET_CELLS = 100_000_000  # in all the samples of one verdict, unless certifying takes more
_LISTS = ("drop", "categorical", "numeric", "missing")
_REASONS = {"id": "an ID", "date": "a date", "dropped": "dropped"}


def _words(names: Any) -> list[str]:
    """One name or several, as text: a DataFrame's labels may be numbers."""
    return [str(name) for name in ([names] if np.isscalar(names) else names)]


def _field(design: Design, typed: object, option: str) -> Field:
    name = find(str(typed), design.names, option)
    for field in design.fields:
        if field.name == name:
            return field
    reason = design.left_out.get(name, "the target")
    raise InputError(
        f"{option}: users do not report '{name}'; it is {_REASONS.get(reason, reason)}"
    )


def _bounds(design: Design, bounds: Mapping[Any, Sequence[float | None]]) -> dict[str, Any]:
    """An end that is None stays at the observed one."""
    resolved = {}
    for typed, ends in bounds.items():
        field = _field(design, typed, "--bounds")
        if np.isscalar(ends) or len(ends) != 2:
            raise InputError(f"--bounds: '{typed}' needs a lowest and a highest value")
        observed = field.low, field.high
        resolved[field.name] = [
            seen if end is None else end for end, seen in zip(ends, observed, strict=True)
        ]
    return resolved


def _budget(scenario: Scenario) -> int:
    """Fewer fits for larger samples, so that tables of a few hundred rows take seconds."""
    if scenario.statistician.estimator.holds_gil:
        return FITS_TO_CERTIFY
    affordable = _BUDGET_CELLS / (scenario.world.n * scenario.world.build().p)
    doublings = max(int(np.log2(affordable / FITS_TO_CERTIFY)), 0)
    return min(FITS_TO_CERTIFY * 2**doublings, _MOST_BUDGET)


def audit_scenario(
    table: pd.DataFrame | str | os.PathLike[str],
    reading: Mapping[str, Any],
    estimator: Any,
    lock: Any,
    bounds: Mapping[Any, Sequence[float | None]],
    changes: Mapping[str, Any],
) -> Scenario:
    """`changes` are dotted keys of the scenario, set last."""
    if isinstance(table, str | os.PathLike):
        source: dict[str, Any] = {"path": os.fspath(table)}
    elif isinstance(table, pd.DataFrame):
        source = {"frame": table}
    else:
        raise InputError(f"audit takes a DataFrame or a file's path (got {type(table).__name__})")
    given = {key: _words(value) if key in _LISTS else value for key, value in reading.items()}
    with explained():
        options = TableOptions.model_validate(source | given)
    design = options.design
    if hasattr(estimator, "fit") and not isinstance(estimator, Estimator):
        from strategiclasso.scenario.table.regressor import for_table

        estimator = for_table(estimator, design, options.frame.data if options.frame else None)
    tables = {
        "world": {"table": options.model_dump(exclude_none=True)},
        "statistician": {"estimator": estimator},
        "reports": {
            "locked": [_field(design, name, "--lock").name for name in _words(lock)],
            "bounds": _bounds(design, bounds),
        },
        "users": [{"name": GROUP}],
    }
    for key, value in changes.items():
        tables = keys.assign(tables, key, value)
    scenario = Scenario(**tables)
    if len(scenario.users) > 1 or scenario.world.table is None:
        raise InputError("an audit has a table and one group of users; `check` takes any scenario")
    return scenario if "budget" in changes else scenario.replace({"budget": _budget(scenario)})
