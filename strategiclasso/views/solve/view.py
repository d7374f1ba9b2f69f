"""The view of `solve`."""

import math
from dataclasses import asdict
from typing import Any

from strategiclasso.studies.solve.study import Elsewhere, Solution
from strategiclasso.tables.words import listed
from strategiclasso.views import exports
from strategiclasso.views.numbers import number, percent, span
from strategiclasso.views.page import Block, Heading, Page, Picture, Rendering, Table, Text
from strategiclasso.views.solve.parties import losses_by_party
from strategiclasso.views.verdict import coverage
lazy from strategiclasso.views.solve import figures

FILES = {
    "report.html": Rendering.REPORT,
    "solution.json": Rendering.JSON,
    "losses.png": Rendering.FIGURE,
    "groups.csv": lambda result: exports.csv(result.table),
}

_COEFFICIENTS_SHOWN = 8
_NO_REST = {
    "escalating": "lies grow without limit",
    "cycling": "best replies go round without settling",
}


def document(result: Solution) -> dict[str, Any]:
    """The rest point."""
    at_rest, honest = result.errors or (None, None)
    return {
        "outcome": result.outcome,
        "course": result.course,
        "stable": result.stable,
        "coef": result.coef,
        "coef_if_all_honest": list(result.coefficients_if_all_honest.values()),
        "columns": list(result.coefficients),
        "statistician_loss": result.statistician_loss,
        "statistician_loss_se": at_rest and at_rest.se,
        "statistician_loss_if_all_honest": honest and honest.mean,
        "groups": [asdict(group) for group in result.groups],
        "others": [asdict(other) for other in result.others],
    }


def _lying(result: Solution) -> str:
    said = (
        f"{percent(g.deviation_rate)} of "
        + (f"'{g.name}'" if len(result.groups) > 1 else "users")
        + f" lie, by {number(g.lie_size)} standard deviations on average"
        for g in result.groups
        if g.deviation_rate
    )
    return listed(said, quote="") or "nobody lies"


def _headline(result: Solution) -> Text:
    if result.outcome == "none_found":
        advice = "A cost of lying, bounds on reports or less feedback may give play a rest point."
        return Text(f"No rest point was found: {_NO_REST[result.course]}. {advice}", "bad")
    where = "at the truth" if result.outcome == "truthful" else "with lying"
    at_rest, honest = (number(each.mean) for each in result.errors)
    said = f"Play comes to rest {where}: {_lying(result)}. The statistician's squared error is "
    said += f"{at_rest}, against {honest} if all were honest. "
    said += "The point is stable." if result.stable else "It is not stable: a small push grows."
    return Text(said, "good" if result.outcome == "truthful" and result.stable else "bad")


def _elsewhere(other: Elsewhere) -> str:
    if other.outcome == "none_found":
        return f"If at first {other.start}, {_NO_REST[other.course]}."
    if other.outcome == "truthful":
        return f"If at first {other.start}, it rests at the truth."
    return (
        f"If at first {other.start}, it rests where {percent(other.deviation_rate)} lie, by "
        f"{number(other.lie_size)} standard deviations."
    )


def _starts(result: Solution) -> Text:
    if not result.feedback:
        return Text("Reports do not enter the sample, so where play starts makes no difference.")
    if not result.others:
        return Text("Play ends the same way if all start by tripling or withholding their numbers.")
    return Text(" ".join(["That is from honesty.", *map(_elsewhere, result.others)]), "unsure")


def _losses(result: Solution) -> Table:
    rows = [
        [name, number(at_rest), number(honest), number(at_rest - honest)]
        for name, at_rest, honest in losses_by_party(result)
    ]
    caption = "Mean losses under the true β, with the cost of lying."
    return Table(["who", "at rest", "if all were honest", "difference"], rows, caption)


def _still_to_gain(result: Solution) -> list[Block]:
    rows = [
        [
            group.name + " (stays honest)" * (not group.replies),
            span(number(group.regret.lower), number(group.regret.upper)),
            number(group.threshold),
        ]
        for group in result.groups
    ]
    caption = (
        "What users could still gain by another report, net of effort: 95% bounds on fresh fits."
    )
    blocks: list[Block] = [Table(["group", "gain", "tolerance"], rows, caption)]
    if missed := [g.name for g in result.groups if g.replies and g.regret.lower > g.threshold]:
        said = f"The forecasts of {listed(missed)} miss lies that pay. Raise round_fits."
        blocks.append(Text(said, "unsure"))
    return blocks


def _model(result: Solution) -> list[Block]:
    at_rest, honest = result.coefficients, result.coefficients_if_all_honest
    if any(map(math.isnan, result.coef)):
        return []
    names = sorted(at_rest, key=lambda name: -abs(honest[name]))[:_COEFFICIENTS_SHOWN]
    rows = [[name, number(at_rest[name]), number(honest[name])] for name in names]
    caption = (
        "Mean coefficients" + f": the largest {len(names)}" * (len(names) < len(at_rest)) + "."
    )
    return [Heading("The model"), Table(["column", "at rest", "if all were honest"], rows, caption)]


def page(result: Solution) -> Page:
    """Where play rests, who pays for it, and how sure that is."""
    blocks: list[Block] = [_headline(result), _starts(result)]
    blocks.append(Picture(lambda: figures.losses_figure(result), "Who pays for the lying."))
    if result.groups:
        blocks += [Heading("Who pays"), _losses(result), *_model(result)]
        blocks += [Heading("Is it at rest?"), *_still_to_gain(result)]
    fed = f", {percent(result.feedback)} of whose rows are reports" * bool(result.feedback)
    return Page(
        f"Where does play come to rest against {result.statistician} at n = {result.n:,}{fed}?",
        [*blocks, coverage(result.scenario.users)],
    )
