"""A table as a world: its reference fit, its prior, its scenario file and its bounds."""

import itertools
import pickle

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy.optimize import lsq_linear
from sklearn.linear_model import Lasso

import strategiclasso as sl
from strategiclasso.game.lies import Free
from strategiclasso.game.users import Users
from strategiclasso.response.blocks import simulate
from strategiclasso.response.expected_loss import pool
from strategiclasso.tables import reference

rng = np.random.default_rng(2)
FRAME = pd.DataFrame(
    {
        "age": rng.uniform(20, 60, 120),
        "hours": rng.normal(38, 6, 120),
        "job": rng.choice(["clerk", "nurse", "pilot", "welder"], 120),
        "union": rng.choice(["no", "yes"], 120, p=[0.7, 0.3]),
    }
)
NOISE = np.where(FRAME.union == "yes", 4.0, 1.0)
FRAME["pay"] = (
    0.2 * FRAME.age + 3 * (FRAME.job == "pilot") + (FRAME.union == "yes") + rng.normal(0, NOISE)
)


def scenario(frame=FRAME, **tables):
    return sl.Scenario(world={"table": {"frame": frame, "target": "pay"}}, **tables)


def standardised(n, p):
    x = np.random.default_rng(p).normal(size=(n, p)).cumsum(axis=1)
    return (x - x.mean(axis=0)) / x.std(axis=0)


@pytest.mark.parametrize(("n", "p"), [(80, 6), (15, 25)])
def test_refits_on_compressed_rows_are_scikit_learns_on_all_rows(n, p):
    z = standardised(n, p)
    y = 7 + z[:, 1] - z[:, 4] + np.sin(np.arange(n))
    direct = Lasso(0.1, tol=1e-12, max_iter=10**6).fit(z, y)
    refit = reference._refits(z, y, np.zeros(n), np.arange(n), "lasso", 0.1, np.ones(n))[0]
    assert refit == pytest.approx([*direct.coef_, direct.intercept_], abs=1e-4)


def test_unpenalised_refits_have_the_sandwich_variance():
    z = standardised(200, 3)
    fit = sm.OLS(z[:, 0] ** 2 * np.cos(np.arange(200)), np.c_[z, np.ones(200)]).fit()
    refits = reference._refits(
        z, fit.fittedvalues, fit.resid, np.arange(200), "lasso", 0.0, np.ones(200)
    )
    se = np.sqrt(2 / len(refits))  # of a normal sample's variance, relative to it
    assert refits.var(axis=0) == pytest.approx(np.diag(fit.cov_HC0), rel=4 * se)


def test_fresh_noise_keeps_each_groups_residual_variance():
    made = scenario()
    world, design = made.world.build(), made.world.table.design
    residuals = design.y - world.ideal(design.x, world.coefficients) - world.offset
    inflation = 120 / (119 - np.count_nonzero(world.beta))
    rows = world.draw_rows(np.random.default_rng(0), 1, 100_000)
    noise = world.observe(
        rows, world.coefficients[None], world.draw_noise(np.random.default_rng(1), rows)
    )
    squares = (noise - world.ideal(rows.x, world.coefficients[None]) - rows.offset)[0] ** 2
    for union in (0, 1):
        drawn = squares[rows.x[0, :, -1] == union]
        expected = inflation * np.mean(residuals[design.x[:, -1] == union] ** 2)
        assert drawn.mean() == pytest.approx(expected, abs=4 * drawn.std() / np.sqrt(len(drawn)))


def test_copies_of_rows_do_not_make_noise_look_like_signal():
    sizes = []
    for seed in range(5):
        noise = pd.DataFrame(np.random.default_rng(seed).normal(size=(50, 41)))
        frame = pd.concat([noise.rename(columns={40: "pay"})] * 4)
        sizes.append(np.count_nonzero(scenario(frame).world.build().beta))
    assert np.median(sizes) < 10  # with copies on both sides of a split, all 40 are kept


def test_a_sample_of_users_does_not_miss_one_outlying_row():
    frame = pd.DataFrame(
        np.random.default_rng(0).normal(size=(20_000, 3)), columns=["a", "b", "pay"]
    )
    frame.loc[0, "a"] = 1000.0  # 98% of the column's variance; 1 even sample in 10 would hold it
    world = scenario(frame).world.build()
    for seed in range(10):
        users = Users.population(world, 2048, (seed,))
        terms = users.weights * users.z[:, 0] ** 2
        assert not users.exact
        assert terms.sum() == pytest.approx(1, abs=4 * terms.std() * np.sqrt(len(terms)))


