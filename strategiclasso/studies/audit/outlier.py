"""The one row that a verdict may hinge on, such as one with two cells swapped."""

from dataclasses import dataclass

import numpy as np

from strategiclasso.equilibrium.group_verdict import Verdict
from strategiclasso.tables.design import Design
from strategiclasso.tables.flexible import cross_fit

_SUSPECT = 0.25  # of the held-out squared error, or of the target's variance


@dataclass(frozen=True)
class DecidingRow:
    """A row without which the verdict is another."""

    row: str
    oddities: dict[str, float]
    """Its numbers that lie furthest from the other rows'."""
    verdict_without: Verdict


def suspect(design: Design) -> int | None:
    """The place of a row that carries much of the error or of the target's variance, if any."""
    squares = (design.y - [cross_fit(design).linear, np.full_like(design.y, design.y.mean())]) ** 2
    shares = (squares / np.maximum(squares.sum(axis=1, keepdims=True), 1e-300)).max(axis=0)
    return int(shares.argmax()) if shares.max() >= _SUSPECT else None


def oddities(design: Design, place: int) -> dict[str, float]:
    """Up to three of a row's numbers that lie more than four standard deviations from the rest."""
    columns = {f.name: design.known[:, f.start] for f in design.known_fields if not f.levels}
    columns[design.target] = design.y
    apart = {}
    for name, values in columns.items():
        others = np.delete(values, place)
        apart[name] = abs(values[place] - others.mean()) / (others.std() or np.inf)
    odd = sorted((name for name in apart if apart[name] > 4), key=lambda name: -apart[name])
    return {name: float(columns[name][place]) for name in odd[:3]}
