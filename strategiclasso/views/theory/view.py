"""The view of `theory`: a section for each part that was measured."""

from typing import Any

import pandas as pd

from strategiclasso.studies.theory.study import Theory
from strategiclasso.views import exports, families
from strategiclasso.views.page import Block, Detail, Page, Rendering, Text
from strategiclasso.views.theory import regrets, theorems

_SECTIONS = {
    "n": regrets.along_n,
    "lambda": regrets.along_lambda,
    "split": theorems.split,
    "moments": theorems.moments,
    "conditions": theorems.conditions,
    "worlds": regrets.across_worlds,
    "worst": regrets.worst,
}

_SYMBOLS = Text(
    "β is the vector of true coefficients, β̂ its estimate from n rows of p attributes, s0 the "
    "number of non-zero entries of β, and λ the Lasso's penalty. Loss is the squared error of a "
    "user's prediction. A gain is scored on fits that did not choose the "
    "lie. A1 is the event that λ dominates the noise. ± is one standard error, and each row's "
    "bounds hold with 95% confidence. Numbers such as (7) are Caner and Eliaz's equations.",
    "note",
)


def _stacked(result: Theory) -> str:
    """All the tables in one CSV file; a column that a part lacks is empty in its rows."""
    tables = {name: table.convert_dtypes() for name, table in result.tables.items()}
    return exports.csv(pd.concat(tables, names=["part"]).reset_index("part").reset_index(drop=True))


FILES = {"theory.csv": _stacked, "report.html": Rendering.REPORT, "theory.png": Rendering.FIGURE}


def document(result: Theory) -> dict[str, Any]:
    """The setting, and each part's rows."""
    return {
        "statistician": result.scenario.statistician.label,
        "group": result.group,
        "fits": result.fits,
        "n": result.scenario.world.n,
        "p": result.p,
        "s0": result.s0,
        "skipped": list(result.skipped),
        "parts": {name: families.rows(table) for name, table in result.tables.items()},
    }


def page(result: Theory) -> Page:
    """Each part's finding, figure and table."""
    blocks: list[Block] = []
    if result.skipped:
        parts = " and ".join(result.skipped)
        blocks.append(Text(f"Left out: {parts}, whose bounds divide by s0 = 0.", "unsure"))
    for name, section in _SECTIONS.items():
        if name in result.tables:
            blocks += [*section(result), *families.cautions(result.tables[name])]
    return Page(
        f"The paper's theory, measured at p = {result.p:,} and s0 = {result.s0:,} for the users "
        f"'{result.group}' ({result.fits:,} fits a point)",
        [*blocks, Detail([_SYMBOLS])],
    )
