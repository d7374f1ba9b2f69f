"""A comparison's tables, for the terminal, the report and LaTeX."""

from dataclasses import replace

from strategiclasso.incentives.estimate import Estimate
from strategiclasso.incentives.finding import Finding
from strategiclasso.studies.compare import Comparison, Contender
from strategiclasso.views.numbers import number, percent, span
from strategiclasso.views.page import Table

IN_UNITS = "(units)"
"""Marks, on a table of the user's own, a contender who depends on the data's units."""


def label(result: Comparison, contender: Contender) -> str:
    """A contender's name in every table and figure."""
    marked = result.scenario.world.table is not None and not contender.unit_free
    return f"{contender.name} {IN_UNITS}" if marked else contender.name


def _verdict(found: Finding) -> str:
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
            f"{found.size:.1f}",
            number(found.truthful_loss.mean),
            span(number(found.regret.lower), number(found.regret.upper)),
            percent(found.share_gaining),
        ]
        rows.append(
            [*row, percent(result.deviation_rate(each.name, found.name))] if played else row
        )
    columns = ["policy", "verdict", "λ", "size", "loss", "regret", "gaining", *["lying"] * played]
    caption = (
        f"The stake is {number(found.stake)}, so an equilibrium allows a regret of "
        f"{number(result.scenario.tolerance * found.stake)}."
    )
    return Table(columns, rows, caption, labels=2)


def whole(result: Comparison) -> Table:
    """All the groups in one table, whose caption explains its columns."""
    groups = result.scenario.users
    parts = [of_group(result, place) for place in range(len(groups))]
    caption = f"Statisticians compared on the same {result.fits:,} samples. {columns_note(result)}"
    if len(groups) == 1:
        return replace(parts[0], caption=f"{caption} {parts[0].caption}")
    rows = [[g.name, *row] for g, part in zip(groups, parts, strict=True) for row in part.rows]
    return Table(["group", *parts[0].columns], rows, caption, labels=3)


def columns_note(result: Comparison) -> str:
    """What the columns mean."""
    lying = "" if result.rounds.empty else ", and lying is the deviation rate in the last round"
    return (
        "λ and size (the non-zero coefficients) are means over fits. Loss is a truthful user's "
        "squared error. Regret is the mean loss that users would save by their best reports, with "
        "95% bounds for each contender. Gaining is the share of users who would save more than "
        f"the tolerance{lying}."
    )


def signed(value: float) -> str:
    """A difference, with its sign."""
    return f"+{number(value)}" if value > 0 else number(value)


def interval(difference: Estimate) -> str:
    """A paired difference's 95% interval."""
    return span(signed(difference.interval.lower), signed(difference.interval.upper))


def differences(result: Comparison, place: int) -> Table:
    """Each contender minus the reference."""
    base, rows = result.reference.judgement.groups[place], []
    for each in result.contenders:
        if each is not result.reference:
            found = each.judgement.groups[place]
            loss, gain = found.truthful_loss - base.truthful_loss, found.gain - base.gain
            cells = signed(loss.mean), interval(loss), signed(gain.mean), interval(gain)
            rows.append([label(result, each), *cells])
    columns = ["policy", "loss", "95% interval", "gain by lying", "95% interval"]
    return Table(columns, rows, f"Paired differences from {result.reference.name}.")
