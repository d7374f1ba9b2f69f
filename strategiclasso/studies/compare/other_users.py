"""Each contender against users who know less, or can do less, than the scenario's.

Informed users who may report anything undo most of a model's error, so their regret says little
that accuracy does not.
"""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from strategiclasso.equilibrium.verdict import judge
from strategiclasso.game.game import Group
from strategiclasso.game.lies import Hide, OptOut
from strategiclasso.runtime import progress
from strategiclasso.scenario.scenario import Scenario
from strategiclasso.studies.check import verdict_row
from strategiclasso.world import Prior, World
from strategiclasso.world.priors import Gaussian
from strategiclasso.world.tabular import Bootstrap, TableWorld

MOST_FITS = 256
"""They are for the eye, and certify nothing."""
UNKNOWN_SHARE = 0.1
"""Uncertain users' doubt about β has about this share of the signal's variance."""


def _uncertain(world: World) -> Prior:
    if isinstance(world, TableWorld):
        return Bootstrap()
    signal = np.sum((world.beta * world.scale) ** 2)
    sd = np.sqrt(UNKNOWN_SHARE * signal / np.sum(world.scale**2))
    return Gaussian(mean=world.beta.tolist(), sd=float(sd))


def _others(group: Group, world: World) -> tuple[Group, ...]:
    return (
        group.model_copy(update={"name": "limited", "lies": [OptOut(), Hide()]}),
        group.model_copy(update={"name": "uncertain", "prior": _uncertain(world)}),
    )


def other_users_rows(field: Mapping[str, Scenario], fits: int) -> list[dict[str, object]]:
    """A row for each contender and each variation on the scenario's first group."""
    rows: list[dict[str, object]] = []
    fits = min(fits, MOST_FITS)
    with progress.task("Limited and uncertain users", len(field)) as advance:
        for name, entered in field.items():
            game = entered.game()
            groups = _others(game.groups[0].without_dominated_lies(), game.world)
            judged, _ = judge(replace(game, groups=groups), budget=fits, fits=fits)
            rows += [{"policy": name} | verdict_row(found) for found in judged.groups]
            advance(1)
    return rows
