import numpy as np
import pytest

import strategiclasso as sl
from strategiclasso.incentives.moments import Moments, simulate
from strategiclasso.incentives.plan import TRUTH, plan_lies
from strategiclasso.incentives.users import Users
from tests import known


def planned(scenario, fits):
    game = scenario.game()
    (group,) = game.groups
    blocks = simulate(game.experiment, group.prior, 2 * fits, 4, (game.seed,))
    users = Users.population(game.world, 2000, (game.seed, "test"))
    return plan_lies(blocks[:2], group, game.limits, (game.seed,)), users, Moments.pool(blocks[2:])


@pytest.mark.parametrize("seed", range(12))
def test_validation_never_settles_on_a_penalty_that_forbids_a_paying_lie(seed):
    """Hiding gains 0.131 here. Under a huge penalty its few moves gain or lose by chance alone."""
    scenario = known.free()[0].replace({"seed": seed, "users.*.lies": ["hide"]})
    plan, users, held_out = planned(scenario, 1000)
    assert users.weights @ plan.gains(users, plan.choose(users).moves, held_out) > 0.1


def test_the_penalty_keeps_a_lie_from_fitting_noise():
    """With 60 fits and 50 attributes, an unpenalised lie loses several times the truthful loss."""
    plan, users, held_out = planned(known.truthful(p=50, n=50)[0], 60)
    gain = users.weights @ plan.gains(users, plan.choose(users).moves, held_out)
    assert gain > -0.05 * held_out.truthful_loss


def test_each_user_picks_her_own_family():
    plan, users, _ = planned(known.union_of_two_families()[0], 2000)
    choice = plan.choose(users)
    assert {0, 1} <= set(choice.family)
    assert np.array_equal(choice.family == TRUTH, ~choice.moves.any(axis=1))
    assert not plan.limits.reports(users.x, choice.moves)[choice.family == 0].any()


def test_nobody_lies_to_a_model_that_ignores_reports():
    scenario = sl.Scenario.load("soft_threshold").replace({"statistician.policy.value": 100})
    plan, users, _ = planned(scenario, 100)
    assert np.all(plan.choose(users).family == TRUTH)
