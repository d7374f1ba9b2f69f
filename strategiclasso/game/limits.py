"""The `[reports]` table: which reports the statistician accepts, whatever the family of lies.

A lie is feasible when its locked attributes are true and all its others are within their bounds
and levels, and moved only in their directions. The truth is always feasible, even where it lies
outside the bounds.
"""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Annotated, Literal, Self

import numpy as np
from pydantic import AfterValidator, AllowInfNan, Field

from strategiclasso.runtime.arrays import Bools, Floats
from strategiclasso.runtime.errors import InputError
from strategiclasso.runtime.options import Options, under
from strategiclasso.world import Attribute, World
from strategiclasso.world.attributes import Binary
from strategiclasso.world.tabular import WITHHELD, TableWorld

SLACK = 1e-9  # standard deviations by which rounding may miss a bound or a level


@dataclass(frozen=True, eq=False)
class Menu:
    """The values that an attribute may be given, one a row, in its own units."""

    columns: slice
    values: Floats

    def nearest(self, reports: Floats) -> Floats:
        """For each row of all columns, the listed value that is nearest to its own."""
        own = reports[:, self.columns]
        if own.shape[1] > 1:
            distances = np.sum(self.values**2, axis=1) - 2 * own @ self.values.T
            return self.values[distances.argmin(axis=1)]
        ordered = np.sort(self.values[:, 0])
        return ordered[np.searchsorted((ordered[1:] + ordered[:-1]) / 2, own)]


@dataclass(frozen=True, eq=False)
class Limits:
    """The feasible reports in one world. Arrays have an entry a column, in its own units."""

    world: World
    default: Floats
    lower: Floats
    upper: Floats
    movable: Bools
    menus: tuple[Menu, ...]
    """One for each movable attribute that is limited to a list of values."""
    direction: Floats
    """1 where a column may only rise, −1 where it may only fall, and otherwise 0."""

    @classmethod
    def none(cls, world: World) -> Self:
        """Limits that accept any report."""
        far, everything = np.full(world.p, np.inf), np.ones(world.p, dtype=bool)
        return cls(world, world.center, -far, far, everything, (), np.zeros(world.p))

    def locking(self, fields: Iterable[Attribute]) -> Self:
        """The limits with these attributes locked too."""
        movable = self.movable.copy()
        for field in fields:
            movable[field.columns] = False
        menus = tuple(menu for menu in self.menus if movable[menu.columns.start])
        return replace(self, movable=movable, menus=menus)

    @cached_property
    def continuous(self) -> Bools:
        """The movable columns that may take any value within their bounds."""
        continuous = self.movable.copy()
        for menu in self.menus:
            continuous[menu.columns] = False
        return continuous

    @cached_property
    def bounded(self) -> bool:
        """Whether any movable column has a bound or a direction; one with a menu always has."""
        limited = np.isfinite(self.lower) | np.isfinite(self.upper) | (self.direction != 0)
        return bool(np.any(self.movable & limited))

    @cached_property
    def withholding(self) -> tuple[Menu, ...]:
        """For each movable attribute, a menu that holds its default alone."""
        return tuple(Menu(f.columns, self.default[None, f.columns]) for f in self.movable_fields)

    @property
    def movable_fields(self) -> list[Attribute]:
        """The attributes that are not locked."""
        return [field for field in self.world.fields if self.movable[field.columns.start]]

    def marking(self, columns: slice | int) -> Bools:
        """(p,): true in these columns alone."""
        marked = np.zeros(self.world.p, dtype=bool)
        marked[columns] = True
        return marked

    def whole_attributes(self, cells: Bools) -> Bools:
        """The cells, with all of a category's columns marked in a row where any of them is."""
        widths = np.diff([*self.world.starts, self.world.p])
        return self.world.by_attribute(cells).repeat(widths, axis=1)

    def disclosed(self, x: Floats, moves: Floats) -> Bools:
        """(U, attributes): those whose reports are not their defaults."""
        withholding = (self.default - x) / self.world.scale
        return self.world.by_attribute(np.abs(moves - withholding) > SLACK)

    def edges(self, x: Floats) -> tuple[Floats, Floats]:
        """The lowest and highest reports: of all users, or of each where there are directions."""
        if not self.direction.any():
            return self.lower, self.upper
        rising, falling = self.direction > 0, self.direction < 0
        lower = np.where(rising, np.maximum(self.lower, x), self.lower)
        upper = np.where(falling, np.minimum(self.upper, x), self.upper)
        # A truth that lies beyond the bound in its own direction can only stay.
        return np.where(falling, np.minimum(lower, x), lower), np.where(
            rising, np.maximum(upper, x), upper
        )

    def moves_to(self, x: Floats, reports: Floats) -> Floats:
        """The moves from `x` to these reports, as far as locked attributes allow."""
        moves = reports - x
        moves /= self.world.scale
        moves[:, ~self.movable] = 0.0
        return moves

    def room(self, x: Floats) -> tuple[Floats, Floats]:
        """The least and greatest move of each user's columns, in standard deviations."""
        least, greatest = ((edge - x) / self.world.scale for edge in self.edges(x))
        least[:, ~self.movable] = greatest[:, ~self.movable] = 0.0
        return least, greatest

    def nearest(self, reports: Floats) -> Floats:
        """The nearest reports within the bounds and levels."""
        reports = np.clip(reports, self.lower, self.upper)
        for menu in self.menus:
            reports[:, menu.columns] = menu.nearest(reports)
        return reports

    def reports(self, x: Floats, moves: Floats) -> Floats:
        """The reports that feasible moves lead to, free of rounding error at bounds and levels."""
        reports = self.nearest(x + moves * self.world.scale)
        withheld = moves == (self.default - x) / self.world.scale
        return np.where(moves == 0, x, np.where(withheld, self.default, reports))

    def accepted(self, x: Floats, reports: Floats) -> Floats:
        """The nearest reports that the statistician accepts from users whose truth is `x`."""
        if not self.movable.all():
            reports = np.where(self.movable, reports, x)
        if not self.bounded:
            return reports
        lying = (reports != x).any(axis=1, keepdims=True)
        reports = self.nearest(reports)
        if self.direction.any():
            lying = lying & (self.direction * (reports - x) >= 0)
        return np.where(lying & self.movable, reports, x)

    def admits(self, x: Floats, moves: Floats) -> Bools:
        """Which users' moves are feasible lies."""
        if not self.bounded:
            return np.broadcast_to(~moves[:, ~self.movable].any(axis=1), len(x))
        least, greatest = self.room(x)
        admitted = np.all((moves >= least - SLACK) & (moves <= greatest + SLACK), axis=1)
        reports = x + moves * self.world.scale
        for menu in self.menus:
            miss = np.abs(menu.nearest(reports) - reports[:, menu.columns])
            admitted &= np.all(miss <= SLACK * self.world.scale[menu.columns], axis=1)
        return admitted


