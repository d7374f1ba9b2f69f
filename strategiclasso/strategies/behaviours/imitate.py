"""Copying a better-off peer."""

from typing import ClassVar

import numpy as np
from pydantic import Field

from strategiclasso.incentives.lies import Hide, OptOut, Scale
from strategiclasso.incentives.plan import TRUTH
from strategiclasso.runtime.arrays import Floats, Ints
from strategiclasso.runtime.options import Whole
from strategiclasso.strategies.behaviours.behaviour import Behaviour, Turn
from strategiclasso.strategies.behaviours.population import Told


def _most_alike(turn: Turn, meetings: int) -> Ints:
    """For each user, the nearest in attributes of some others met at random."""
    population, scale = turn.population, turn.limits.world.scale
    nearest, least = turn.rows.copy(), np.full(len(turn.rows), np.inf)
    for _ in range(meetings):
        steps = 1 + turn.rng.integers(max(len(population) - 1, 1), size=len(turn.rows))
        met = (turn.rows + steps) % len(population)
        distance = np.sum(((population.x[met] - turn.x) / scale) ** 2, axis=1)
        nearest, least = np.where(distance < least, met, nearest), np.minimum(distance, least)
    return nearest


def _copied(turn: Turn, peers: Ints) -> Floats:
    """Each peer's way of lying, applied to the user's own attributes."""
    population, default = turn.population, turn.limits.default
    truth, report = population.x[peers], population.reports[peers]
    names = np.array([*population.families, "truth"])[population.family[peers], None]
    away = np.where(turn.limits.continuous, (truth - default) / turn.limits.world.scale, 0.0)
    move, length = (report - truth) / turn.limits.world.scale, np.sum(away**2, axis=1)
    stretch = np.sum(move * away, axis=1) / np.where(length > 0, length, np.inf)
    scaled = turn.x + stretch[:, None] * (turn.x - default) * turn.limits.continuous
    hidden, shifted = np.where(report != truth, default, turn.x), turn.x + (report - truth)
    for field in turn.limits.world.fields:
        if field.levels is not None:  # a level is copied whole
            at = field.columns
            changed = (report[:, at] != truth[:, at]).any(axis=1)
            hidden[changed, at] = default[at]
            shifted[changed, at] = report[changed, at]
    ways = {OptOut.kind: default, Hide.kind: hidden, Scale.kind: scaled}
    return np.select([names == name for name in ways], list(ways.values()), shifted)


class Imitate(Behaviour):
    """She copies the way of reporting of a similar user who lost less in the last round.

    She opts out, hides the same attributes or scales by the same factor; of any other lie she
    copies the move. She copies only the truth and her own group's families of lies.
    """

    kind: ClassVar[str] = "imitate"
    peers: Whole = Field(5, ge=1, le=100)
    """How many users of any group she meets. She looks at the one most like herself."""

    def revise(self, turn: Turn) -> Told:
        population, lies = turn.population, turn.group.lies
        peers = _most_alike(turn, self.peers)
        family = population.family[peers]
        known = np.isin(family, [TRUTH, *(population.code(lie.name) for lie in lies)])
        known |= any(lie.everything for lie in lies)
        lead = population.loss[turn.rows] - population.loss[peers]
        copies = known & (lead > np.where(family == TRUTH, 0.0, turn.effort))
        return Told(
            np.where(copies[:, None], _copied(turn, peers), turn.reports),
            np.where(copies, family, population.family[turn.rows]),
        )
