"""Copying a better-off peer."""

from typing import ClassVar

import numpy as np
from pydantic import Field

from strategiclasso.game.rules import TRUTH
from strategiclasso.runtime.arrays import Bools, Floats, Ints
from strategiclasso.runtime.options import Whole
from strategiclasso.strategies.behaviours.behaviour import Behaviour, Turn
from strategiclasso.strategies.behaviours.population import Reported
from strategiclasso.world import Rows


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


def _copied(turn: Turn, peers: Ints, copies: Bools) -> Floats:
    """The users' reports, once those who copy have taken over their peers' ways of reporting."""
    population, limits = turn.population, turn.limits
    reports = np.where(copies[:, None], turn.x, turn.reports)
    for code, lie in enumerate(population.lies.values()):
        if len(who := np.flatnonzero(copies & (population.family[peers] == code))):
            rule = lie.imitation(population.x[peers[who]], population.reports[peers[who]], limits)
            reports[who] = rule.reports(Rows.of(turn.x[who]), limits)
    return reports


def _loss_in_their_place(turn: Turn, peers: Ints) -> Floats:
    """What each user would have lost in her peer's place, by her own motive and taste."""
    population = turn.population
    prediction, taste = population.prediction[peers], population.taste[turn.rows]
    paid = population.paid[peers] + population.paid_for_truth[peers]
    return turn.group.wants.checked_loss(prediction, population.ideal[peers], taste) + paid


class Imitate(Behaviour):
    """She copies the way of reporting of a similar user who lost less in the last round.

    Each family of lies says what is copied: the same attributes to hide, say, or the same factor.
    She copies only the truth and her own group's families.
    """

    kind: ClassVar[str] = "imitate"
    peers: Whole = Field(5, ge=1, le=100)
    """How many users of any group she meets. She looks at the one most like herself."""

    def revise(self, turn: Turn) -> Reported:
        population, lies = turn.population, turn.group.lies
        peers = _most_alike(turn, self.peers)
        family = population.family[peers]
        known = np.isin(family, [TRUTH, *(population.code(lie.name) for lie in lies)])
        known |= any(lie.holds_every_report for lie in lies)
        lead = population.loss[turn.rows] - _loss_in_their_place(turn, peers)
        copies = known & (lead > np.where(family == TRUTH, 0.0, turn.effort))
        return Reported(
            _copied(turn, peers, copies),
            np.where(copies, family, population.family[turn.rows]),
        )
