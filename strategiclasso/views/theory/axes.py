"""Axes that several of `theory`'s figures share."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import FuncFormatter, LogLocator, NullFormatter, NullLocator
from numpy.typing import ArrayLike

_MOST_TICKS = 9


def log_x(panel: Axes, values: ArrayLike, label: str) -> None:
    """A logarithmic axis with ticks at the values that were measured."""
    ticks = np.unique(values)
    panel.set(xscale="log", xlabel=label, xlim=(ticks[0] / 1.15, ticks[-1] * 1.15))
    ticks = ticks[:: 1 + (len(ticks) - 1) // _MOST_TICKS]
    panel.set_xticks(ticks, [f"{t:,.0f}" if t >= 100 else f"{t:.3g}" for t in ticks])
    panel.xaxis.set_minor_locator(NullLocator())


def log_y(panel: Axes, values: ArrayLike, label: str, unit: str = "") -> None:
    """A logarithmic axis that spans the positive values, or a linear one if there are none."""
    positive = np.extract(np.greater(values, 0) & np.isfinite(values), values)
    panel.set_ylabel(label)
    if len(positive):
        panel.set(ylim=(positive.min() / 1.6, positive.max() * 1.6), yscale="log")
        steps = (1.0,) if positive.max() > 100 * positive.min() else (1.0, 2.0, 5.0)
        panel.yaxis.set_major_locator(LogLocator(subs=steps))
        panel.yaxis.set_minor_formatter(NullFormatter())
    panel.yaxis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:,g}{unit}"))
