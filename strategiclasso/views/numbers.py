"""Numbers as people read them."""

import math


def number(value: float, digits: int = 3) -> str:
    """To a few significant digits, with an exponent only where it is very small or large."""
    if math.isnan(value):
        return "n/a"
    if value == 0:
        return "0"
    if not 1e-4 <= abs(value) < 1e9:
        return f"{value:.{digits}g}"
    decimals = digits - 1 - math.floor(math.log10(abs(float(f"{value:.{digits}g}"))))
    return f"{value:,.{max(decimals, 0)}f}"


def percent(share: float) -> str:
    """A share in per cent, never rounded to none or to all."""
    if math.isnan(share):
        return "n/a"
    if 0 < abs(share) < 1e-5:
        return "<0.001%"
    if 0.995 <= share < 1 - 1e-12:
        return ">99%"
    return f"{number(100 * share, 2)}%"


def ratio(part: float, whole: float) -> float:
    """`part / whole`, or NaN where there is no whole."""
    return part / whole if whole > 0 else math.nan


def span(lower: str, upper: str) -> str:
    """Two formatted bounds."""
    if upper.startswith("inf"):
        return f"{lower} or more"
    return lower if lower == upper else f"{lower} to {upper}"


def with_error(value: float, se: float) -> str:
    """An estimate and its standard error."""
    return f"{number(value)} ± {number(se, 2)}"


def spelled_out(character: str) -> str:
    """A character that a font lacks, as in `(U+4E2D)`."""
    return f"(U+{ord(character):04X})"
