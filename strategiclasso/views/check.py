"""The view of `check`."""

from strategiclasso.studies.check import Check
from strategiclasso.views.page import Page, Picture, Rendering
from strategiclasso.views.verdict import GLOSSARY, group_blocks, headline, verdict_document
lazy from strategiclasso.views import gains

FILES = {"verdict.json": Rendering.JSON}
document = verdict_document


def page(result: Check) -> Page:
    """The verdict, then each group's finding."""
    statistician = result.scenario.statistician.label
    return Page(
        f"Would users gain by lying to {statistician} at n = {result.n:,}? ({result.fits:,} fits)",
        [
            headline(result, result.scenario),
            Picture(
                lambda: gains.gains_figure(result),
                "Gains by family of lies, and the bounds on regret.",
            ),
            *group_blocks(result, result.scenario.users),
            GLOSSARY,
        ],
    )
