"""The figure of `solve`."""

import numpy as np
from matplotlib.figure import Figure

from strategiclasso.studies.solve.study import Solution
from strategiclasso.views import palette
from strategiclasso.views.figures import chart, plain
from strategiclasso.views.numbers import number
from strategiclasso.views.solve.parties import losses_by_party


def losses_figure(result: Solution) -> Figure:
    """Each party's loss at rest, beside its loss in a world where all are honest."""
    if not (rows := losses_by_party(result)):
        figure, (panel,) = chart("No rest point was found, so nobody's loss settles", size=(8, 0.6))
        panel.remove()
        return figure
    names, at_rest, honest = zip(*rows, strict=True)
    title = f"Lying takes the statistician's squared error from {number(honest[-1])} to "
    figure, (panel,) = chart(title + number(at_rest[-1]), size=(8, 1.6 + 0.6 * len(rows)))
    places = np.arange(len(rows))
    panel.barh(places - 0.19, honest, 0.36, color=palette.TRUTH, label="if all were honest")
    panel.barh(places + 0.19, at_rest, 0.36, color=palette.LYING, label="at the rest point")
    panel.set_yticks(places, [plain(f"{name:.40}") for name in names])
    panel.set(ylim=(len(rows) - 0.4, -0.6), xlabel="Mean loss, with the cost of lying")
    figure.legend(frameon=False, loc="outside lower right", ncols=2)
    return figure
