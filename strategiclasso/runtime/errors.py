"""The one error that bad input raises, and what its handlers need."""

import difflib
from collections.abc import Iterable


class InputError(ValueError):
    """Input that cannot be used. Its message names the cause; commands print it and exit with 2.

    Examples
    --------
    >>> sl.Scenario(sead=1)
    Traceback (most recent call last):
    strategiclasso.runtime.errors.InputError: sead: unknown key; did you mean 'seed'?
    """


def nearest(name: str, known: Iterable[str]) -> str:
    """End a message about an unknown name with the nearest known one, or else with the choices."""
    by_folded = {choice.casefold(): choice for choice in known}
    if close := difflib.get_close_matches(name.casefold(), by_folded, n=1):
        return f"did you mean '{by_folded[close[0]]}'?"
    choices = list(by_folded.values())
    if not choices:
        return "there are none here"
    return "choose from " + ", ".join(choices[:20]) + (", ..." if len(choices) > 20 else "")


def is_interrupt(error: BaseException | None) -> bool:
    """Whether this is a Ctrl-C, or an error that compiled code or an import made of one."""
    if error is None:
        return False
    return isinstance(error, KeyboardInterrupt) or is_interrupt(error.__context__)
