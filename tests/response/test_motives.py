"""Motives and costs against closed forms and enumeration, in both forms of the expected loss."""

import itertools

import numpy as np
import pytest
from scipy.optimize import minimize

import strategiclasso as sl
from strategiclasso.game.experiment import Batch
from strategiclasso.game.lies import Free, Hide, OptOut, Scale
from strategiclasso.game.users import Users
from strategiclasso.response.blocks import expected_loss_of
from strategiclasso.response.sampled.loss import SampledLoss
from tests import known

MOTIVES = ["accuracy", "bias(amount=1, sd=0.5)", "high(value=2, sd=1)", "low"]
COSTS = [
    {"quadratic": 0.3},
    {"quadratic": {"x1": 0.2, "x2": 1.0, "x3": 0.5}, "absolute": {"x2": 0.3}},
    {"quadratic": 0.2, "fixed": {"x1": 0.3, "x3": 0.1}},
    {"quadratic": 0.2, "fixed": 0.1, "disclosure": {"x2": 0.4, "x3": 0.2}},
]
LIMITS = [{}, {"bounds": {"x1": [-4, 4]}, "directions": {"x2": "up", "x3": "down"}}]


def problems(wants, cost, reports=None, attributes="normal", count=24):
    """The exact problem and the sampled one, for the same users against the same 16 fits."""
    game = sl.Scenario(
        world={"n": 15, "beta": [1.0, -1.5, 0.5], "attributes": attributes},
        statistician={"policy": "fixed(value=0.2)"},
        reports=reports or {},
        users={"wants": wants, "cost": cost},
    ).game()
    (group,), world = game.groups, game.world
    batch = Batch.joined(list(game.experiment.fits(group.prior, 16, (0,))))
    users = Users.of(world, world.draw_users(np.random.default_rng(0), count)).wanting(group.wants)
    forms = expected_loss_of(game.experiment, [batch]), SampledLoss.of(world, batch, (0,))
    return [form.problem(users, game.limits, group.cost) for form in forms]


@pytest.mark.parametrize("case", known.MOTIVES, ids=lambda case: case.__name__)
def test_the_bounds_hold_the_closed_form(case):
    scenario, regret = case()
    bounds = [sl.check(scenario.replace({"seed": s}), fits=2000).groups[0].regret for s in range(8)]
    assert sum(each.lower <= regret <= each.upper for each in bounds) >= 6  # fails 0.6% at 95%
    assert max(each.upper - each.lower for each in bounds) < 0.2 * regret


@pytest.mark.parametrize("name", sl.Motive.kinds())
def test_a_motives_parts_agree_with_its_loss(name):
    motive, rng = sl.Motive.parse(name), np.random.default_rng(0)
    motive = motive.model_copy(update={"sd": 0.5} if "sd" in vars(motive) else {})
    taste, (prediction, ideal) = motive.tastes(rng, 200_000), rng.normal(1, 1, (2, 200_000))
    loss, errors = motive.loss(prediction, ideal, taste), prediction - ideal
    mean = motive.mean_loss(np.mean(errors**2), errors.mean(), prediction.mean())
    assert loss.mean() == pytest.approx(mean, abs=4 * loss.std() / np.sqrt(len(loss)))
    rise = motive.loss(prediction + 1, ideal, taste) - motive.loss(prediction - 1, ideal, taste)
    assert rise / 4 == pytest.approx(motive.a * prediction - motive.pull(ideal, taste))


@pytest.mark.parametrize("reports", LIMITS, ids=["anywhere", "limited"])
@pytest.mark.parametrize("cost", COSTS, ids=["quadratic", "by attribute", "fixed", "disclosure"])
@pytest.mark.parametrize("wants", MOTIVES)
def test_the_search_through_predict_agrees_with_the_exact_answer(wants, cost, reports):
    exact, sampled = problems(wants, cost, reports)
    for lie in (Free(), Hide(), Scale(), OptOut()):
        best, found = exact.best_response(lie), sampled.best_response(lie)
        assert sampled.gain(best.moves) == pytest.approx(best.gain, abs=1e-9)
        assert exact.limits.admits(exact.x, found.moves)[found.gain > 0].all()
        assert (found.gain <= exact.ceiling(lie) + 1e-6).all()
        assert found.gain.sum() == pytest.approx(best.gain.sum(), rel=0.02)
        assert exact.ceiling(lie).sum() == pytest.approx(best.gain.sum(), rel=1e-3)
    moves = exact.best_response(Free()).moves
    assert sampled.gain_by_column(moves) == pytest.approx(exact.gain_by_column(moves), abs=1e-9)


@pytest.mark.parametrize("wants", MOTIVES)
def test_jumps_among_levels_are_those_of_an_enumeration(wants):
    cost = {"fixed": {"x1": 0.2, "x2": 0.6}, "disclosure": 0.8}
    exact, sampled = problems(wants, cost, {"directions": {"x3": "up"}}, "binary")
    fits, x, users = sampled.fits, exact.x, sampled.users

    def loss(user, report):
        lost = users.motive.loss(
            fits.predict(report[None]), sampled.ideals[user], users.taste[user]
        )
        return lost.mean() + (report != x[user]) @ [0.2, 0.6, 0] + 0.8 * np.count_nonzero(report)

    reports = np.array(list(itertools.product([0.0, 1.0], repeat=3)))
    most = [
        loss(user, truth) - min(loss(user, each) for each in reports if each[2] >= truth[2])
        for user, truth in enumerate(x)
    ]
    assert max(most) > 0
    for problem in (exact, sampled):
        assert problem.best_response(Free()).gain == pytest.approx(most, abs=1e-9)
        assert problem.ceiling(Free()) == pytest.approx(most, abs=1e-9)


