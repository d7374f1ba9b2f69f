"""The truthful policy: what it may know, its slack, and whether it lowers regret."""

import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.linear_model import Lasso

import strategiclasso as sl
from strategiclasso.estimation import Procedure
from strategiclasso.estimation.policies.truthful import estimated_loss
from strategiclasso.response.blocks import simulate
from strategiclasso.strategies.along_path import blocks_along
from strategiclasso.strategies.truthful import Truthful, default_users

BETA = [1.0, 1.0, 0.0, 0.0, 0.0, 0.0]
QUICK = "truthful(fits=90, count=20)"


def scenario(**changes):
    return sl.Scenario(
        world={"n": 40, "beta": BETA}, statistician={"policy": QUICK}, users={"lies": "scale"}
    ).replace(changes)


def sample(count=4):
    rng = np.random.default_rng(1)
    x = rng.normal(size=(count, 40, 6))
    return x, x @ BETA + rng.normal(size=(count, 40))


def fit(fitter, x, y):
    return fitter.fit(x, y, np.random.default_rng(0))


@pytest.mark.parametrize("prior", ["informed", "noisy", "mixture", "sparse(nonzero=2)"])
def test_it_never_sees_beta(prior):
    fitters = [
        scenario(**{"world.beta": beta, "users.*.prior": prior}).game().experiment.fitter
        for beta in (BETA, [0.0, 0.0, 0.0, 50.0, -9.0, 0.1])
    ]
    assert_array_equal(*(fit(fitter, *sample()).lam for fitter in fitters))
    assert np.isnan(fitters[0].policy._users.limits.world.beta).all()


def test_it_never_sees_a_tables_outcomes(tmp_path):
    x, y = sample(1)
    chosen = []
    for name, outcomes in (("real", y[0]), ("other", 30 * x[0, :, 4] + y[0] ** 2)):
        path = tmp_path / f"{name}.csv"
        pd.DataFrame(x[0], columns=list("abcdef")).assign(y=outcomes).to_csv(path, index=False)
        each = scenario(world={"table": {"path": str(path), "target": "y"}})
        fitter = each.replace({"users.*.prior": "bootstrap"}).game().experiment.fitter
        chosen.append(fit(fitter, *sample()).lam)
    assert_array_equal(*chosen)


@pytest.mark.parametrize(
    ("changes", "direction"),
    [
        ({"users.*.lies": "scale"}, -1),  # exaggeration undoes shrinkage
        ({"users.*.lies": "free", "reports.locked": ["x1", "x2"]}, +1),  # only noise can be undone
    ],
)
def test_it_moves_lambda_the_way_that_lowers_regret(changes, direction):
    policies = ["truthful(slack=0, count=20)", "truthful(slack=1, count=20)"]
    result = sl.compare(scenario(**changes), policies, fits=1000, rounds=False, curves=False)
    accurate, truthful = (each.judgement.groups[0] for each in result.contenders)
    assert np.sign(truthful.lam - accurate.lam) == direction
    assert (truthful.gain - accurate.gain).interval.upper < 0


@pytest.mark.parametrize("slack", [0.0, 0.3])
def test_the_estimated_loss_is_within_the_slack(slack):
    fitter = scenario(**{"statistician.policy.slack": slack}).game().experiment.fitter
    x, y = sample(12)
    samples = fitter.samples(x, y, np.random.default_rng(0))
    grid, loss = estimated_loss(samples, samples.grid(20), 10)
    chosen = (grid == fit(fitter, x, y).lam[:, None]).argmax(axis=1)
    excess = loss[np.arange(12), chosen] / loss.min(axis=1) - 1
    assert excess.max() <= slack + 1e-6
    assert (excess.max() > 0.01) == (slack > 0)


def test_the_estimated_loss_agrees_with_scikit_learn():
    (x,), (y,) = sample(1)
    procedure, grid = Procedure("lasso", "cv", standardize=False), np.geomspace(1, 0.02, 6)
    folds = procedure.samples(x[None], y[None], np.random.default_rng(0)).folds(4)[0]

    def held_out(lam, fold):
        model = Lasso(lam, tol=1e-12).fit(x[folds != fold], y[folds != fold])
        return np.mean((model.predict(x) - y)[folds == fold] ** 2)

    error = np.array([np.mean([held_out(lam, fold) for fold in range(4)]) for lam in grid])
    df = 1 + np.count_nonzero(Lasso(grid[error.argmin()], tol=1e-12).fit(x, y).coef_)
    samples = procedure.samples(x[None], y[None], np.random.default_rng(0))
    _, ours = estimated_loss(samples, grid[None], 4)
    assert_allclose(ours[0], error - error.min() * (1 - df / 40), rtol=1e-4)


@pytest.mark.parametrize("estimator", ["lasso", "post_lasso", "conservative_lasso", "ridge"])
def test_it_is_free_of_units(estimator):
    x, y = sample(2)
    units = np.array([1e-6, 1.0, 1e5, 1.0, 3.0, 1.0])
    plain = scenario(**{"statistician.estimator": estimator})
    other = plain.replace({"world.attributes": {"kind": "normal", "sd": units}})
    first = fit(plain.game().experiment.fitter, x, y)
    second = fit(other.game().experiment.fitter, x * units, y * 1e-4)
    assert_allclose(second.coef * units / 1e-4, first.coef, rtol=1e-5, atol=1e-9)


def test_neither_workers_nor_pickling_change_it():
    one, two = (sl.check(scenario(), fits=32, jobs=jobs).groups[0] for jobs in (1, 2))
    assert one.truthful_loss == two.truthful_loss
    fitter = scenario().game().experiment.fitter
    copy = pickle.loads(pickle.dumps(fitter))
    assert_array_equal(fit(copy, *sample()).coef, fit(fitter, *sample()).coef)


def test_a_constant_outcome_and_a_perfect_fit():
    x, _ = sample(2)
    fits = fit(scenario().game().experiment.fitter, x, np.stack([np.full(40, 3.0), x[1] @ BETA]))
    assert not fits.coef[0].any()
    assert_allclose(fits.coef[1], BETA, atol=1e-3)


def test_outside_a_scenario_it_faces_the_default_group():
    policy = Truthful.parse(QUICK)
    inside = scenario(users={}).game().experiment.fitter
    alone = Procedure("lasso", policy.with_users(default_users(len(BETA))))
    assert_array_equal(fit(alone, *sample()).lam, fit(inside, *sample()).lam)
    x, y = sample(1)
    assert sl.PolicyRegressor(policy=policy).fit(x[0], y[0]).lambda_ > 0
    with pytest.raises(sl.InputError, match="needs standardize"):
        sl.PolicyRegressor(policy=policy, standardize=False).fit(x[0], y[0])
    with pytest.raises(sl.InputError, match="needs a model of the users"):
        fit(Procedure("lasso", "truthful"), x, y)


def test_blocks_along_a_path_are_those_of_a_fixed_lambda():
    game = scenario(**{"statistician.policy": "fixed(value=0.1)"}).game()
    fitter, prior, grid = game.experiment.fitter, game.groups[0].prior, np.array([0.5, 0.1])
    *_, ours = blocks_along(
        game.world, 40, fitter, game.groups[0], grid, fits=20, blocks=2, seed=(0,)
    )
    for block, fixed in zip(ours, simulate(game.experiment, prior, 20, 2, (0,)), strict=True):
        assert_allclose(block.cross, fixed.cross, atol=1e-6)
