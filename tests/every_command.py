"""A small call of each public function that returns a result, and a way to compare results."""

import dataclasses
import functools
import math

import numpy as np
import pandas as pd

import strategiclasso as sl


def small(**tables):
    world = {"n": 30, "beta": [1.0, 0.5, 0.0]}
    users = {"count": 20, "lies": ["scale", "free"]}
    usual = {"budget": 64, "rounds": 2, "round_fits": 32, "world": world, "users": users}
    return sl.Scenario(**usual | tables)


def people(seed=0):
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame({"age": rng.normal(40, 9, 60), "town": rng.choice(["a", "b"], 60)})
    return frame.assign(spend=frame["age"] + 5 * (frame["town"] == "a") + rng.normal(size=60))


CALLS = {
    "check": lambda jobs: sl.check(small(), jobs=jobs),
    "score_lie": lambda jobs: sl.score_lie(small(), lambda x: 2 * x, fits=32, jobs=jobs),
    "run": lambda jobs: sl.run(small(), replicates=2, jobs=jobs),
    "compare": lambda jobs: sl.compare(small(), ["paper", "ols"], fits=32, jobs=jobs),
    "audit": lambda jobs: sl.audit(people(), "spend", policy="ebic", fits=32, jobs=jobs),
    "reproduce": lambda jobs: sl.reproduce(1, n=30, p=25, repetitions=32, jobs=jobs),
    "theory": lambda jobs: sl.theory(
        small(),
        parts=["n", "lambda"],
        sizes=[30, 60],
        policies=["paper"],
        lambdas=[0.1, 0.5],
        fits=32,
        jobs=jobs,
    ),
    "solve": lambda jobs: sl.solve(small(statistician={"feedback": 0.5}), fits=32, jobs=jobs),
    "find": lambda jobs: sl.sweep(
        small(statistician={"estimator": "ols"}), find={"world.n": (100, 500)}, jobs=jobs
    ),
    "sweep": lambda jobs: sl.sweep(small(), {"world.n": [20, 30, 40]}, rounds=True, jobs=jobs),
}


@functools.cache
def on_one_worker(command):
    return CALLS[command](1)


def assert_same(first, second):
    """Equal to the last bit, NaN included, in containers of the same types."""
    if isinstance(first, sl.Scenario):
        assert first.to_toml() == second.to_toml()
    elif isinstance(first, pd.DataFrame):
        pd.testing.assert_frame_equal(first, second, check_exact=True)
    elif dataclasses.is_dataclass(first):
        assert type(first) is type(second)
        for field in dataclasses.fields(first):
            assert_same(getattr(first, field.name), getattr(second, field.name))
    elif isinstance(first, dict):
        assert_same(list(first.items()), list(second.items()))
    elif isinstance(first, list | tuple):
        assert type(first) is type(second)
        for pair in zip(first, second, strict=True):
            assert_same(*pair)
    else:
        assert first == second or (math.isnan(first) and math.isnan(second))
