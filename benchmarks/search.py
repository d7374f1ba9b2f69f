"""The search through `predict` beside SciPy's differential evolution, against 100 boosted trees.

    python -m benchmarks.search

Users want a high score at a quadratic cost, and both searches get the same bounds and levels.
"""

import time

import numpy as np
import pandas as pd
from scipy.optimize import differential_evolution
from sklearn.datasets import load_breast_cancer, load_diabetes, make_friedman1

import strategiclasso as sl
from strategiclasso.game.lies import Free
from strategiclasso.game.users import Users
from strategiclasso.response.blocks import problem_against
from strategiclasso.runtime import parallel

USERS, CHECKED = 256, 32


def tables():
    yield "diabetes", load_diabetes(as_frame=True, scaled=False).frame
    x, y = make_friedman1(5000, 20, noise=1, random_state=0)
    yield "Friedman #1", pd.DataFrame(x).add_prefix("x").assign(target=y)
    yield "breast cancer", load_breast_cancer(as_frame=True).frame


def evolved(problem, limits, user):
    """The whole population goes to the model in one call, which is SciPy's fastest way."""

    def lost(reports):
        rows = np.atleast_2d(reports.T)
        return -problem.gains(np.full(len(rows), user), np.ascontiguousarray(rows))

    found = differential_evolution(
        lost,
        np.column_stack([limits.lower, limits.upper]),
        x0=problem.users.x[user].clip(limits.lower + 1e-9, limits.upper - 1e-9),
        integrality=~limits.continuous,
        vectorized=True,
        updating="deferred",
        polish=False,
        rng=user,
    )
    return max(-float(found.fun), 0.0)


def compare(name, table):
    group = {"wants": "high", "cost": {"quadratic": 0.1 * table["target"].std()}}
    world = {"table": {"frame": table, "target": "target", "reference": "lasso"}}
    scenario = sl.Scenario(world=world, statistician={"estimator": "boosting"}, users=group)
    game, design, rng = scenario.game(), scenario.world.design, np.random.default_rng(0)
    fit = game.experiment.fitter.fit(design.x[None], design.y[None], rng)
    people = game.world.rows.take(rng.permutation(len(design.y))[:USERS])
    users = Users.of(game.world, people).wanting(game.groups[0].wants)
    problem = problem_against(fit, users, game.limits, game.groups[0].cost, np.zeros(USERS))
    started = time.process_time()
    ours = problem.best_response(Free()).gain[:CHECKED]
    between = time.process_time()
    theirs = [evolved(problem, game.limits, user) for user in range(CHECKED)]
    each = (between - started) / USERS, (time.process_time() - between) / CHECKED
    print(
        f"| {name}, {design.x.shape[0]:,} × {design.x.shape[1]} | {ours.sum() / sum(theirs):.1%} | "
        f"{1e3 * each[0]:.1f} | {1e3 * each[1]:,.0f} | {each[1] / each[0]:.0f}× |",
        flush=True,
    )


if __name__ == "__main__":
    print(
        "| Table | Our gain, of theirs | Ours, ms a user | Theirs | Speed-up |\n" + "|---" * 5 + "|"
    )
    with parallel.workers(1):
        for named in tables():
            compare(*named)
