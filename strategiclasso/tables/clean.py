"""A file or a DataFrame as a clean, typed table."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from strategiclasso.runtime.arrays import Bools, Floats, Ints
from strategiclasso.runtime.errors import InputError
from strategiclasso.tables.column import Column
from strategiclasso.tables.fields import FieldReader, decimal_mark, holds_numbers, two_levels
from strategiclasso.tables.files import read_cells
from strategiclasso.tables.limits import FEWEST_ROWS
from strategiclasso.tables.persons import person_codes, person_column
from strategiclasso.tables.reading import Reading
from strategiclasso.tables.rows import people
from strategiclasso.tables.words import counted, find, fold, listed


@dataclass(frozen=True)
class TypedTable:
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


def _roles(reading: Reading, names: list[str], target: str) -> dict[str, list[str]]:
    """For each option that names columns, the columns that it names."""
    named = {
        option: sorted({find(typed, names, f"--{option}") for typed in getattr(reading, option)})
        for option in ("drop", "categorical", "numeric", "private", "accept")
    }
    for option, columns in named.items():
        if target in columns and option != "numeric":
            raise InputError(f"--{option}: '{target}' is the target")
    rivals = [("categorical", "numeric"), *(("drop", other) for other in list(named)[1:])]
    for one, other in rivals:
        if both := sorted({*named[one]} & {*named[other]}):
            raise InputError(f"'{both[0]}' is given to both --{one} and --{other}")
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


def _skipped(rows: pd.Index, labels: list[str], notes: list[str]) -> Bools:
    if not labels:
        return np.zeros(len(rows), bool)
    text = pd.Index(map(str, rows))
    if unknown := [label for label in labels if label not in text]:
        raise InputError(f"--skip-rows: the table has no row {listed(unknown)}")
    notes.append(f"Left out as asked: row {listed(labels, quote='')}.")
    return text.isin(labels)


def _outcomes(column: Column, reader: FieldReader, forced: bool, notes: list[str]) -> Floats:
    """The target as numbers, with NaN where it is missing. Two levels become 0 and 1."""
    if forced or column.is_number.sum() >= column.is_word.sum():
        outcomes = reader.numbers(column, forced)
        if forced or pd.Series(outcomes).nunique() != 2:
            return outcomes
        levels = two_levels(outcomes)
    else:
        levels = reader.levels(column)
    if len(names := list(levels.categories)) != 2:
        raise InputError(
            f"--target: '{column.name}' holds text ({listed(names, 3)}); the target must be a "
            "number or have two levels" + "; --numeric keeps its numbers" * holds_numbers(column)
        )
    notes.append(
        f"The target is 1 for '{names[1]}' and 0 for '{names[0]}', so predictions are those of a "
        "linear probability model."
    )
    return np.where(levels.codes < 0, np.nan, levels.codes)


def _with_outcome(outcomes: Floats, target: str, notes: list[str]) -> Bools:
    """The rows that have an outcome. There must be enough of them, and their outcomes must vary."""
    known = ~np.isnan(outcomes)
    if not known.all():
        notes.append(f"Dropped {counted((~known).sum(), 'row')} without a target.")
    if known.sum() < FEWEST_ROWS:
        raise InputError(
            f"the table has {counted(known.sum(), 'row')} with a value of '{target}'; "
            f"an audit needs at least {FEWEST_ROWS}"
        )
    if np.ptp(outcomes[known]) <= 1e-14 * np.abs(outcomes[known]).max():
        raise InputError(f"--target: '{target}' is {outcomes[known][0]:g} in every row")
    return known


def _in_order(attributes: pd.DataFrame, outcomes: Floats) -> np.ndarray:
    keys = [each.cat.codes if each.dtype == "category" else each for _, each in attributes.items()]
    table = pa.table({str(at): np.asarray(key) for at, key in enumerate([*keys, outcomes])})
    return pc.sort_indices(table, [(name, "ascending") for name in table.column_names]).to_numpy()


def read_table(source: Path | pd.DataFrame, reading: Reading) -> TypedTable:
    """Read, type and clean a table, or raise `InputError` where it is ambiguous."""
    notes: list[str] = []
    cells = read_cells(source, reading, notes)
    names = sorted(cells.frame.columns, key=lambda name: (fold(name), name))
    target = find(reading.target, names, "--target")
    named = _roles(reading, names, target)
    asked = {name: option for option in ("categorical", "numeric") for name in named[option]}
    columns = {name: Column.read(name, cells.frame[name], reading.missing) for name in names}

    kept = people(list(columns.values()), columns[target], notes)
    kept &= ~_skipped(cells.frame.index, reading.skip_rows, notes)
    columns = {name: column.take(kept) for name, column in columns.items()}
    taken = asked | dict.fromkeys(named["private"], "private") | {target: "target"}
    person = _person(reading, columns, taken)
    used = [name for name in names if name not in (*named["drop"], person)]
    numbers = [columns[name] for name in used if name not in named["categorical"]]
    mark = reading.decimal or decimal_mark(list(filter(holds_numbers, numbers)), cells.separator)
    notes += ["Numbers are read with a decimal comma."] * (mark == ",")

    reader = FieldReader(mark, typed=isinstance(source, pd.DataFrame))
    outcomes = _outcomes(columns[target], reader, target in asked, notes)
    known = _with_outcome(outcomes, target, notes)
    read = {n: reader.read(columns[n].take(known), asked.get(n)) for n in used if n != target}
    fields = {name: values for name, values in read.items() if values is not None}
    for option in ("private", "accept"):
        if absent := [name for name in named[option] if name not in fields]:
            raise InputError(
                " ".join([f"--{option}: {listed(absent)} is no field.", *reader.notes()])
            )
    notes += reader.notes()
    if not fields.keys() - named["private"]:
        raise InputError(" ".join([f"no column is left to predict '{target}' from.", *notes]))

    attributes = pd.DataFrame(fields, index=columns[target].text.index[known].to_flat_index())
    order = _in_order(attributes, outcomes[known])
    left_out = reader.left_out | dict.fromkeys(named["drop"], "dropped")
    persons = None
    if person is not None:
        persons, left_out[person] = _persons(columns[person].take(known), order, notes), "person"
    return TypedTable(
        attributes=attributes.iloc[order],
        target=target,
        outcomes=outcomes[known][order],
        private=tuple(named["private"]),
        accepted=tuple(named["accept"]),
        persons=persons,
        names=tuple(cells.frame.columns),
        left_out=left_out,
        notes=tuple(notes),
    )
