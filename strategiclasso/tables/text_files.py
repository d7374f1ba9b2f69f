"""Delimited text, compressed or not, as a grid of cells."""

import csv
import io
import re
from pathlib import Path

import charset_normalizer
import pandas as pd
from pandas.io.common import get_handle

from strategiclasso.runtime.errors import InputError
from strategiclasso.tables import limits
from strategiclasso.tables.header import HEAD, Row, find_header, row_naming
from strategiclasso.tables.reading import Reading


def _text(path: Path, encoding: str | None, notes: list[str]) -> str:
    with get_handle(path, "rb", compression="infer", is_text=False) as opened:
        data = opened.handle.read(limits.FILE_BYTES + 1)
    limits.check_bytes(path, len(data), limits.FILE_BYTES)
    if encoding:
        try:
            return data.decode(encoding).removeprefix("\ufeff")
        except (LookupError, UnicodeError) as error:
            raise InputError(f"--encoding: cannot read the file as {encoding}: {error}") from None
    decoded = charset_normalizer.from_bytes(data, cp_isolation=["utf_8", "utf_16", "cp1252"]).best()
    if decoded is None:
        raise InputError(
            "the file is not text in UTF-8, UTF-16 or Windows-1252; name its encoding with "
            "--encoding, or give a workbook or a Parquet file its own extension"
        )
    if decoded.encoding == "cp1252":
        notes.append("The file is read as Windows-1252; if names look wrong, pass --encoding.")
    return str(decoded)


def _split(lines: list[str], separator: str) -> list[Row]:
    """The first lines' cells, to find the header among them."""
    rows = (csv.reader([line], delimiter=separator, skipinitialspace=True) for line in lines)
    return [(number, next(row, [])) for number, row in enumerate(rows, 1)]


def _separator(lines: list[str], target: str) -> str:
    """That under which a row names the target, or else that which splits the lines most."""

    def merit(separator: str) -> tuple[bool, int]:
        rows = _split(lines, separator)
        header = dict(rows).get(row_naming(rows, target) or 0, [])
        return len(header) > 1, sum(len(cells) > 1 for _, cells in rows) * (separator != " ")

    return max("\t;|, ", key=merit)


def _parsed(body: str, separator: str, width: int, start: int) -> pd.DataFrame:
    """One column more than `width`, which a first row of placeholders sets. Rows may be shorter."""
    try:
        cells = pd.read_csv(
            io.StringIO(separator[-1].replace("+", " ").join(["_"] * (width + 1)) + "\n" + body),
            sep=separator,
            header=None,
            dtype=str,
            na_filter=False,
            skip_blank_lines=False,
            skipinitialspace=separator != " ",
        )
    except pd.errors.ParserError as error:
        found = re.search(r"in line (\d+), saw|(?<=starting at row )(\d+)", str(error))
        if found and found[2]:
            raise InputError(
                f"row {start + int(found[2])}: a quotation mark is left open"
            ) from None
        raise _too_long(start + int(found[1]) - 1 if found else start, separator, body) from None
    return cells.set_axis(cells.index + start).iloc[1:].fillna("")


def _too_long(row: int, separator: str, body: str) -> InputError:
    advice = f"put quotes around cells that hold {separator!r}, or pass --separator or --header"
    if '\\"' in body:
        advice = 'the file writes \\" for a quotation mark within a cell; save it with "" instead'
    return InputError(f"row {row} has more cells than the header; {advice}")


def _check_quotes(cells: pd.DataFrame, separator: str) -> None:
    """Refuse a cell that holds whole rows, as between two stray quotation marks."""
    row = rf"\n([^\n{separator}]*[{separator}]){{{cells.shape[1] - 1}}}"
    for _, column in cells.items():
        broken = column[column.str.contains("\n", regex=False)]
        if len(swallowing := broken[broken.str.count(row) > 1]):
            raise InputError(f"row {swallowing.index[0]}: a quotation mark is left open")


def read_text(path: Path, reading: Reading, notes: list[str]) -> tuple[pd.DataFrame, str]:
    """Every cell as text, under the header's cells and the rows' numbers; and the separator."""
    text = _text(path, reading.encoding, notes).replace("\r\n", "\n").replace("\r", "\n")
    lines = text.split("\n", HEAD + (reading.header or 0))[: HEAD + (reading.header or 0)]
    separator = reading.separator or _separator(lines, reading.target)
    start, header = find_header(_split(lines, separator), reading, notes)
    if len(header) == 1:
        raise InputError(f"the table has one column, '{header[0]:.60}'; pass --separator")
    limits.check_size(text.count("\n") - start, len(header))

    below = [line for line in lines[start:] if line.strip()]
    widths = {len(cells) for cells in csv.reader(below, delimiter=separator)}
    aligned = separator == " " and len(widths) > 1  # runs of spaces then count as one
    body = text.split("\n", start)[-1] if len(lines) > start else ""
    cells = _parsed(body, r"\s+" if aligned else separator, len(header), start)
    filled = cells != ""
    last, rows = filled.iloc[:, -1], filled.any(axis=1)
    # R gives its row names no heading. Beside commas, only its quotes tell them from decimals.
    row_names = cells.loc[rows, 0].is_unique and last[rows].mean() > 0.5
    if row_names and (separator != "," or all(line.startswith('"') for line in below)):
        header = ["", *header]
    elif last.any():
        raise _too_long(last.idxmax(), separator, body)
    cells = cells.iloc[:, : len(header)]
    if aligned and (short := filled[1] & ~filled[len(header) - 1]).any():
        raise InputError(
            f"row {short.idxmax()} has fewer cells than the header, and spaces do not show which "
            "is empty; write NA there"
        )
    _check_quotes(cells, separator)
    return cells.set_axis(header, axis=1), separator
