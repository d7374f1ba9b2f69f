"""Loss and regret along λ: what each estimator would give if λ were held fixed."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from strategiclasso.equilibrium.verdict import assess
from strategiclasso.estimation import Procedure
from strategiclasso.estimation.policies.formulas import Fixed, Fraction, Rate
from strategiclasso.game.game import Game, Group
from strategiclasso.response.blocks import blocks_for
from strategiclasso.response.estimate import RISK
from strategiclasso.runtime import progress
from strategiclasso.runtime.arrays import Floats
from strategiclasso.scenario.scenario import Scenario
from strategiclasso.strategies.along_path import blocks_along, typical_lambda_max
from strategiclasso.studies.check import verdict_row
from strategiclasso.studies.compare.recommendation import Contender

POINTS, POINTS_WITHIN_BOUNDS = 16, 9
"""Best responses within bounds take far longer."""
MOST_FITS = 2000
"""Curves are for the eye, and certify nothing."""


def _grid(game: Game, procedure: Procedure, chosen: Sequence[tuple[float, bool]]) -> Floats:
    """From the path's start to its end, or on past the least λ that a contender chose.

    A λ that was set by hand may be next to 0, so it is followed only so far.
    """
    world, n, seed = game.world, game.experiment.n, (game.seed, "curves")
    start = max(typical_lambda_max(world, n, procedure, g.prior, seed) for g in game.groups) or 1.0
    end = start * procedure.estimator.depth(world.p)
    points = POINTS_WITHIN_BOUNDS if game.limits.bounded else POINTS
    ends = [max(lam / 2, end / 100 if by_hand else 0) for lam, by_hand in chosen if lam > 0]
    return np.geomspace(start, min([end, *ends]), points)


def _curve(
    game: Game, procedure: Procedure, grid: Floats, fits: int
) -> Iterator[dict[str, object]]:
    world, n, seed = game.world, game.experiment.n, (game.seed, "fits", 0)
    for group in map(Group.without_dominated_lies, game.groups):
        along = blocks_along(
            world, n, procedure, group, grid, fits=fits, blocks=blocks_for(world.p), seed=seed
        )
        for blocks in along:
            found, _ = assess(blocks, game, group, RISK, (game.seed, "bracket", 0))
            yield {"estimator": procedure.estimator.label} | verdict_row(found)


def curve_rows(
    field: Mapping[str, Scenario], contenders: Sequence[Contender]
) -> list[dict[str, object]]:
    """A row for each estimator with a λ, each group and each λ, on the contenders' own samples."""
    entered = {c.estimator: field[c.name] for c in contenders}
    entered = {name: each for name, each in entered.items() if each.statistician.chosen_policy}
    fits, rows = min(contenders[0].judgement.fits, MOST_FITS), []
    curves = []
    for name, scenario in entered.items():
        game = scenario.replace({"statistician.proxy": None}).game()
        procedure = scenario.statistician.require(game.world, game.experiment.n)
        chosen = [
            (g.lam, isinstance(field[c.name].statistician.chosen_policy, Fixed | Fraction | Rate))
            for c in contenders
            if c.estimator == name
            for g in c.judgement.groups
        ]
        curves.append((game, procedure, _grid(game, procedure, chosen)))
    total = sum(len(game.groups) * len(grid) for game, _, grid in curves)
    with progress.task("Curves along λ", total) as advance:
        for curve in curves:
            for row in _curve(*curve, fits):
                rows.append(row)
                advance(1)
    return rows
