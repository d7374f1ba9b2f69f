"""The grid of a sweep: its keys and values, and the scenario of each cell."""

import itertools
import math
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from strategiclasso.runtime.errors import InputError
from strategiclasso.runtime.kinds import Kind
from strategiclasso.runtime.syntax import write_value
from strategiclasso.scenario.scenario import Scenario

MOST_CELLS = 100_000

Label = int | float | str
"""A varied value in a table."""


@dataclass(frozen=True)
class Cell:
    """One replicate at one point of the grid."""

    places: tuple[int, ...]
    """For each key, the position of its value."""
    replicate: int


class _Unassembled(Scenario):
    """Each key is checked. Whether the keys fit together shows when the cell is computed."""

    def validate_game(self) -> None:
        """Not yet."""


def label_of(value: Any) -> str:
    """A value as it is typed."""
    if isinstance(value, str):
        return value
    if isinstance(value, Kind):
        return value.label if value.built_in else repr(value).removesuffix("()")
    if isinstance(value, list | tuple):
        return "[" + ", ".join(map(label_of, value)) + "]"
    if isinstance(value, dict) and "kind" not in value:
        return "{" + ", ".join(f"{key} = {label_of(item)}" for key, item in value.items()) + "}"
    try:
        return write_value(value)
    except TypeError:  # a function or a regressor of the user's own
        return getattr(value, "__name__", None) or " ".join(repr(value).split())


def _labels(key: str, values: list[Any]) -> tuple[Label, ...]:
    """Numbers if all the values are numbers, else each as it is typed."""
    numbers = all(type(value) in (int, float) for value in values)
    labels: dict[Label, Any] = {}
    for place, value in enumerate(values, 1):
        label = value if numbers else label_of(value)
        if label in labels:
            if labels[label] == value:
                raise InputError(f"{key}: the value {label} is listed twice")
            label = f"{label} #{place}"
        labels[label] = value
    return tuple(labels)


def _listed(key: str, values: Any) -> list[Any]:
    if isinstance(values, str | Mapping | Kind) or not isinstance(values, Iterable):
        raise InputError(f"{key}: expected a list of values (got {values!r:.60})")
    listed = [
        value.tolist() if isinstance(value, np.ndarray | np.generic) else value
        for value in itertools.islice(values, MOST_CELLS + 1)
    ]
    if not listed:
        raise InputError(f"{key}: there are no values to vary it over")
    return listed


class Grid:
    """Every combination of the keys' values, with the last key changing fastest."""

    def __init__(self, base: Scenario, vary: Mapping[str, Iterable[Any]], replicates: int) -> None:
        if not isinstance(vary, Mapping) or not vary:
            raise InputError('name the keys to vary, as in {"world.n": [100, 200]}')
        if not isinstance(replicates, int | np.integer) or replicates < 1:
            raise InputError(f"replicates should be a whole number from 1 (got {replicates!r})")
        if "seed" in vary and replicates > 1:
            raise InputError("replicates differ by their seeds, so vary the seed or replicate")
        self.values = {key: _listed(key, values) for key, values in vary.items()}
        self.replicates = int(replicates)
        self.size = size = self.replicates * math.prod(map(len, self.values.values()))
        if size > MOST_CELLS:
            raise InputError(f"this sweep has {size:,} cells; the limit is {MOST_CELLS:,}")
        self.labels = {key: _labels(key, values) for key, values in self.values.items()}
        self.base: Scenario = _Unassembled.model_construct(**vars(base))
        self._rows: dict[tuple[int, ...], int] = {}
        """n under each varied table, for workers that cannot open its file to count."""

    def covering(self) -> Iterator[Cell]:
        """Few cells, among which are every table, and up to 1,000 values of each key."""
        sizes = [len(each) for each in self.values.values()]
        tables = [key.startswith("world.table") for key in self.values]
        for at in np.unique(np.linspace(0, max(sizes) - 1, min(max(sizes), 1000), dtype=int)):
            options = (
                range(size) if table else [int(at) % size]
                for size, table in zip(sizes, tables, strict=True)
            )
            yield from (Cell(places, 0) for places in itertools.product(*options))

    def __iter__(self) -> Iterator[Cell]:
        for places in itertools.product(*(range(len(each)) for each in self.values.values())):
            yield from (Cell(places, replicate) for replicate in range(self.replicates))

    def point(self, cell: Cell) -> dict[str, Label]:
        """The cell's value of each key."""
        return {key: self.labels[key][at] for key, at in zip(self.labels, cell.places, strict=True)}

    def scenario(self, cell: Cell) -> Scenario:
        """The cell's scenario, whose keys may yet not fit together. Replicate r adds r to the seed.

        Cells of one replicate share their seed, so that they differ by less noise.
        """
        places = dict(zip(self.values, cell.places, strict=True))
        changes = {key: self.values[key][at] for key, at in places.items()}
        if cell.replicate:
            changes["seed"] = self.base.seed + cell.replicate
        table = tuple(at for key, at in places.items() if key.startswith("world.table"))
        if table in self._rows:
            changes.setdefault("world.n", self._rows[table])
        scenario = self.base.replace(changes)
        if table:
            self._rows[table] = scenario.world.n
        return scenario
