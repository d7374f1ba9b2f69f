"""The figure of the fitted coefficients against the true ones."""

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from strategiclasso.runtime.arrays import Floats
from strategiclasso.views import palette
from strategiclasso.views.figures import chart, plain
from strategiclasso.world import World

_MOST_NAMED, _LONGEST_NAME = 12, 14


def coefficients_figure(world: World, coef: Floats) -> Figure:
    """β̂ beside β, both per standard deviation of their attributes."""
    title = f"This round's model uses {np.count_nonzero(coef)} of {world.p} coefficients"
    figure, (panel,) = chart(title, size=(10, 2.3))
    places = np.arange(1, world.p + 1)
    fitted, true = coef * world.scale, world.beta * world.scale
    panel.axhline(0, color=palette.GREY, linewidth=0.8)
    panel.vlines(places, true, fitted, color=palette.GREY)
    panel.plot(places, true, "o", color=palette.TRUTH, fillstyle="none", ms=9, label="true, β")
    panel.plot(places, fitted, "o", color=palette.BLACK, ms=4, label="fitted, β̂")
    panel.set(xlabel="Attribute", ylabel="Effect of one\nstandard deviation")
    panel.set_xlim(0.4, world.p + 0.6)
    panel.margins(y=0.12)
    panel.xaxis.set_major_locator(MaxNLocator(integer=True, steps=[1, 2, 5, 10]))
    if len(world.fields) <= _MOST_NAMED:
        middles = [places[field.columns].mean() for field in world.fields]
        panel.set_xticks(middles, [plain(field.name[:_LONGEST_NAME]) for field in world.fields])
    panel.legend(frameon=False, loc="center left", bbox_to_anchor=(1, 0.5))
    return figure
