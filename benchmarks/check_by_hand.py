"""What a user would write without this package: Design 1's regret, by NumPy and scikit-learn.

Usage: `python check_by_hand.py paper|cv FITS`. It scores only the free lie, and gives no interval.
"""

import sys

import numpy as np
from sklearn.linear_model import LassoCV, lasso_path
from sklearn.model_selection import KFold

N, P = 200, 100
BETA = np.r_[1.0, np.zeros(P - 20), np.ones(19)]
GRID = (2 + np.array([100, 50, 20, 10, 2, 1, 0.5, 0.1]) / np.log(P) ** 2) ** (1 / 16)


def paper(x, y):
    _, path, _ = lasso_path(x, y, alphas=GRID, check_input=False)
    rss = np.sum((y[:, None] - x @ path) ** 2, axis=0)
    gic = np.log(rss / N) + np.count_nonzero(path, axis=0) * np.log(N) * np.log(np.log(P)) / N
    return path[:, gic.argmin()]


def cv(x, y):
    return LassoCV(eps=0.01, cv=KFold(10), fit_intercept=False).fit(x, y).coef_


def main(policy, fits):
    rng = np.random.default_rng(0)
    coefs = np.empty((fits, P))
    for fit in range(fits):
        x = rng.standard_t(5, (P, N)).T
        y = x @ BETA + rng.standard_t(5, N)
        scale = np.sqrt(np.mean(x**2, axis=0))
        coefs[fit] = policy(x / scale, y) / scale
    choosing, scoring = np.array_split(coefs, 2)
    second = choosing.T @ choosing / len(choosing) + 1e-3 * np.eye(P)
    lie = np.linalg.solve(second, np.outer(choosing.mean(axis=0), BETA) + 1e-3 * np.eye(P))
    truthful, lying = (5 / 3 * np.sum((c - BETA) ** 2, axis=1) for c in (scoring, scoring @ lie))
    print(f"truthful loss {truthful.mean():.3f}, gain {np.mean(truthful - lying):.3f}")


if __name__ == "__main__":
    main({"paper": paper, "cv": cv}[sys.argv[1]], int(sys.argv[2]))