def test_a_tables_defaults():
    made = scenario()
    limits = made.game().limits
    assert (made.world.n, made.statistician.label) == (120, "lasso:cv")
    assert made.users[0].prior.kind == "bootstrap"
    assert limits.default == pytest.approx([FRAME.age.mean(), FRAME.hours.mean(), 0, 0, 0, 0])
    assert (limits.lower[0], limits.upper[0]) == (FRAME.age.min(), FRAME.age.max())
    wider = made.replace({"reports.bounds": {"AGE": [18, 90]}}).game().limits
    assert (wider.lower[0], wider.upper[0], wider.upper[1]) == (18, 90, FRAME.hours.max())


def test_a_scenario_file_finds_its_table_from_anywhere(tmp_path, monkeypatch):
    (tmp_path / "data").mkdir()
    FRAME.to_parquet(tmp_path / "data" / "staff.parquet")
    (tmp_path / "data" / "s.toml").write_text('[world.table]\npath="staff.parquet"\ntarget="pay"')
    monkeypatch.chdir(tmp_path)
    loaded = sl.Scenario.load("data/s.toml")
    beta = scenario().world.build().beta
    assert np.array_equal(loaded.world.build().beta, beta)
    (tmp_path / "saved.toml").write_text(loaded.to_toml())
    monkeypatch.chdir(tmp_path.parent)
    assert sl.Scenario.load(tmp_path / "saved.toml") == loaded

    FRAME.head(60).to_parquet(tmp_path / "data" / "staff.parquet")
    assert sl.Scenario.load(tmp_path / "data" / "s.toml").world.n == 60
    (tmp_path / "data" / "staff.parquet").unlink()
    assert np.array_equal(pickle.loads(pickle.dumps(loaded)).world.build().beta, beta)
    assert np.array_equal(pickle.loads(pickle.dumps(loaded.game())).world.beta, beta)


def test_keys_that_do_not_fit_together(tmp_path):
    with pytest.raises(sl.InputError, match="'p' describes a synthetic world"):
        scenario().replace({"world.p": 3})
    with pytest.raises(sl.InputError, match="needs a table"):
        sl.Scenario(users={"prior": "bootstrap"})
    assert not scenario().reloadable
    (tmp_path / "s.toml").write_text(scenario().to_toml())
    with pytest.raises(sl.InputError, match="was a DataFrame"):
        sl.Scenario.load(tmp_path / "s.toml")


@pytest.mark.parametrize("quadratic", [0.0, 0.02])
@pytest.mark.parametrize("locked", [[], ["age"], ["job"]])
def test_search_and_ceiling_bracket_enumeration(locked, quadratic):
    """Every combination of levels, with SciPy's best numbers for each."""
    game = scenario(reports={"locked": locked}, users={"cost": {"quadratic": quadratic}}).game()
    (group,), limits = game.groups, game.limits
    moments = pool(simulate(game.experiment, group.prior, 100, 2, (0,)))
    users = Users.of(game.world, game.world.rows.take(np.arange(0, len(game.world.spread), 6)))
    problem = moments.problem(users, limits, group.cost)
    numbers, (least, greatest) = limits.continuous, limits.room(users.x)
    factor = np.linalg.cholesky(problem.hessian[np.ix_(numbers, numbers)])
    best = np.zeros(len(users))
    for levels in itertools.product(*(menu.values for menu in limits.menus)):
        reports = users.x.copy()
        for menu, level in zip(limits.menus, levels, strict=True):
            reports[:, menu.columns] = level
        moves = problem.moves_to(reports)
        for user, slope in enumerate(problem.slope + moves @ problem.hessian):
            room = least[user, numbers], greatest[user, numbers]
            aim = -np.linalg.solve(factor, slope[numbers])
            moves[user, numbers] = lsq_linear(factor.T, aim, room, "bvls").x
        best = np.maximum(best, problem.gain(moves))
    assert best.mean() > 0
    assert (problem.best_response(Free()).gain <= best + 1e-9).all()
    assert (problem.ceiling(Free()) >= best - 1e-9).all()
