"""Decisions, such as a gate or a recommendation, which a saved result keeps as they were made."""

from collections.abc import Callable
from typing import Any


class decision[Value]:
    """A property whose value is saved with a result, so that a later rule cannot change it.

    Loading puts the saved value into the object's `__dict__`, where it hides this rule.
    """

    def __init__(self, rule: Callable[[Any], Value]) -> None:
        self.rule, self.__doc__ = rule, rule.__doc__

    def __get__(self, instance: object, owner: type | None = None) -> Value:
        return self if instance is None else self.rule(instance)  # type: ignore[return-value]
