"""Fixed lies: one function from attributes to reports, which every user applies.

A fixed lie can be scored, but its failure proves nothing about equilibrium.
"""

import numpy as np

from strategiclasso.game.game import Game, Group
from strategiclasso.game.rules import ReportRule
from strategiclasso.game.users import Users
from strategiclasso.response.blocks import is_quadratic
from strategiclasso.runtime.arrays import Floats
from strategiclasso.runtime.seeds import Seed


def fixed_moves(
    rule: ReportRule, game: Game, group: Group, count: int, seed: Seed
) -> tuple[Users, Floats, float]:
    """Users, their moves, and the share of them whose reports had to be moved within the limits.

    If the moves of `count` sampled users are affine in their attributes, and so are the models, the
    population is integrated out exactly.
    """
    world, limits, motive = game.world, game.limits, group.wants
    users = Users.population(world, count, seed, motive)
    wanted = rule.reports(users.people, limits)
    reports = limits.accepted(users.x, wanted)
    moves = (reports - users.x) / world.scale
    limited = float(np.average((reports != wanted).any(axis=1), weights=users.weights))
    quadratic = group.cost.is_quadratic and is_quadratic(game.experiment, motive)
    if users.exact or not quadratic or count < 2 * world.p:
        return users, moves, limited
    root = np.sqrt(users.weights)[:, None]
    z, weighted = users.z * root, moves * root
    affine, _, rank, _ = np.linalg.lstsq(z.T @ z, z.T @ weighted)
    if rank <= world.p or np.abs(z @ affine - weighted).max() > 1e-9 * np.abs(weighted).max():
        return users, moves, limited
    basis = Users.basis(world, motive)
    return basis, basis.z @ affine, limited
