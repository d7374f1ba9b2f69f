"""Every family's contract, and its best response against brute force or SciPy."""

import itertools
import pickle
from pathlib import Path

import numpy as np
import pytest
from scipy.optimize import Bounds, minimize

import strategiclasso as sl
from strategiclasso.game.lies import Free, Hide, Lie, Scale
from strategiclasso.game.users import Users
from strategiclasso.response.blocks import expected_loss_of, simulate
from strategiclasso.response.expected_loss import pool
from strategiclasso.response.quadratic import discrete
from strategiclasso.response.quadratic.hide import HideSolver
from strategiclasso.world import Rows

BOUNDS = {"x1": [-1.0, 0.5], "x3": [-0.5, np.inf]}
SETTINGS = {
    "plain": {},
    "costs": {"users.*.cost": {"quadratic": 0.02, "absolute": 0.03}},
    "limits": {"reports.locked": ["x2"], "reports.bounds": BOUNDS},
    "both": {"users.*.cost": {"absolute": 0.03}, "reports.bounds": BOUNDS},
    "values": {"world.attributes": "binary", "reports.domain": "values"},
}


class Halve(Lie):
    def candidates(self, x, default):
        return [x / 2, default]


def make(changes, p=5, users=25, fits=300):
    world = {"n": 20, "p": p, "beta": "paper(nonzero=3)", "attributes": "normal(toeplitz=0.4)"}
    scenario = sl.Scenario(world=world, statistician={"policy": "fixed(value=0.2)"})
    game = scenario.replace(changes).game()
    (group,) = game.groups
    moments = pool(simulate(game.experiment, group.prior, fits, 1, (0,)))
    people = game.world.draw_users(np.random.default_rng(1), users)
    return moments.problem(Users.of(game.world, people), game.limits, group.cost)


def brute_force(problem, reports):
    """Each user's best gain among arrays of reports, where feasible."""
    limits, best = problem.limits, np.zeros(len(problem.x))
    for report in reports:
        report = np.where(limits.movable, report, problem.x)
        inside = ((report >= limits.lower) & (report <= limits.upper)) | ~limits.movable
        gain = problem.gain((report - problem.x) / limits.world.scale)
        best = np.maximum(best, np.where(inside.all(axis=1), gain, 0))
    return best


def test_the_upper_bound_rests_on_no_search(monkeypatch):
    """With its search switched off, `hide` finds nothing, and the bound must not follow it."""
    world = {"n": 20, "p": 12, "beta": "paper(nonzero=3)"}
    scenario = sl.Scenario(world=world, statistician={"estimator": "ols"}, users={"lies": "hide"})
    found = sl.check(scenario, fits=500).groups[0].regret.lower
    monkeypatch.setattr(HideSolver, "proposals", lambda self, problem: iter(()))
    crippled = sl.check(scenario, fits=500).groups[0].regret
    assert crippled.lower == 0 < found <= crippled.upper


def subsets(p):
    return map(np.array, itertools.product([0.0, 1.0], repeat=p))


FAMILIES = [kind() for kind in Lie.kinds().values()]


@pytest.mark.parametrize("setting", SETTINGS)
@pytest.mark.parametrize("lie", [*FAMILIES, Halve()], ids=lambda lie: lie.name)
def test_responses_are_feasible_and_no_worse_than_the_truth(lie, setting):
    problem = make(SETTINGS[setting])
    limits, response = problem.limits, problem.best_response(lie)
    lying = response.moves.any(axis=1)
    reports = limits.reports(problem.x, response.moves)
    assert np.allclose(reports, problem.x + response.moves * limits.world.scale)
    assert np.all((reports >= limits.lower) & (reports <= limits.upper) | ~lying[:, None])
    assert not response.moves[:, ~limits.movable].any()
    assert setting != "values" or np.isin(reports, [0, 1]).all()
    assert np.array_equal(response.gain > 0, lying)
    assert response.gain == pytest.approx(problem.gain(response.moves))


