"""The view of `compare`."""

from collections.abc import Callable
from dataclasses import asdict
from typing import Any

from strategiclasso.response.estimate import Estimate
from strategiclasso.studies.compare.recommendation import RULE
from strategiclasso.studies.compare.study import Comparison
from strategiclasso.views import exports
from strategiclasso.views.compare import tables, words
from strategiclasso.views.events import event_blocks
from strategiclasso.views.page import Block, Detail, Heading, Page, Picture, Rendering, Text
from strategiclasso.views.users import alike, describe
from strategiclasso.views.verdict import verdict_document
lazy from strategiclasso.views.compare import figures

FILES: dict[str, Rendering | Callable[[Comparison], str]] = {
    "report.html": Rendering.REPORT,
    "frontier.png": Rendering.FIGURE,
    "compare.csv": lambda result: exports.csv(result.table),
    "compare.tex": tables.latex,
    "compare.json": Rendering.JSON,
    "curves.csv": lambda result: exports.csv(result.curves),
    "rounds.csv": lambda result: exports.csv(result.rounds),
}

_CAPTIONS = {
    "frontier": "Accuracy against what it does not explain: the share of honest users' loss that "
    "their best lies remove or, where they want a high or low prediction, the error after lying. "
    "Limited users can only withhold attributes, and uncertain ones do not know β; both are "
    "variations on the first group. Bars are 95% bounds. Down and to the left is better.",
    "along_lambda": "Grey: each estimator with λ held fixed, with the bounds on regret as a band. "
    "Markers: each policy at its mean λ. A policy's λ varies between samples, so it can lie off "
    "the curve.",
    "deviations": "The share of users whose report is not the truth. A best-responder "
    "lies only if her own, shorter simulation shows a gain that is worth her effort, so this need "
    "not equal the share who are gaining.",
}


def _group_blocks(result: Comparison, places: list[int]) -> list[Block]:
    """One section for groups that are alike."""
    group, place = result.scenario.users[places[0]], places[0]
    pictures = [Picture(lambda: figures.frontier(result, group.name), _CAPTIONS["frontier"])]
    if not result.curves.empty:
        pictures.append(
            Picture(lambda: figures.along_lambda(result, group.name), _CAPTIONS["along_lambda"])
        )
    if not result.rounds.empty:
        pictures.append(
            Picture(lambda: figures.deviations(result, group.name), _CAPTIONS["deviations"])
        )
    return [
        Heading(", ".join(result.scenario.users[at].name for at in places)),
        Text(describe(group)),
        tables.incentives(result, place),
        tables.accuracy(result, place),
        Detail([*pictures, tables.gains(result, place)]),
    ]


def page(result: Comparison) -> Page:
    """The recommendation, then each group's tables and figures."""
    n, groups = result.scenario.world.n, alike(result.scenario.users, by_behaviour=result.played)
    rule = result.recommendation.rule if result.recommendation else RULE
    return Page(
        f"To which statistician would nobody need to lie? (n = {n:,}; the same {result.fits:,} "
        "samples for each)",
        [
            *words.recommendation_blocks(result),
            Detail([Text(f"The rule: {rule[0].lower()}{rule[1:]}", "note")]),
            *(block for places in groups for block in _group_blocks(result, places)),
            *words.notes(result),
            Heading("The contenders"),
            tables.policies(result),
            *(event_blocks(result.scenario) if result.played else []),
        ],
    )


def _difference(difference: Estimate | None) -> dict[str, float] | None:
    return None if difference is None else {"mean": difference.mean} | asdict(difference.interval)


def document(result: Comparison) -> dict[str, Any]:
    """Each contender's verdict, as `check` gives it, the table's rows and the recommendation."""
    best = result.recommendation
    return {
        "fits": result.fits,
        "contenders": [
            {"policy": each.name, "statistician": each.statistician, "unit_free": each.unit_free}
            | verdict_document(each.judgement)
            for each in result.contenders
        ],
        "reference": result.reference.name,
        "table": result.table.to_dict("records"),
        "recommendation": best
        and {
            "policy": best.choice.name,
            "statistician": best.choice.statistician,
            "certified": best.certified,
            "rule": best.rule,
            "reason": words.reason(best),
            "most_accurate": best.most_accurate.name,
            "loss_above_most_accurate": _difference(best.cost),
            "loss_above_current": _difference(best.change),
            "scenario_lines": best.choice.lines,
        },
    }
