"""The figures of `reproduce`: ours against printed, and the paper's lie against chosen ones."""

from typing import Any

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import NullLocator, PercentFormatter

from strategiclasso.studies.reproduce.printed import CLOSE
from strategiclasso.studies.reproduce.study import Reproduction
from strategiclasso.views import palette
from strategiclasso.views.figures import below, chart, legend_below, plain
from strategiclasso.views.reproduce import words
from strategiclasso.views.reproduce.tables import family_names

_MARGIN = 2.0  # standard errors in a 95% interval, near enough for a figure
_COLUMNS = {"truth": (palette.TRUTH, "o", -0.17), "report": (palette.LYING, "^", 0.17)}
_POINTS: dict[str, Any] = {"markersize": 4, "alpha": 0.7, "elinewidth": 1}
_BAND: dict[str, Any] = {"color": palette.GREY, "alpha": 0.25, "linewidth": 0}
_MOST_LABELS = 12


def agreement_figure(result: Reproduction) -> Figure:
    """Every number against the printed one, then their ratio table by table."""
    tables = result.tables.dropna(subset="printed_truth")
    figure, (both, ratios) = chart(words.agreement(result), 1, 2, size=(10, 4.6))
    within = tables.groupby("table").cumcount() / tables.groupby("table")["n"].transform("size")
    for column, (colour, marker, offset) in _COLUMNS.items():
        ours, theirs = tables[column], tables[f"printed_{column}"]
        margin = _MARGIN * tables[f"{column}_se"]
        style: dict[str, Any] = _POINTS | {"fmt": marker, "color": colour}
        both.errorbar(theirs, ours, margin, label=column.title(), **style)
        place = tables["table"] + offset + 0.3 * (within - 0.5)
        ratios.errorbar(place, ours / theirs, margin / theirs, **style)
    numbers = tables[["truth", "report", "printed_truth", "printed_report"]].to_numpy()
    ends = np.array([numbers[numbers > 0].min() / 1.3, numbers.max() * 1.3])
    both.fill_between(ends, ends * (1 - CLOSE), ends * (1 + CLOSE), label=f"±{CLOSE:.0%}", **_BAND)
    both.set(xscale="log", yscale="log", xlim=ends, ylim=ends)
    both.set(xlabel="Printed mean squared error", ylabel="Our mean squared error")
    ticks = [t for t in np.outer(10.0 ** np.arange(-3, 7), [1, 3]).flat if ends[0] < t < ends[1]]
    for axis in (both.xaxis, both.yaxis):
        axis.set_ticks(ticks, [f"{tick:,g}" for tick in ticks])
        axis.set_minor_locator(NullLocator())
    legend_below(figure, [both])
    ratios.axhspan(1 - CLOSE, 1 + CLOSE, **_BAND)
    ratios.axhline(1, color=palette.BLACK, linewidth=0.8)
    ratios.set(xticks=tables["table"].unique(), xlabel="The paper's table", ylabel="Ours / printed")
    return figure


def gains_figure(result: Reproduction) -> Figure:
    """A panel for each design: gains as shares of the truthful loss, cell by cell."""
    designs = result.regret.groupby("design")
    title = (
        f"The paper's lie loses in {result.agreement.report_above_truth} of "
        f"{result.agreement.cells} cells; a lie of the user's own choice pays in "
        f"{words.lying_pays(result)}"
    )
    figure, panels = chart(title, 1, len(designs), size=(10, 5))
    for panel in panels[1:]:
        panel.sharey(panels[0])
    smallest = result.tables[result.tables["shift"] == result.tables["shift"].min()]
    for panel, (design, cells) in zip(panels, designs, strict=True):
        places, loss = np.arange(len(cells)), cells["truthful_loss"].to_numpy()
        per_loss = np.divide(1, loss, out=np.zeros_like(loss), where=loss > 0)
        for name in family_names(result):
            gain, se = (cells[f"{name}_gain{end}"] * per_loss for end in ("", "_se"))
            label = plain(f"she picks: {name}")
            panel.errorbar(places, gain, _MARGIN * se, fmt="o", c=palette.lie(name), label=label)
        fixed = smallest[smallest["design"] == design]
        gain, se = -fixed["extra_loss"] * per_loss, fixed["extra_loss_se"] * per_loss
        label = f"everyone adds {fixed['shift'].iloc[0]:g}"
        panel.errorbar(places, gain, _MARGIN * se, fmt="x", color=palette.BLACK, label=label)
        panel.axhline(0, color=palette.BLACK, linewidth=0.8)
        labels = [f"{p}, {n}" for p, n in zip(cells["p"], cells["n"], strict=True)]
        step = 1 + (len(cells) - 1) // _MOST_LABELS
        panel.set_xticks(places[::step], labels[::step], rotation=90)
        panel.set(title=f"Design {design}", xlabel="Attributes p, rows n")
    panels[0].autoscale(axis="y")
    panels[0].yaxis.set_major_formatter(PercentFormatter(1))
    panels[0].set_ylabel("Mean gain, as a share of the truthful loss")
    handles, labels = panels[0].get_legend_handles_labels()
    figure.legend(handles, labels, **below(figure, labels))
    return figure
