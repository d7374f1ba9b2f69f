"""One Lasso path beside scikit-learn's at its default tolerance, on one core.

scikit-learn stops at a duality gap of 1e-4 times ‖y‖², and we at 1e-9 of the objective.
"""

import numpy as np
from lasso_peers import Problem, Shape, fastest, print_row, print_summary, repeats_for
from sklearn.linear_model import lasso_path
from threadpoolctl import threadpool_limits

from strategiclasso.estimation import Procedure

SHAPES = [
    Shape(300, 30),
    Shape(60, 600),
    Shape(1000, 300),
    Shape(500, 5000),
    Shape(5000, 200),
    Shape(50_000, 40),
    Shape(3000, 2000),
]


def race(shape):
    """Print one shape's row, and give our speed-up."""
    ours = Procedure("lasso", "cv", standardize=True, intercept=False)
    x, y = (each[:1] for each in shape.draw())
    grid = ours.samples(x, y, np.random.default_rng(0)).grid(shape.values, shape.depth)
    problem = Problem(np.asfortranarray(x[0]), y[0], grid[0])
    calls = (
        lambda: lasso_path(problem.x, problem.y, alphas=grid[0])[1].T,
        lambda: ours.path(x, y, grid).coef[0],
    )
    timed = [fastest(call, repeats_for(fastest(call, 1)[0])) for call in calls]
    ratio = timed[0][0] / timed[1][0]
    cells = (f"{1000 * seconds:.3g} ({problem.gap(coef):.0e})" for seconds, coef in timed)
    print_row(shape, *cells, f"{ratio:.1f}×")
    return ratio


if __name__ == "__main__":
    print_row("n × p, values of λ", "scikit-learn, ms (gap)", "Ours", "Speed-up", header=True)
    with threadpool_limits(1):
        print_summary("All shapes", [race(shape) for shape in SHAPES])
