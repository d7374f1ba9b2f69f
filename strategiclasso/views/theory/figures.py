"""The figures of `theory`. Each takes the result and the finding that is its title."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from strategiclasso.studies.theory.study import Theory
from strategiclasso.views import palette
from strategiclasso.views.figures import chart, legend_below, plain, tolerance_line
from strategiclasso.views.theory import findings
from strategiclasso.views.theory.axes import log_x, log_y

_SIZE = (9, 5)
_MARGIN = 2.0  # standard errors in a 95% interval, near enough for a figure
_REGRET = ("gain", "regret_lower", "regret_upper")


def along_n(result: Theory, title: str) -> Figure:
    """Regret as a share of the stake, a line a policy."""
    table = result.tables["n"]
    figure, (panel,) = chart(title, size=_SIZE)
    shown: list[float] = []
    for policy, rows in table.groupby("policy", sort=False):
        gain, lower, upper = (100 * findings.over_stake(rows, column) for column in _REGRET)
        style: dict[str, Any] = {"color": _colour(table, policy)}
        panel.plot(rows["n"], gain.where(gain > 0), marker="o", label=plain(policy), **style)
        panel.fill_between(rows["n"], lower, upper, color=style["color"], alpha=0.2)
        tolerance_line(panel, rows["n"], allowed := 100 * findings.over_stake(rows, "threshold"))
        shown += [*gain, *upper, *allowed]
    log_x(panel, table["n"], "Rows in the sample, n")
    log_y(panel, shown, "Regret, as a share of the stake", "%")
    legend_below(figure, [panel])
    return figure


def along_lambda(result: Theory, title: str) -> Figure:
    """Each family's gain, the paper's mechanism and the truthful loss."""
    table = result.tables["lambda"]
    figure, (panel,) = chart(title, size=_SIZE)
    lam, shown = table["lambda"], [*table["truthful_loss"]]
    panel.plot(lam, shown, color=palette.TRUTH, linewidth=5, alpha=0.4, label="truthful loss")
    lines = {name: (palette.lie(name), "o-") for name in findings.family_names(result)}
    for name, (colour, line) in (lines | {"zero_irrelevant": (palette.BLACK, "s--")}).items():
        gain, margin = table[f"{name}_gain"], _MARGIN * table[f"{name}_gain_se"]
        label = plain(f"gain by {name}")
        panel.errorbar(lam, gain.where(gain > 0), margin, fmt=line, color=colour, label=label)
        shown += [*gain]
    log_x(panel, lam, "The penalty λ")
    log_y(panel, shown, "Mean squared error")
    legend_below(figure, [panel])
    return figure


def split(result: Theory, title: str) -> Figure:
    """A panel for each lie, on its own scale."""
    table = result.tables["split"]
    figure, panels = chart(title, len(table), size=(9, 1.2 + 1.15 * len(table)))
    terms = {"square": "square (4)", "cross": "cross terms (5) + (6)", "extra_loss": "their sum"}
    for panel, (_, row) in zip(panels, table.iterrows(), strict=True):
        values = np.array([row[term] for term in terms])
        margins = [_MARGIN * row[f"{term}_se"] for term in terms]
        colours = [palette.GREY, palette.GREY, palette.LYING if values[-1] < 0 else palette.TRUTH]
        panel.barh(list(terms.values()), values, xerr=margins, color=colours)
        reach = 1.1 * np.max(np.abs(values) + margins) or 1.0
        panel.set(xlim=(-reach, reach), ylim=(2.6, -0.6))
        panel.axvline(0, color=palette.BLACK, linewidth=0.8)
        panel.set_title(plain(row["lie"]), loc="left", fontsize=10)
    panels[-1].set_xlabel("Added mean squared error, each lie on its own scale; below 0 it pays")
    return figure


def moments(result: Theory, title: str) -> Figure:
    """The error against its rate, then each theorem's moment over its rate."""
    table = result.tables["moments"]
    figure, (errors, *ratios) = chart(title, 1, 3, size=(10, 4.6))
    for policy, own in table.groupby("policy", sort=False):
        for width, (k, rows) in enumerate(own.groupby("k"), 1):
            style: dict[str, Any] = {
                "color": _colour(table, policy),
                "linewidth": 2.4 * width / own["k"].nunique(),
            }
            label = plain(f"{policy}, k = {k}")
            errors.plot(rows["n"], rows["error"], marker=".", label=label, **style)
            for panel, column in zip(ratios, ("error", "size"), strict=True):
                margin = _MARGIN * rows[f"{column}_se"] / rows[f"{column}_rate"]
                share = findings.over_rate(rows, column)
                panel.errorbar(rows["n"], share, margin, marker=".", **style)
    log_y(errors, table["error"], r"Error: $(E\,\|\hat\beta - \beta\|_1^k)^{1/k}$")
    ratios[0].set(title="Theorem 1", ylabel="Error / (s0 λ)", ylim=(0, None))
    ratios[1].axhline(np.sqrt(result.s0), color=palette.GREY, linestyle=":")
    across = ratios[1].get_yaxis_transform()
    ratios[1].text(0.02, np.sqrt(result.s0), "size = s0", transform=across, va="bottom")
    ratios[1].margins(y=0.1)
    ratios[1].set(title="Theorem 2", ylim=(0, None))
    ratios[1].set_ylabel(r"Size: $(E\,\|\hat\beta\|_1^k)^{1/k}$ / √s0")
    for panel in (errors, *ratios):
        log_x(panel, table["n"], "Rows in the sample, n")
    legend_below(figure, [errors])
    return figure


