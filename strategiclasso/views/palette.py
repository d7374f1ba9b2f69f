"""One colour for one thing, everywhere, from the colour-blind-safe sets of Okabe, Ito and Tol."""

import itertools
from collections.abc import Sequence

BLUE, VERMILION, GREEN, ORANGE = "#0072B2", "#D55E00", "#009E73", "#E69F00"
SKY, PURPLE, GREY, BLACK = "#56B4E9", "#CC79A7", "#8C8C8C", "#1A1A1A"

TRUTH, LYING = BLUE, VERMILION
VERDICTS = {"equilibrium": TRUTH, "not_equilibrium": LYING, "undecided": GREY}
VERDICT_NAMES = {
    "equilibrium": "equilibrium",
    "not_equilibrium": "lying pays",
    "undecided": "undecided",
}

_LIES = {"opt_out": ORANGE, "hide": SKY, "shift": GREEN, "scale": PURPLE, "free": LYING}
_SERIES = (BLACK, GREEN, ORANGE, PURPLE, SKY, GREY)
_DASHES = ("-", "--", ":", "-.")


def lie(name: str) -> str:
    """The colour of a family of lies."""
    return _LIES.get(name, GREY)


def series(place: int) -> dict[str, str]:
    """The colour and line style of the group or value in this place of a list."""
    turn, colour = divmod(place, len(_SERIES))
    return {"color": _SERIES[colour], "linestyle": _DASHES[turn % len(_DASHES)]}


_POLICIES = {
    "paper": BLACK,
    "cv": GREEN,
    "ebic": ORANGE,
    "cv_1se": PURPLE,
    "truthful": SKY,
    "post_lasso:ebic": "#332288",
    "ols": "#882255",
    "plugin": "#999933",
    "conservative_lasso:ebic": "#CC6677",
    "strategic_lasso": "#117733",
}
_SPARE = ("#AA4499", "#661100", "#44AA99", "#6699CC", "#DDCC77", *reversed(_POLICIES.values()))


def policies(names: Sequence[str], taken: Sequence[str] = ()) -> list[str]:
    """Each policy's own colour; a spare one if it has none, or if that is in use."""
    own = [_POLICIES.get(name.removeprefix("lasso:")) for name in names]
    unused = [colour for colour in _SPARE if colour not in (*own, *taken)]
    spare, colours = itertools.cycle(unused or _SPARE), list[str]()
    for colour in own:
        colours.append(colour if colour and colour not in (*taken, *colours) else next(spare))
    return colours
