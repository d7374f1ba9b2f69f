"""The options that settle how a table is read."""

from typing import Annotated, Literal

from pydantic import Field, field_validator

from strategiclasso.runtime.options import Options, Whole

_SEPARATORS = {"tab": "\t", "\\t": "\t", "comma": ",", "semicolon": ";", "space": " "}


class Reading(Options):
    """Which column is predicted, and what the file leaves open."""

    target: str
    """The column that the model predicts."""
    drop: list[str] = Field(default_factory=list)
    """Columns that nobody knows before the outcome: neither the model nor its users."""
    private: list[str] = Field(default_factory=list)
    """Columns that users know and the model does not use."""
    person: str | None = None
    """The column that says whose each row is. Default: an ID column whose values repeat."""
    accept: list[str] = Field(default_factory=list)
    """Columns that give the target away, but are known before the outcome."""
    skip_rows: list[str] = Field(default_factory=list)
    """Rows to leave out, by their lines in the file or their labels in the DataFrame."""
    categorical: list[str] = Field(default_factory=list)
    """Columns to read as categories, whatever they hold."""
    numeric: list[str] = Field(default_factory=list)
    """Columns to read as numbers; their other cells count as missing."""
    missing: list[str] = Field(default_factory=list)
    """Cell values that mean "missing" in every column, such as `NA` or `-999`."""
    separator: str | None = None
    """The character between the cells of a text file, or `tab` or `space`. Default: detected."""
    decimal: Literal[".", ","] | None = None
    """The decimal mark of numbers written as text. Default: detected."""
    header: Annotated[Whole, Field(ge=1)] | None = None
    """The row that holds the column names, from 1. Default: the row that names the target."""
    sheet: str | None = None
    """The sheet of a workbook. Default: the one that has the target."""
    encoding: str | None = None
    """The encoding of a text file. Default: UTF-8, UTF-16 or Windows-1252, detected."""

    @field_validator("skip_rows", mode="before")
    @classmethod
    def _as_text(cls, rows: object) -> object:
        return [str(row) for row in (rows if isinstance(rows, list) else [rows])]

    @field_validator("separator")
    @classmethod
    def _one_character(cls, value: str | None) -> str | None:
        if value is None:
            return None
        value = _SEPARATORS.get(value.lower(), value)
        if len(value) != 1 or value in '"\r\n':
            raise ValueError(f"should be one character, 'tab' or 'space' (got {value!r})")
        return value