def conditions(result: Theory, title: str) -> Figure:
    """A panel for each policy: its λ, the bound (7) that it implies, and the consistency rate."""
    table = result.tables["conditions"]
    policies = table.groupby("policy", sort=False)
    columns = min(len(policies), 3)
    lines = -(-len(policies) // columns)
    figure, panels = chart(title, lines, columns, size=(10, 1.6 + 3 * lines))
    for panel, (policy, rows) in zip(panels, policies, strict=False):
        n, least = rows["n"], rows["eq7_upper"]
        panel.plot(n, rows["lambda"], "o-", color=palette.BLACK, label="the policy's mean λ")
        panel.plot(n, rows["ceiling"], "_--", color=palette.TRUTH, label="consistency rate × C")
        panel.plot(n, least, "_-", color=palette.LYING, label="bound (7), shaded over its interval")
        panel.fill_between(n, rows["eq7_lower"], least, color=palette.LYING, alpha=0.15)
        panel.set_title(plain(policy), fontsize=11)
        log_x(panel, n, "Rows in the sample, n")
        log_y(panel, table[["lambda", "ceiling", "eq7_upper"]].to_numpy(), "The penalty λ")
    for panel in panels[len(policies) :]:
        panel.remove()
    legend_below(figure, [panels[0]])
    return figure


def across_worlds(result: Theory, title: str) -> Figure:
    """Regret as a share of the stake, world by world."""
    table = result.tables["worlds"]
    figure, (panel,) = chart(title, size=(9, 4.5))
    policies, shown = table.groupby("policy", sort=False), []
    for place, (policy, rows) in enumerate(policies):
        gain, lower, upper = (100 * findings.over_stake(rows, column) for column in _REGRET)
        at = np.arange(len(rows)) + 0.5 * ((place + 0.5) / len(policies) - 0.5)
        colour = _colour(table, policy)
        panel.plot(at, gain.where(gain > 0), "o", color=colour, label=plain(policy))
        panel.vlines(at, lower, upper, color=colour)
        tolerance_line(panel, at, allowed := 100 * findings.over_stake(rows, "threshold"))
        shown += [*gain, *upper, *allowed]
    worlds = table["world"].unique()
    panel.set_xticks(range(len(worlds)), worlds)
    panel.set(xlabel="World", xlim=(-0.5, len(worlds) - 0.5))
    log_y(panel, shown, "Regret, as a share of the stake", "%")
    legend_below(figure, [panel])
    return figure


def worst(result: Theory, title: str) -> Figure:
    """The search's gains against the effects' size, a line for each number of effects."""
    table, confirmed = result.tables["search"], result.tables["worst"].iloc[0]
    figure, (panel,) = chart(title, size=_SIZE)
    for place, (nonzero, rows) in enumerate(table.groupby("nonzero")):
        margin = 100 * _MARGIN * findings.over_stake(rows, "gain_se")
        style: dict[str, Any] = palette.series(place) | {
            "marker": ".",
            "label": f"s0 = {nonzero:,}",
        }
        panel.errorbar(rows["effect"], 100 * rows["share"], margin, **style)
        tolerance_line(panel, rows["effect"], 100 * findings.over_stake(rows, "threshold"))
    star: dict[str, Any] = {
        "color": palette.LYING,
        "markersize": 15,
        "zorder": 5,
        "label": "confirmed",
    }
    panel.plot(confirmed["effect"], 100 * confirmed["share"], "*", **star)
    log_x(panel, table["effect"], "The size of each non-zero coefficient")
    label = "The best lie's gain, as a share of the stake"
    panel.yaxis.set_major_formatter(PercentFormatter())
    panel.set_ylabel(label)
    if table["share"].max() > 2:  # tiny effects under a small λ: noise dwarfs the stake
        shown = [*table["share"], *findings.over_stake(table, "threshold")]
        log_y(panel, 100 * np.array(shown), label, "%")
    legend_below(figure, [panel])
    return figure


def _colour(table: pd.DataFrame, policy: str) -> str:
    names = list(table["policy"].unique())
    return palette.policies(names)[names.index(policy)]