def members(name, x):
    """Reports of each family, written out here: all of them, or many. Defaults are 0."""
    return {
        "opt_out": [0 * x],
        "hide": [x * kept for kept in subsets(5)],
        "shift": [x + size for size in (0.2, -0.2, 2, -2, 5, -5)],
        "scale": [factor * x for factor in np.linspace(-2, 3, 51)],
        "free": list(x + np.random.default_rng(0).normal(0, 0.3, (300, *x.shape))),
        "Halve": [x / 2, 0 * x],
    }[name]


@pytest.mark.parametrize("setting", ["plain", "costs", "limits", "both"])
@pytest.mark.parametrize("lie", [*FAMILIES, Halve()], ids=lambda lie: lie.name)
def test_no_report_of_a_family_beats_its_best_response_or_its_ceiling(lie, setting):
    problem = make(SETTINGS[setting])
    best = brute_force(problem, members(lie.name, problem.x))
    assert np.all(best <= problem.ceiling(lie) + 1e-12)
    assert np.all(best <= problem.best_response(lie).gain + 1e-4 * best.max() + 1e-12)
    if lie.name not in ("scale", "free"):
        assert problem.ceiling(lie) == pytest.approx(best)


@pytest.mark.parametrize("lie", [*FAMILIES, Halve()], ids=lambda lie: lie.name)
def test_an_imitator_of_a_simple_rule_follows_that_rule(lie):
    limits = make({}).limits
    peers, users = (Rows.of(x) for x in np.random.default_rng(3).normal(size=(2, 6, 5)))
    for rule in lie.rules(limits):
        copied = lie.imitation(peers.x, rule.reports(peers, limits), limits)
        assert copied.reports(users, limits) == pytest.approx(rule.reports(users, limits))


@pytest.mark.parametrize("lie", FAMILIES, ids=lambda lie: lie.name)
def test_families_pickle_are_documented_and_are_free_of_units_as_declared(lie):
    assert pickle.loads(pickle.dumps(lie)) == lie
    assert f"`{lie.kind}`" in Path("docs/game.md").read_text()
    plain = make({"world.beta": [1.0, 0, 0, 1, 1]})
    tenfold = make({"world.beta": [0.1, 0, 0, 0.1, 0.1], "world.attributes.sd": 10.0})
    same = np.allclose(plain.best_response(lie).gain, tenfold.best_response(lie).gain, rtol=1e-4)
    assert same == lie.unit_free


@pytest.mark.parametrize("lie", FAMILIES, ids=lambda lie: lie.name)
def test_ties_go_to_the_truth(lie):
    problem = make({"statistician.policy.value": 100.0})  # every coefficient is 0
    assert not problem.best_response(lie).moves.any()


def test_gain_is_the_loss_saved_on_the_fits_themselves():
    world = {"n": 20, "beta": [1.0, -2.0], "intercept": 3.0, "attributes": "normal(mean=5, sd=2)"}
    game = sl.Scenario(
        world=world, statistician={"policy": "rate"}, users={"prior": "noisy"}
    ).game()
    ((truths, fits, _),) = batches = list(game.experiment.fits(game.groups[0].prior, 50, (0,)))
    x, report = np.array([[4.0, 7.0]]), np.array([[6.0, 1.0]])
    ideal = truths[:, :2] @ x[0] + 3.0
    losses = [np.mean((fits.coef @ r[0] + fits.intercept - ideal) ** 2) for r in (x, report)]
    moments, users = expected_loss_of(game.experiment, batches), Users.of(game.world, Rows.of(x))
    problem = moments.problem(users, game.limits, game.groups[0].cost)
    assert problem.gain(problem.moves_to(report)) == pytest.approx(losses[0] - losses[1])


@pytest.mark.parametrize("setting", SETTINGS)
def test_few_subsets_are_enumerated(setting):
    problem = make(SETTINGS[setting])
    exact = brute_force(problem, (problem.x * kept for kept in subsets(5)))
    assert exact.max() > 0
    assert problem.best_response(Hide()).gain == pytest.approx(exact)


def test_a_search_of_many_subsets_is_good_and_its_ceiling_valid():
    problem = make({}, p=12)
    assert HideSolver(Hide()).is_searched(problem.limits, problem.cost)
    exact = brute_force(problem, (problem.x * kept for kept in subsets(12)))
    found = problem.best_response(Hide()).gain
    assert np.all(found <= exact + 1e-12)
    assert np.all(exact <= problem.ceiling(Hide()) + 1e-12)
    assert found.sum() >= 0.9 * exact.sum()


