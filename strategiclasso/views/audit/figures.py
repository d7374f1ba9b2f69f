"""An audit's figures: regret under each reference, and the fields that carry the gain."""

from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from strategiclasso.studies.audit import Audit
from strategiclasso.views import palette
from strategiclasso.views.audit.fields import FIELDS_SHOWN, direction
from strategiclasso.views.figures import chart, plain
from strategiclasso.views.numbers import percent, ratio

_FINDINGS = {
    "not_equilibrium": "Lying pays even users who are unsure of β",
    "equilibrium": "Users who are unsure of β gain no more than the tolerance",
    "undecided": "Undecided whether users who are unsure of β gain more than the tolerance",
}


def regret_figure(result: Audit) -> Figure:
    """The bounds on regret, for each group under each reference."""
    figure, (panel,) = chart(_FINDINGS[result.verdict], size=(8, 3))
    rows = [
        *(("unsure of β", each.name, each.judgement.groups[0]) for each in result.references),
        *(("know β (worst case)", each.name, each.informed) for each in result.references),
    ]
    for row, (_, _, found) in enumerate(rows):
        bounds = [ratio(end, found.stake) for end in (found.regret.lower, found.regret.upper)]
        colour = palette.VERDICTS[found.verdict]
        panel.plot(
            bounds, [row, row], "|-", color=colour, linewidth=4, markersize=14, clip_on=False
        )
    panel.axvline(result.scenario.tolerance, color=palette.BLACK, linestyle="--", label="tolerance")
    panel.set_yticks(range(len(rows)), [f"{who}\n{name} reference" for who, name, _ in rows])
    panel.set(ylim=(len(rows) - 0.5, -0.5), xlabel="Regret as a share of the stake, 95% bounds")
    panel.set_xlim(0, 1.05 * panel.get_xlim()[1])
    panel.xaxis.set_major_formatter(PercentFormatter(1))
    panel.legend(frameon=False, loc="lower right", bbox_to_anchor=(1, 0.97), borderpad=0)
    return figure


def fields_figure(result: Audit) -> Figure:
    """Each leading field's share of the gain, beside what verifying it would remove."""
    anatomy = result.anatomy
    parts = [part for part in anatomy.fields if part.changed][:FIELDS_SHOWN]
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
