"""A comparison's three figures, each for one group. A contender looks the same in all of them."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import (
    FuncFormatter,
    LogLocator,
    MaxNLocator,
    NullFormatter,
    PercentFormatter,
)

from strategiclasso.equilibrium.group_verdict import GroupVerdict
from strategiclasso.runtime.arrays import Floats
from strategiclasso.studies.compare.recommendation import Contender
from strategiclasso.studies.compare.study import Comparison
from strategiclasso.views import palette
from strategiclasso.views.compare.tables import label
from strategiclasso.views.figures import chart, legend_below, plain, tolerance_line
from strategiclasso.views.numbers import percent, ratio
from strategiclasso.views.verdict import has_a_zero

_MARKERS = "osD^vPXp<>h"
_DASHES = ("-", "--", "-.", ":")
_OTHERS = {"limited": "Users who can only withhold", "uncertain": "Users who are unsure of β"}
_LONGEST_LABEL = 44
_LOSS, _REGRET = "Truthful loss (squared error)", "Regret (units of loss)"

_Entry = tuple[Contender, GroupVerdict, dict[str, Any]]


def _entries(result: Comparison, group: str) -> list[_Entry]:
    """Each contender, her finding for the group, and her look. A useless model is hollow."""
    entries, colours = [], palette.policies([each.name for each in result.contenders])
    for place, each in enumerate(result.contenders):
        found = next(found for found in each.judgement.groups if found.name == group)
        name, colour = label(result, each), colours[place]
        name = name if len(name) <= _LONGEST_LABEL else f"{name[:20]}…{name[-23:]}"
        look = {
            "label": plain(name if found.useful else f"{name} (not useful)"),
            "color": colour,
            "marker": _MARKERS[place % len(_MARKERS)],
            "markersize": 7,
            "markerfacecolor": colour if found.useful else "white",
        }
        entries.append((each, found, look))
    return entries


def _chart(result: Comparison, group: str, title: str, *grid: int, height: float) -> Any:
    title = title if len(result.scenario.users) == 1 else f"{group}: {title}"
    return chart(title, *grid, size=(9, height + 0.22 * (len(result.contenders) // 3)))


def _logarithmic(panel: Axes, axis: str, values: list[float], zero_below: float = 0.0) -> None:
    """A logarithmic axis with plain numbers, which is linear near 0 if a value is that small."""
    low, high = min(values), max(filter(np.isfinite, values))
    ticks = getattr(panel, f"{axis}axis")
    if high <= 4 * low or high <= zero_below or (low <= 0 and not zero_below):
        return
    if low < zero_below:
        linear = 10 ** np.floor(np.log10(zero_below))
        getattr(panel, f"set_{axis}scale")("symlog", linthresh=linear, linscale=0.5)
        getattr(panel, f"set_{axis}lim")(-0.3 * linear, 1.6 * high)
    else:
        getattr(panel, f"set_{axis}scale")("log")
        ticks.set_major_locator(LogLocator(subs=(1, 2, 5) if high < 30 * low else (1,)))
    ticks.set_major_formatter(FuncFormatter(lambda value, _: f"{value:g}"))
    ticks.set_minor_formatter(NullFormatter())


def _regret_point(panel: Axes, x: float, found: GroupVerdict, look: dict[str, Any]) -> None:
    figures = np.array([found.regret.lower, found.regret.upper, found.gain.mean])
    _bounded_point(panel, x, figures, look)


def _tolerance(panel: Axes, x: list[float], thresholds: list[float], bounds: list[float]) -> None:
    order = np.argsort(x)
    tolerance_line(panel, np.take(x, order), np.take(thresholds, order))
    _logarithmic(panel, "y", bounds + thresholds, min(thresholds) / 10)


def _bounded_point(panel: Axes, x: float, shares: Floats, look: dict[str, Any]) -> None:
    """Two bounds as a bar, and the marker at the gain of the best lie found."""
    lower, upper, gain = shares
    panel.plot([x, x], [lower, upper], "_-", color=look["color"], linewidth=1.5, markersize=6)
    panel.plot(x, np.clip(gain, lower, upper), linestyle="", zorder=3, **look)


def _shares(bounds_and_gain: Sequence[float], whole: float) -> Floats:
    return np.array([100 * ratio(each, whole) for each in bounds_and_gain])


def _removed(panel: Axes, entries: list[_Entry]) -> None:
    for _, found, look in entries:
        figures = found.regret.lower, found.regret.upper, found.gain.mean
        whole = found.truthful_loss.mean if has_a_zero(found) else found.stake
        _bounded_point(panel, found.squared_error.mean, _shares(figures, whole), look)
    of_loss = has_a_zero(entries[0][1])
    panel.set_ylabel("Loss that lies remove (%)" if of_loss else "Regret (% of the stake)")
    panel.set_ylim(bottom=min(0, panel.get_ylim()[0]))


def _after_lying(panel: Axes, entries: list[_Entry]) -> None:
    after = [found.error_after_lying.mean for _, found, _ in entries if found.error_after_lying]
    for (_, found, look), error in zip(entries, after, strict=True):
        panel.plot(found.squared_error.mean, error, linestyle="", **look)
    panel.set_ylabel("Squared error after lying")
    _logarithmic(panel, "y", after)


def _other_users(panel: Axes, entries: list[_Entry], rows: pd.DataFrame) -> None:
    shown = []
    for (_, found, look), row in zip(entries, rows.to_dict("records"), strict=True):
        shares = _shares([row["regret_lower"], row["regret_upper"], row["gain"]], row["stake"])
        _bounded_point(panel, found.squared_error.mean, shares, look)
        shown += [share for share in shares[:2] if np.isfinite(share)]
    panel.set_ylabel("Regret (% of the stake)")
    if shown:
        _logarithmic(panel, "y", shown, 0.1)


def frontier(result: Comparison, group: str) -> Figure:
    """Accuracy against what accuracy does not explain."""
    entries, best = _entries(result, group), result.recommendation
    others = list(result.other_users.groupby("group")) * (group == result.scenario.users[0].name)
    within = sum(found.useful and found.verdict == "equilibrium" for _, found, _ in entries)
    title = f"Certified as a useful equilibrium: {within} of {len(entries)} contenders"
    if climbing := all(c.faces_climbers and f.error_after_lying for c, f, _ in entries):
        title = f"{result.reference.name} errs least once users have lied" if best else title
    figure, panels = _chart(result, group, title, 1, 1 + len(others), height=4.4)
    (_after_lying if climbing else _removed)(panels[0], entries)
    panels[0].set_title("The scenario's users", loc="left", fontsize=11)
    for panel, (name, rows) in zip(panels[1:], others, strict=True):
        _other_users(panel, entries, rows)
        panel.set_title(_OTHERS[str(name)], loc="left", fontsize=11)
    for panel in panels:
        _logarithmic(panel, "x", [found.squared_error.mean for _, found, _ in entries])
        panel.set_xlabel(_LOSS)
    legend_below(figure, panels)
    return figure


def along_lambda(result: Comparison, group: str) -> Figure:
    """Loss above and regret below, with a column for each estimator."""
    entries, curves = _entries(result, group), result.curves[result.curves["group"] == group]
    estimators = list(dict.fromkeys(curves["estimator"]))
    first = curves[curves["estimator"] == estimators[0]]
    best = first["lambda"][first["squared_error"].idxmin()]
    title = f"Of the values shown, λ = {best:.2g} makes {estimators[0]} most accurate"
    figure, panels = _chart(result, group, title, 2, len(estimators), height=6.2)
    above, below = panels[: len(estimators)], panels[len(estimators) :]
    losses, bounds = (
        list(curves["squared_error"]),
        [*curves["regret_lower"], *curves["regret_upper"]],
    )
    for estimator, loss, regret in zip(estimators, above, below, strict=True):
        curve = curves[curves["estimator"] == estimator]
        lam, lower, upper = curve["lambda"], curve["regret_lower"], curve["regret_upper"]
        loss.plot(lam, curve["squared_error"], color=palette.GREY, label="λ held fixed")
        regret.fill_between(lam, lower, upper, color=palette.GREY, alpha=0.25, linewidth=0)
        regret.plot(lam, curve["gain"].clip(lower, upper), color=palette.GREY)
        for each, found, look in entries:
            if each.estimator == estimator and found.lam > 0:
                loss.plot(found.lam, found.squared_error.mean, linestyle="", **look)
                _regret_point(regret, found.lam, found, look)
                losses.append(found.squared_error.mean)
                bounds += [found.regret.lower, found.regret.upper]
        loss.set_title(plain(estimator), loc="left", fontsize=11)
        regret.set_title(plain(estimator), loc="left", fontsize=11)
        loss.set_ylabel(_LOSS)
        regret.set_ylabel(_REGRET)
        loss.sharex(regret)
        regret.set(xscale="log", xlabel="λ")
        regret.xaxis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:g}"))
        regret.xaxis.set_minor_formatter(NullFormatter())
    for loss, regret in zip(above[1:], below[1:], strict=True):
        loss.sharey(above[0])
        regret.sharey(below[0])
    for estimator, loss, regret in zip(estimators, above, below, strict=True):
        curve = curves[curves["estimator"] == estimator]
        _logarithmic(loss, "y", losses)
        _tolerance(regret, list(curve["lambda"]), list(curve["threshold"]), bounds)
    legend_below(figure, panels)
    return figure


def deviations(result: Comparison, group: str) -> Figure:
    """The deviation rate over rounds, as a mean over replicates, with a line a contender."""
    entries, rounds = _entries(result, group), result.rounds[result.rounds["group"] == group]
    last = sorted((result.deviation_rate(each.name, group), each.name) for each, _, _ in entries)
    (least, fewest), (most, many) = last[0], last[-1]
    title = f"In the last round {percent(least)} of users lie"
    if percent(least) != percent(most):
        title += f" under {fewest}, and {percent(most)} under {many}"
    figure, (panel,) = _chart(result, group, title, height=4.6)
    for place, (each, _, look) in enumerate(entries):
        own = rounds[rounds["policy"] == each.name].groupby("round")["deviation_rate"].mean()
        every = min(max(len(own) // 4, len(entries)), len(own))  # lines that coincide take turns
        marked = (place * every // len(entries), every)
        panel.plot(own, linestyle=_DASHES[place % len(_DASHES)], markevery=marked, **look)
    panel.set(xlabel="Round", ylabel="Deviation rate (share of users who lie)", ylim=(-0.03, 1.03))
    panel.xaxis.set_major_locator(MaxNLocator(integer=True))
    panel.yaxis.set_major_formatter(PercentFormatter(1))
    legend_below(figure, [panel])
    return figure
