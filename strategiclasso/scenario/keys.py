"""Dotted keys, such as `world.n` and `users.insiders.prior`, in a scenario's tables."""

from typing import Any

from strategiclasso.runtime.errors import InputError, nearest
from strategiclasso.runtime.syntax import parse_choice


def _members(items: list[Any], name: str, key: str) -> list[int]:
    """The places in a list that a name picks: by `name` or `kind`, by position, or `*` for all."""
    names = [
        str(item.get("name", item.get("kind")) if isinstance(item, dict) else item)
        for item in items
    ]
    if name in names:
        return [names.index(name)]
    if name == "*":
        return list(range(len(items)))
    if name.isdecimal() and int(name) < len(items):
        return [int(name)]
    raise InputError(f"{key}: there is no '{name}' here; {nearest(name, names)}")


def _assigned(node: Any, path: list[str], value: Any, key: str) -> Any:
    if not path:
        return value
    name, *rest = path
    if isinstance(node, list):
        picked = _members(node, name, key)
        return [_assigned(x, rest, value, key) if i in picked else x for i, x in enumerate(node)]
    if isinstance(node, str):
        node = parse_choice(node)
    if not isinstance(node, dict | None):
        raise InputError(f"{key}: what comes before '{name}' has no keys to set")
    table = node or {}
    if name == "kind":  # another kind has other options
        table = {}
    return table | {name: _assigned(table.get(name), rest, value, key)}


def assign(tables: dict[str, Any], key: str, value: Any) -> dict[str, Any]:
    """A copy of the tables with one key set."""
    return _assigned(tables, [part.strip() for part in key.split(".")], value, key)
