"""A file or a DataFrame as a clean, typed table."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from strategiclasso.runtime.arrays import Bools, Floats, Ints
from strategiclasso.runtime.errors import InputError
from strategiclasso.scenario.table.column import Column
from strategiclasso.scenario.table.decimals import marks_seen
from strategiclasso.scenario.table.files import read_cells
from strategiclasso.scenario.table.kinds import Typist, holds_numbers
from strategiclasso.scenario.table.limits import FEWEST_ROWS
from strategiclasso.scenario.table.persons import person_codes, person_column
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
    private: tuple[str, ...]
    """The attributes that users know and the model does not use."""
    accepted: tuple[str, ...]
    """The attributes that may give the target away."""
    persons: Ints | None
    """Each row's person, counted from 0, if a column says."""
    names: tuple[str, ...]
    """All the source's columns, in its own order."""
    left_out: dict[str, str]
    """The other columns, each with why: `id`, `person`, `date`, `empty`, `constant`, `dropped`."""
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


def _attributes(
    reading: Reading, option: str, names: list[str], asked: dict[str, str]
) -> list[str]:
    """The columns that an option about attributes names."""
    named = sorted({find(typed, names, f"--{option}") for typed in getattr(reading, option)})
    for name in named:
        if name == find(reading.target, names, "--target"):
            raise InputError(f"--{option}: '{name}' is the target")
        if asked.get(name) == "drop":
            raise InputError(f"'{name}' is given to both --drop and --{option}")
    return named


def _person(reading: Reading, columns: dict[str, Column], taken: dict[str, str]) -> str | None:
    """The column of persons. `taken` says what some columns are instead."""
    if reading.person is None:
        return person_column({name: each for name, each in columns.items() if name not in taken})
    name = find(reading.person, list(columns), "--person")
    if name in taken:
        raise InputError(f"'{name}' is given to both --{taken[name]} and --person")
    return name


def _persons(column: Column, order: np.ndarray, notes: list[str]) -> Ints:
    persons = pd.factorize(person_codes(column)[order])[0]
    if (count := persons.max() + 1) < FEWEST_ROWS:
        raise InputError(
            f"--person: '{column.name}' tells {counted(count, 'person')} apart; an audit needs at "
            f"least {FEWEST_ROWS}"
        )
    notes.append(
        f"'{column.name}' tells {count:,} persons apart (--person names another column, and "
        "--categorical makes it a field). A person's rows stay together in every split and sample."
    )
    return persons


def _skipped(rows: np.ndarray, labels: list[str], notes: list[str]) -> Bools:
    if not labels:
        return np.zeros(len(rows), bool)
    text = pd.Index(map(str, rows))
    if unknown := [label for label in labels if label not in text]:
        raise InputError(f"--skip-rows: the table has no row {listed(unknown)}")
    notes.append(f"Left out as asked: row {listed(labels, quote='')}.")
    return text.isin(labels)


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
    private, accepted = (_attributes(reading, key, names, asked) for key in ("private", "accept"))
    columns = {name: Column.read(name, cells.frame[name], reading.missing) for name in names}
    rows, separator = cells.frame.index.to_numpy(), cells.separator
    del cells

    kept = people(list(columns.values()), columns[target], rows, notes)
    kept &= ~_skipped(rows, reading.skip_rows, notes)
    taken = {name: option for name, option in asked.items() if option != "drop"}
    person = _person(
        reading, columns, taken | dict.fromkeys(private, "private") | {target: "target"}
    )
    used = [name for name in names if asked.get(name) != "drop" and name != person]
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
    for option, named in (("--private", private), ("--accept", accepted)):
        if absent := [name for name in named if name not in typed]:
            raise InputError(
                " ".join([f"{option}: {listed(absent)} is no field.", *typist.notes()])
            )
    if not typed.keys() - private:
        raise InputError(" ".join([f"no column is left to predict '{target}' from.", *notes]))
    attributes = pd.DataFrame(typed, index=rows[kept])
    order = _in_order(attributes, outcomes)
    left_out = typist.left_out | {name: "dropped" for name in names if name not in used}
    persons = None
    if person is not None:
        persons, left_out[person] = _persons(columns[person].take(kept), order, notes), "person"
    return Table(
        attributes=attributes.iloc[order],
        target=target,
        outcomes=outcomes[order],
        private=tuple(private),
        accepted=tuple(accepted),
        persons=persons,
        names=given,
        left_out=left_out,
        notes=tuple(notes),
    )
