"""The parts of a schema. Each writes one kind of value as strict JSON, and reads it back."""

import math
import operator
import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np
lazy import pandas as pd


class Mismatch(ValueError):
    """Saved data that its schema does not describe."""

    def __init__(self, problem: str) -> None:
        super().__init__(problem)
        self.path: list[str] = []

    def __str__(self) -> str:
        return f"{'.'.join(self.path) or 'it'} {self.args[0]}"


@contextmanager
def within(key: object) -> Iterator[None]:
    """Put this key in front of the place that a `Mismatch` names."""
    try:
        yield
    except Mismatch as mismatch:
        mismatch.path.insert(0, str(key))
        raise


def expect(saved: Any, *types: type) -> Any:
    """The saved value, if it has one of these types."""
    if type(saved) not in types:
        raise Mismatch(f"cannot be {saved!r:.40}")
    return saved


def check_keys(found: Collection[str], known: Collection[str], noun: str = "key") -> None:
    """Refuse a key that is missing or unknown."""
    problems = [f"lacks the {noun} '{key}'" for key in known if key not in found][:1]
    problems += [f"has the unknown {noun} '{key}'" for key in found if key not in known][:1]
    if problems:
        raise Mismatch(" and ".join(problems))


class Shape(Protocol):
    """How one kind of value is stored."""

    def write(self, value: Any) -> Any:
        """The value as data for `json.dumps`."""

    def read(self, saved: Any) -> Any:
        """The value again. Raises `Mismatch` for anything that `write` would not give."""


class Scalar:
    """A value of one of these types. JSON lacks NaN and infinity: they are `{"$float": "inf"}`."""

    def __init__(self, plain: Callable[[Any], Any], *types: type) -> None:
        self.plain, self.types = plain, types

    def write(self, value: Any) -> Any:
        value = self.plain(value)
        lacking = isinstance(value, float) and not math.isfinite(value)
        return {"$float": str(value)} if lacking else value

    def read(self, saved: Any) -> Any:
        if isinstance(saved, dict) and saved.get("$float") in ("nan", "inf", "-inf"):
            saved = float(saved["$float"])
        return self.plain(expect(saved, *self.types))


def _python(value: Any) -> Any:
    return value.item() if isinstance(value, np.generic) else value


TEXT = Scalar(_python, str)
FLAG = Scalar(bool, bool)
WHOLE = Scalar(operator.index, int)
NUMBER = Scalar(float, float, int)
CELL = Scalar(_python, str, bool, int, float, type(None))


class OneOf:
    """One of a few words."""

    def __init__(self, *words: str) -> None:
        self.words = words

    def write(self, value: str) -> str:
        return value

    def read(self, saved: Any) -> str:
        if saved not in self.words:
            raise Mismatch(f"cannot be {saved!r:.40}")
        return saved


@dataclass(frozen=True)
class Maybe:
    """A value or None. Its key is there in either case."""

    shape: Shape

    def write(self, value: Any) -> Any:
        return None if value is None else self.shape.write(value)

    def read(self, saved: Any) -> Any:
        return None if saved is None else self.shape.read(saved)


def _read_at(key: object, shape: Shape, saved: Any) -> Any:
    with within(key):
        return shape.read(saved)


@dataclass(frozen=True)
class Many:
    """A tuple."""

    shape: Shape

    def write(self, values: Iterable[Any]) -> list[Any]:
        return [self.shape.write(value) for value in values]

    def read(self, saved: Any) -> tuple[Any, ...]:
        return tuple(_read_at(at, self.shape, item) for at, item in enumerate(expect(saved, list)))


@dataclass(frozen=True)
class ByName:
    """A dict whose keys are data, such as the names of attributes."""

    shape: Shape

    def write(self, values: Mapping[str, Any]) -> dict[str, Any]:
        return {name: self.shape.write(value) for name, value in values.items()}

    def read(self, saved: Any) -> dict[str, Any]:
        return {key: _read_at(key, self.shape, item) for key, item in expect(saved, dict).items()}


class NumberOrTable:
    """A number, or numbers by name."""

    def write(self, value: Any) -> Any:
        return (ByName(NUMBER) if isinstance(value, dict) else NUMBER).write(value)

    def read(self, saved: Any) -> Any:
        return (ByName(NUMBER) if isinstance(saved, dict) else NUMBER).read(saved)


class SomeOf:
    """A dict with any of these keys."""

    def __init__(self, shapes: Mapping[str, Shape]) -> None:
        self.shapes = shapes

    def write(self, values: Mapping[str, Any]) -> dict[str, Any]:
        return {key: self.shapes[key].write(value) for key, value in values.items()}

    def read(self, saved: Any) -> dict[str, Any]:
        check_keys(expect(saved, dict), saved.keys() & self.shapes.keys())
        return {key: _read_at(key, self.shapes[key], item) for key, item in saved.items()}


class StoredTable:
    """A DataFrame with these columns, and any whose names match the pattern `others`.

    One without rows needs no columns.
    """

    def __init__(self, *columns: str, others: str = "") -> None:
        self.columns, self.others = columns, re.compile(others, re.DOTALL)

    def write(self, frame: pd.DataFrame) -> dict[str, Any]:
        columns = [
            [
                name,
                str(cells.dtype),
                [None if c is pd.NA else CELL.write(c) for c in cells.tolist()],
            ]
            for name, cells in frame.items()
        ]
        return {"$columns": columns}

    def read(self, saved: Any) -> pd.DataFrame:
        check_keys(expect(saved, dict), ["$columns"])
        frame = pd.DataFrame(
            {
                name: pd.Series([CELL.read(cell) for cell in cells], dtype=kind)
                for name, kind, cells in saved["$columns"]
            }
        )
        if len(frame):
            further = filter(self.others.fullmatch, frame)
            check_keys(list(frame), [*self.columns, *further], "column")
        return frame


@dataclass(frozen=True)
class StoredKey:
    """A stored key's shape, and the field that holds it, where that has another name."""

    shape: Shape
    attribute: str | None = None


@dataclass(frozen=True)
class Decided(StoredKey):
    """The value of a `decision`. `link(owner, value)` finds the owner's parts that it names."""

    link: Callable[[Any, Any], Any] = lambda owner, value: value


class Record:
    """An object, as its stored keys. `kind` makes it from its fields."""

    def __init__(self, kind: Callable[..., Any], /, **keys: Shape | StoredKey) -> None:
        self.kind = kind
        self.keys = {
            key: each if isinstance(each, StoredKey) else StoredKey(each)
            for key, each in keys.items()
        }

    def write(self, value: Any) -> dict[str, Any]:
        return {
            key: field.shape.write(getattr(value, field.attribute or key))
            for key, field in self.keys.items()
        }

    def read(self, saved: Any) -> Any:
        check_keys(expect(saved, dict), self.keys)
        values = {
            field.attribute or key: _read_at(key, field.shape, saved[key])
            for key, field in self.keys.items()
        }
        decided = [
            (field.attribute or key, field.link, values.pop(field.attribute or key))
            for key, field in self.keys.items()
            if isinstance(field, Decided)
        ]
        made = self.kind(**values)
        for name, link, value in decided:
            vars(made)[name] = None if value is None else link(made, value)
        return made


class NameOf:
    """A part that is stored elsewhere in the result, as its name alone."""

    def write(self, part: Any) -> str:
        return part.name

    def read(self, saved: Any) -> str:
        return TEXT.read(saved)


def named(parts: Iterable[Any], name: str) -> Any:
    """The part that `NameOf` stored."""
    for part in parts:
        if part.name == name:
            return part
    raise Mismatch(f"names '{name}', which is not in it")
