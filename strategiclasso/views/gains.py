"""The figure of a verdict: each family's gain and the regret, against the tolerance."""

from matplotlib.figure import Figure

from strategiclasso.equilibrium.verdict import GameVerdict
from strategiclasso.views import palette
from strategiclasso.views.figures import bounds_line, chart, plain
from strategiclasso.views.verdict import lie_title

_FINDINGS = {
    "not_equilibrium": "Lying pays: regret is above the tolerance",
    "equilibrium": "No lie pays more than the tolerance",
    "undecided": "Undecided: the fits cannot yet place regret on one side of the tolerance",
}


def gains_figure(judgement: GameVerdict) -> Figure:
    """A panel for each group."""
    groups = judgement.groups
    height = 0.6 + sum(1.1 + 0.3 * (len(group.lies) + 1) for group in groups)
    title = _FINDINGS[judgement.verdict]
    if judgement.verdict == "undecided" and judgement.doubts:
        title = "Undecided: these bounds cannot support a certificate"
    figure, panels = chart(title, len(groups), size=(8, height))
    for panel, group in zip(panels, groups, strict=True):
        for row, (name, gain) in enumerate(group.lies.items()):
            panel.barh(row, gain.mean, 0.6, xerr=gain.margin(), color=palette.lie(name), capsize=3)
        bounds, row = [group.regret.lower, group.regret.upper], len(group.lies)
        bounds_line(panel, bounds, row, palette.BLACK, max(group.threshold, group.gain.mean))
        panel.axvline(group.threshold, color=palette.GREY, linestyle="--", label="tolerance")
        names = [plain(lie_title(name)) for name in group.lies]
        panel.set_yticks(range(row + 1), [*names, "regret (bounds)"])
        panel.set(ylim=(row + 0.6, -0.6), xlabel="Mean gain in units of loss, with 95% intervals")
        panel.set_title(plain(group.name), loc="left", fontsize=11)
        panel.legend(frameon=False, loc="lower right", bbox_to_anchor=(1, 0.97), borderpad=0)
    return figure
