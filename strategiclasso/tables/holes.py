"""A table's holes and withheld fields, marked for a model that takes missing values."""

import functools
from dataclasses import replace

import numpy as np

from strategiclasso.runtime.arrays import Floats
from strategiclasso.tables.design import Design
from strategiclasso.world import World
from strategiclasso.world.tabular import WITHHELD, TableRows, TableWorld


def marked(design: Design, names: frozenset[str]) -> Floats:
    """The model's columns, with these fields' marks in their holes."""
    x = design.x.copy()
    for place, field in enumerate(design.fields):
        if field.name in names:
            x[design.holes[:, place], field.start] = field.mark
    return x


@functools.lru_cache(maxsize=3)
def with_holes(world: World, design: Design, names: frozenset[str]) -> TableWorld:
    """The world in which withholding one of these fields reports its mark."""
    assert isinstance(world, TableWorld)
    named, defaults = list(world.named), world.defaults.copy()
    for place, (field, attribute) in enumerate(zip(design.fields, world.named, strict=True)):
        if field.name in names:
            defaults[field.start] = field.mark
            if attribute.levels is not None:
                levels = np.vstack([attribute.levels, defaults[field.columns]])
                named[place] = replace(attribute, levels=levels, labels=(*field.levels, WITHHELD))
    rows = TableRows.model_construct(x=marked(design, names))
    return replace(world, attributes=rows, new_users=rows, named=tuple(named), defaults=defaults)
