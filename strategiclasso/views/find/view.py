"""The view of `sweep` with `find`."""

import math
from typing import Any

from strategiclasso.game.tolerance import in_words
from strategiclasso.studies.sweep.find import Thresholds
from strategiclasso.views import exports
from strategiclasso.views.find.ranges import Range, key_name, ranges
from strategiclasso.views.page import Block, Page, Picture, Rendering, Table, Text
from strategiclasso.views.sweep.summary import shown
from strategiclasso.views.verdict import coverage
lazy from strategiclasso.views.find import figures

FILES = {
    "thresholds.csv": lambda result: exports.csv(result.edges),
    "sweep.csv": lambda result: exports.csv(result.table),
    "sweep.png": Rendering.FIGURE,
    "report.html": Rendering.REPORT,
}


def document(result: Thresholds) -> dict[str, Any]:
    """The edges, and every value that was tried."""
    return {
        "key": result.key,
        "range": [result.low, result.high],
        "vary": result.vary,
        "edges": result.edges.to_dict("records"),
        "rows": result.table.to_dict("records"),
    }


def _edge(certified: float, refuted: float, end: float) -> str:
    if certified == end:
        return f"{end:,.6g}, where the search ends"
    if math.isnan(refuted):
        return f"{certified:,.6g} (undecided beyond it)"
    low, high = sorted([certified, refuted])
    return f"{certified:,.6g} (the edge is between {low:,.6g} and {high:,.6g})"


def _ends(result: Thresholds, each: Range) -> list[str]:
    return [_edge(*each.start, result.low), _edge(*each.stop, result.high)]


def _finding(result: Thresholds) -> list[Block]:
    name, found = key_name(result, result.key), ranges(result)
    none = f"No {name} from {result.low:,.6g} to {result.high:,.6g} was found"
    if not any(found.values()):
        return [Text(f"{none} at which truth is a certified equilibrium of a useful model.", "bad")]
    if not result.vary:
        spans = ("from {} to {}".format(*_ends(result, each)) for each in found[()])
        return [Text(f"Truth is an equilibrium for {name} {', and '.join(spans)}.", "good")]
    rows = [
        [*map(shown, point), *ends]
        for point, own in found.items()
        for ends in [_ends(result, each) for each in own] or [["none found", ""]]
    ]
    columns = [*(key_name(result, key) for key in result.vary), f"from {name}", "to"]
    said = f"Truth is an equilibrium for some {name} at {sum(map(bool, found.values()))} of "
    return [Text(f"{said}{len(found)} points."), Table(columns, rows, labels=len(columns))]


def page(result: Thresholds) -> Page:
    """The ranges, and a figure of the values that were tried."""
    tried = len(result.table) // len(result.scenario.users)
    note = (
        f"An equilibrium here is a useful model under which lying gains at most "
        f"{in_words(result.scenario.tolerance)}. {tried:,} values were tried, each with 95% bounds "
        "of its own. More --fits narrow an edge's interval; a narrow range can be missed."
    )
    return Page(
        f"For which {key_name(result, result.key)} is telling the truth an equilibrium?",
        [
            *_finding(result),
            Picture(lambda: figures.boundary(result), "Each marker is a value that was tried."),
            coverage(result.scenario.users),
            Text(note, "note"),
        ],
    )
