"""The plays over rounds: for ECharts on the page, and for matplotlib as a download."""

import functools
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from strategiclasso.views import exports, palette
from strategiclasso.views.dashboard.form import players
from strategiclasso.views.dashboard.play import Play, Snapshot, labels
from strategiclasso.views.figures import chart, legend_below, plain

MEASURES = {
    "Lying": "Users who lie (%)",
    "Loss": "Mean loss",
    "Regret": "Regret (% of the stake)",
    "Lie size": "Mean lie (standard deviations)",
}
_TEXT = {"fontSize": 15, "color": palette.BLACK}


def series(play: Play, measure: str) -> pd.Series:
    """A measure by round, among the users who are free to lie."""
    if play.snapshot is None:
        return pd.Series(dtype=float)
    return _series(play.snapshot, tuple(g.name for g in players(play.scenario).values()), measure)


@functools.lru_cache(maxsize=64)  # the page is drawn several times a second
def _series(snapshot: Snapshot, groups: tuple[str, ...], measure: str) -> pd.Series:
    rounds = snapshot.rounds[snapshot.rounds["group"].isin(groups)]
    values = {
        "Lying": 100 * rounds["deviation_rate"],
        "Loss": rounds["loss"],
        "Regret": 100 * rounds["regret"] / rounds["stake"].where(rounds["stake"] > 0),
        "Lie size": rounds["lie_size"],
    }[measure]
    weights = rounds["users"] * (rounds["deviation_rate"] if measure == "Lie size" else 1)
    total, weight = (np.bincount(rounds["round"], each) for each in (values * weights, weights))
    return pd.Series(total) / pd.Series(weight).where(weight > 0)


def _points(values: pd.Series) -> list[list[float | None]]:
    return exports.finite([[int(at), float(f"{value:.4g}")] for at, value in values.items()])


def _axes(across: str, up: str) -> dict[str, Any]:
    shared = {"type": "value", "axisLabel": _TEXT, "axisLine": {"onZero": False}}
    middle = {"nameLocation": "middle", "nameGap": 28, "nameTextStyle": _TEXT, "minInterval": 1}
    return {
        "animation": False,
        # Rich text is drawn on the canvas, so a name is never read as HTML.
        "tooltip": {"trigger": "axis", "renderMode": "richText", "confine": True},
        "grid": {"left": 8, "right": 20, "top": 40, "bottom": 34, "containLabel": True},
        "title": {"text": up, "textStyle": _TEXT},
        "xAxis": shared | middle | {"name": across, "splitLine": {"show": False}},
        "yAxis": shared,
    }


def rounds_chart(plays: Sequence[Play], current: Sequence[Play], measure: str) -> dict[str, Any]:
    """A line for each play. Earlier ones are dashed, and events are dotted."""
    option = _axes("Round", MEASURES[measure])
    option["xAxis"] |= {"min": 0, "max": max((p.scenario.rounds - 1 for p in plays), default=10)}
    option["yAxis"] |= {"min": 0, "max": 100} if measure == "Lying" else {}
    option["grid"]["bottom"] = 70
    option["dataZoom"] = [
        {"type": "inside", "filterMode": "none", "zoomOnMouseWheel": "ctrl"},
        {"type": "slider", "filterMode": "none", "height": 22, "bottom": 8, "showDetail": False},
    ]
    option["series"] = [
        {
            "name": label,
            "type": "line",
            "data": _points(series(play, measure)),
            "color": play.colour,
            "showSymbol": play.played < 3,
            "symbolSize": 9,
            "lineStyle": {"width": 3, "type": "solid" if play in current else "dashed"},
            "markLine": {
                "silent": True,
                "symbol": "none",
                "label": {"show": False},
                "lineStyle": {"type": "dotted", "color": palette.GREY, "width": 2},
                "data": [{"xAxis": event.round} for event in play.scenario.events],
            },
        }
        for play, label in zip(plays, labels(plays), strict=True)
    ]
    return option


def coefficients_chart(snapshot: Snapshot) -> dict[str, Any]:
    """β̂ beside β, both per standard deviation of their attributes."""
    world, places = snapshot.game.world, np.arange(1, len(snapshot.coef) + 1)
    option = _axes(
        "Attribute", f"{np.count_nonzero(snapshot.coef)} of {world.p} coefficients are in use"
    )
    option["legend"] = {"right": 0, "top": 22, "textStyle": _TEXT}
    option["grid"]["top"] = 60
    option["xAxis"] |= {"min": 0, "max": world.p + 1}
    option["series"] = [
        {"name": name, "type": "scatter", "color": colour, "symbolSize": size}
        | {"data": _points(pd.Series(values * world.scale, places))}
        for name, values, colour, size in (
            ("true β", world.beta, palette.TRUTH, 12),
            ("fitted β", snapshot.coef, palette.BLACK, 6),
        )
    ]
    return option


def rounds_figure(plays: Sequence[Play], measure: str) -> Figure:
    """The page's chart, for a slide."""
    figure, (panel,) = chart(f"{MEASURES[measure]} over the rounds")
    for play, label in zip(plays, labels(plays), strict=True):
        marker = "o" if play.played < 3 else ""
        panel.plot(series(play, measure), color=play.colour, marker=marker, label=plain(label))
        for event in play.scenario.events:
            panel.axvline(event.round, color=palette.GREY, linestyle=":")
    panel.set(xlabel="Round", ylabel=MEASURES[measure])
    panel.xaxis.set_major_locator(MaxNLocator(integer=True))
    legend_below(figure, [panel])
    return figure


def rounds_table(plays: Sequence[Play]) -> str:
    """The rounds of every play as a CSV file, with `run`'s columns after `play`."""
    named = zip(labels(plays), plays, strict=True)
    tables = {label: play.snapshot.rounds for label, play in named if play.snapshot}
    return exports.csv(pd.concat(tables, names=["play"]).reset_index("play"))
