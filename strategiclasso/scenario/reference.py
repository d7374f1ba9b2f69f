"""What a scenario may hold, read off the classes that validate it."""

import ast
import inspect
import itertools
import typing
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from pydantic.fields import FieldInfo

from strategiclasso.estimation import Estimator, Policy
from strategiclasso.game.lies import Lie
from strategiclasso.game.motives import Motive
from strategiclasso.runtime.kinds import Kind
from strategiclasso.runtime.options import Options
from strategiclasso.scenario.events import Event
from strategiclasso.scenario.scenario import Scenario
from strategiclasso.strategies.behaviours import Behaviour
from strategiclasso.strategies.proxy import Proxy
from strategiclasso.world import Attributes, Beta, Noise, Prior

ROLES: dict[str, type[Kind]] = {
    "policies": Policy,
    "estimators": Estimator,
    "proxy": Proxy,
    "priors": Prior,
    "motives": Motive,
    "lies": Lie,
    "behaviours": Behaviour,
    "events": Event,
    "attributes": Attributes,
    "noise": Noise,
    "beta": Beta,
}

_LIMITS = {"gt": ">", "ge": "≥", "lt": "<", "le": "≤", "max_length": "items ≤"}


@dataclass(frozen=True)
class Key:
    """One key of a table, or one option of a kind."""

    name: str
    meaning: str
    required: bool
    default: Any
    limits: tuple[str, ...]


def _docstrings(options: type[Options]) -> dict[str, str]:
    """The string that follows each field in the class's source and in its bases'."""
    found = {}
    for owner in reversed([base for base in options.__mro__ if issubclass(base, Options)]):
        (definition,) = ast.parse(inspect.getsource(owner)).body
        assert isinstance(definition, ast.ClassDef)
        for field, after in itertools.pairwise(definition.body):
            match field, after:
                case ast.AnnAssign(ast.Name(name)), ast.Expr(ast.Constant(str(text))):
                    found[name] = " ".join(text.split())
    return found


def _table_in(field: FieldInfo) -> type[Options] | None:
    for inner in (field.annotation, *typing.get_args(field.annotation)):
        if inspect.isclass(inner) and issubclass(inner, Options) and not issubclass(inner, Kind):
            return inner
    return None


def _limits(field: FieldInfo) -> Iterator[str]:
    for rule, (attribute, sign) in itertools.product(field.metadata, _LIMITS.items()):
        bound = getattr(rule, attribute, None)
        if bound is not None and abs(bound) < 1e15:
            yield f"{sign} {bound:,}"


def keys(options: type[Options]) -> list[Key]:
    """The keys of a table or a kind, without the tables within it."""
    meanings = _docstrings(options)
    return [
        Key(
            name,
            meanings.get(name, ""),
            field.is_required(),
            field.get_default(call_default_factory=True),
            tuple(_limits(field)),
        )
        for name, field in options.model_fields.items()
        if _table_in(field) is None
    ]


def tables(
    options: type[Options] = Scenario, path: str = ""
) -> Iterator[tuple[str, type[Options]]]:
    """Each table of a scenario under its TOML header, starting with the top level."""
    if not path:
        yield "", options
    for name, field in options.model_fields.items():
        if inner := _table_in(field):
            repeated = typing.get_origin(field.annotation) is list
            yield f"[[{path}{name}]]" if repeated else f"[{path}{name}]", inner
            yield from tables(inner, f"{path}{name}.")
