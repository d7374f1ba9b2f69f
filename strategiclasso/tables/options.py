"""The `[world.table]` table. pandas is imported only when a table is read."""

import functools
from functools import cached_property
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import SerializationInfo, field_serializer, field_validator, model_validator
lazy import narwhals
lazy import pandas as pd

from strategiclasso.runtime.errors import InputError
from strategiclasso.runtime.kinds import OWN
from strategiclasso.tables.reading import Reading
lazy from strategiclasso.tables.clean import read_table
lazy from strategiclasso.tables.design import Design, encode
lazy from strategiclasso.tables.findings import leaks
lazy from strategiclasso.tables.flexible import cross_fit
lazy from strategiclasso.tables.limits import check_size

REFERENCES = ("flexible", "lasso", "post_lasso")


class Frame:
    """A copy of a user's DataFrame, which her later changes do not reach."""

    def __init__(self, data: Any) -> None:
        """Takes a frame of pandas or of any library that narwhals knows, such as polars."""
        if not isinstance(data, pd.DataFrame):
            frame = narwhals.from_native(data, pass_through=True)
            if isinstance(frame, narwhals.LazyFrame):
                frame = frame.collect()
            if not isinstance(frame, narwhals.DataFrame):
                raise InputError(f"a table is a DataFrame or a path (got {type(data).__name__})")
            data = frame.to_pandas()
        check_size(*data.shape)
        self.data: pd.DataFrame = data.copy()


@functools.lru_cache(maxsize=1)
def _design(source: Path | Frame, version: object, reading: str) -> Design:
    """Every copy of a scenario shares one design, until its file's `version` changes."""
    cells = source.data if isinstance(source, Frame) else source
    return encode(read_table(cells, Reading.model_validate_json(reading)))


class TableOptions(Reading):
    """A table as the world: its rows are the population, and a fit to all of them is β."""

    path: str | None = None
    """A text, Excel, Parquet, Stata, SPSS or SAS file, relative to the scenario file."""
    frame: Frame | None = None
    """From Python only: a DataFrame, in place of `path`."""
    reference: Literal["flexible", "lasso", "post_lasso"] = "flexible"
    """The fit that stands for the truth. `flexible` is `lasso` plus what boosted trees find in its
    residuals; the other two are linear."""

    @field_validator("path", mode="before")
    @classmethod
    def _absolute(cls, path: Any) -> Any:
        return str(Path(path).expanduser().absolute()) if isinstance(path, str | Path) else path

    @field_validator("frame", mode="before")
    @classmethod
    def _copied(cls, frame: Any) -> Any:
        if frame is None or isinstance(frame, Frame):
            return frame

        if isinstance(frame, dict) and frame.get("kind") == OWN:
            raise InputError(
                "this table was a DataFrame, which a scenario file cannot hold; save it, and "
                "name its file in world.table.path in place of this key"
            )
        return Frame(frame)

    @field_serializer("frame")
    def _saved(self, frame: Frame | None, info: SerializationInfo) -> Any:
        return {"kind": OWN, "name": "DataFrame"} if frame and info.mode_is_json() else frame

    @model_validator(mode="after")
    def _one_source(self) -> Self:
        if (self.path is None) == (self.frame is None):
            raise InputError("give either path or, from Python, frame")
        return self

    @cached_property
    def design(self) -> Design:
        """The table in numbers. Once read, it travels with these options to other processes."""
        reading = self.model_dump_json(include=set(Reading.model_fields))
        if self.frame:
            return _design(self.frame, None, reading)
        path = Path(str(self.path))
        try:
            status = path.stat()
        except OSError as error:
            raise InputError(f"cannot read {path}: {error.strerror}") from None
        return _design(path, (status.st_mtime_ns, status.st_size), reading)

    def doubts(self, design: Design) -> tuple[str, ...]:
        """The reasons why no game in this world can certify an equilibrium of the real table."""
        if self.reference == "flexible" or not cross_fit(design).nonlinear:
            return leaks(design)
        missed = (
            f"The table has a pattern that the linear reference '{self.reference}' misses; "
            "world.table.reference=flexible takes it in."
        )
        return (*leaks(design), missed)
