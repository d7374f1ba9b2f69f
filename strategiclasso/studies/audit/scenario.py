"""The scenario that an audit's options describe."""

import os
from collections.abc import Mapping, Sequence
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from strategiclasso.equilibrium.verdict import FITS_TO_CERTIFY
from strategiclasso.estimation.frozen import Frozen
from strategiclasso.runtime.errors import InputError
from strategiclasso.runtime.options import explained
from strategiclasso.scenario import keys
from strategiclasso.scenario.keys import Setting
from strategiclasso.scenario.scenario import Scenario
from strategiclasso.tables.design import Design, Field
from strategiclasso.tables.fitted import is_fitted, read_fitted
from strategiclasso.tables.options import Frame, TableOptions
from strategiclasso.tables.words import find

GROUP = "uncertain"

_MOST_BUDGET = 16_000
_BUDGET_CELLS = 100_000_000  # in all the samples of one verdict, unless certifying takes more
_LISTS = ("drop", "private", "accept", "skip_rows", "categorical", "numeric", "missing")
_ONE_GAME = "an audit has a table and one group of users; `check` takes any scenario"
_REASONS = {"id": "an ID", "date": "a date", "person": "the column of persons"}


def _words(names: Any) -> list[str]:
    """One name or several, as text: a DataFrame's labels may be numbers."""
    return [str(name) for name in ([names] if np.isscalar(names) else names)]


def as_lists(reading: Mapping[str, Any]) -> dict[str, Any]:
    """The keys of `[world.table]`, with each name as text and a list wherever one is due."""
    lists = {key: _words(value) for key, value in reading.items() if key in _LISTS}
    person = reading.get("person")
    return {**reading, **lists} | ({} if person is None else {"person": str(person)})


def _field(design: Design, typed: object, option: str) -> Field:
    name = find(str(typed), design.names, option)
    for field in design.fields:
        if field.name == name:
            return field
    reason = "the target" if name == design.target else design.left_out.get(name, "private")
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


def checked_money(
    scenario: Scenario, prices: Mapping[Any, float] | None, spend: float | None
) -> tuple[dict[str, float], float] | None:
    """The prices under the fields' own names, and what may be spent."""
    if not prices and spend is None:
        return None
    if not prices or spend is None:
        raise InputError("--prices and --spend go together, as in --prices age=15 --spend 50")
    for name, amount in {**prices, "--spend": spend}.items():
        if not isinstance(amount, Real) or not 0 <= float(amount) < np.inf:
            raise InputError(f"--prices: '{name}' needs an amount of at least 0 (got {amount!r})")
    design = scenario.world.design
    named = {_field(design, name, "--prices").name: float(prices[name]) for name in prices}
    if locked := named.keys() & scenario.reports.locked:
        raise InputError(f"--prices: '{min(locked)}' is locked already")
    return named, float(spend)


def _budget(scenario: Scenario) -> int:
    """Fewer fits for larger samples, so that tables of a few hundred rows take seconds."""
    estimator = scenario.statistician.estimator
    if estimator.holds_gil or not estimator.is_affine:
        return FITS_TO_CERTIFY
    affordable = _BUDGET_CELLS / (scenario.world.n * scenario.world.build().p)
    doublings = max(int(np.log2(affordable / FITS_TO_CERTIFY)), 0)
    return min(FITS_TO_CERTIFY * 2**doublings, _MOST_BUDGET)


def _option(key: str) -> str:
    return "--" + key.replace("_", "-")


def _table_options(
    table: pd.DataFrame | str | os.PathLike[str], settings: Sequence[Setting]
) -> TableOptions:
    if isinstance(table, str | os.PathLike):
        source = Setting.of("world.table.path", os.fspath(table), "the table")
    else:
        source = Setting.of("world.table.frame", Frame(table), "the table")
    own = [each for each in settings if each.path[:2] == ("world", "table") or each.path[1:] == ()]
    match keys.assign({}, [source, *own]):
        case {"world": {"table": dict(reading)}}:
            with explained():
                return TableOptions.model_validate(reading)
    raise InputError(_ONE_GAME)


def audit_scenario(
    table: pd.DataFrame | str | os.PathLike[str],
    reading: Mapping[str, Any],
    estimator: Any,
    lock: Any,
    bounds: Mapping[Any, Sequence[float | None]],
    settings: Sequence[Setting],
) -> tuple[Scenario, Frozen | None]:
    """The scenario, and the model as it stands if it is fitted."""
    read = [
        Setting.of(f"world.table.{key}", value, _option(key))
        for key, value in reading.items()
        if value not in (None, [])
    ]
    options = _table_options(table, [*read, *settings])
    design, frame, fitted = options.design, options.frame.data if options.frame else None, None
    if is_fitted(estimator):
        fitted, estimator = read_fitted(estimator, design, frame)
    chosen = [
        Setting(("reports", "bounds", name), ends, "--bounds")
        for name, ends in _bounds(design, bounds).items()
    ]
    if locked := [_field(design, name, "--lock").name for name in _words(lock)]:
        chosen.append(Setting.of("reports.locked", locked, "--lock"))
    if estimator is not None:
        chosen.append(Setting.of("statistician.estimator", estimator, "--estimator"))
    chosen.append(Setting(("world", "table"), options, "the table"))
    chosen += [each for each in settings if each.path[:2] != ("world", "table")]
    scenario = Scenario.from_settings({"users": [{"name": GROUP}]}, chosen)
    if len(scenario.users) > 1:
        raise InputError(_ONE_GAME)
    if "budget" not in scenario.model_fields_set:
        scenario = scenario.replace({"budget": _budget(scenario)})
    return scenario, fitted
