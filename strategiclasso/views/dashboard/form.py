"""The dashboard's settings as they are typed, and the scenarios that they stand for."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, fields
from typing import Any, Self

import pandas as pd

from strategiclasso.runtime.errors import InputError
from strategiclasso.scenario.groups import GroupOptions
from strategiclasso.scenario.scenario import Scenario
from strategiclasso.strategies.behaviours import AlwaysTruthful
from strategiclasso.studies.compare.contenders import named_contenders
from strategiclasso.tables.numerals import read_numerals

AS_IT_IS = "as in the scenario"
"""In place of a setting on which the scenario's groups differ."""


class FieldError(InputError):
    """Bad input, and the field at which its message belongs."""

    def __init__(self, field: str, message: str) -> None:
        super().__init__(message)
        self.field = field


@contextmanager
def at_field(field: str) -> Iterator[None]:
    """Bad input within the block is this field's fault. Its message loses the scenario's key."""
    try:
        yield
    except InputError as error:
        key, colon, cause = str(error).partition(": ")
        raise FieldError(field, cause if colon and " " not in key else str(error)) from None


def typed_number(text: str, *, whole: bool = False) -> float:
    """A number as people type it. `1,000` is a thousand only where it must be whole."""
    read = read_numerals(pd.Series([text.strip()], dtype=str)).iloc[0]
    values = {read[mark] for mark in ".," if pd.notna(read[mark]) and not read["unit"]}
    if not values:
        raise InputError("type a number")
    if whole:
        if not max(values, key=abs).is_integer():
            raise InputError("type a whole number")
        return int(text) if text.strip().isdecimal() else int(max(values, key=abs))
    if len(values) > 1 and "," in text:
        raise InputError(f"this may be {min(values):g} or {max(values):g}; type one of those")
    return float(read["."] if len(values) > 1 else values.pop())


def players(scenario: Scenario) -> dict[int, GroupOptions]:
    """By place, the groups that the settings are about. Truthful ones stay for comparison."""
    groups = dict(enumerate(scenario.users))
    free = {at: g for at, g in groups.items() if not isinstance(g.behaviour, AlwaysTruthful)}
    return free or groups


def own_policy(scenario: Scenario) -> str:
    """The scenario's statistician, named as a contender."""
    return scenario.statistician.label.removeprefix("lasso:")


def _shared(values: set[str]) -> str:
    return values.pop() if len(values) == 1 else AS_IT_IS


@dataclass(frozen=True)
class Form:
    """What stands in each field."""

    policies: tuple[str, ...]
    lam: str
    n: str
    feedback: str
    motive: str
    cost: str
    behaviour: str
    seed: str

    @classmethod
    def of(cls, scenario: Scenario) -> Self:
        """The scenario's own values."""
        groups = players(scenario).values()
        prices = [group.cost.quadratic for group in groups]
        return cls(
            policies=(own_policy(scenario),),
            lam="",
            n=str(scenario.world.n),
            feedback=f"{scenario.statistician.feedback:g}",
            motive=_shared({group.wants.label for group in groups}),
            cost=_shared({AS_IT_IS if isinstance(p, dict) else f"{p:g}" for p in prices}),
            behaviour=_shared({group.behaviour.label for group in groups}),
            seed=str(scenario.seed),
        )

    def _changes(self, scenario: Scenario, field: str) -> dict[str, Any]:
        text, places = getattr(self, field), players(scenario)  # a group's name may hold a dot
        match field:
            case "n":
                return {"world.n": typed_number(text, whole=True)}
            case "seed":
                return {"seed": typed_number(text, whole=True)}
            case "feedback":
                return {"statistician.feedback": typed_number(text)}
            case "cost":
                return {f"users.{at}.cost.quadratic": typed_number(text) for at in places}
            case "motive":
                return {f"users.{at}.wants": text for at in places}
        return {f"users.{at}.behaviour": text for at in places}

    def _adjusted(self, scenario: Scenario) -> Scenario:
        own = Form.of(scenario)
        for field in ("seed", "n", "feedback", "cost", "motive", "behaviour"):
            if getattr(self, field).strip() != getattr(own, field):
                with at_field(field):
                    scenario = scenario.replace(self._changes(scenario, field))
        return scenario

    def scenarios(self, scenario: Scenario) -> dict[str, Scenario]:
        """A scenario for each policy, by its name."""
        adjusted, entered = self._adjusted(scenario), dict[str, Scenario]()
        with at_field("policies"):
            for name in self.policies:
                is_own = name == own_policy(scenario)
                entered |= {name: adjusted} if is_own else named_contenders(adjusted, [name])
        if self.lam.strip():
            with at_field("lam"):
                lam = typed_number(self.lam)
                if lam < 0:
                    raise InputError("λ should be at least 0")
                entered |= named_contenders(adjusted, {f"λ = {lam:g}": f"fixed(value={lam!r})"})
        if not entered:
            raise FieldError("policies", "choose a policy, or type a fixed λ")
        return entered

    @property
    def settings(self) -> dict[str, str]:
        """The fields that all its plays share."""
        shared = (field.name for field in fields(self) if field.name not in ("policies", "lam"))
        return {name: getattr(self, name).strip() for name in shared}
