"""The paper's nine tables from NumPy and scikit-learn alone: what `reproduce` is timed against.

    python benchmarks/reproduce_baseline.py [REPETITIONS] > tables.csv

One set of fits serves a cell's three lies, and the new user is integrated out, as in `reproduce`.
"""

import itertools
import sys

import numpy as np
from sklearn.linear_model import lasso_path

C2 = np.array([100, 50, 20, 10, 2, 1, 0.5, 0.1])
SHIFTS = (5, 2, 0.2)
USER_VARIANCE = {1: 5 / 3, 2: 3.0, 3: 3.0}


def fit(x, y):
    """The Lasso on scaled columns, at the λ of (13) with the least GIC."""
    n, p = x.shape
    scale = np.sqrt(np.mean(x**2, axis=0))
    scaled = x / scale
    _, path, _ = lasso_path(scaled, y, alphas=(2 + C2 / np.log(p) ** 2) ** (1 / 16))
    mse = np.mean((y[:, None] - scaled @ path) ** 2, axis=0)
    gic = np.log(mse) + np.count_nonzero(path, axis=0) * np.log(n) * np.log(np.log(p)) / n
    return path[:, gic.argmin()] / scale


def cell(design, n, p, repetitions, rng):
    """The loss under the truth, and under each shift."""
    beta = np.r_[1.0, np.zeros(p - 20), np.ones(19)]
    root = np.linalg.cholesky(0.5 ** np.abs(np.subtract.outer(range(p), range(p))))
    fits = np.empty((repetitions, p))
    for repetition in range(repetitions):
        x = rng.standard_normal((n, p)) @ root.T if design == 3 else rng.standard_t(5, (n, p))
        fits[repetition] = fit(x, x @ beta + rng.standard_t(5, n))
    truth = USER_VARIANCE[design] * np.mean(np.sum((fits - beta) ** 2, axis=1))
    return truth, [truth + shift**2 * np.mean(fits.sum(axis=1) ** 2) for shift in SHIFTS]


def main(repetitions=1000):
    rng = np.random.default_rng(0)
    print("table,design,shift,n,p,truth,report")
    for design, p, n in itertools.product((1, 2, 3), (100, 250, 500), (100, 200, 400)):
        truth, reports = cell(design, n, p, repetitions, rng)
        for place, (shift, report) in enumerate(zip(SHIFTS, reports, strict=True), 1):
            print(f"{3 * (design - 1) + place},{design},{shift},{n},{p},{truth:.2f},{report:.2f}")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