@pytest.mark.parametrize("most", [1024, 1])
def test_free_reports_of_listed_values_against_enumeration(most, monkeypatch):
    monkeypatch.setattr(discrete, "MOST_ENUMERATED", most)
    points = np.random.default_rng(2).integers(-1, 2, size=(30, 5)).astype(float)
    problem = make(
        {"world.attributes": {"kind": "points", "values": points}, "reports.domain": "values"}
    )
    exact = brute_force(problem, map(np.array, itertools.product([-1.0, 0.0, 1.0], repeat=5)))
    found = problem.best_response(Free()).gain
    assert np.all(exact <= problem.ceiling(Free()) + 1e-12)
    assert np.all(found <= exact + 1e-12)
    assert found.sum() >= (0.8 if most == 1 else 1 - 1e-12) * exact.sum()


@pytest.mark.parametrize("setting", ["plain", "costs", "limits", "both"])
def test_scale_against_a_fine_grid(setting):
    problem = make(SETTINGS[setting])
    grid = brute_force(problem, (c * problem.x for c in np.linspace(-6, 6, 4801)))
    found = problem.best_response(Scale()).gain
    assert np.all(found >= grid - 1e-12)
    assert found == pytest.approx(grid, abs=5e-3)


def by_scipy(problem, user):
    """The move as a positive and a negative part, which makes the L1 cost smooth."""
    least, greatest = (edge[user] for edge in problem.limits.room(problem.x))
    p, c = len(least), problem.cost.absolute

    def loss(parts):
        move = parts[:p] - parts[p:]
        gradient = problem.hessian @ move + problem.slope[user]
        value = move @ (gradient + problem.slope[user]) + c * parts.sum()
        return value, np.append(2 * gradient, -2 * gradient) + c

    low, high = (np.maximum(np.append(a, -b), 0) for a, b in ((least, greatest), (greatest, least)))
    options = {"ftol": 1e-15, "gtol": 1e-10, "maxiter": 5000}
    return max(-minimize(loss, low, jac=True, bounds=Bounds(low, high), options=options).fun, 0)


@pytest.mark.parametrize("setting", ["plain", "costs", "limits", "both"])
@pytest.mark.parametrize("p", [5, 30])
def test_free_against_scipy(setting, p):
    problem = make(SETTINGS[setting], p=p, users=12)
    exact = np.array([by_scipy(problem, user) for user in range(12)])
    close = {"rel": 5e-4, "abs": 5e-4 * exact.mean()}
    assert problem.best_response(Free()).gain == pytest.approx(exact, **close)
    assert problem.ceiling(Free()) == pytest.approx(exact, **close)
    assert np.all(problem.ceiling(Free()) >= exact - 1e-9)


def test_the_ceiling_holds_when_admm_stops_early_or_fits_are_fewer_than_p(monkeypatch):
    monkeypatch.setattr("strategiclasso.response.quadratic.programmes._STAGES", 1)
    for fits in (8, 300):
        problem = make(SETTINGS["both"], p=30, users=12, fits=fits)
        exact = np.array([by_scipy(problem, user) for user in range(12)])
        assert np.all(problem.ceiling(Free()) >= exact - 1e-9)


@pytest.mark.parametrize("lie", [Scale(), Free()], ids=lambda lie: lie.name)
def test_an_own_cost_function_finds_what_the_built_in_cost_does(lie):
    limits = SETTINGS["limits"]
    built_in = make(limits | {"users.*.cost": {"quadratic": 0.05}}).best_response(lie).gain
    own = make(limits | {"users.*.cost": lambda r, x: 0.05 * np.sum((r - x) ** 2)})
    assert own.best_response(lie).gain == pytest.approx(built_in, abs=2e-3 * built_in.mean())


def test_a_family_that_returns_the_wrong_shape_is_refused():
    class Wrong(Lie):
        def candidates(self, x, default):
            return [x[:, :2]]

    with pytest.raises(sl.InputError, match="Wrong should give"):
        make({}).best_response(Wrong())
