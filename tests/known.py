"""Games whose regret is known exactly, for the tests and for `benchmarks/calibration.py`.

Nothing here calls the package's mathematics. Each function returns a scenario and its regret.
"""

import itertools

import numpy as np
from scipy import integrate, stats

import strategiclasso as sl

BETA = np.array([1.0, 0.5, 0.0, 0.0, 0.0])
N = 30
VARIANCE = 1 / (N - len(BETA) - 1)  # of each Gaussian least-squares coefficient


def _least_squares(group, world=(), **tables):
    world = {"n": N, "beta": BETA} | dict(world)
    statistician = {"estimator": "ols", "intercept": False}
    return sl.Scenario(**{"world": world, "statistician": statistician, "users": [group]} | tables)


def _free_regret(variance, quadratic=0.0):
    """With M = ββ' + vI and G = vI, a user gains v² x'(M + cI)⁻¹x."""
    matrix = np.outer(BETA, BETA) + (variance + quadratic) * np.eye(len(BETA))
    return variance**2 * np.trace(np.linalg.inv(matrix))


def free():
    return _least_squares({"lies": ["free"]}), _free_regret(VARIANCE)


def large_sample():
    """Drawn as sums, with designs that several fits share."""
    n = 600
    scenario = free()[0].replace({"world.n": n})
    return scenario, _free_regret(1 / (n - len(BETA) - 1))


def quadratic_cost():
    group = {"lies": ["free"], "cost": {"quadratic": 0.1}}
    return _least_squares(group), _free_regret(VARIANCE, 0.1)


def several_families():
    return _least_squares({"lies": ["opt_out", "hide", "scale", "free"]}), _free_regret(VARIANCE)


def heavy_tailed_users():
    world = {"new_users": {"kind": "t", "df": 3}}
    return _least_squares({"lies": ["free"]}, world), 3 * _free_regret(VARIANCE)


def intercept():
    """A fitted intercept costs a degree of freedom, and its error is uncorrelated with β̂."""
    scenario = _least_squares({"lies": ["free"]}, {"intercept": 50.0})
    return scenario.replace({"statistician.intercept": True}), _free_regret(1 / (N - len(BETA) - 2))


def _one_attribute(group, users, **tables):
    """Least squares on x = ±1 with n = 4: β̂ is N(1, 1/4), so M = 5/4 and G = 1/4."""
    world = {"n": 4, "beta": [1.0], "attributes": "points(balanced=true)", "new_users": users}
    return _least_squares(group, world, **tables)


def _expectation(gain, law, kinks):
    edges = [-np.inf, *sorted(kinks), np.inf]
    pieces = itertools.pairwise(edges)
    return sum(integrate.quad(lambda x: gain(x) * law.pdf(x), *piece)[0] for piece in pieces)


def bounds():
    def gain(x):
        move = np.clip(0.8 * x, -0.5, 1.0) - x
        return max(-0.5 * x * move - 1.25 * move**2, 0.0)

    scenario = _one_attribute({"lies": ["free"]}, "normal", reports={"bounds": {"x1": [-0.5, 1.0]}})
    return scenario, _expectation(gain, stats.norm, [-0.5 / 0.6, -0.625, 1.25, 1 / 0.6])


def heavy_tails_and_absolute_cost():
    def gain(x):
        return max(0.25 * abs(x) - 0.1, 0.0) ** 2 / 1.25

    group = {"lies": ["scale", "free"], "cost": {"absolute": 0.2}}
    return _one_attribute(group, "t(df=3)"), _expectation(gain, stats.t(3), [-0.4, 0.4])


def union_of_two_families():
    """Among eight kinds of user, some opt out and some shift."""
    points = np.array(list(itertools.product([-0.3, 1.0], [-2.0, 0.5], [1.5, -1.0], [1.0], [0.2])))
    matrix = np.outer(BETA, BETA) + VARIANCE * np.eye(len(BETA))
    gains = [
        max(-2 * VARIANCE * move @ x - move @ matrix @ move for move in (0 * x, -x, unit, -unit))
        for x in points
        for unit in [np.full(len(BETA), 0.05)]
    ]
    group = {"lies": ["opt_out", "shift(sizes=[0.05])"]}
    world = {"new_users": {"kind": "points", "values": points}}
    return _least_squares(group, world), np.mean(gains)


def rare_large_noise():
    """Least squares on x = ±1 has variance σ²/n under any noise: regret is v² / (1 + v)."""
    chance, size = 0.002, 20.0
    noise = {"kind": "discrete", "values": [-size * chance / (1 - chance), size]}
    noise["probabilities"] = [1 - chance, chance]
    variance = size**2 * chance / (1 - chance) / 4
    scenario = _one_attribute({"lies": ["free"]}, "points").replace({"world.noise": noise})
    return scenario, variance**2 / (1 + variance)


def truthful(p=10, n=40):
    """Ridge at λ = σ² / (n τ²) is the users' own posterior mean, so regret is exactly 0."""
    scenario = sl.Scenario.load("posterior_mean").replace(
        {"world.beta": [0.0] * p, "world.n": n, "statistician.policy.value": 4 / n}
    )
    return scenario, 0.0


CASES = [
    free,
    quadratic_cost,
    several_families,
    heavy_tailed_users,
    intercept,
    bounds,
    heavy_tails_and_absolute_cost,
    union_of_two_families,
    rare_large_noise,
    truthful,
]


def _with_motive(wants, cost, lies=("free",), **world):
    return sl.Scenario(
        world={"n": 40, "beta": [1.0, -2.0, 0.5]} | world,
        statistician={"estimator": "ols"},
        users={"wants": wants, "cost": cost, "lies": list(lies)},
    )


def high():
    """Σ E[v²] w_j² / 4c_j, since least squares is unbiased."""
    cost = {"quadratic": {"x1": 0.5, "x2": 2.0, "x3": 1.0}}
    return _with_motive("high(value=2, sd=1)", cost), 5 * (1 / 2 + 4 / 8 + 0.25 / 4)


def low():
    """The same sum, in the attributes whose gain w² / 4c exceeds their fixed cost."""
    return _with_motive("low", {"quadratic": 0.5, "fixed": 0.3}), (0.5 - 0.3) + (2 - 0.3)


def bias():
    """E[b²] ‖w‖⁴ / (w'Mw + c‖w‖²), which is E[b²] ‖w‖² / (c + ‖w‖²) for a known model.

    Least squares has M = ww' + s I and G = s I, with s = 1 / (n − p − 2).
    """
    s, w = 1 / 35, np.array([1.0, -2.0, 0.5])
    inverse = np.linalg.inv(np.outer(w, w) + (s + 3) * np.eye(3))
    regret = 1.25 * w @ inverse @ w + s**2 * np.trace(inverse)
    return _with_motive("bias(amount=1, sd=0.5)", {"quadratic": 3.0}), regret


def privacy():
    """Without noise, she hides x if x² is below the price of disclosing it: E(0.5 − x²)⁺."""
    edge = np.sqrt(0.5)
    inside = 2 * stats.norm.cdf(edge) - 1
    regret = 0.5 * inside - (inside - 2 * edge * stats.norm.pdf(edge))
    world = {"beta": [1.0], "noise": "normal(sd=0)"}
    return _with_motive("accuracy", {"disclosure": 0.5}, ["hide"], **world), regret


MOTIVES = [high, low, bias, privacy]
