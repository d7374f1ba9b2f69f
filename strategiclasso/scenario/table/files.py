"""A file or a DataFrame as named columns of cells, none of them interpreted yet."""

from dataclasses import dataclass
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.parquet
from python_calamine import CalamineError

from strategiclasso.runtime.errors import InputError, nearest
from strategiclasso.scenario.table import limits
from strategiclasso.scenario.table.delimited import read_delimited
from strategiclasso.scenario.table.header import HEAD, Row, column_names, find_header, naming
from strategiclasso.scenario.table.reading import Reading
from strategiclasso.scenario.table.words import fold, listed

_WORKBOOKS = {".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"}
_PARQUET = {".parquet", ".pq"}


@dataclass(frozen=True)
class Cells:
    """Named columns. The index holds the file's row numbers, or a DataFrame's own labels."""

    frame: pd.DataFrame
    separator: str | None = None


def _named(frame: pd.DataFrame, reading: Reading, notes: list[str]) -> pd.DataFrame:
    limits.check_size(*frame.shape)
    return frame.set_axis(column_names(list(frame.columns), reading.target, notes), axis=1)


def _head(sheet: pd.DataFrame, reading: Reading) -> list[Row]:
    top = sheet.head(HEAD + (reading.header or 0)).to_numpy()
    return [(number, [str(cell) for cell in row]) for number, row in enumerate(top, 1)]


def _sheet(sheets: dict[str, pd.DataFrame], reading: Reading) -> str:
    having = [name for name in sheets if naming(_head(sheets[name], reading), reading.target)]
    if len(having) > 1:
        raise InputError(
            f"the sheets {listed(having)} all have a column '{reading.target}'; pick one "
            "with --sheet"
        )
    return having[0] if having else max(sheets, key=lambda name: sheets[name].size)


def _workbook(path: Path, reading: Reading, notes: list[str]) -> pd.DataFrame:
    with pd.ExcelFile(path, engine="calamine") as book:
        names = [str(name) for name in book.sheet_names]
        asked = [name for name in names if fold(name) == fold(reading.sheet or name)]
        if not asked:
            hint = nearest(reading.sheet or "", names)
            raise InputError(f"--sheet: there is no sheet '{reading.sheet}'; {hint}")
        sheets = pd.read_excel(book, asked, header=None, dtype=object, na_filter=False)
    name = _sheet(sheets, reading)
    if len(asked) > 1:
        notes.append(f"The table is the sheet '{name}'.")
    start, header = find_header(_head(sheets[name], reading), reading, notes)
    body = sheets[name].iloc[start:]
    return _named(body.set_axis(header, axis=1).set_axis(body.index + 1), reading, notes)


def _parquet(path: Path, reading: Reading, notes: list[str]) -> pd.DataFrame:
    with pyarrow.parquet.ParquetFile(path) as file:
        limits.check_size(file.metadata.num_rows, len(file.schema_arrow))
        frame = file.read().to_pandas()
    return _named(frame.set_axis(range(1, len(frame) + 1)), reading, notes)


def read_cells(source: Path | pd.DataFrame, reading: Reading, notes: list[str]) -> Cells:
    """Read by the file's extension; any other than a workbook's or Parquet's means text."""
    if isinstance(source, pd.DataFrame):
        return Cells(_named(source, reading, notes))
    suffix = source.suffix.lower()
    try:
        size = source.stat().st_size
        most = limits.WORKBOOK_BYTES if suffix in _WORKBOOKS else limits.FILE_BYTES
        if size > most:
            raise InputError(
                f"{source} has {size / 1e6:,.0f} MB and the limit is {most / 1e6:,.0f} MB; "
                "audit a sample"
            )
        if size == 0 and source.is_file():
            raise InputError(f"{source} is empty")
        if suffix in _WORKBOOKS:
            return Cells(_workbook(source, reading, notes))
        if suffix in _PARQUET:
            return Cells(_parquet(source, reading, notes))
        return Cells(*read_delimited(source.read_bytes(), reading, notes))
    except OSError as error:
        raise InputError(f"cannot read {source}: {error.strerror or error}") from None
    except (CalamineError, pa.ArrowException) as error:
        raise InputError(f"cannot read {source} as a {suffix} file: {error}") from None
