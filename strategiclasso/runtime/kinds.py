"""Choices with options, such as the `cv` policy: one class holds the options and the behaviour.

A *role* (policy, prior, ...) is a direct subclass of `Kind` that sets `role`. A subclass of the
role that sets `kind` can be named in a scenario; any other subclass is passed as an object.
"""

import inspect
from collections.abc import Sequence
from typing import Any, ClassVar, Self

from pydantic import GetCoreSchemaHandler
from pydantic_core import core_schema

from strategiclasso.runtime.errors import InputError, nearest
from strategiclasso.runtime.options import SEVERAL, Options
from strategiclasso.runtime.syntax import parse_choice, write_choice

OWN = "python_object"
"""The kind under which a class of the user's own is saved. It cannot be loaded again."""

_KINDS: dict[str, dict[str, type[Kind]]] = {}


class Kind(Options):
    """One way to fill a role."""

    role: ClassVar[str] = ""
    kind: ClassVar[str] = ""
    unit_free: ClassVar[bool] = True
    """False where the behaviour depends, by definition, on the units of the data."""

    def __init_subclass__(cls, **kwargs: Any) -> None:
        super().__init_subclass__(**kwargs)
        if "kind" in vars(cls) and cls.__module__.startswith("strategiclasso."):
            _KINDS.setdefault(cls.role, {})[cls.kind] = cls

    @classmethod
    def kinds(cls) -> dict[str, type[Self]]:
        """The built-in kinds of this role, by name."""
        known = _KINDS.get(cls.role, {})
        return {name: kind for name, kind in known.items() if issubclass(kind, cls)}

    @classmethod
    def summary(cls) -> str:
        """The first paragraph of the docstring, on one line."""
        return " ".join((inspect.getdoc(cls) or "").split("\n\n")[0].split())

    @classmethod
    def parse(cls, value: Any) -> Self:
        """Read `"cv"`, `"fixed(value=0.1)"`, `{"kind": "fixed", "value": 0.1}` or an instance."""
        if isinstance(value, cls):
            return value
        if isinstance(value, str):
            value = parse_choice(value)
        if not isinstance(value, dict) or not isinstance(value.get("kind"), str):
            raise InputError(
                f"expected the {cls.role}'s name, a table with 'kind' or an instance of "
                f"{cls.__name__} (got {value!r:.60})" + SEVERAL * isinstance(value, list)
            )
        options = dict(value)
        name = options.pop("kind").strip().lower().replace("-", "_")
        if name == OWN:
            raise InputError(
                f"this {cls.role} was the Python object {options.get('name')}, which a file "
                "cannot hold; pass it again from Python"
            )
        if name not in cls.kinds():
            raise InputError(f"unknown {cls.role} '{name}'; {nearest(name, cls.kinds())}")
        return cls.kinds()[name].model_validate(options)

    def with_option(self, path: Sequence[str], value: Any) -> Self:
        """A copy of an object of the user's own, with one option changed."""
        return self.model_validate(dict(self) | {".".join(path): value})

    @property
    def built_in(self) -> bool:
        """Whether a scenario file can name it."""
        return _KINDS.get(self.role, {}).get(self.kind) is type(self)

    @property
    def name(self) -> str:
        """Its kind, or the name of the user's class."""
        return self.kind if self.built_in else type(self).__name__

    @property
    def label(self) -> str:
        """As it is typed on the command line, without the options left at their defaults."""
        if not self.built_in:
            return self.name
        options = self.model_dump(mode="json", exclude_defaults=True, exclude_none=True)
        return write_choice(self.kind, options)


def _dump(value: Kind, info: core_schema.SerializationInfo) -> Any:
    if not value.built_in:
        return {"kind": OWN, "name": value.name} if info.mode_is_json() else Held(value)
    options = value.model_dump(
        mode=info.mode, exclude_none=True, exclude_defaults=info.exclude_defaults
    )
    return {"kind": value.kind, **options} if options else value.kind


class Held:
    """Carries a user's object through a dump, which would otherwise take it apart."""

    def __init__(self, value: Kind) -> None:
        self.value = value


class Chosen:
    """Marks a field as a choice of kind: `policy: Annotated[Policy, Chosen]`."""

    @classmethod
    def __get_pydantic_core_schema__(
        cls, role: type[Kind], handler: GetCoreSchemaHandler
    ) -> core_schema.CoreSchema:
        return core_schema.no_info_plain_validator_function(
            lambda value: role.parse(value.value if isinstance(value, Held) else value),
            serialization=core_schema.plain_serializer_function_ser_schema(_dump, info_arg=True),
        )
