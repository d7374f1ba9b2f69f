"""The view of `check`."""

from typing import Any

from strategiclasso.studies.check import Check
from strategiclasso.views.next_step import next_step
from strategiclasso.views.page import Block, Page, Picture, Rendering, Text
from strategiclasso.views.verdict import (
    BOUNDS,
    SURVIVES,
    UNRAVELS,
    group_blocks,
    headline,
    verdict_document,
)
lazy from strategiclasso.views import gains

FILES = {"verdict.json": Rendering.JSON}


def document(result: Check) -> dict[str, Any]:
    """The verdict, and whether honesty survives feedback."""
    return verdict_document(result) | {"survives": result.survives}


def _survival(result: Check) -> list[Block]:
    if result.survives is None or result.verdict == "not_equilibrium":
        return []
    return [Text(SURVIVES, "good") if result.survives else Text(UNRAVELS, "bad")]


def page(result: Check) -> Page:
    """The verdict, then each group's finding."""
    statistician, verdict = result.scenario.statistician.label, headline(result, result.scenario)
    first = [verdict, *_survival(result)]
    if result.verdict == "equilibrium" and result.survives is False:
        first = [*_survival(result), Text(f"Only while all others stay honest: {verdict.text}")]
    return Page(
        f"Would users gain by lying to {statistician} at n = {result.n:,}? ({result.fits:,} fits)",
        [
            *first,
            next_step(result, result.scenario, result.survives),
            Picture(
                lambda: gains.gains_figure(result),
                "Gains by family of lies, and the bounds on regret.",
            ),
            *group_blocks(result, result.scenario.users),
            BOUNDS,
        ],
    )
