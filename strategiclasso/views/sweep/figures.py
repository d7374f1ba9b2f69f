"""A sweep's figures: the phase diagram of two keys, and regret along one."""

import math
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import LinearSegmentedColormap, LogNorm, to_rgba
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch, Rectangle
from matplotlib.ticker import FuncFormatter, NullLocator

from strategiclasso.studies.sweep.grid import Label
from strategiclasso.studies.sweep.study import FAILED
from strategiclasso.views import palette
from strategiclasso.views.figures import (
    characters_across,
    chart,
    legend_below,
    plain,
    tolerance_line,
)
from strategiclasso.views.numbers import percent, span
from strategiclasso.views.sweep.summary import Summary, shown

MOST_PANELS, MOST_CURVES = 12, 8

_MOST_TICKS, _LONGEST_LABEL = 12, 28
_MOST_WRITTEN = 10  # cells each way in which the bounds can still be read
_UNDECIDED = "#D4D4D4"
_SHADES = LinearSegmentedColormap.from_list(
    "regret", [(0, palette.TRUTH), (0.5, "#B9DAED"), (0.5, "#F8D2B4"), (1, palette.LYING)]
)
_CHARACTERS_A_CELL = 11
_TOLERANCES = LogNorm(0.01, 100)
_MARKERS = {"not_equilibrium": "^", "equilibrium": "o", "undecided": "s"}


def _label(text: str) -> str:
    return plain(text if len(text) <= _LONGEST_LABEL else text[: _LONGEST_LABEL - 1] + "…")


def _ordered(summary: Summary, key: str) -> list[Label]:
    values = summary.sweep.vary[key]
    return sorted(values) if summary.numeric(key) else list(values)


def _ticks(axis: Any, values: list[Label], places: Any) -> None:
    step = math.ceil(len(values) / _MOST_TICKS)
    labels = [_label(f"{x:.3g}" if isinstance(x, float) else shown(x)) for x in values[::step]]
    room = 40 if axis.figure.get_figwidth() > 4 else 28
    crowded = axis.axis_name == "x" and len(labels) * max(map(len, labels)) > room
    slant = {"rotation": 30, "ha": "right", "rotation_mode": "anchor"} if crowded else {}
    axis.set_ticks(places[::step], labels, **slant)
    axis.set_minor_locator(NullLocator())


def _panels(
    summary: Summary, size: tuple[float, float]
) -> tuple[Figure, list[tuple[Axes, pd.DataFrame]]]:
    """A panel, with its points, for each group and each value of the keys that have no axis."""
    keys = [key for key in summary.down if key != summary.along]
    parts = list(summary.points.groupby(["group", *keys], sort=False))
    groups = summary.groups
    parts.sort(key=lambda part: groups.index(part[0][0]))
    title = summary.finding + f" (the first {MOST_PANELS} of {len(parts):,} panels)" * (
        len(parts) > MOST_PANELS
    )
    parts = parts[:MOST_PANELS]
    columns = 1 if len(parts) == 1 else 2 if len(parts) in (2, 4) or size[0] > 6 else 3
    rows = math.ceil(len(parts) / columns)
    whole = max(columns * size[0] + 1.5, 8), rows * size[1] + 1
    figure, panels = chart(title, rows, columns, size=whole)
    for spare in panels[len(parts) :]:
        spare.remove()
    for panel, ((group, *values), _) in zip(panels, parts, strict=False):
        names = [group] * (len(groups) > 1) + list(map(summary.setting, keys, values, strict=True))
        panel.set_title(", ".join(map(_label, names)), loc="left", fontsize=11)
        panel.set_xlabel(plain(summary.name(summary.along)))
    return figure, [(panel, points) for panel, (_, points) in zip(panels, parts, strict=False)]


def _shade(point: dict[str, Any]) -> tuple[float, ...]:
    """By the bound that is nearer the tolerance, and always on the verdict's side of it."""
    if point["verdict"] in (FAILED, "undecided"):
        return to_rgba("white" if point["verdict"] == FAILED else _UNDECIDED)
    if point["verdict"] == "equilibrium":
        times = np.clip(np.nan_to_num(point["upper"] / point["allowed"]), 0.01, 0.95)
    else:
        times = np.clip(np.nan_to_num(point["lower"] / point["allowed"]), 1.05, 100)
    return _SHADES(_TOLERANCES(times))


def _bounds(point: dict[str, Any]) -> str:
    if point["verdict"] == FAILED:
        return FAILED
    return span(percent(point["lower"]), percent(point["upper"])).replace("to ", "to\n")


