"""The view of `reproduce`."""

from dataclasses import asdict
from typing import Any

from strategiclasso.studies.reproduce.study import Reproduction
from strategiclasso.views import exports, families, latex
from strategiclasso.views.page import Block, Detail, Heading, Page, Picture, Rendering
from strategiclasso.views.reproduce import tables, words
lazy from strategiclasso.views.reproduce import figures

FILES = {
    "tables.csv": lambda result: exports.csv(result.tables),
    "regret.csv": lambda result: exports.csv(result.regret),
    "tables.tex": lambda result: latex.floats(tables.every_table(result), "reproduce"),
    "report.html": Rendering.REPORT,
    "tables.png": Rendering.FIGURE,
}


def document(result: Reproduction) -> dict[str, Any]:
    """The agreement, and both tables row by row."""
    return {
        "repetitions": result.repetitions,
        "one_user": result.one_user,
        "faithful": result.faithful,
        "statistician": result.scenario.statistician.label,
        "agreement": asdict(result.agreement),
        "tables": families.rows(result.tables),
        "regret": families.rows(result.regret),
    }


def page(result: Reproduction) -> Page:
    """Both findings and why they hold, then each design's tables."""
    blocks: list[Block] = [words.reproduced(result), words.untested(result)]
    blocks += words.cautions(result)
    if result.agreement.numbers:
        caption = "Each of our numbers against the printed one, with its 95% interval."
        blocks.append(Picture(lambda: figures.agreement_figure(result), caption))
    blocks += [
        Picture(
            lambda: figures.gains_figure(result),
            "What users gain in each cell. A family's lie is chosen on some fits and scored on "
            "others; bars are 95% intervals.",
        ),
        Detail([Heading("How to read the tables"), words.LEGEND]),
    ]
    for design in result.regret["design"].unique():
        blocks += [Heading(words.design_title(result, design)), *tables.of_design(result, design)]
    blocks += [Heading("What the tables show, and what they do not"), *words.explanation(result)]
    return Page(
        f"Caner and Eliaz's tables, from {result.repetitions:,} repetitions a cell "
        f"({result.scenario.statistician.label})",
        blocks,
    )
