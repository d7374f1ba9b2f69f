"""The figure of a search for thresholds: regret along the key, or a phase diagram."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, LogLocator, NullFormatter

from strategiclasso.studies.sweep.find import Thresholds
from strategiclasso.views import palette
from strategiclasso.views.figures import below, chart, plain, tolerance_line
from strategiclasso.views.find.ranges import key_name, ranges
from strategiclasso.views.sweep.summary import shown

_MARKERS = {"equilibrium": "o", "undecided": "s", "not_equilibrium": "^"}


def _tried(result: Thresholds) -> pd.DataFrame:
    """A row for each value: its worst group, with regret in tolerances."""
    table = result.table
    ratios = {end: table[f"regret_{end}"] / table["threshold"] for end in ("lower", "upper")}
    useless = table["uninformative"] | table["worse_than_constant"]
    worst = table.assign(**ratios, useless=useless).sort_values(["lower", "upper"])
    return worst.drop_duplicates([*result.vary, result.key], keep="last").sort_values(result.key)


def _markers(panel: Axes, x: pd.Series, y: pd.Series, tried: pd.DataFrame) -> None:
    for verdict, marker in _MARKERS.items():
        for useless in (False, True):
            if (at := (tried["verdict"] == verdict) & (tried["useless"] == useless)).any():
                colour, name = palette.VERDICTS[verdict], palette.VERDICT_NAMES[verdict]
                look = {"color": colour, "markerfacecolor": "white" if useless else colour}
                label = name + ", no useful model" * useless
                panel.plot(x[at], y[at], marker, markersize=5, label=label, **look)  # type: ignore[arg-type]


def _along(result: Thresholds, panel: Axes, tried: pd.DataFrame) -> None:
    x, lower = tried[result.key], tried["lower"]
    panel.fill_between(x, lower, tried["upper"], color=palette.GREY, alpha=0.3, linewidth=0)
    _markers(panel, x, np.minimum((lower + tried["upper"]) / 2, 2 * lower + 1), tried)
    tolerance_line(panel, [0], [1])
    for each in ranges(result)[()]:
        panel.axvspan(each.start[0], each.stop[0], color=palette.TRUTH, alpha=0.12, linewidth=0)
    panel.set_yscale("symlog", linthresh=0.1)
    panel.yaxis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:g}"))
    panel.set(ylabel="Regret / tolerance, with 95% bounds", ylim=(0, None))


def _phases(result: Thresholds, panel: Axes, tried: pd.DataFrame) -> None:
    """A row for each point of `vary`, with the boundary joined up where one number varies."""
    found = ranges(result)
    rows = {point: row for row, point in enumerate(found)}
    for point, own in found.items():
        for each in own:
            width = each.stop[0] - each.start[0]
            panel.barh(rows[point], width, 1, each.start[0], color=palette.TRUTH, alpha=0.18)
    points = tried[list(result.vary)].itertuples(index=False, name=None)
    _markers(panel, tried[result.key], pd.Series(map(rows.get, points), tried.index), tried)
    if len(result.vary) == 1 and not any(isinstance(point[0], str) for point in found):
        for side, end in enumerate((result.low, result.high)):
            edge = np.array([own[0][side][0] if own else np.nan for own in found.values()])
            if (edge[np.isfinite(edge)] != end).any():
                panel.plot(edge, range(len(edge)), color=palette.BLACK, label="boundary")
    panel.set_yticks(range(len(rows)), [plain(f"{', '.join(map(shown, p)):.40}") for p in rows])
    panel.set_ylabel(plain(", ".join(key_name(result, key) for key in result.vary)))


def boundary(result: Thresholds) -> Figure:
    """Where truth is an equilibrium, along the key that was searched."""
    name, found = key_name(result, result.key), ranges(result)
    title = f"Truth is an equilibrium where {name} is shaded"
    if not any(found.values()):
        title = f"No {name} was found at which truth is an equilibrium"
    height = min(2.2 + 0.4 * len(found), 12) if result.vary else 4.2
    figure, (panel,) = chart(title, size=(8, height))
    panel.set(xscale="log" if result.low > 0 else "linear", xlabel=plain(name))
    (_phases if result.vary else _along)(result, panel, _tried(result))
    if 0 < result.high / 100 < result.low:
        panel.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
    panel.xaxis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:,g}"))
    panel.xaxis.set_minor_formatter(NullFormatter())
    keys = dict(zip(*panel.get_legend_handles_labels()[::-1], strict=True))
    figure.legend(keys.values(), keys, **below(figure, list(keys)))
    return figure