def _ordered(bounds: list[float]) -> list[float]:
    if not bounds[0] <= bounds[1] or bounds[0] == np.inf or bounds[1] == -np.inf:
        raise InputError(f"should be [lowest, highest] (got {bounds})")
    return bounds


Bounds = Annotated[
    list[Annotated[float, AllowInfNan(True)]],
    Field(min_length=2, max_length=2),
    AfterValidator(_ordered),
]


def _named(world: World, name: str, key: str) -> Attribute:
    with under(f"reports.{key}"):
        return world.field_named(name)


def _direction(field: Attribute, way: str) -> float:
    """The sign of the moves that are allowed. Of two levels, the later in order is the higher."""
    sign, labels = 1.0 if way == "up" else -1.0, [each for each in field.labels if each != WITHHELD]
    if len(labels) > 2:
        raise InputError(f"reports.directions: '{field.name}' is a category, so it has no order")
    if not labels:
        return sign
    try:
        rising = float(labels[0]) < float(labels[1])
    except ValueError:
        rising = labels[0].casefold() < labels[1].casefold()
    return sign if rising else -sign


def _occurring(
    world: World, field: Attribute, domain: str, low: float, high: float
) -> Floats | None:
    """The values within the bounds or, for a range, its two ends."""
    values = world.occurring(field.columns.start)
    if values is None:
        return None
    if domain != "values":
        values = np.array([values[0], values[-1], *np.clip([low, high], values[0], values[-1])])
    values = values[(values >= low) & (values <= high)]
    if not len(values):
        raise InputError(f"reports.bounds: no value of '{field.name}' is within its bounds")
    return values[:, None]


class ReportOptions(Options):
    """Limits on every family of lies."""

    domain: Literal["any", "range", "values"] | None = None
    """Any number, those within the population's range, or only those that occur in it. The
    default is `values` for `binary` users, `any` in other synthetic worlds and, in a table,
    `range` for numbers without `bounds`."""
    default: Literal["zero", "typical"] | None = None
    """What the statistician sees of a withheld attribute: `zero`, the default in a synthetic
    world, or `typical` (the mean; the mode for levels and 0/1), the default in a table."""
    locked: list[str] = Field([])
    """Attributes that cannot be misreported. Synthetic ones are named x1 ... xp."""
    bounds: dict[str, Bounds] = Field({})
    """The lowest and highest report of an attribute, as in `age = [18, 90]`; `inf` is allowed."""
    directions: dict[str, Literal["up", "down"]] = Field({})
    """Attributes that can be misreported one way only, as in `age = "up"`. Of two levels, the
    later in order is the higher: yes above no."""

    def limits(self, world: World) -> Limits:
        """These limits in a world."""
        lower, upper = np.full(world.p, -np.inf), np.full(world.p, np.inf)
        movable = np.ones(world.p, dtype=bool)
        for name in self.locked:
            movable[_named(world, name, "locked").columns] = False
        table, bounded = isinstance(world, TableWorld), set()
        for name, bounds in self.bounds.items():
            bounded.add(field := _named(world, name, "bounds"))
            if field.levels is not None:
                raise InputError(f"reports.bounds: '{name}' has levels, so it takes no bounds")
            lower[field.columns], upper[field.columns] = bounds
        menus = []
        chosen = self.domain or ("values" if isinstance(world.new_users, Binary) else None)
        for field in world.fields:
            at, values = field.columns, field.levels
            domain = chosen or ("range" if table and field not in bounded else "any")
            if values is None and domain != "any":
                values = _occurring(world, field, domain, lower[at][0], upper[at][0])
            if values is not None:
                lower[at], upper[at] = values.min(axis=0), values.max(axis=0)
                if movable[at].all() and (field.levels is not None or domain == "values"):
                    menus.append(Menu(at, values))
        typical = self.default == "typical" or (table and self.default is None)
        default = np.clip(world.typical if typical else 0.0, lower, upper)
        for menu in menus:
            default[menu.columns] = menu.nearest(default[None])[0]
        direction = np.zeros(world.p)
        for name, way in self.directions.items():
            field = _named(world, name, "directions")
            direction[field.columns] = _direction(field, way)
        return Limits(world, default, lower, upper, movable, tuple(menus), direction)
