"""The numbers that the paper prints, and how near ours are to them.

`printed.csv` holds Tables 1 to 9 of Caner and Eliaz, arXiv 2101.01144, version 1. Nothing that
is simulated depends on it.
"""

from dataclasses import dataclass
from importlib import resources

import numpy as np
lazy import pandas as pd

CLOSE = 0.15
"""A number agrees with the printed one if it is within this share of it."""


def printed() -> pd.DataFrame:
    """A row for each of the 81 cells: table, design, shift, n, p, truth and report."""
    with resources.files(__package__).joinpath("printed.csv").open() as file:
        return pd.read_csv(file)


def beside_printed(tables: pd.DataFrame) -> pd.DataFrame:
    """Our rows with `printed_truth` and `printed_report`, NaN where the paper has no such cell."""
    theirs = printed().rename(columns={"truth": "printed_truth", "report": "printed_report"})
    return tables.merge(theirs, how="left", on=["table", "design", "shift", "n", "p"])


@dataclass(frozen=True)
class Agreement:
    """Our tables against the printed ones. An error is |ours − printed| / printed."""

    numbers: int
    """How many of ours have a printed counterpart."""
    close: int
    """How many of those are within `CLOSE` of it."""
    median_error: float
    """NaN where there are none."""
    cells: int
    report_above_truth: int
    """The cells in which the paper's lie loses more than the truth."""

    @classmethod
    def of(cls, tables: pd.DataFrame) -> Agreement:
        """The agreement of rows that `beside_printed` has completed."""
        ours = tables[["truth", "report"]].to_numpy()
        errors = np.abs(ours / tables[["printed_truth", "printed_report"]].to_numpy() - 1)
        errors = errors[~np.isnan(errors)]
        return cls(
            numbers=len(errors),
            close=int(np.sum(errors <= CLOSE)),
            median_error=float(np.median(errors)) if len(errors) else np.nan,
            cells=len(tables),
            report_above_truth=int(np.sum(tables["report"] > tables["truth"])),
        )
