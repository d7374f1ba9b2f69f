"""The view of `check`."""

from strategiclasso.studies.check import Check
from strategiclasso.views import present
from strategiclasso.views.page import Page, Picture
from strategiclasso.views.verdict import GLOSSARY, group_blocks, headline, verdict_document

FILES = {"verdict.json": present.json_file}
document = verdict_document


def page(result: Check) -> Page:
    """The verdict, then each group's finding."""
    statistician = result.scenario.statistician.label
    return Page(
        f"Would users gain by lying to {statistician} at n = {result.n:,}? ({result.fits:,} fits)",
        [
            headline(result, result.scenario),
            Picture(
                "gains:gains_figure",
                (result,),
                "Gains by family of lies, and the bounds on regret.",
            ),
            *group_blocks(result, result.scenario.users),
            GLOSSARY,
        ],
    )
