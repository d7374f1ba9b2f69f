"""One cell, a pair of n and p: its entries in the tables, and its verdict, from one set of fits."""

import functools
from dataclasses import dataclass

import numpy as np

from strategiclasso.equilibrium.verdict import assess
from strategiclasso.estimation import Fitter, Procedure
from strategiclasso.estimation.policies.truthful import Truthful
from strategiclasso.game.game import Game
from strategiclasso.response.blocks import blocks_for, expected_loss_of, is_quadratic, split
from strategiclasso.response.estimate import RISK, Estimate
from strategiclasso.response.expected_loss import ExpectedLoss
from strategiclasso.runtime import parallel
from strategiclasso.runtime.arrays import Floats
from strategiclasso.runtime.errors import InputError
from strategiclasso.runtime.seeds import Seed, stream
from strategiclasso.studies.families import row_with_families
from strategiclasso.studies.reproduce import losses

Row = dict[str, object]
Games = dict[int, Game]
"""By design."""


@dataclass(frozen=True)
class TableCell:
    """One design at one n and p."""

    entries: list[Row]
    """A row for each of the design's three tables."""
    finding: Row


def _heeds_users(fitter: Fitter) -> bool:
    return not isinstance(fitter, Procedure) or isinstance(fitter.policy, Truthful)


def sharing_fits(games: Games) -> list[Games]:
    """One cell's designs, grouped where they differ only in their new users, as 1 and 2 do."""
    groups: list[Games] = []
    for design, game in games.items():
        first = next(iter(groups[-1].values())) if groups else None
        alike = first is not None and first.world.attributes == game.world.attributes
        if not alike or _heeds_users(game.experiment.fitter):
            groups.append({})
        groups[-1][design] = game
    return groups


def _block(
    games: Games, one_user: bool, task: tuple[int, Seed]
) -> dict[int, tuple[ExpectedLoss, Floats | None]]:
    count, seed = task
    first = next(iter(games.values()))
    batches = list(first.experiment.fits(first.groups[0].prior, count, seed))
    return {
        design: (
            expected_loss_of(game.experiment, batches),
            losses.sampled(game.world, batches, stream(*seed, "user", design))
            if one_user
            else None,
        )
        for design, game in games.items()
    }


def _entries(design: int, place: Row, by_block: Floats) -> list[Row]:
    entries: list[Row] = []
    for index, shift in enumerate(losses.SHIFTS):
        truth, report = (Estimate.of(column) for column in by_block[:, index].T)
        extra = report - truth
        entries.append(
            {"table": len(losses.SHIFTS) * (design - 1) + index + 1, "design": design}
            | {"shift": shift, **place, "truth": truth.mean, "report": report.mean}
            | {"truth_se": truth.se, "report_se": report.se}
            | {"extra_loss": extra.mean, "extra_loss_se": extra.se}
        )
    return entries


def measure(repetitions: int, one_user: bool, games: Games) -> list[TableCell]:
    """The cells of designs that share their fits. No number depends on the other cells asked."""
    first = next(iter(games.values()))
    if not is_quadratic(first.experiment, first.groups[0].wants):
        raise InputError("the paper's tables need a linear world and model, and a built-in motive")
    n, p = first.experiment.n, first.world.p
    seed = (first.seed, "tables", n, p)
    tasks = [(size, (*seed, block)) for block, size in enumerate(split(repetitions, blocks_for(p)))]
    work = functools.partial(_block, games, one_user)
    simulated = list(parallel.distribute(work, tasks, processes=first.experiment.holds_gil))
    cells = []
    for design, game in games.items():
        blocks, by_block = zip(*(block.pop(design) for block in simulated), strict=True)
        means = np.array(by_block) if one_user else losses.integrated(game.limits, blocks)
        found, _ = assess(list(blocks), game, game.groups[0], RISK, (*seed, "bracket"))
        row = {"design": design, "n": n, "p": p} | row_with_families(found)
        cells.append(TableCell(_entries(design, {"n": n, "p": p}, means), row))
    return cells
