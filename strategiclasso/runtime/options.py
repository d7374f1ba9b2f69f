"""Validated, frozen options, with errors that name the key."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Annotated, Any

import numpy as np
from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Discriminator,
    Field,
    Tag,
    ValidationError,
    model_validator,
)
from pydantic_core import PydanticCustomError

from strategiclasso.runtime.arrays import Floats
from strategiclasso.runtime.errors import InputError, nearest

LARGEST = 1e30
"""No number in a scenario is larger, so that products of their squares stay finite."""
SEVERAL = "; sweep --vary tries several values"
"""Ends the message about a list where one value belongs."""


def _whole(value: Any) -> Any:
    return int(value) if isinstance(value, float) and value.is_integer() else value


Whole = Annotated[int, BeforeValidator(_whole)]
Number = Annotated[float, Field(ge=-LARGEST, le=LARGEST)]
Positive = Annotated[float, Field(gt=0, le=LARGEST)]
NonNegative = Annotated[float, Field(ge=0, le=LARGEST)]
Share = Annotated[float, Field(ge=0, le=1)]

# A value that may be one thing or a list is validated as what it is, so it gives one error.
ONE, MANY = Tag("(one)"), Tag("(many)")
ONE_OR_MANY = Discriminator(lambda value: MANY.tag if isinstance(value, list) else ONE.tag)
Numbers = Annotated[Annotated[Number, ONE] | Annotated[list[Number], MANY], ONE_OR_MANY]
Spreads = Annotated[Annotated[NonNegative, ONE] | Annotated[list[NonNegative], MANY], ONE_OR_MANY]


def for_each(value: float | list[float], p: int, option: str) -> Floats:
    """An option given once for all attributes, or once for each, as an array of length p."""
    if isinstance(value, list) and len(value) != p:
        raise InputError(f"{option} lists {len(value)} numbers, but there are {p} attributes")
    return np.broadcast_to(np.asarray(value, dtype=float), p)


def check_probabilities(probabilities: list[float] | None, count: int, option: str) -> None:
    """Refuse probabilities that do not fit `count` outcomes."""
    if probabilities is not None and len(probabilities) != count:
        raise InputError(f"{option} should list {count} numbers, not {len(probabilities)}")
    if probabilities is not None and abs(sum(probabilities) - 1) > 1e-6:
        raise InputError(f"{option} should add up to 1, not {sum(probabilities):.7g}")


def normalised(probabilities: list[float] | None, count: int) -> Floats:
    """The probabilities of `count` outcomes; equal where none are given."""
    weights = np.ones(count) if probabilities is None else np.array(probabilities)
    return weights / weights.sum()


def _plain(value: Any) -> Any:
    """NumPy values and tuples as the Python values that a TOML file would give."""
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    if isinstance(value, dict):
        return {key: _plain(item) for key, item in value.items()}
    return value


class Options(BaseModel):
    """A table of a scenario file. A field's docstring is its entry in the reference."""

    model_config = ConfigDict(
        frozen=True,
        strict=True,
        allow_inf_nan=False,
        arbitrary_types_allowed=True,
        defer_build=True,
    )

    @model_validator(mode="before")
    @classmethod
    def _only_known_keys(cls, data: Any) -> Any:
        if not isinstance(data, dict):
            return data
        for key in data:
            if key not in cls.model_fields:
                context = {"key": str(key), "hint": cls._meant(str(key))}
                raise PydanticCustomError("unknown_key", "unknown key; {hint}", context)
        return _plain(data)

    @classmethod
    def _meant(cls, key: str) -> str:
        """The key in one of this table's own tables, or else the nearest name."""
        for name, field in cls.model_fields.items():
            many = isinstance(field.default, list) and field.default
            inner = field.default[0] if many else field.default
            if isinstance(inner, Options) and key in type(inner).model_fields:
                return f"did you mean '{name}{'.*' if many else ''}.{key}'?"
        return nearest(key, cls.model_fields)


def _explain(error: ValidationError) -> str:
    first = error.errors()[0]
    context = first.get("ctx", {})
    path = [*first["loc"], *([context["key"]] if first["type"] == "unknown_key" else [])]
    path = [part for part in path if part not in (ONE.tag, MANY.tag)]
    key = "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in path)
    if first["type"] == "value_error":
        cause = str(context["error"])
    elif first["type"] == "unknown_key":
        cause = first["msg"]
    elif first["type"] == "missing":
        cause = "this option is required"
    elif first["type"] in ("model_type", "dict_type"):
        cause = f"should be a table (got {first['input']!r:.60})"
    else:
        cause = f"{first['msg'].removeprefix('Input ')} (got {first['input']!r:.60})"
        cause = cause.replace("1" + "0" * 30, "1e30")
        if first["type"] in ("int_type", "float_type") and isinstance(first["input"], list):
            cause += SEVERAL
    return f"{key.lstrip('.')}: {cause}" if key else cause


@contextmanager
def explained() -> Iterator[None]:
    """Turn a failed validation into one `InputError` that names the first bad key."""
    try:
        yield
    except ValidationError as error:
        raise InputError(_explain(error)) from None


@contextmanager
def under(key: str) -> Iterator[None]:
    """Put the scenario key in front of an `InputError` raised by code that does not know it."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{key}: {error}") from None
