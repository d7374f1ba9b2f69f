"""The policy `truthful`, given a model of the users whom it faces."""

import functools
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from strategiclasso.estimation import Policy
from strategiclasso.estimation.policies.truthful import Truthful
from strategiclasso.game.game import Group
from strategiclasso.game.limits import Limits, ReportOptions
from strategiclasso.strategies.knowledge import without_beta
from strategiclasso.strategies.stand_ins import UserModel
from strategiclasso.world import World, attributes, noise


def facing(policy: Policy, limits: Limits, groups: Sequence[Group], seed: int) -> Policy:
    """The policy against these users, with β taken out of their world. Only `truthful` cares."""
    if not isinstance(policy, Truthful):
        return policy
    blind = replace(limits, world=without_beta(limits.world))
    return policy.with_users(UserModel(blind, tuple(groups), seed))


@functools.cache
def default_users(p: int) -> UserModel:
    """The default group, with p independent normal attributes."""
    normal = attributes.Normal()
    world = World(np.full(p, np.nan), 0.0, normal, noise.NormalNoise(), normal)
    return UserModel(ReportOptions().limits(world), (Group(),), 0)
