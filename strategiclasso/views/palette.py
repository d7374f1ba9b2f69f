"""One colour for one thing, everywhere. All are from Okabe and Ito's colour-blind-safe set."""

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
    """The colour and line style of the group or policy in this place of a list."""
    turn, colour = divmod(place, len(_SERIES))
    return {"color": _SERIES[colour], "linestyle": _DASHES[turn % len(_DASHES)]}
