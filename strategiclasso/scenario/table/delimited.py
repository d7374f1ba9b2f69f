"""Text files: find the separator, and split the rows into cells."""

import csv
import itertools
import re
from collections import Counter
from collections.abc import Iterator

import numpy as np
import pandas as pd
import pyarrow as pa
from bs4.dammit import UnicodeDammit

from strategiclasso.runtime.errors import InputError
from strategiclasso.scenario.table.header import HEAD, Row, column_names, find_header
from strategiclasso.scenario.table.limits import check_size
from strategiclasso.scenario.table.reading import Reading
from strategiclasso.scenario.table.words import counted, find, listed

_CELLS_AT_ONCE = 100_000
_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+")


def _decode(data: bytes, encoding: str | None, notes: list[str]) -> str:
    if encoding:
        try:
            return data.decode(encoding)
        except (LookupError, UnicodeError) as error:
            raise InputError(f"--encoding: cannot read the file as {encoding}: {error}") from None
    decoded = UnicodeDammit(data, user_encodings=["utf-8", "windows-1252"])
    text = decoded.unicode_markup or ""
    if text[:1000].count("\0") > 20 or text.startswith("PK\x03\x04"):
        raise InputError(
            "the file is not text in UTF-8, UTF-16 or Windows-1252; name its encoding with "
            "--encoding, or give a workbook or a Parquet file its own extension"
        )
    if not str(decoded.original_encoding).startswith("utf"):
        notes.append(
            f"The file is read as {decoded.original_encoding}; if names look wrong, "
            "pass --encoding."
        )
    return text


def _swallows_rows(cells: list[str], separator: str, width: int) -> bool:
    """Whether a cell with line breaks holds whole rows, as after an unclosed quotation mark."""
    later = [line.count(separator) for cell in cells for line in cell.splitlines()[1:]]
    return width > 1 and later.count(width - 1) > max(1, len(later) / 2)


def _rows(text: str, separator: str) -> Iterator[Row]:
    lines = (line.group() for line in _LINE.finditer(text))
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    number, width = 1, 0
    try:
        for cells in reader:
            if reader.line_num > number and _swallows_rows(cells, separator, width):
                raise csv.Error(f"one cell runs on to row {reader.line_num}")
            width = len(cells) or width
            yield number, cells
            number = reader.line_num + 1
    except csv.Error as error:
        raise InputError(f"row {number}: {error}; is a quotation mark left open?") from None


def _separator(text: str) -> str:
    """The one that splits the most rows into equally many cells; the comma loses a tie."""
    head = [line.group() for line in itertools.islice(_LINE.finditer(text), HEAD)]
    if head and (declared := re.fullmatch(r'"?sep=(.)"?\s*', head[0])):
        return declared.group(1)

    def agreeing(separator: str) -> int:
        bare = (re.sub(r'"[^"]*"', "", line) for line in head)
        counts = Counter(line.count(separator) for line in bare if separator in line)
        return max(counts.values(), default=0)

    best = max("\t;|,", key=agreeing)
    return " " if agreeing(best) <= 1 < sum(" " in line.strip() for line in head) / 2 else best


def _fit(row: Row, width: int, separator: str, short: list[int]) -> list[str]:
    """A row of another length than the header's, cut or filled to it."""
    number, cells = row
    if any(cell.strip() for cell in cells[width:]):
        raise InputError(
            f"row {number} has {len(cells)} cells but the header has {width}; put quotes around "
            f"cells that hold {separator!r}, or pass --separator or --header"
        )
    if 1 < len(cells) < width and any(cell.strip() for cell in cells):
        short.append(number)
    return cells[:width] + [""] * (width - len(cells))


def read_delimited(data: bytes, reading: Reading, notes: list[str]) -> tuple[pd.DataFrame, str]:
    """Every cell as text, indexed by row number, and the separator."""
    lines = max(data.count(b"\n"), data.count(b"\r")) - 1
    check_size(lines, 1)
    text = _decode(data, reading.encoding, notes).removeprefix("\ufeff")
    separator = reading.separator or _separator(text)
    rows = _rows(text, separator)
    head = list(itertools.islice(rows, HEAD + (reading.header or 0)))
    start, header = find_header(head, reading, notes)
    head = [row for row in head if row[0] > start]
    if (
        separator != ","
        and head
        and all(len(cells) == len(header) + 1 and cells[-1] for _, cells in head if cells)
    ):
        header = ["", *header]  # R's write.table gives the row names no heading
    width = len(header)
    check_size(lines, width)
    names = column_names(header, reading.target, notes)
    if width == 1:
        raise InputError(
            f"the table has one column, '{names[0]:.60}'; pass --separator or --header"
        )
    find(reading.target, names, "--target")

    rows = itertools.chain(head, rows)
    numbers: list[int] = []
    short: list[int] = []
    blocks = []
    while block := list(itertools.islice(rows, _CELLS_AT_ONCE // width)):
        flat: list[str] = []
        for row in block:
            numbers.append(row[0])
            flat += row[1] if len(row[1]) == width else _fit(row, width, separator, short)
        cells = pa.array(flat, pa.large_string())
        blocks.append([cells.take(np.arange(at, len(flat), width)) for at in range(width)])
    if short:
        notes.append(
            f"The last cells of {counted(len(short), 'short row')} count as missing "
            f"(row {listed(short, 3, '')})."
        )
    columns = {
        name: pd.arrays.ArrowExtensionArray(
            pa.chunked_array([block[at] for block in blocks], pa.large_string())
        )
        for at, name in enumerate(names)
    }
    return pd.DataFrame(columns, index=numbers), separator
