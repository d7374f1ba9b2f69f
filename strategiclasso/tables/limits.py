"""How large a table may be. Each limit is checked before the work that it protects."""

from pathlib import Path

from strategiclasso.runtime.errors import InputError

FEWEST_ROWS = 10
ROWS = 1_000_000
COLUMNS = 2_500
"""In the file, and again once categories are spread into 0/1 columns."""
CELLS = 50_000_000
"""Rows × columns, in the file and once categories are spread."""
FILE_BYTES = 1_000_000_000
WORKBOOK_BYTES = 200_000_000


def check_size(rows: int, columns: int, advice: str = "") -> None:
    """Refuse a table past the limits; `advice` replaces the usual advice about its width."""
    if rows > ROWS:
        raise InputError(f"the table has {rows:,} rows and the limit is {ROWS:,}; audit a sample")
    if columns > COLUMNS:
        raise InputError(
            f"the table has {columns:,} columns and the limit is {COLUMNS:,}; "
            + (advice or "keep the columns that the model uses")
        )
    if rows * columns > CELLS:
        raise InputError(
            f"the table has {rows:,} rows × {columns:,} columns and the limit is {CELLS:,} cells; "
            + (advice or "audit a sample")
        )


def check_bytes(path: Path, size: int, most: int) -> None:
    """Refuse a file that is too large, on disk or once it is unpacked."""
    if size > most:
        raise InputError(f"{path} is larger than the limit of {most / 1e6:,.0f} MB; audit a sample")
