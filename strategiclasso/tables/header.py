"""Find the row of column names under titles, export details and group headings."""

from collections import Counter
from collections.abc import Sequence

from strategiclasso.runtime.errors import InputError
from strategiclasso.tables.reading import Reading
from strategiclasso.tables.words import fold, listed, tidy

HEAD = 200
"""The separator and the header are found from this many rows."""

Row = tuple[int, list[str]]
"""A row's number in the file, from 1, and its cells."""


def _wide(head: Sequence[Row]) -> list[Row]:
    """The rows that fill more than half as many cells as most rows do."""
    filled = [sum(bool(cell.strip()) for cell in cells) for _, cells in head]
    usual = Counter(filter(None, filled)).most_common(1)
    return [
        row for row, count in zip(head, filled, strict=True) if usual and count > usual[0][0] / 2
    ]


def row_naming(head: Sequence[Row], target: str) -> int | None:
    """The number of the row that names the target, if one does.

    Below the first wide row, a word that recurs in its column is a level, not a name.
    """
    wanted, wide = fold(target), _wide(head)
    for place, (number, cells) in enumerate(wide):
        for column in (at for at, cell in enumerate(cells) if fold(cell) == wanted):
            recurs = sum(
                other != cells and column < len(other) and fold(other[column]) == wanted
                for _, other in wide
            )
            if place == 0 or not recurs:
                return number
    return None


def find_header(head: Sequence[Row], reading: Reading, notes: list[str]) -> Row:
    """The row asked for, else the one that names the target, else the first wide one."""
    wide = _wide(head)
    if not wide:
        raise InputError("the table is empty")
    number = reading.header or row_naming(head, reading.target) or wide[0][0]
    cells = dict(head).get(number, [])
    if not any(cell.strip() for cell in cells):
        raise InputError(f"--header: row {number} is empty")
    if any(at < number and any(cell.strip() for cell in above) for at, above in head):
        notes.append(f"The column names are in row {number}; the rows above it are skipped.")
    return number, cells


def column_names(cells: Sequence[object], target: str, notes: list[str]) -> list[str]:
    """Tidy, distinct names. A column without one is called by its place, as in `(column 1)`."""
    names = [tidy(str(cell)) or f"(column {place})" for place, cell in enumerate(cells, 1)]
    repeated = [name for name, count in Counter(names).items() if count > 1]
    if any(fold(name) == fold(target) for name in repeated):
        raise InputError(f"--target: several columns are called '{target}'; rename all but one")
    if repeated:
        notes.append(f"Columns that share a name are told apart by place: {listed(repeated)}.")
    return [
        f"{name} (column {place})" if name in repeated else name
        for place, name in enumerate(names, 1)
    ]
