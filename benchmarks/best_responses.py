"""Bounded best responses for a whole group, against a loop of `scipy.optimize` over users.

One core. SciPy's L-BFGS-B gets the exact gradient and the loosest tolerance at which its users'
mean gain is as near the optimum as ours.
"""

import time

import numpy as np
from scipy.optimize import Bounds, minimize

import strategiclasso as sl
from strategiclasso.game.lies import Free
from strategiclasso.game.users import Users
from strategiclasso.response.blocks import simulate
from strategiclasso.response.expected_loss import pool
from strategiclasso.runtime import parallel
from strategiclasso.world import Rows

USERS, SCIPY_USERS = 4000, 60
CASES = {
    "Design 1, reports within ±3": ({}, 3.0),
    "Design 1, reports within ±6": ({}, 6.0),
    "Design 1 under cv, within ±4": ({"statistician.policy": "cv"}, 4.0),
    "Correlated, rate, within ±2": (
        {"world.attributes": "normal(toeplitz=0.5)", "statistician.policy": "rate"},
        2.0,
    ),
}


def problem_of(changes, bound):
    bounds = {f"x{j + 1}": [-bound, bound] for j in range(100)}
    game = sl.Scenario.load("design1").replace(changes | {"reports.bounds": bounds}).game()
    (group,) = game.groups
    moments = pool(simulate(game.experiment, group.prior, 1000, 4, (0,)))
    x = game.world.draw_users(np.random.default_rng(0), USERS).x.clip(-bound, bound)
    return moments.problem(Users.of(game.world, Rows.of(x)), game.limits, group.cost)


def by_scipy(problem, tolerance):
    hessian, (least, greatest) = problem.hessian, problem.limits.room(problem.x)

    def loss(move, slope):
        gradient = hessian @ move + slope
        return move @ (gradient + slope), 2 * gradient

    options = {"ftol": tolerance, "gtol": 0.0, "maxiter": 20_000, "maxfun": 40_000}
    start = np.zeros(len(hessian))
    return np.array(
        [
            -minimize(
                loss,
                start,
                (problem.slope[user],),
                "L-BFGS-B",
                jac=True,
                bounds=Bounds(least[user], greatest[user]),
                options=options,
            ).fun
            for user in range(SCIPY_USERS)
        ]
    )


def timed(work):
    started = time.process_time()
    return work(), time.process_time() - started


def row(name, problem):
    runs = [timed(lambda: problem.best_response(Free()).gain) for _ in range(4)]
    ours, seconds = runs[0][0][:SCIPY_USERS], min(seconds for _, seconds in runs) / USERS
    best = np.maximum(by_scipy(problem, 1e-14), ours).sum()
    short = 1 - ours.sum() / best
    for tolerance in 10 ** -np.arange(3, 14.5, 0.5):
        theirs, their_seconds = timed(lambda tolerance=tolerance: by_scipy(problem, tolerance))
        if 1 - theirs.sum() / best <= short:
            break
    their_seconds /= SCIPY_USERS
    return (
        f"| {name} | {seconds * 1e6:.1f} | {their_seconds * 1e6:,.0f} | "
        f"{their_seconds / seconds:.0f}× | {short:.0e} | {1 - theirs.sum() / best:.0e} |"
    )


if __name__ == "__main__":
    print("| p = 100 | ours, µs a user | SciPy | ratio | our shortfall | SciPy's |")
    print("|---|---|---|---|---|---|")
    with parallel.workers(1):
        for name, case in CASES.items():
            print(row(name, problem_of(*case)), flush=True)
