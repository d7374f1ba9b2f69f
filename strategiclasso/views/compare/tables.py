"""A comparison's tables, for the terminal, the report and LaTeX."""

import math
import re
from collections.abc import Sequence
from dataclasses import replace

from strategiclasso.equilibrium.group_verdict import GroupVerdict
from strategiclasso.estimation import Estimator, Policy
from strategiclasso.game.tolerance import in_words
from strategiclasso.response.estimate import Estimate
from strategiclasso.studies.compare.recommendation import Contender
from strategiclasso.studies.compare.study import Comparison
from strategiclasso.views.latex import Float, floats
from strategiclasso.views.numbers import number, percent, span
from strategiclasso.views.page import Table

IN_UNITS = "(units)"
"""Marks, on a table of the user's own, a contender who depends on the data's units."""


def label(result: Comparison, contender: Contender) -> str:
    """A contender's name in every table and figure."""
    marked = result.scenario.world.table is not None and not contender.unit_free
    return f"{contender.name} {IN_UNITS}" if marked else contender.name


def _verdict(found: GroupVerdict) -> str:
    flaw = "uninformative" if found.uninformative else "worse than a constant"
    return found.verdict if found.useful else f"{found.verdict}, {flaw}"


def of_group(result: Comparison, place: int) -> Table:
    """A row for each contender."""
    played, rows = not result.rounds.empty, []
    for each in result.contenders:
        found = each.judgement.groups[place]
        row = [
            label(result, each),
            _verdict(found),
            number(found.lam),
            number(found.size) if math.isnan(found.size) else f"{found.size:.1f}",
            number(found.squared_error.mean),
            number(max(after.mean, 0.0)) if (after := found.error_after_lying) else "n/a",
            span(number(found.regret.lower), number(found.regret.upper)),
            percent(found.share_gaining),
        ]
        rows.append(
            [*row, percent(result.deviation_rate(each.name, found.name))] if played else row
        )
    columns = ["policy", "verdict", "λ", "size", "error", "after lying", "regret", "gaining"]
    columns += ["lying"] * played
    allowed = in_words(result.scenario.tolerance)
    caption = f"The stake is {number(found.stake)}. An equilibrium allows a regret of {allowed}."
    return Table(columns, rows, caption, labels=2)


def latex(result: Comparison) -> str:
    """A table for each group."""
    tables = []
    for place, group in enumerate(result.scenario.users):
        lying, errors = incentives(result, place), accuracy(result, place)
        caption = (
            f"Statisticians compared on the same {result.fits:,} samples, for the group "
            f"{group.name}. {columns_note(result)} {lying.caption}"
        )
        tables.append(Float(caption, [replace(lying, caption="Incentives."), errors]))
    return floats(tables, "compare")


def columns_note(result: Comparison) -> str:
    """What the columns mean."""
    lying = "" if result.rounds.empty else ", and lying is the deviation rate in the last round"
    return (
        "λ and size (the non-zero coefficients) are means over fits. Error is the squared error of "
        "honest users' predictions, beside that after lying. Regret is the mean loss that users "
        "would save by their best reports, with 95% bounds for each contender. Gaining is the "
        f"share of users who would save more than the tolerance{lying}."
    )


def signed(value: float) -> str:
    """A difference, with its sign."""
    return f"+{number(value)}" if value > 0 else number(value)


def interval(difference: Estimate) -> str:
    """A paired difference's 95% interval."""
    return span(signed(difference.interval.lower), signed(difference.interval.upper))


def _only(table: Table, columns: Sequence[str]) -> Table:
    kept = [at for at, column in enumerate(table.columns) if column in ("policy", *columns)]
    rows = [[row[at] for at in kept] for row in table.rows]
    return replace(table, columns=[table.columns[at] for at in kept], rows=rows)


def _paired(result: Comparison, place: int, measure: str) -> list[str]:
    """For each contender, the interval of a finding's measure minus the reference's."""
    base = getattr(result.reference.judgement.groups[place], measure)
    return [
        ""
        if each is result.reference
        else interval(getattr(each.judgement.groups[place], measure) - base)
        for each in result.contenders
    ]


def incentives(result: Comparison, place: int) -> Table:
    """The half of a group's table that is about lying. Each half fits 80 columns."""
    return _only(of_group(result, place), ["verdict", "regret", "gaining", "lying"])


def accuracy(result: Comparison, place: int) -> Table:
    """The other half, with each loss's difference from the reference's."""
    half = _only(of_group(result, place), ["λ", "size", "error", "after lying"])
    differences = _paired(result, place, "squared_error")
    return Table(
        [*half.columns, "difference"],
        [[*row, cell] for row, cell in zip(half.rows, differences, strict=True)],
        f"Accuracy. Differences in error from {result.reference.name} are paired 95% intervals.",
    )


def gains(result: Comparison, place: int) -> Table:
    """What the best lie found gains, and its difference from the reference's."""
    rows = [
        [label(result, each), number(each.judgement.groups[place].gain.mean), difference]
        for each, difference in zip(result.contenders, _paired(result, place, "gain"), strict=True)
    ]
    caption = (
        "The held-out gain of the best lie found. Differences from "
        f"{result.reference.name} are paired 95% intervals."
    )
    return Table(["policy", "gain", "difference"], rows, caption)


def policies(result: Comparison) -> Table:
    """What each contender does."""
    rows = []
    for each in result.contenders:
        estimator, _, policy = each.statistician.partition(":")
        kinds = (
            None if estimator == "lasso" else Estimator.kinds().get(estimator.partition("(")[0]),
            Policy.kinds().get(re.split(r"\W", policy)[0]),
        )
        said = [kind.summary() for kind in kinds if kind] or ["A model of your own."]
        rows.append([each.name, " ".join(["Behind a proxy."] * each.proxied + said)])
    return Table(["policy", "what it does"], rows, labels=2)
