"""`solve` beside a long `run`, and `find` beside a dense grid.

python -m benchmarks.rest_points
"""

import time

import numpy as np

import strategiclasso as sl
from strategiclasso.studies.run import play

SCENARIOS = ("arms_race", "escalation", "invasion", "reform", "stubborn_invaders")
ROUNDS, SETTLING, BATCHES = 260, 100, 8


def timed(work):
    started = time.perf_counter()
    return work(), time.perf_counter() - started


def beside_a_run(name):
    """The run's time is scaled to the rounds at which its mean would be as precise as `solve`."""
    scenario = sl.Scenario.load(name).replace({"rounds": ROUNDS})
    solved, ours = timed(lambda: sl.solve(scenario))
    rounds, theirs = timed(lambda: play(scenario))
    means = rounds.groupby("round")[["deviation_rate", "squared_error", "lie_size"]].max()
    if solved.outcome == "none_found":
        ended = f"lies of {means['lie_size'].iloc[-1]:,.0f} sd after {len(means)} rounds"
        return f"{solved.course} | {ended} | {ours:.1f} | {theirs:.1f} | {theirs / ours:.1f}×"
    late = means.iloc[SETTLING:]
    batches = late["squared_error"].to_numpy().reshape(BATCHES, -1).mean(axis=1)
    se, own_se = batches.std(ddof=1) / np.sqrt(BATCHES), solved.errors[0].se
    needed = theirs / ROUNDS * (SETTLING + len(late) * (se / own_se) ** 2)
    return (
        f"{solved.groups[0].deviation_rate:.1%} lie; "
        f"error {solved.statistician_loss:.4f} ± {own_se:.4f}"
        f" | {late['deviation_rate'].mean():.1%}; {batches.mean():.4f} ± {se:.4f}"
        f" | {ours:.1f} | {needed:.0f} | {needed / ours:.0f}×"
    )


def beside_a_grid(key, ends, changes):
    world = {"beta": [1.0, -1.0, 0.5, 0.0, 0.0], "n": 1000}
    scenario = sl.Scenario(world=world, users={"lies": ["free"]}).replace(changes)
    found = sl.sweep(scenario, find={key: ends})
    values = np.geomspace(*ends, round(np.log(ends[1] / ends[0]) / 0.04))
    values = np.unique(values.round().astype(int)) if key == "world.n" else values
    grid = sl.sweep(scenario, {key: values}, fits=2000).table
    passing = grid[key][(grid["verdict"] == "equilibrium") & ~grid["uninformative"]]
    edges = " to ".join(f"{each:.4g}" for each in found.edges["certified"])
    print(
        f"| `{key}` | {edges} | {passing.min():.4g} to {passing.max():.4g} | "
        f"{len(found.table)} | {len(grid)} |"
    )


if __name__ == "__main__":
    sl.solve("reform", fits=32)  # loads the compiled code
    print("| Scenario | `solve` | `run` | `solve`, s | `run`, s | Speed-up |\n" + "|---" * 6 + "|")
    for name in SCENARIOS:
        print(f"| `{name}` | {beside_a_run(name)} |", flush=True)
    print("\n| Key | `find` | Dense grid | Values tried | By the grid |\n" + "|---" * 5 + "|")
    beside_a_grid("world.n", (50, 5000), {"statistician.policy": "rate"})
    beside_a_grid(
        "statistician.policy.value", (0.001, 2), {"statistician.policy": "fixed(value=1)"}
    )
