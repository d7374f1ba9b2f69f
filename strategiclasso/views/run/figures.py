"""The figures of a run: series over rounds, with bands across replicates."""

import textwrap
from collections.abc import Sequence
from typing import Any

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, MaxNLocator, NullFormatter, PercentFormatter

from strategiclasso.scenario.events import Event
from strategiclasso.studies.run import Run
from strategiclasso.views import palette
from strategiclasso.views.figures import characters_across, chart, plain, tolerance_line
from strategiclasso.views.numbers import number, ratio
from strategiclasso.views.run.words import course, overall
from strategiclasso.views.verdict import lie_title

_FAMILIES = {
    "hide": "withhold some",
    "shift": "add an amount",
    "scale": "multiply",
    "free": "any report",
    "other": "no family named",
}
_BAND = (0.05, 0.95)
_LOG_RANGE = 30  # a panel whose values span more than this factor gets a logarithmic axis
_MOST_POINTS, _MOST_CAPTIONS, _MOST_LEGEND_ENTRIES, _LONGEST_LABEL = 200, 4, 8, 32


def _explained(family: str) -> str:
    return f"{family} ({_FAMILIES[family]})" if family in _FAMILIES else lie_title(family)


def _pooled(rounds: pd.DataFrame) -> int:
    """How many rounds make one point: a long run's noise would otherwise fill the panel."""
    played = int(rounds["round"].max()) + 1
    return 1 if played <= _MOST_POINTS else played // (_MOST_POINTS // 4)


