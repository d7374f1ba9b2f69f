"""Lasso paths against other solvers, on one core and at an equal duality gap.

Each cell is milliseconds a path, with the largest relative gap measured along it. Peers get
standardised columns in their preferred order and the loosest tolerance that meets `--gap`. Ours
keeps its own tolerance, and is timed both on that one sample and on a batch of such samples.
"""

import argparse

import numpy as np
from lasso_peers import (
    Peer,
    Problem,
    Shape,
    Timing,
    fastest,
    print_row,
    print_summary,
    python_peers,
    r_glmnet,
    race,
    repeats_for,
)
from threadpoolctl import threadpool_limits

from strategiclasso.estimation import Policy, Procedure

STANDARD = [
    Shape(100, 100, 8),
    Shape(200, 250, 8),
    Shape(400, 500, 8),
    Shape(100, 100),
    Shape(200, 250),
    Shape(400, 500),
    Shape(2000, 50),
]
OTHERS = [
    Shape(120, 200, note="correlation 0.8", correlation=0.8),
    Shape(100, 2000, note="p ≫ n"),
    Shape(20000, 100, note="n ≫ p"),
    Shape(400, 200, note="dense β", effects=200),
    Shape(150, 100, note="down to 1e-5 λ_max", depth=1e-5),
    Shape(500, 100, note="categories of 5 levels", levels=5),
]


def table(shapes: list[Shape], peers: dict[str, Peer], target: float) -> list[list[float]]:
    """Race every peer on every shape, and give our speed-ups: alone, and in a batch."""
    paper = Policy.parse("paper")
    ours = Procedure("lasso", paper, standardize=True, intercept=False)
    names = "ours, alone", "ours, in a batch", "speed-up, alone", "speed-up, in a batch"
    print_row("n × p, values of λ", *peers, *names, header=True)
    ratios = []
    for shape in shapes:
        x, y = shape.draw()
        grid = np.tile(paper.grid(shape.p), (len(x), 1))
        if shape.values != grid.shape[1]:
            grid = ours.samples(x, y, np.random.default_rng(0)).grid(shape.values, shape.depth)
        problem = Problem(np.asfortranarray(x[0]), y[0], grid[0])
        timings = race(peers, problem, target)
        own = []
        for count in (1, len(x)):
            call = lambda: ours.path(x[:count], y[:count], grid[:count])  # noqa: B023, E731
            seconds, path = fastest(call, repeats_for(fastest(call, 2)[0]))
            gap = problem.gap(path.coef[0])
            own.append(Timing(seconds / count, gap, gap <= target))
        best = min(timing.seconds for timing in timings.values())
        ratios.append([best / timing.seconds for timing in own])
        print_row(shape, *timings.values(), *own, *(f"{ratio:.1f}×" for ratio in ratios[-1]))
    print_summary("Alone", [ratio[0] for ratio in ratios])
    print_summary("In a batch", [ratio[1] for ratio in ratios])
    print()
    return ratios


def tables(target: float = 1e-6) -> list[list[list[float]]]:
    """Print the table of standard shapes, then the table of others."""
    with r_glmnet() as r:
        peers = r | python_peers()
        with threadpool_limits(1):
            return [table(shapes, peers, target) for shapes in (STANDARD, OTHERS)]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--gap", type=float, default=1e-6, help="the peers' relative duality gap")
    tables(parser.parse_args().gap)