def test_fixed_costs_among_numbers_are_those_of_scipy_on_every_subset():
    exact, sampled = problems("bias(amount=1)", {"quadratic": 0.1, "fixed": 0.25}, count=4)
    for user, x in enumerate(exact.x):

        def loss(move, changed, user=user, x=x):
            errors = sampled.fits.predict((x + move * changed)[None]) - sampled.ideals[user] - 1
            return np.mean(errors**2) + 0.1 * move**2 @ changed + 0.25 * sum(changed)

        subsets = map(np.array, itertools.product([0, 1], repeat=3))
        truth, *lies = (minimize(loss, np.zeros(3), (changed,)).fun for changed in subsets)
        assert exact.ceiling(Free())[user] == pytest.approx(max(truth - min(lies), 0), abs=1e-6)


def test_many_fixed_costs_are_searched_under_a_valid_ceiling():
    """Against one known model the best lie changes one attribute, which gives a closed form."""
    beta = np.linspace(0.5, 1.5, 10)
    scenario = sl.Scenario(
        world={"n": 50, "beta": beta, "noise": "normal(sd=0)"},
        statistician={"estimator": "ols"},
        users={"wants": "bias(amount=2)", "lies": ["free"], "cost": {"fixed": 1.5}},
    )
    regret = sl.check(scenario, fits=64).groups[0].regret
    assert (regret.lower, regret.upper) == pytest.approx((2.5, 2.5), rel=0.01)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({}, "no best reply, because a larger lie about 'x1'"),
        ({"users.*.cost.quadratic.x1": 1.0}, "lie about 'x2'"),
        ({"users.*.cost.absolute": 0.1}, "more than its absolute cost"),
        ({"users.*.cost.quadratic.x3": 1.0}, "users.users.cost: quadratic: .* no attribute 'x3'"),
        ({"users.*.cost.quadratic": 1.0, "tolerance.of_loss": 0.1}, "no natural zero"),
    ],
)
def test_a_game_without_an_answer_says_why(changes, message):
    scenario = sl.Scenario(world={"beta": [1.0, 1.0]}, statistician={"estimator": "ols"})
    with pytest.raises(sl.InputError, match=message):
        sl.check(scenario.replace({"users.*.wants": "high"} | changes), fits=32)


class Approved(sl.Motive):
    def loss(self, prediction, ideal, taste):
        return 1.0 * (prediction < 0.5)


def test_a_motive_of_ones_own_is_enumerated():
    """Those with x = 0, who are half of all, pay 0.25 to be approved."""
    scenario = sl.Scenario(
        rounds=12,
        world={"n": 50, "beta": [1.0], "attributes": "binary", "noise": "normal(sd=0.1)"},
        statistician={"estimator": "ols"},
        users={"wants": Approved(), "cost": {"fixed": 0.25}, "revise": 1.0},
    )
    played = sl.run(scenario)
    regret = played.last.groups[0].regret
    assert (regret.lower, regret.upper) == pytest.approx((0.375, 0.375), abs=1e-6)
    assert played.rounds["deviation_rate"].iloc[-1] == pytest.approx(0.5, abs=4 * 0.5 / 1000**0.5)


@pytest.mark.parametrize("behaviour", ["best_response", "fictitious", "bandit", "imitate"])
def test_groups_with_opposite_motives_lie_opposite_ways(behaviour):
    group = {"cost": {"quadratic": 0.2}, "behaviour": behaviour, "revise": 0.5, "count": 300}
    scenario = sl.Scenario(
        rounds=30,
        world={"n": 200, "beta": [1.0]},
        statistician={"estimator": "ols"},
        users=[group | {"name": name, "wants": name} for name in ("high", "low")],
        events=[
            f"invasion(lie=shift, amount={a}, group={g})" for a, g in ((1, "high"), (-1, "low"))
        ],
    )
    model = sl.Model(scenario)
    model.run_model()
    moves = (model.population.reports - model.population.x)[:, 0]
    assert moves[:300].mean() > 0.3 and moves[300:].mean() < -0.3
    assert (model.rounds.tail(2)["realised_gain"] > 0).all()


def test_each_type_of_user_gets_the_verdict_of_an_enumeration():
    """The slope is kept only if it is 5 or −3; otherwise both types get the mean outcome."""
    losses = np.zeros((2, 2))
    for (u0, p0), (u1, p1) in itertools.product([(-1, 0.75), (3, 0.25)], repeat=2):
        y = np.array([u0, 1 + u1])
        predicted = y if abs(y[1] - y[0]) > 2 else np.full(2, y.mean())
        losses += p0 * p1 * (predicted - np.arange(2)[:, None]) ** 2
    found = sl.check("selection_curse", fits=8000).groups[0]
    for each, regret in zip(found.types, losses.diagonal() - losses.min(axis=1), strict=True):
        assert each.regret.lower <= regret <= each.regret.upper
        assert each.lies(found.threshold) in (regret > found.threshold, None)
    assert found.types[1].lies(found.threshold)
