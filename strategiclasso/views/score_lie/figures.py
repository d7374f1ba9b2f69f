"""The figure of `score_lie`."""

from matplotlib.figure import Figure

from strategiclasso.studies.score_lie import LieScore
from strategiclasso.views import palette
from strategiclasso.views.figures import chart


def losses_figure(result: LieScore, title: str) -> Figure:
    """The loss under the truth and under the lie."""
    figure, (panel,) = chart(title, size=(7, 2.4))
    panel.barh("truth", result.truthful_loss, 0.6, color=palette.TRUTH)
    lying, margin = result.truthful_loss - result.gain, result.interval.upper - result.gain
    panel.barh("this lie", lying, 0.6, xerr=margin, color=palette.LYING, capsize=3)
    panel.invert_yaxis()
    panel.set_xlabel("Mean loss plus cost, with the 95% interval of the difference")
    return figure
