"""Samples of whole persons, from a table that has several rows a person.

Every sample has the same layout: the numbers of rows of its first, second, ... person. Each place
is filled by a person drawn from those with that many rows, so one set of folds suits all samples.
"""

from dataclasses import dataclass

import numpy as np

from strategiclasso.runtime.arrays import Ints
from strategiclasso.runtime.seeds import stream


@dataclass(frozen=True, eq=False)
class Panel:
    """A table's persons, in the order of their numbers of rows."""

    rows: Ints
    """The table's rows, person by person."""
    sizes: Ints
    """Each person's number of rows."""
    places: Ints
    """The same numbers shuffled: those of a sample's persons, repeated as often as it needs."""

    @classmethod
    def of(cls, person: Ints) -> Panel:
        """The panel in which row i belongs to `person[i]`."""
        sizes = np.bincount(person)
        ordered = np.sort(sizes)
        places = stream(0, "panel").permutation(ordered)
        return cls(np.lexsort((person, sizes[person])), ordered, places)

    def _places(self, n: int) -> Ints:
        return np.tile(self.places, -(-n // len(self.rows)))

    def layout(self, n: int) -> Ints:
        """For each of a sample's n rows, the place of its person. The last may be cut short."""
        places = self._places(n)
        return np.repeat(np.arange(len(places)), places)[:n]

    def draw(self, rng: np.random.Generator, count: int, n: int) -> Ints:
        """(count, n): the table's rows in `count` samples."""
        layout = self.layout(n)
        places = self._places(n)[: layout[-1] + 1]
        first, stop = (np.searchsorted(self.sizes, places, side) for side in ("left", "right"))
        persons = rng.integers(first, stop, size=(count, len(places)))
        starts = np.cumsum(self.sizes) - self.sizes
        within = np.arange(n) - np.searchsorted(layout, layout)
        return self.rows[starts[persons].take(layout, axis=1) + within]
