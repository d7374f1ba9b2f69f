"""Any result as one JSON file and back, by the types of its fields. Nothing is pickled."""

import dataclasses
import inspect
import json
import math
import sys
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, NoReturn, TypeVar

import numpy as np
from pydantic import ConfigDict, TypeAdapter

from strategiclasso.runtime.errors import InputError
from strategiclasso.runtime.kinds import Kind, _Held
from strategiclasso.scenario.scenario import Scenario
from strategiclasso.scenario.table.options import Frame

if TYPE_CHECKING:
    import pandas as pd

FORMAT = 1
"""The version of a result folder's layout."""

FILE = "result.json"

Stored = TypeVar("Stored")


def _traits(own: Kind) -> dict[str, Any]:
    """The class's constants, such as `unit_free`, which views read."""
    constants = {name: getattr(own, name, None) for name in type(own).__class_vars__}
    return {name: each for name, each in constants.items() if isinstance(each, str | int | None)}


def _columns(frame: "pd.DataFrame") -> list[Any]:
    import pandas as pd

    return [
        [name, str(column.dtype), [None if cell is pd.NA else cell for cell in column.tolist()]]
        for name, column in frame.items()
    ]


def _plain(value: Any) -> Any:
    """What JSON lacks becomes an object with one key, which starts with `$`."""
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, float):
        return value if math.isfinite(value) else {"$float": str(value)}
    if isinstance(value, str | int | None):
        return value
    if isinstance(value, Mapping):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    if isinstance(value, Scenario):
        return {"$scenario": _plain(value.model_dump(exclude_none=True))}
    if isinstance(value, _Held):
        return {"$object": [value.value.role, value.value.name, _traits(value.value)]}
    if isinstance(value, Frame):
        return {"$table": "DataFrame"}
    if callable(value):
        return {"$function": getattr(value, "__name__", type(value).__name__)}
    if dataclasses.is_dataclass(value):
        return {each.name: _plain(getattr(value, each.name)) for each in dataclasses.fields(value)}
    if "pandas" in sys.modules and isinstance(value, sys.modules["pandas"].DataFrame):
        return {"$columns": _plain(_columns(value))}
    raise TypeError(f"a result cannot hold a {type(value).__name__}")


def _absent(name: str) -> Any:
    def refuse(*arguments: object, **keywords: object) -> NoReturn:
        raise InputError(
            f"this scenario held the Python object {name}, which a result folder cannot store; "
            "pass it again with `replace`"
        )

    refuse.__name__ = name
    return refuse


def _stand_in(role: str, name: str, traits: dict[str, Any]) -> Kind:
    """An object with the name of the user's own, which can be displayed but computes nothing."""
    base = {each.role: each for each in Kind.__subclasses__()}[role]
    methods = [key for key, each in vars(base).items() if inspect.isfunction(each)]
    members = {key: _absent(name) for key in methods if not key.startswith("_")}
    members |= {key: traits[key] for key in base.__class_vars__ & traits.keys()}
    return type(name, (base,), members | {"__module__": "stored"})()


class _AbsentFrame(Frame):
    data = property(_absent("DataFrame"))

    def __init__(self) -> None:
        """There is nothing to copy."""


def _frame(columns: list[Any]) -> "pd.DataFrame":
    import pandas as pd

    return pd.DataFrame({name: pd.Series(cells, dtype=kind) for name, kind, cells in columns})


_READERS: dict[str, Any] = {
    "$float": float,
    "$columns": _frame,
    "$scenario": Scenario.model_validate,  # builds no world, so it opens no table
    "$object": lambda saved: _stand_in(*saved),
    "$table": lambda name: _AbsentFrame(),
    "$function": _absent,
}


def _revived(members: dict[str, Any]) -> Any:
    if len(members) == 1 and (key := next(iter(members))) in _READERS:
        return _READERS[key](members[key])
    return members


def dumps(value: Any) -> str:
    """Plain data, dataclasses, DataFrames and scenarios as strict JSON."""
    return json.dumps(_plain(value), allow_nan=False, separators=(",", ":")) + "\n"


def loads(text: str) -> Any:
    """The inverse of `dumps`, but with lists for tuples and dicts for dataclasses."""
    return json.loads(text, object_hook=_revived)


def typed(kind: type[Stored], data: Any) -> Stored:
    """What `loads` gave, as the dataclass that was dumped."""
    import pandas as pd

    # Only in a container does a dataclass take this configuration, which admits DataFrames.
    adapter = TypeAdapter(list[kind], config=ConfigDict(arbitrary_types_allowed=True))  # type: ignore[valid-type]
    adapter.rebuild(_types_namespace={"pd": pd})
    return adapter.validate_python([data])[0]
