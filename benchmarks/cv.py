"""Ten-fold cross-validation of the Lasso against LassoCV and cv.glmnet, on one core.

All three get the same sample, folds and 100 values of λ, and fit an intercept. Each cell is
milliseconds, with the largest relative duality gap of the whole sample's path at the tolerance
used. Ours and cv.glmnet standardise within each fold; LassoCV does not.
"""

import argparse

import numpy as np
from lasso_peers import (
    Problem,
    Shape,
    Timing,
    fastest,
    print_row,
    print_summary,
    r_glmnet,
    race,
    repeats_for,
)
from sklearn.linear_model import LassoCV, lasso_path
from sklearn.model_selection import PredefinedSplit
from threadpoolctl import threadpool_limits

from strategiclasso.estimation import Procedure
from strategiclasso.runtime.arrays import Floats

SHAPES = [
    Shape(200, 100),
    Shape(100, 100),
    Shape(200, 250),
    Shape(400, 500),
    Shape(2000, 50),
    Shape(120, 200, note="correlation 0.8", correlation=0.8),
    Shape(500, 100, note="categories of 5 levels", levels=5),
]


def lasso_cv(problem: Problem, tolerance: float, repeats: int) -> tuple[float, Floats]:
    """LassoCV keeps no path, so the gap is that of `lasso_path` at the same tolerance."""
    options = {"alphas": problem.grid, "tol": tolerance, "max_iter": 10**6}
    model = LassoCV(cv=PredefinedSplit(problem.folds), **options)
    seconds, _ = fastest(lambda: model.fit(problem.x, problem.y), repeats)
    return seconds, lasso_path(problem.x, problem.y, **options)[1].T


def main() -> None:
    """Print the table."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--gap", type=float, default=1e-6, help="the peers' relative duality gap")
    target = parser.parse_args().gap
    ours, ratios = Procedure("lasso", "cv"), []
    with r_glmnet() as r, threadpool_limits(1):
        peers = r | {"LassoCV": lasso_cv}
        print_row("n × p, values of λ", *peers, "ours", "speed-up", header=True)
        for shape in SHAPES:
            x, y = (array[:1] for array in shape.draw())
            samples = ours.samples(x, y, np.random.default_rng(0))
            problem = Problem(
                np.asfortranarray(x[0]), y[0], samples.grid()[0], samples.folds(10)[0]
            )
            timings = race(peers, problem, target)
            call = lambda: ours.fit(x, y, np.random.default_rng(0))  # noqa: B023, E731
            seconds, _ = fastest(call, repeats_for(fastest(call, 2)[0]))
            gap = problem.gap(samples.path(problem.grid).coef[0])
            ratios.append(min(timing.seconds for timing in timings.values()) / seconds)
            own = Timing(seconds, gap, gap <= target)
            print_row(shape, *timings.values(), own, f"{ratios[-1]:.1f}×")
    print_summary("Cross-validation", ratios)


if __name__ == "__main__":
    main()
