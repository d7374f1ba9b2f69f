"""A file or a DataFrame as a clean, typed table."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from strategiclasso.runtime.arrays import Floats
from strategiclasso.runtime.errors import InputError
from strategiclasso.scenario.table.column import Column
from strategiclasso.scenario.table.decimals import marks_seen
from strategiclasso.scenario.table.files import read_cells
from strategiclasso.scenario.table.kinds import Typist, holds_numbers
from strategiclasso.scenario.table.limits import FEWEST_ROWS
from strategiclasso.scenario.table.reading import Reading
from strategiclasso.scenario.table.rows import people
from strategiclasso.scenario.table.words import counted, find, fold, listed


@dataclass(frozen=True)
class Table:
    """Rows and columns are in an order of their own, so the source's order changes nothing."""

    attributes: pd.DataFrame
    """Columns of floats or categories, with holes; indexed by the source's row numbers."""
    target: str
    outcomes: Floats
    names: tuple[str, ...]
    """All the source's columns, in its own order."""
    left_out: dict[str, str]
    """The other columns, each with the reason: `id`, `date`, `empty`, `constant` or `dropped`."""
    notes: tuple[str, ...]
    """What was done to the source, in plain sentences."""


def _asked(reading: Reading, names: list[str], target: str) -> dict[str, str]:
    """For each column that an option names, that option."""
    asked: dict[str, str] = {}
    for option in ("drop", "categorical", "numeric"):
        for typed in getattr(reading, option):
            name = find(typed, names, f"--{option}")
            if name == target and option != "numeric":
                raise InputError(f"--{option}: '{name}' is the target")
            if asked.setdefault(name, option) != option:
                raise InputError(f"'{name}' is given to both --{asked[name]} and --{option}")
    return asked


def _outcomes(column: Column, typist: Typist, forced: bool, notes: list[str]) -> Floats:
    if forced or not column.is_stray.any() or column.is_number.sum() >= column.is_stray.sum():
        try:
            return typist.numbers(column, forced)
        except InputError as error:  # the target can be neither a category nor dropped
            raise InputError(str(error).split(", --categorical ")[0]) from None
    typed = typist.levels(column)
    codes, levels = typed.codes, list(typed.categories)
    if len(levels) != 2:
        raise InputError(
            f"--target: '{column.name}' holds text ({listed(levels, 3)}); the target must be a "
            "number or have two levels"
            + ("; --numeric keeps only its numbers" if holds_numbers(column) else "")
        )
    notes.append(
        f"The target is 1 for '{levels[1]}' and 0 for '{levels[0]}', so predictions are "
        "those of a linear probability model."
    )
    return np.where(codes < 0, np.nan, codes)


def _in_order(attributes: pd.DataFrame, outcomes: Floats) -> np.ndarray:
    keys = [
        column.cat.codes if isinstance(column.dtype, pd.CategoricalDtype) else column
        for _, column in attributes.items()
    ]
    table = pa.table({str(at): np.asarray(key) for at, key in enumerate([*keys, outcomes])})
    return pc.sort_indices(table, [(name, "ascending") for name in table.column_names]).to_numpy()


def read_table(source: Path | pd.DataFrame, reading: Reading) -> Table:
    """Read, type and clean a table, or raise `InputError` where it is ambiguous."""
    notes: list[str] = []
    cells = read_cells(source, reading, notes)
    given = tuple(cells.frame.columns)
    names = sorted(given, key=lambda name: (fold(name), name))
    target = find(reading.target, names, "--target")
    asked = _asked(reading, names, target)
    columns = {name: Column.read(name, cells.frame[name], reading.missing) for name in names}
    rows, separator = cells.frame.index.to_numpy(), cells.separator
    del cells

    kept = people(list(columns.values()), columns[target], rows, notes)
    used = [name for name in names if asked.get(name) != "drop"]
    typist = Typist(rows[kept], reading.decimal, marks_seen(columns[n] for n in used), separator)
    outcomes = _outcomes(columns[target].take(kept), typist, target in asked, notes)
    known = ~np.isnan(outcomes)
    if not known.all():
        notes.append(f"Dropped {counted((~known).sum(), 'row')} without a target.")
    if known.sum() < FEWEST_ROWS:
        raise InputError(
            f"the table has {counted(known.sum(), 'row')} with a value of '{target}'; "
            f"an audit needs at least {FEWEST_ROWS}"
        )
    kept[kept], outcomes = known, outcomes[known]
    if np.ptp(outcomes) <= 1e-14 * np.abs(outcomes).max():
        raise InputError(f"--target: '{target}' is {outcomes[0]:g} in every row")

    typist = replace(typist, rows=rows[kept])
    typed = {
        name: values
        for name in used
        if name != target
        and (values := typist.attribute(columns.pop(name).take(kept), asked.get(name))) is not None
    }
    notes += typist.notes()
    if not typed:
        raise InputError(" ".join([f"no column is left to predict '{target}' from.", *notes]))
    attributes = pd.DataFrame(typed, index=rows[kept])
    order = _in_order(attributes, outcomes)
    left_out = typist.left_out | {name: "dropped" for name in names if name not in used}
    return Table(attributes.iloc[order], target, outcomes[order], given, left_out, tuple(notes))