def _line(panel: Axes, rows: pd.DataFrame, column: str, **style: Any) -> None:
    pooled = _pooled(rows)
    middle = rows.groupby(rows["round"] // pooled)["round"].transform("mean")
    by_round = rows.groupby([middle, "replicate"])[column].mean().groupby("round")
    mean = by_round.mean()
    panel.plot(mean.index, mean, marker="o" if mean.count() < 3 else "", **style)
    if rows["replicate"].nunique() > 1:
        low, high = (by_round.quantile(share) for share in _BAND)
        panel.fill_between(mean.index, low, high, color=style["color"], alpha=0.18, linewidth=0)


def _by_group(panel: Axes, rounds: pd.DataFrame, column: str) -> None:
    """Earlier groups have wider lines, so that they show where later ones coincide with them."""
    groups = rounds.groupby("group", sort=False)
    for place, (name, rows) in enumerate(groups):
        width = 1.5 + 1.3 * (1 - (place + 1) / len(groups))
        if rows[column].notna().any():
            style = palette.series(place)
            _line(panel, rows, column, label=plain(str(name)), linewidth=width, **style)


def _positive_axis(panel: Axes, label: str) -> None:
    """From zero, or logarithmic where the values span orders of magnitude."""
    low, high = panel.dataLim.intervaly
    if low > 0 and high > _LOG_RANGE * low:
        panel.set(yscale="log", ylabel=f"{label}\n(log scale)")
        panel.yaxis.set_major_formatter(FuncFormatter(lambda value, place: number(value, 1)))
        panel.yaxis.set_minor_formatter(NullFormatter())
    elif low < 0:  # as is the loss of users who want a high prediction
        panel.set(ylabel=label)
    else:
        panel.set(ylabel=label, ylim=(0, 1.08 * high if high > 0 else 1))


def _share_axis(panel: Axes, label: str) -> None:
    panel.set(ylim=(-0.02, 1.02), ylabel=label)
    panel.yaxis.set_major_formatter(PercentFormatter(1.0))


def _legend(panel: Axes) -> None:
    handles, labels = panel.get_legend_handles_labels()
    if not labels:
        return
    shown = [
        label if len(label) <= _LONGEST_LABEL else f"{label[:20]}…{label[-10:]}"
        for label in labels[:_MOST_LEGEND_ENTRIES]
    ]
    title = f"The first {len(shown)} of {len(labels)}" if len(shown) < len(labels) else None
    above: dict[str, Any] = {"loc": "lower left", "bbox_to_anchor": (0, 1), "borderaxespad": 0.1}
    style: dict[str, Any] = {"fontsize": 9, "frameon": False, "columnspacing": 1, "title": title}
    columns = 2 if max(map(len, shown)) <= 13 else 1
    panel.legend(handles[: len(shown)], shown, ncols=columns, **above, **style)


def _over_rounds(panels: Sequence[Axes], rounds: pd.DataFrame, events: Sequence[Event]) -> None:
    """The axis of rounds, with a dotted line at each event."""
    last = rounds["round"].max()
    happened = [event for event in events if event.round <= last]
    for panel in panels:
        panel.set(xlabel="Round", xlim=(-0.02 * max(last, 1), 1.02 * max(last, 1)))
        panel.xaxis.set_major_locator(MaxNLocator("auto", integer=True, steps=[1, 2, 5, 10]))
        for event in happened:
            panel.axvline(event.round, color=palette.GREY, linestyle=":")
    said = [f"{event.caption} in round {event.round}" for event in happened]
    said[_MOST_CAPTIONS:] = ["..."] * (len(said) > _MOST_CAPTIONS)
    sizes = rounds.groupby("round")["n"].first()
    notes = [f"Dotted: {'; '.join(said)}."] if said else []
    if sizes.nunique() > 1:
        notes.append(f"The sample goes from {sizes.iloc[0]:,} to {sizes.iloc[-1]:,} rows.")
    if rounds.groupby("replicate")["round"].max().nunique() > 1:
        notes.append("A replicate that has stopped drops out of the means.")
    if _pooled(rounds) > 1:
        notes.append(f"Lines join means of {_pooled(rounds)} rounds.")
    if notes and (figure := panels[0].get_figure(root=True)):
        text = plain(textwrap.fill(" ".join(notes), characters_across(figure)))
        figure.supxlabel(text, x=0.01, ha="left", fontsize=9)


def _draw_sizes(panel: Axes, rounds: pd.DataFrame) -> None:
    lying = rounds.assign(lie_size=rounds["lie_size"].where(rounds["deviation_rate"] > 0))
    _by_group(panel, lying, "lie_size")
    _positive_axis(panel, "Mean lie, in standard deviations")


def rounds_figure(
    title: str,
    rounds: pd.DataFrame,
    events: Sequence[Event],
    *,
    sizes: bool = False,
    height: float = 4.0,
) -> Figure:
    """Each group's deviation rate and loss and, on request, the size of its lies."""
    figure, panels = chart(title, 1, 2 + sizes, size=(10, height))
    _by_group(panels[0], rounds, "deviation_rate")
    _share_axis(panels[0], "Deviation rate (share lying)")
    _legend(panels[0])
    _by_group(panels[1], rounds, "loss")
    _positive_axis(panels[1], "Mean loss")
    if sizes:
        _draw_sizes(panels[2], rounds)
    _over_rounds(panels, rounds, events)
    return figure


def deviation_figure(result: Run) -> Figure:
    """The run at a glance."""
    growing = result.ending == "escalating"
    figure = rounds_figure(course(result), result.rounds, result.scenario.events, sizes=growing)
    for place, mark in enumerate(result.rest):
        for panel, value in zip(figure.axes, (mark.deviation_rate, mark.loss), strict=False):
            look: dict[str, Any] = {"color": palette.series(place)["color"], "clip_on": False}
            panel.plot(panel.get_xlim()[1], value, "<", markersize=10, scalex=False, **look)
        figure.axes[1].set_title("◀ marks the rest point", loc="right", fontsize=9)
    return figure


def lies_figure(result: Run) -> Figure:
    """The deviation rate split by family, beside the size of lies."""
    rounds = result.rounds
    columns = [name for name in rounds if name.startswith("share_") and rounds[name].any()]
    shares = overall(rounds, columns, rounds["users"]).groupby("round")[columns].mean()
    shares.columns = [name.removeprefix("share_") for name in columns]
    title = f"Most often told: {_explained(shares.sum().idxmax())}" if columns else "Nobody lies"
    figure, (split, sizes) = chart(title, 1, 2, size=(10, 3.8))
    if columns:
        labels = [plain(_explained(name)) for name in shares]
        colours = [palette.lie(name) for name in shares]
        split.stackplot(shares.index, shares.T, labels=labels, colors=colours)
    _share_axis(split, "Share of all users")
    _legend(split)
    _draw_sizes(sizes, rounds)
    _legend(sizes)
    _over_rounds([split, sizes], rounds, result.scenario.events)
    return figure


def gains_figure(result: Run) -> Figure:
    """Regret, the liars' and the honest users' losses, and believed against realised gains."""
    rounds, users = result.rounds, result.rounds["users"]
    gains = overall(rounds, ["believed_gain", "realised_gain"], users)
    believed, realised = (number(gains[f"{name}_gain"].mean()) for name in ("believed", "realised"))
    title = f"On average a user expects to gain {believed} a round by lying, and gains {realised}"
    figure, panels = chart(title, 1, 3, size=(10, 3.8))
    regret, losses, worth = panels
    stake = rounds["stake"].where(rounds["stake"] > 0)
    _by_group(regret, rounds.assign(share=100 * rounds["regret"] / stake), "share")
    for found in result.last.groups:
        tolerance_line(regret, [0], [100 * ratio(found.threshold, found.stake)])
    _positive_axis(regret, "Regret (% of the stake)")
    liars = users * rounds["deviation_rate"]
    for column, weight, label, colour in (
        ("honest_loss", users - liars, "honest users", palette.TRUTH),
        ("liar_loss", liars, "liars", palette.LYING),
    ):
        _line(losses, overall(rounds, [column], weight), column, label=label, color=colour)
    _positive_axis(losses, "Mean loss")
    _line(worth, gains, "realised_gain", label="realised", color=palette.GREY)
    _line(worth, gains, "believed_gain", label="believed", color=palette.BLACK, linestyle="--")
    worth.set(ylabel="Mean gain over the truth, in loss")
    for panel in panels:
        _legend(panel)
    _over_rounds(panels, rounds, result.scenario.events)
    return figure


def statistician_figure(result: Run) -> Figure:
    """λ, the model's size and its estimation error."""
    rounds = result.rounds.drop_duplicates(["replicate", "round"])
    labels = {
        "lambda": "Penalty λ",
        "model_size": "Non-zero coefficients",
        "estimation_error": "Estimation error",
    }
    if rounds["estimation_error"].isna().all():  # the model has no coefficients
        labels = {"squared_error": "Squared error of the predictions"}
    shown = [name for name in labels if rounds[name].notna().any()]
    error = rounds.groupby("round")[shown[-1]].mean()
    title = f"The {labels[shown[-1]].lower()} goes from "
    title += f"{number(error.iloc[0])} to {number(error.iloc[-1])}"
    figure, panels = chart(title, 1, len(shown), size=(10, 3.4))
    for panel, name in zip(panels, shown, strict=True):
        _line(panel, rounds, name, color=palette.BLACK)
        _positive_axis(panel, labels[name])
    _over_rounds(panels, rounds, result.scenario.events)
    return figure
