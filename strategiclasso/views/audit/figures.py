"""An audit's figures: the gain from lying, what the model misses, and the fields that carry it."""

from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from strategiclasso.studies.audit.pattern import Pattern
from strategiclasso.studies.audit.study import Audit
from strategiclasso.views import palette
from strategiclasso.views.audit.fields import direction, shown_fields
from strategiclasso.views.audit.pattern import pattern_title
from strategiclasso.views.figures import bounds_line, chart, legend_below, plain, tolerance_line
from strategiclasso.views.numbers import percent, ratio

_FINDINGS = {
    "not_equilibrium": "Lying pays more than the tolerance",
    "equilibrium": "Users who are unsure of β gain no more than the tolerance",
    "undecided": "Undecided whether users gain more than the tolerance",
}


def _bounds(result: Audit) -> list[tuple[str, list[float], str]]:
    """Each bar's label, its ends as shares of the stake, and its colour."""
    observed = {"observed\non real outcomes": result.observed}
    if model := result.as_fitted:
        observed = {} if model.frozen else {"observed\nagainst a fresh fit": result.observed}
        observed["observed against\nthe model as it stands"] = model.observed
    bars = [
        (
            label,
            [ratio(end, seen.stake) for end in (seen.lower, seen.upper)],
            palette.LYING if seen.refutes else palette.BLACK,
        )
        for label, seen in observed.items()
        if seen
    ]
    findings = [
        *(("unsure of β", each.name, each.judgement.groups[0]) for each in result.references),
        *(("know β (worst case)", each.name, each.informed) for each in result.references),
    ]
    return bars + [
        (
            f"{who}\n{name} reference",
            [ratio(end, found.stake) for end in (found.regret.lower, found.regret.upper)],
            palette.VERDICTS[found.verdict],
        )
        for who, name, found in findings
        if found
    ]


def regret_figure(result: Audit) -> Figure:
    """The observed gain, and the bounds on regret for each group under each reference."""
    rows = _bounds(result)
    figure, (panel,) = chart(_FINDINGS[result.verdict], size=(8, 1.2 + 0.45 * len(rows)))
    allowed = ratio(result.groups[0].threshold, result.groups[0].stake)
    for row, (_, ends, colour) in enumerate(rows):
        bounds_line(panel, ends, row, colour, max(allowed, *(ends[0] for _, ends, _ in rows)))
    panel.axvline(allowed, color=palette.BLACK, linestyle="--", label="tolerance")
    panel.set_yticks(range(len(rows)), [label for label, _, _ in rows])
    panel.set(
        ylim=(len(rows) - 0.5, -0.5), xlabel="Gain from lying as a share of the stake, 95% bounds"
    )
    panel.set_xlim(min(0, *(ends[0] for _, ends, _ in rows)), 1.05 * panel.get_xlim()[1])
    panel.xaxis.set_major_formatter(PercentFormatter(1))
    panel.legend(frameon=False, loc="lower right", bbox_to_anchor=(1, 1), borderpad=0)
    return figure


def pattern_figure(pattern: Pattern, target: str) -> Figure:
    """The model's mean error along one field, with a line for each part of the other."""
    figure, (panel,) = chart(pattern_title(pattern), size=(8, 4))
    levels = list(dict.fromkeys(cell.at for cell in pattern.cells if isinstance(cell.at, str)))
    lines = list(dict.fromkeys(cell.line for cell in pattern.cells))
    for place, line in enumerate(lines):
        cells = [cell for cell in pattern.cells if cell.line == line]
        beside = 0.1 * (place - (len(lines) - 1) / 2)
        panel.errorbar(
            [levels.index(c.at) + beside if isinstance(c.at, str) else c.at for c in cells],
            [cell.error for cell in cells],
            [max(cell.bounds.upper - cell.error, 0.0) for cell in cells],
            fmt="o" if levels else "o-",
            color=palette.series(place)["color"],
            capsize=3,
            label=plain(f"{line:.30}"),
        )
    if levels:
        panel.set_xticks(range(len(levels)), [plain(f"{level:.14}") for level in levels])
    panel.axhline(0, color=palette.GREY)
    panel.set_xlabel(plain(f"{pattern.fields[0]:.60}"))
    panel.set_ylabel(plain(f"Real {target:.24} less prediction\n(mean, 95% interval)"))
    if len(pattern.fields) > 1 and lines:
        legend_below(figure, [panel], plain(f"{pattern.fields[1]:.30}"))
    return figure


def fields_figure(result: Audit) -> Figure:
    """Each leading field's share of the gain, beside what verifying it would remove."""
    anatomy = result.anatomy
    parts = shown_fields(anatomy)
    first = max(parts, key=lambda part: part.gain)
    title = f"'{first.name:.40}' carries {percent(first.gain / anatomy.gain)} of the gain"
    if first.gain > 1.01 * anatomy.gain:
        title = f"'{first.name:.40}' carries the gain, and other fields' lies offset its own"
    figure, (panel,) = chart(title, size=(8, 1.5 + 0.45 * len(parts)))
    shares = [part.gain / anatomy.gain for part in parts]
    panel.barh(range(len(parts)), shares, 0.6, color=palette.LYING, label="carried by the field")
    removed = {
        row: 1 - part.gain_if_verified / anatomy.gain
        for row, part in enumerate(parts)
        if part.gain_if_verified is not None
    }
    label = "removed by verifying it"
    panel.plot(list(removed.values()), list(removed), "D", color=palette.BLACK, label=label)
    names = [plain(f"{part.name:.40}\n{direction(part):.50}") for part in parts]
    panel.set_yticks(range(len(parts)), names, fontsize=9)
    panel.set(ylim=(len(parts) - 0.5, -0.5), xlabel="Share of the mean gain, on held-out fits")
    panel.xaxis.set_major_formatter(PercentFormatter(1))
    figure.legend(frameon=False, loc="outside lower right", ncols=2)
    return figure


def verification_figure(result: Audit) -> Figure:
    """The gain that is left as more fields are verified."""
    assert result.verification is not None
    found, steps = result.groups[0], result.verification.steps
    counts, left = (
        [0, *(len(s.fields) for s in steps)],
        [result.anatomy.gain, *(s.regret for s in steps)],
    )
    title = f"Verifying {counts[-1]} of {len(result.anatomy.fields)} fields leaves "
    figure, (panel,) = chart(f"{title}{percent(left[-1] / left[0])} of the gain", size=(8, 3.6))
    panel.plot(counts, [ratio(each, found.stake) for each in left], "o-", color=palette.LYING)
    tolerance_line(panel, [0], [ratio(found.threshold, found.stake)])
    panel.set(xlabel="Fields verified (the best so many)", ylabel="Gain left, of the stake")
    panel.set_ylim(bottom=0)
    panel.xaxis.set_major_locator(MaxNLocator(integer=True))
    panel.yaxis.set_major_formatter(PercentFormatter(1))
    figure.legend(frameon=False, loc="outside lower right")
    return figure
