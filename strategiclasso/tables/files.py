"""A file or a DataFrame as named columns of cells, none of them interpreted yet."""

import csv
import lzma
import zipfile
import zlib
from dataclasses import dataclass
from pathlib import Path

import pandas as pd
import pyarrow.parquet
from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetVisibleEnum
lazy import pyreadstat

from strategiclasso.runtime.errors import InputError, nearest
from strategiclasso.tables import limits
from strategiclasso.tables.header import HEAD, Row, column_names, find_header, row_naming
from strategiclasso.tables.reading import Reading
from strategiclasso.tables.text_files import read_text
from strategiclasso.tables.words import fold, listed

_WORKBOOKS = {".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"}
_DAMAGED = CalamineError, ValueError, EOFError, zipfile.BadZipFile, zlib.error, lzma.LZMAError


@dataclass(frozen=True)
class Cells:
    """Named columns. The index holds the file's row numbers, or a DataFrame's own labels."""

    frame: pd.DataFrame
    separator: str | None = None


def _head(sheet: CalamineSheet, reading: Reading) -> list[Row]:
    top = sheet.to_python(skip_empty_area=False, nrows=HEAD + (reading.header or 0))
    return [(number, [str(cell) for cell in row]) for number, row in enumerate(top, 1)]


def _sheet(book: CalamineWorkbook, reading: Reading, notes: list[str]) -> CalamineSheet:
    """The sheet that is asked for, or else the one visible sheet that has the target."""
    names = [each.name for each in book.sheets_metadata if each.visible == SheetVisibleEnum.Visible]
    if reading.sheet:
        names = [name for name in book.sheet_names if fold(name) == fold(reading.sheet)]
    if not names:
        hint = nearest(reading.sheet or "", book.sheet_names)
        raise InputError(f"--sheet: there is no sheet '{reading.sheet}'; {hint}")
    sheets = [book.get_sheet_by_name(name, load_merged_cells=True) for name in names]
    having = [sheet for sheet in sheets if row_naming(_head(sheet, reading), reading.target)]
    if len(having) > 1:
        raise InputError(
            f"the sheets {listed(sheet.name for sheet in having)} all have a column "
            f"'{reading.target}'; pick one with --sheet"
        )
    sheet = max(having or sheets, key=lambda sheet: sheet.height * sheet.width)
    if len(sheets) > 1:
        notes.append(f"The table is the sheet '{sheet.name}'.")
    return sheet


def _workbook(path: Path, reading: Reading, notes: list[str]) -> pd.DataFrame:
    with CalamineWorkbook.from_path(path) as book:
        sheet = _sheet(book, reading, notes)
    limits.check_size(sheet.height - 1, sheet.width)
    start, header = find_header(_head(sheet, reading), reading, notes)
    cells = pd.DataFrame(sheet.to_python(skip_empty_area=False), dtype=object)
    for (top, left), (bottom, right) in sheet.merged_cell_ranges or ():
        if start <= top < len(cells) and left < len(header):
            cells.iloc[top : bottom + 1, left : right + 1] = cells.iat[top, left]
    return cells.set_axis(header, axis=1).set_axis(cells.index + 1).iloc[start:]


def _typed_file(path: Path) -> pd.DataFrame | None:
    """A file whose columns have types of their own; None for any other."""
    match path.suffix.lower():
        case ".parquet" | ".pq":
            size = pyarrow.parquet.read_metadata(path)
            limits.check_size(size.num_rows, size.num_columns)
            frame = pd.read_parquet(path)
            named = any(name is not None for name in frame.index.names)
            return frame.reset_index(allow_duplicates=True) if named else frame
        case ".dta":
            return pd.read_stata(path)
        case ".sas7bdat" | ".xpt":
            return pd.read_sas(path, encoding="infer" if path.suffix == ".sas7bdat" else "latin-1")
        case ".sav" | ".zsav":
            try:
                return pd.read_spss(path)
            except pyreadstat.ReadstatError as error:
                raise ValueError(error) from None
    return None


def _read(path: Path, reading: Reading, notes: list[str]) -> Cells:
    is_workbook, size = path.suffix.lower() in _WORKBOOKS, path.stat().st_size
    limits.check_bytes(path, size, limits.WORKBOOK_BYTES if is_workbook else limits.FILE_BYTES)
    if size == 0 and path.is_file():
        raise InputError(f"{path} is empty")
    if is_workbook:
        return Cells(_workbook(path, reading, notes))
    if (frame := _typed_file(path)) is not None:
        return Cells(frame.set_axis(range(1, len(frame) + 1)))
    return Cells(*read_text(path, reading, notes))


def read_cells(source: Path | pd.DataFrame, reading: Reading, notes: list[str]) -> Cells:
    """Read a file by its extension. One that names no other format means delimited text."""
    try:
        cells = _read(source, reading, notes) if isinstance(source, Path) else Cells(source)
    except InputError:
        raise
    except OSError as error:
        raise InputError(f"cannot read {source}: {error.strerror or error}") from None
    except (*_DAMAGED, csv.Error) as error:
        raise InputError(f"cannot read {source}: {error}") from None
    limits.check_size(*cells.frame.shape)
    names = column_names(list(cells.frame.columns), reading.target, notes)
    return Cells(cells.frame.set_axis(names, axis=1), cells.separator)
