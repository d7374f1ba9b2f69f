import numpy as np
import pytest

import strategiclasso as sl
from strategiclasso.game.rules import TRUTH
from strategiclasso.game.users import Users
from strategiclasso.response.blocks import simulate
from strategiclasso.response.held_out import SplitSample
from tests import known


def split_sample(scenario, fits):
    game = scenario.game()
    (group,) = game.groups
    blocks = simulate(game.experiment, group.prior, 2 * fits, 4, (game.seed,))
    users = Users.population(game.world, 2000, (game.seed, "test"))
    split = SplitSample.of(blocks, 2, group, game.limits, (game.seed,))
    return split, users, split.rule.choose(users, game.limits)


@pytest.mark.parametrize("seed", range(12))
def test_validation_never_settles_on_a_penalty_that_forbids_a_paying_lie(seed):
    """Hiding gains 0.131 here. Under a huge penalty its few moves gain or lose by chance alone."""
    scenario = known.free()[0].replace({"seed": seed, "users.*.lies": ["hide"]})
    split, users, choice = split_sample(scenario, 1000)
    assert users.weights @ split.gains(users, choice.moves) > 0.1


def test_the_penalty_keeps_a_lie_from_fitting_noise():
    """With 60 fits and 50 attributes, an unpenalised lie loses several times the truthful loss."""
    split, users, choice = split_sample(known.truthful(p=50, n=50)[0], 60)
    assert users.weights @ split.gains(users, choice.moves) > -0.05 * split.held_out.squared_error


def test_each_user_picks_her_own_family():
    split, users, choice = split_sample(known.union_of_two_families()[0], 2000)
    assert {0, 1} <= set(choice.family)
    assert np.array_equal(choice.family == TRUTH, ~choice.moves.any(axis=1))
    assert not split.rule.reports(users.people, split.limits)[choice.family == 0].any()


def test_nobody_lies_to_a_model_that_ignores_reports():
    scenario = sl.Scenario.load("soft_threshold").replace({"statistician.policy.value": 100})
    assert np.all(split_sample(scenario, 100)[2].family == TRUTH)
