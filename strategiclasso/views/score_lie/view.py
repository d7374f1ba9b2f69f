"""The view of `score_lie`."""

from typing import Any

from strategiclasso.studies.score_lie import LieScore
from strategiclasso.views.numbers import number, percent, ratio, span
from strategiclasso.views.page import Block, Page, Picture, Rendering, Text
lazy from strategiclasso.views.score_lie import figures

FILES = {"score.json": Rendering.JSON}


def document(result: LieScore) -> dict[str, Any]:
    """Its one row."""
    return result.table.to_dict("records")[0]


def _finding(result: LieScore) -> Text:
    if result.interval.lower > 0:
        return Text("This lie pays.", "bad")
    if result.interval.upper < 0:
        return Text("This lie does worse than the truth.", "good")
    return Text("This lie cannot be told apart from the truth.", "unsure")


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
        Picture(
            lambda: figures.losses_figure(result, _finding(result).text.rstrip(".")),
            "The loss under the truth and under the lie.",
        ),
    ]
    if result.limited:
        said = (
            f"For {percent(result.limited)} of users the lie broke the scenario's limits on "
            "reports, and the nearest accepted report was scored instead."
        )
        blocks.append(Text(said, "unsure"))
    if result.interval.lower <= 0:
        blocks.append(Text("Another lie may still pay; check looks for the best one.", "note"))
    if result.unconverged:
        blocks.append(Text(f"{result.unconverged:,} fits did not converge.", "unsure"))
    return Page(f"One lie, told by all of '{result.group}' ({result.fits:,} fits)", blocks)
