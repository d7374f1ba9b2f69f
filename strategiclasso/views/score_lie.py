"""The view of `score_lie`."""

from typing import TYPE_CHECKING, Any

from strategiclasso.studies.score_lie import LieScore
from strategiclasso.views import palette, present
from strategiclasso.views.numbers import number, percent, ratio, span
from strategiclasso.views.page import Block, Page, Picture, Text

if TYPE_CHECKING:
    from matplotlib.figure import Figure

FILES = {"score.json": present.json_file}


def document(result: LieScore) -> dict[str, Any]:
    """Its one row."""
    return result.table.to_dict("records")[0]


def _finding(result: LieScore) -> Text:
    if result.interval.lower > 0:
        return Text("This lie pays.", "bad")
    if result.interval.upper < 0:
        return Text("This lie does worse than the truth.", "good")
    return Text("This lie cannot be told apart from the truth.", "unsure")


def _figure(result: LieScore) -> "Figure":
    from strategiclasso.views.figures import chart

    figure, (panel,) = chart(_finding(result).text.rstrip("."), size=(7, 2.4))
    panel.barh("truth", result.truthful_loss, 0.6, color=palette.TRUTH)
    lying, margin = result.truthful_loss - result.gain, result.interval.upper - result.gain
    panel.barh("this lie", lying, 0.6, xerr=margin, color=palette.LYING, capsize=3)
    panel.invert_yaxis()
    panel.set_xlabel("Mean squared error plus cost, with the 95% interval of the difference")
    return figure


def page(result: LieScore) -> Page:
    """The gain, and what it does not prove."""
    bounds = span(number(result.interval.lower), number(result.interval.upper))
    blocks: list[Block] = [
        _finding(result),
        Text(
            f"Its mean gain is {number(result.gain)} (95% interval {bounds}): "
            f"{percent(ratio(result.gain, result.stake))} of the stake and "
            f"{percent(ratio(result.gain, result.truthful_loss))} of the truthful loss "
            f"({number(result.truthful_loss)})."
        ),
        Picture(lambda: _figure(result), "The loss under the truth and under the lie."),
        Text("A fixed lie that fails proves nothing about equilibrium; check does.", "note"),
    ]
    if result.unconverged:
        blocks.append(Text(f"{result.unconverged:,} fits did not converge.", "unsure"))
    return Page(f"One lie, told by all of '{result.group}' ({result.fits:,} fits)", blocks)