def phase_diagram(summary: Summary) -> Figure:
    """The verdict and the regret over two keys."""
    along, across = summary.along, str(summary.across)
    xs, ys = _ordered(summary, along), _ordered(summary, across)
    written = max(len(xs), len(ys)) <= _MOST_WRITTEN
    size = (1.5 + 0.8 * len(xs), 1.3 + 0.55 * len(ys)) if written else (6.5, 4.5)
    figure, panels = _panels(summary, size)
    written = written and characters_across(figure) >= _CHARACTERS_A_CELL * len(xs)
    columns, rows = ({value: at for at, value in enumerate(values)} for values in (xs, ys))
    for panel, points in panels:
        image = np.ones((len(ys), len(xs), 4))
        for point in points.to_dict("records"):
            x, y = columns[point[along]], rows[point[across]]
            image[y, x] = shade = _shade(point)
            if point["useless"]:
                hatch: dict[str, Any] = {"hatch": "///", "edgecolor": "white", "linewidth": 0}
                panel.add_patch(Rectangle((x - 0.5, y - 0.5), 1, 1, fill=False, **hatch))
            if written:
                ink = "white" if np.dot(shade[:3], [0.3, 0.6, 0.1]) < 0.5 else palette.BLACK
                ground = {"facecolor": shade, "linewidth": 0, "pad": 1}
                panel.text(
                    x, y, _bounds(point), c=ink, size=8, ha="center", va="center", bbox=ground
                )
        edges = np.arange(len(xs) + 1) - 0.5, np.arange(len(ys) + 1) - 0.5
        panel.grid(False)
        panel.pcolormesh(*edges, image, edgecolors="white" if written else "none", zorder=0)
        _ticks(panel.xaxis, xs, range(len(xs)))
        _ticks(panel.yaxis, ys, range(len(ys)))
        panel.set_ylabel(plain(summary.name(across)))
        panel.yaxis.set_inverted(not summary.numeric(across))
        panel.spines[:].set_visible(False)
    scale = ScalarMappable(_TOLERANCES, _SHADES)
    bar = figure.colorbar(scale, ax=[panel for panel, _ in panels], label="Regret / tolerance")
    bar.set_ticks([0.01, 0.1, 1, 10, 100], labels=["≤ 0.01", "0.1", "1", "10", "≥ 100"])
    keys = [
        Patch(color=palette.TRUTH, label="equilibrium"),
        Patch(color=palette.LYING, label="lying pays"),
        Patch(color=_UNDECIDED, label="undecided"),
    ]
    if summary.points["useless"].any():
        look = {"facecolor": palette.GREY, "edgecolor": "white", "hatch": "///"}
        keys.append(Patch(label="no useful model", **look))  # type: ignore[arg-type]
    title = "Cells show 95% bounds on regret, as a share of the stake" if written else None
    legend_below(figure, keys, title)
    return figure


def _places(summary: Summary, panel: Axes) -> dict[Label, float]:
    """Set up the horizontal axis, and give each value's place on it."""
    values: list[Any] = _ordered(summary, summary.along)
    places = values if summary.numeric(summary.along) else list(range(len(values)))
    steps = np.diff(places)
    if len(steps) > 1 and places[0] > 0 and steps[-1] > 1.5 * steps[0]:
        panel.set_xscale("log")
    if len(values) <= _MOST_TICKS or not summary.numeric(summary.along):
        _ticks(panel.xaxis, values, places)
    return dict(zip(values, places, strict=True))


def _curve(panel: Axes, x: pd.Series, points: pd.DataFrame, look: dict[str, Any]) -> None:
    middle, colour = (points["lower"] + points["upper"]) / 2, look["color"]
    panel.plot(x, middle, linewidth=1, **look)
    panel.vlines(x, points["lower"], points["upper"], color=colour, linewidth=2)
    for verdict, marker in _MARKERS.items():
        at = points["verdict"] == verdict
        fill = ["white" if useless else colour for useless in points["useless"][at]]
        panel.scatter(
            x[at], middle[at], 36, fill or None, marker=marker, edgecolors=colour, zorder=3
        )


def _looks(summary: Summary, values: list[Any]) -> list[dict[str, str]]:
    """A policy has the colour that it has everywhere."""
    if summary.across in ("statistician.policy", "statistician.estimator"):
        return [{"color": colour, "linestyle": "-"} for colour in palette.policies(values)]
    return [palette.series(place) for place in range(len(values))]


def regret_curves(summary: Summary) -> Figure:
    """Regret along one key, with a curve for each value of the key across."""
    along, across, joined = summary.along, summary.across, summary.numeric(summary.along)
    values: list[Any] = _ordered(summary, across) if across else [None]
    values = values[:: math.ceil(len(values) / MOST_CURVES)]
    figure, panels = _panels(summary, (4.5, 3.4))
    allowed = summary.points["allowed"].fillna(0.01)  # a share of no stake has no place
    least = allowed.min() / 10
    linear = 10 ** math.floor(math.log10(least))  # the scale is logarithmic above this
    for panel, points in panels:
        places = _places(summary, panel)
        for place, value in enumerate(values):
            curve = points[points[across] == value] if across else points
            curve = curve.assign(x=curve[along].map(places)).sort_values("x")
            look = _looks(summary, values)[place] | ({} if joined else {"linestyle": "none"})
            apart = 0 if joined else (place - (len(values) - 1) / 2) * 0.5 / len(values)
            _curve(panel, curve["x"] + apart, curve, look)
            tolerance_line(panel, curve["x"] + apart, curve["allowed"], label=None)
        if not joined:
            panel.set_xlim(-0.5, len(places) - 0.5)
        panel.set_yscale("symlog", linthresh=linear, linscale=0.5)
        panel.set_ylim(-linear / 5, 2 * max(allowed.max(), summary.points["upper"].max()))
        panel.yaxis.set_major_formatter(FuncFormatter(lambda share, _: f"{100 * share:g}%"))
        panel.set_ylabel("Regret / stake, with 95% bounds")
    legend_below(figure, _legend(summary, values))
    return figure


def _legend(summary: Summary, values: list[Any]) -> list[Line2D]:
    def key(label: str, **look: Any) -> Line2D:
        look = {"color": palette.GREY, "linestyle": ""} | look
        return Line2D([], [], label=label, **look)

    keys = [
        key(_label(summary.setting(summary.across, value)), **_looks(summary, values)[place])
        for place, value in enumerate(values)
        if summary.across
    ]
    keys.append(key("tolerance", linestyle="--"))
    for verdict, marker in _MARKERS.items():
        if (summary.points["verdict"] == verdict).any():
            keys.append(key(verdict.replace("not_equilibrium", "lying pays"), marker=marker))
    if summary.points["useless"].any():
        keys.append(key("hollow: no useful model", marker="o", markerfacecolor="white"))
    return keys
