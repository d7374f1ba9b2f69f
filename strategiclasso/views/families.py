"""The cells of a table for a row that `studies.families` made."""

from collections.abc import Mapping, Sequence
from typing import Any

lazy import pandas as pd

from strategiclasso.views.numbers import number, percent, ratio, span, with_error
from strategiclasso.views.page import Block, Text
from strategiclasso.views.verdict import APPROXIMATE, doubt_blocks

Row = Mapping[str, Any]


def rows(frame: pd.DataFrame) -> list[Row]:
    """A table's rows by column name, each value in its column's own type."""
    return frame.to_dict("records")


def estimate(row: Row, column: str) -> str:
    """A column's value and the standard error in the column `COLUMN_se`."""
    return with_error(row[column], row[f"{column}_se"])


def gains(row: Row, families: Sequence[str]) -> list[str]:
    """Each family's held-out gain."""
    return [estimate(row, f"{name}_gain") for name in families]


def regret(row: Row) -> str:
    """The bounds on regret."""
    return span(number(row["regret_lower"]), number(row["regret_upper"]))


def regret_share(row: Row) -> str:
    """The bounds on regret as shares of the stake."""
    bounds = row["regret_lower"], row["regret_upper"]
    return span(*(percent(ratio(bound, row["stake"])) for bound in bounds))


def verdict(row: Row) -> str:
    """The verdict, marked where it is honesty under a model that predicts nothing."""
    return row["verdict"] + " (uninformative)" * bool(row["uninformative"])


def doubts(frame: pd.DataFrame, whose: str) -> list[Block]:
    """Why rows that are undecided can get no certificate."""
    return doubt_blocks(frame[frame["verdict"] == "undecided"].get("doubts", ()), whose)


def cautions(frame: pd.DataFrame) -> list[Block]:
    """What a reader must know before she relies on these rows."""
    blocks = doubts(frame, "some rows") if "verdict" in frame else []
    if unconverged := frame["unconverged"].sum():
        blocks.append(Text(f"{unconverged:,} fits did not converge.", "unsure"))
    if "approximate" in frame and frame["approximate"].any():
        blocks.append(Text(f"Some upper bounds are approximate: {APPROXIMATE}.", "note"))
    return blocks
