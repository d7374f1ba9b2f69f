"""The tables of `reproduce`, for the terminal, the report and LaTeX."""

import math

from strategiclasso.studies.reproduce.printed import CLOSE
from strategiclasso.studies.reproduce.study import Reproduction
from strategiclasso.views import families
from strategiclasso.views.families import Row
from strategiclasso.views.page import Table


def _beside_printed(row: Row, column: str) -> list[str]:
    ours, theirs = row[column], row[f"printed_{column}"]
    far = "*" if abs(ours / theirs - 1) > CLOSE else ""
    return [
        f"{ours:.2f} ± {row[f'{column}_se']:.2f}",
        "none" if math.isnan(theirs) else f"{far}{theirs:.2f}",
    ]


def _paper_table(number: int, rows: list[Row]) -> Table:
    return Table(
        ["p", "n", "Truth", "printed", "Report", "printed", "regret", "verdict"],
        [
            [
                *(str(row["p"]), str(row["n"])),
                *_beside_printed(row, "truth"),
                *_beside_printed(row, "report"),
                *(families.regret(row), row["verdict"]),
            ]
            for row in rows
        ],
        f"The paper's Table {number}. Design {rows[0]['design']}, and everyone adds "
        f"{rows[0]['shift']:g} to every attribute (* ours is more than {CLOSE:.0%} away)",
        labels=0,
    )


def family_names(result: Reproduction) -> list[str]:
    """The families from which users choose."""
    return [lie.name for lie in result.scenario.users[0].lies]


def _chosen_lies(result: Reproduction, design: int) -> Table:
    names = family_names(result)
    return Table(
        ["p", "n", *names, "regret / stake"],
        [
            [str(row["p"]), str(row["n"]), *families.gains(row, names), families.regret_share(row)]
            for row in families.rows(result.regret[result.regret["design"] == design])
        ],
        f"Design {design}, not in the paper: the mean gain when each user picks her own lie "
        "from a family",
        labels=0,
    )


def of_design(result: Reproduction, design: int) -> list[Table]:
    """The design's three tables, then its gains by family."""
    own = result.tables[result.tables["design"] == design]
    printed = [_paper_table(number, families.rows(rows)) for number, rows in own.groupby("table")]
    return [*printed, _chosen_lies(result, design)]


def every_table(result: Reproduction) -> list[Table]:
    """The tables of every design."""
    designs = result.regret["design"].unique()
    return [table for design in designs for table in of_design(result, design)]
