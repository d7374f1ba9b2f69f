"""Regret along λ, along n and across worlds, and the split of fixed lies' extra loss.

Every statistician sees the same samples, so differences between rows are sharper than their bounds.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np

from strategiclasso.equilibrium.group_verdict import GroupVerdict
from strategiclasso.equilibrium.regret import users_for
from strategiclasso.equilibrium.verdict import assess
from strategiclasso.estimation import Samples
from strategiclasso.estimation.lasso import Lasso
from strategiclasso.game.game import Game, Group
from strategiclasso.response.blocks import blocks_for, simulate
from strategiclasso.response.estimate import RISK, Estimate
from strategiclasso.response.expected_loss import ExpectedLoss, unconverged_fits
from strategiclasso.response.fixed_lies import fixed_moves
from strategiclasso.response.held_out import extra_loss, mean_gain
from strategiclasso.runtime import progress
from strategiclasso.runtime.seeds import stream
from strategiclasso.studies.families import row_with_families
from strategiclasso.studies.theory import bounds
from strategiclasso.studies.theory.draws import draw
from strategiclasso.studies.theory.lies import ZeroIrrelevant
from strategiclasso.studies.theory.setup import Setup, is_lasso, noise_sd, with_lasso
from strategiclasso.studies.theory.theorems import Row

_PILOT_SAMPLES, _DEPTH = 16, 300


def blocks_of(game: Game, group: Group, fits: int, name: str = "theory") -> list[ExpectedLoss]:
    """Fits under the group's prior. Those of another `name` are independent of them."""
    blocks, seed = blocks_for(game.world.p), (game.seed, name)
    return simulate(game.experiment, group.prior, fits, blocks, seed, motive=group.wants)


def finding_on(
    blocks: list[ExpectedLoss], game: Game, group: Group, name: str = "theory"
) -> GroupVerdict:
    """The group's finding, with bounds that hold with 95% confidence on their own."""
    return assess(blocks, game, group, RISK, (game.seed, name, "bracket"))[0]


def split_of_lies(setup: Setup) -> Iterator[Row]:
    """A row for each fixed lie, under the scenario's own statistician."""
    game, world = setup.scenario.game(), setup.world
    paper = Group(prior=setup.group.prior)  # the split is of the paper's loss, without any cost
    with progress.task("Fixed lies", len(setup.lies)) as advance:
        blocks = blocks_of(game, paper, setup.fits)
        count = users_for(blocks, world.p, paper, times=4)
        for name, lie in setup.lies:
            users, moves, _ = fixed_moves(lie, game, paper, count, (game.seed, "fixed lie"))
            square, cross = map(Estimate.of, extra_loss(users, moves, blocks, game.limits).T)
            total = Estimate.of(np.add(square.blocks, cross.blocks).tolist())
            row: Row = {"lie": name}
            for column, term in (("square", square), ("cross", cross), ("extra_loss", total)):
                row |= {column: term.mean, f"{column}_se": term.se}
            yield row | {
                "extra_loss_lower": total.interval.lower,
                "extra_loss_upper": total.interval.upper,
                "truthful_loss": float(np.mean([block.squared_error for block in blocks])),
                "unconverged": unconverged_fits(blocks),
            }
            advance(1)


def _round_lambdas(setup: Setup) -> list[float]:
    """1, 2, 5, 10, ... from far below the λ that selects nothing up to it."""
    fitting, seed = setup.scenario.statistician, (setup.scenario.seed, "pilot")
    experiment = with_lasso(setup.scenario, "fixed(value=1)").game().experiment
    tops = [
        Samples(x, y, stream(*seed), Lasso(), fitting.standardize, fitting.intercept).lambda_max
        for _, x, y in experiment.samples(setup.group.prior, _PILOT_SAMPLES, seed)
    ]
    top = float(np.concatenate(tops).mean()) or 1.0
    decades = range(int(np.floor(np.log10(top / _DEPTH))), int(np.log10(top)) + 1)
    round_numbers = [float(f"{digit}e{decade}") for decade in decades for digit in (1, 2, 5)]
    return [value for value in round_numbers if top / _DEPTH <= value <= top]


def along_lambda(setup: Setup) -> Iterator[Row]:
    """A row for each fixed λ, with the gain of the paper's mechanism beside the families'."""
    world, group, lambdas = setup.world, setup.group, setup.lambdas or _round_lambdas(setup)
    mechanism, seed, users = ZeroIrrelevant().rule(world.beta), (setup.scenario.seed, "zero"), None
    with progress.task("Regret along λ", len(lambdas)) as advance:
        for value in lambdas:
            game = with_lasso(setup.scenario, {"kind": "fixed", "value": value}).game()
            blocks = blocks_of(game, group, setup.fits)
            if users is None:  # they and their moves are the same at every λ
                count = users_for(blocks, world.p, group, times=4)
                users, moves, _ = fixed_moves(mechanism, game, group, count, seed)
            gain = mean_gain(users, moves, blocks, game.limits, group.cost)
            row = row_with_families(finding_on(blocks, game, group))
            row |= {"zero_irrelevant_gain": gain.mean, "zero_irrelevant_gain_se": gain.se}
            yield {"lambda": value} | row | {"lambda": value}
            advance(1)


def _regret_row(game: Game, setup: Setup) -> Row:
    blocks = blocks_of(game, setup.group, setup.fits)
    return row_with_families(finding_on(blocks, game, setup.group))


def along_n(setup: Setup) -> Iterator[Row]:
    """A row for each statistician and n."""
    total = sum(setup.sizes) * len(setup.statisticians)
    with progress.task("Regret as n grows", total) as advance:
        for label, scenario in setup.statisticians.items():
            for n in setup.sizes:
                yield {"policy": label, "n": n} | _regret_row(scenario.game(n), setup)
                advance(n)


def _worlds(setup: Setup) -> dict[str, dict[str, Any]]:
    """The changes that make each world. The noise keeps its variance, and β its s0."""
    world, sd = setup.world, noise_sd(setup.world)
    worlds: dict[str, dict[str, Any]] = {"as given": {}}
    worlds |= {k: {"world.noise": {"kind": k, "sd": sd}} for k in ("heteroskedastic", "skewed")}
    if setup.s0 > 1:
        beta = {"kind": "local_to_zero", "nonzero": setup.s0, "value": np.abs(world.beta).max()}
        worlds["local_to_zero"] = {"world.p": world.p, "world.beta": beta}
    return worlds


def across_worlds(setup: Setup) -> Iterator[Row]:
    """A row for each world and statistician, at the scenario's n."""
    worlds, n = _worlds(setup), setup.scenario.world.n
    with progress.task("Other worlds", len(worlds) * len(setup.statisticians)) as advance:
        for name, changes in worlds.items():
            moved = {label: each.replace(changes) for label, each in setup.statisticians.items()}
            drawn = draw({k: each for k, each in moved.items() if is_lasso(each)}, n, setup.fits)
            for label, scenario in moved.items():
                row = {"world": name, "policy": label} | _regret_row(scenario.game(), setup)
                if draws := drawn.get(label):
                    row["exception"] = draws.exceptions / setup.fits
                    row["error"], row["error_se"] = bounds.root_moment(draws.error, 1)
                yield row
                advance(1)
