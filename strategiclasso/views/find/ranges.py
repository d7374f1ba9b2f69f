"""The edges of a search, paired into ranges."""

import itertools
from typing import NamedTuple

from strategiclasso.studies.sweep.find import Thresholds
from strategiclasso.studies.sweep.grid import Label
from strategiclasso.views.sweep.summary import paper_name


class Range(NamedTuple):
    """Each end is the last value that is certified, and the first that is refuted or NaN."""

    start: tuple[float, float]
    stop: tuple[float, float]


def ranges(result: Thresholds) -> dict[tuple[Label, ...], list[Range]]:
    """By point of `vary`."""
    ends: dict[tuple[Label, ...], list[tuple[float, float]]] = {}
    for row in result.edges.to_dict("records"):
        own = ends.setdefault(tuple(row[key] for key in result.vary), [])
        own += [(row["certified"], row["refuted"])] * (row["edge"] != "none")
    pairs = {point: itertools.batched(own, 2, strict=True) for point, own in ends.items()}
    return {point: [Range(*pair) for pair in own] for point, own in pairs.items()}


def key_name(result: Thresholds, key: str) -> str:
    """A key as a paper would call it."""
    return paper_name(key, result.scenario, result.vary)
