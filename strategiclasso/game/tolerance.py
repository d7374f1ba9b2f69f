"""The regret that an equilibrium allows, in the three forms that a scenario can give it.

A number is a share of the stake, `{"of_loss": 0.1}` a share of the truthful loss, and
`{"absolute": 0.5}` an amount of loss. A group's *threshold* is the tolerance in units of loss.
"""

from typing import Any

from strategiclasso.runtime.errors import InputError, nearest
from strategiclasso.runtime.options import LARGEST, SEVERAL

type Tolerance = float | dict[str, float]

_KEYS = ("of_loss", "absolute")
_FORMS = "a share of the stake such as 0.01, or { of_loss = 0.1 }, or { absolute = 0.5 }"
_ROUNDING = 1e-20  # of the stake: the loss of a fit that is exact to ten digits


def checked_tolerance(value: Any) -> Tolerance:
    """The tolerance that a scenario gives, or an `InputError` that says what is wrong with it."""
    key, amount, got = "", value, f"(got {value!r:.60})"
    if isinstance(value, dict):
        for key in value:
            if key not in _KEYS:
                raise InputError(f"unknown key '{key}'; {nearest(str(key), _KEYS)}")
        if len(value) != 1:
            raise InputError(f"should be one of these alone: {_FORMS} {got}")
        amount = value[key]
    if isinstance(amount, bool) or not isinstance(amount, int | float):
        raise InputError(f"should be {_FORMS} {got}" + SEVERAL * isinstance(amount, list))
    if not abs(amount) <= LARGEST:
        raise InputError(f"should be a finite number, at most 1e30 {got}")
    if amount <= 0:
        raise InputError(f"should be greater than 0 {got}")
    if key == "of_loss" and amount >= 1:
        raise InputError(f"should be less than 1, as no lie saves more than the whole loss {got}")
    if not key and amount > 1:
        raise InputError(
            f"a share of the stake is at most 1; for units of loss, write {{ absolute = {amount} }}"
        )
    return {key: float(amount)} if key else float(amount)


def threshold_of(tolerance: Tolerance, stake: float, truthful_loss: float) -> float:
    """The tolerance in units of loss."""
    if not isinstance(tolerance, dict):
        return tolerance * stake
    if "absolute" in tolerance:
        return tolerance["absolute"]
    return tolerance["of_loss"] * max(truthful_loss, _ROUNDING * stake)


def is_estimated(tolerance: Tolerance) -> bool:
    """Whether the threshold comes from simulated fits, and so has an error of its own."""
    return isinstance(tolerance, dict) and "of_loss" in tolerance


def in_words(tolerance: Tolerance) -> str:
    """As in `1% of the stake`."""
    if not isinstance(tolerance, dict):
        return f"{100 * tolerance:g}% of the stake"
    if "absolute" in tolerance:
        return f"{tolerance['absolute']:,.10g} in units of loss"
    return f"{100 * tolerance['of_loss']:g}% of the truthful loss"
