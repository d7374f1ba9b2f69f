"""Dotted keys, such as `world.n` and `users.insiders.prior`, in a scenario's tables.

Settings that are given together all take effect, in whatever order they come. Two that would give
one key different values are refused.
"""

import csv
import itertools
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

from strategiclasso.runtime.errors import InputError, nearest
from strategiclasso.runtime.kinds import Held
from strategiclasso.runtime.options import explained, under
from strategiclasso.runtime.syntax import parse_choice
from strategiclasso.scenario.statistician import parts_of

type KeyPath = tuple[str, ...]

_BY_ATTRIBUTE = [("reports", "bounds"), ("reports", "directions")]  # then a name, maybe with dots
_CHOICE = re.compile(r"\s*\w+\(\w+\s*=.*\)\s*")  # with options, as in `fixed(value=0.1)`
_FREE_TEXT = {"table", "name", "group"}
_PAIRS = [("statistician", "estimator"), ("statistician", "policy")]  # take `post_lasso:ebic`


@dataclass(frozen=True)
class Setting:
    """A value for a key."""

    path: KeyPath
    value: Any
    source: str
    """The key or option that a user typed."""

    @classmethod
    def of(cls, key: str, value: Any, source: str | None = None) -> Setting:
        """The setting of a dotted key, in which a name that holds dots may be quoted."""
        (names,) = csv.reader([key or "."], delimiter=".", skipinitialspace=True)
        path = tuple(name.strip() for name in names)
        if path[:2] in _BY_ATTRIBUTE and len(path) > 2:
            path = *path[:2], ".".join(path[2:]).strip("'")
        if path[:-1] == ("tolerance",):  # one form takes the place of another
            path, value = path[:1], {path[-1]: value}
        return cls(path, value, source or key)

    def covers(self, other: Setting) -> bool:
        """Whether it sets the other's key, or a table that holds it."""
        return other.path[: len(self.path)] == self.path


def settings_of(changes: Mapping[str, Any]) -> list[Setting]:
    """The settings of dotted keys."""
    return list(itertools.starmap(Setting.of, changes.items()))


def _one_key_each(settings: Iterable[Setting]) -> Iterator[Setting]:
    for each in settings:
        if each.path in _PAIRS and isinstance(each.value, str) and ":" in each.value:
            parts = {each.path[1]: None} | parts_of(each.value)
            for role, part in parts.items():
                yield replace(each, path=("statistician", role), value=part and part.label)
        else:
            yield each


def _names(items: list[Any]) -> list[str]:
    return [
        str(item.get("name", item.get("kind")) if isinstance(item, dict) else item)
        for item in items
    ]


def _members(items: list[Any], name: str, source: str) -> list[int]:
    """The places in a list that a name picks: by `name` or `kind`, by position, or `*` for all."""
    names = _names(items)
    if name in names:
        return [names.index(name)]
    if name == "*":
        return list(range(len(items)))
    if name.isdecimal() and int(name) < len(items):
        return [int(name)]
    raise InputError(f"{source}: there is no '{name}' here; {nearest(name, names)}")


def _leaves(value: Any, path: KeyPath) -> Iterator[tuple[KeyPath, Any]]:
    """Each single value that a setting spells out. A choice's name counts as the choice itself."""
    if isinstance(value, str) and _CHOICE.fullmatch(value) and not _FREE_TEXT & set(path):
        value = parse_choice(value)
    if isinstance(value, dict) and path != ("tolerance",):
        for name, item in value.items():
            yield from _leaves(item, (*path, name))
    else:
        yield (path[:-1] if path[-1] == "kind" else path), value


class _Assignment:
    """Sets keys one after another, and remembers which setting gave each value."""

    def __init__(self) -> None:
        self._given: dict[KeyPath, tuple[Any, Setting]] = {}

    def _claim(self, place: KeyPath, setting: Setting) -> None:
        for leaf, value in _leaves(setting.value, place):
            before, other = self._given.get(leaf, (value, setting))
            exception = "*" in other.path and len(other.path) == len(setting.path)
            if not exception and repr(before) != repr(value) and before != value:
                raise InputError(
                    f"{other.source} and {setting.source} disagree on {'.'.join(leaf)} "
                    f"({before!r:.40} and {value!r:.40}); leave one of them out"
                )
            self._given[leaf] = value, setting

    def set(self, node: Any, setting: Setting, path: KeyPath, place: KeyPath = ()) -> Any:
        """A copy of the node at `place`, with the setting's value at `path` below it."""
        if not path:
            self._claim(place, setting)
            return setting.value
        name, rest = path[0], path[1:]
        if isinstance(node, list):
            picked = _members(node, name, setting.source)
            return [
                self.set(item, setting, rest, (*place, str(at))) if at in picked else item
                for at, item in enumerate(node)
            ]
        if isinstance(node, Held):
            self._claim((*place, *path), setting)
            with explained(), under(setting.source):
                return Held(node.value.with_option(path, setting.value))
        if isinstance(node, str):
            node = parse_choice(node)
        if node is True or (node == 0 and "cost" in place):  # a proxy or a cost with no keys yet
            node = {}
        if not isinstance(node, dict | None):
            raise InputError(f"{setting.source}: what comes before '{name}' has no keys to set")
        table = {} if node is None or name == "kind" else node  # another kind has other options
        return table | {name: self.set(table.get(name), setting, rest, (*place, name))}


def assign(tables: dict[str, Any], settings: Iterable[Setting]) -> dict[str, Any]:
    """A copy of the tables with these settings: a choice before its options, all before one."""
    assignment = _Assignment()
    for setting in sorted(
        _one_key_each(settings),
        key=lambda each: (len(each.path), each.path[-1] != "kind", "*" not in each.path),
    ):
        tables = assignment.set(tables, setting, setting.path)
    return tables


def policy_source(settings: Iterable[Setting]) -> str | None:
    """The key or option among these that chooses a policy, if one does."""
    for setting in _one_key_each(settings):
        if setting.path[:2] == ("statistician", "policy") and setting.value is not None:
            return setting.source
    return None
