"""The view of `check`."""

from typing import TYPE_CHECKING

from strategiclasso.studies.check import Check
from strategiclasso.views import present
from strategiclasso.views.page import Page, Picture
from strategiclasso.views.verdict import GLOSSARY, group_blocks, headline, verdict_document

if TYPE_CHECKING:
    from matplotlib.figure import Figure

FILES = {"verdict.json": present.json_file}
document = verdict_document


def _figure(result: Check) -> "Figure":
    from strategiclasso.views.gains import gains_figure

    return gains_figure(result)


def page(result: Check) -> Page:
    """The verdict, then each group's finding."""
    statistician = result.scenario.statistician.label
    return Page(
        f"Would users gain by lying to {statistician} at n = {result.n:,}? ({result.fits:,} fits)",
        [
            headline(result),
            Picture(lambda: _figure(result), "Gains by family of lies, and the bounds on regret."),
            *group_blocks(result, result.scenario.users),
            GLOSSARY,
        ],
    )
