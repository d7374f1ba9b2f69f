"""A result's scenario, under the keys of a scenario file. Python objects leave their names."""

import inspect
from collections.abc import Callable, Mapping
from typing import Any, NoReturn

from strategiclasso.runtime.errors import InputError
from strategiclasso.runtime.kinds import Held, Kind
from strategiclasso.runtime.options import explained
from strategiclasso.scenario.scenario import Scenario
from strategiclasso.storage.shapes import CELL, Mismatch, check_keys, expect, within
from strategiclasso.tables.options import Frame


def _traits(own: Kind) -> dict[str, Any]:
    """The class's constants, such as `unit_free`, which views read."""
    constants = {name: getattr(own, name, None) for name in type(own).__class_vars__}
    return {name: each for name, each in constants.items() if isinstance(each, str | int | None)}


def _plain(value: Any) -> Any:
    """What JSON lacks becomes an object with one key, which starts with `$`."""
    if isinstance(value, Mapping):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    if isinstance(value, Held):
        return {"$object": [value.value.role, value.value.name, _traits(value.value)]}
    if isinstance(value, Frame):
        return {"$table": "DataFrame"}
    if callable(value):
        return {"$function": getattr(value, "__name__", type(value).__name__)}
    return CELL.write(value)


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


_READERS: dict[str, Callable[[Any], Any]] = {
    "$float": float,
    "$object": lambda saved: _stand_in(*saved),
    "$table": lambda name: _AbsentFrame(),
    "$function": _absent,
}


def _revived(saved: Any) -> Any:
    if isinstance(saved, list):
        return [_revived(item) for item in saved]
    if not isinstance(saved, dict):
        return saved
    if len(saved) == 1 and (key := next(iter(saved))) in _READERS:
        return _READERS[key](saved[key])
    return {key: _revived(item) for key, item in saved.items()}


def _refuse_defaults(saved: Any, loaded: Any) -> None:
    """Refuse a value that validation has supplied. A key that is left out must stay unset."""
    if isinstance(loaded, list) and isinstance(saved, list):
        saved, loaded = dict(enumerate(saved)), dict(enumerate(loaded))
    if not isinstance(loaded, dict):
        return
    if not isinstance(saved, dict):
        saved = {"kind": saved}  # a kind without options is stored as its name
    for key, value in loaded.items():
        if saved.get(key) is None:
            raise Mismatch(f"lacks the key '{key}'")
        with within(key):
            _refuse_defaults(saved[key], value)


class _StoredScenario:
    def write(self, scenario: Scenario) -> dict[str, Any]:
        return {"$scenario": _plain(scenario.model_dump())}

    def read(self, saved: Any) -> Scenario:
        check_keys(expect(saved, dict), ["$scenario"])
        tables = saved["$scenario"]
        try:
            with explained():  # this builds no world, so it opens no table
                scenario = Scenario.model_validate(_revived(tables))
        except InputError as error:
            raise Mismatch(f"is not valid ({error})") from None
        _refuse_defaults(tables, scenario.model_dump(exclude_none=True))
        return scenario


SCENARIO = _StoredScenario()
