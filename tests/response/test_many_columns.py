"""Best responses among hundreds of levels, and expected losses in hundreds of attributes."""

from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.optimize import lsq_linear

import strategiclasso as sl
from strategiclasso.game.costs import Cost
from strategiclasso.game.lies import Free
from strategiclasso.game.limits import Limits, Menu
from strategiclasso.response.quadratic.problem import QuadraticProblem
from strategiclasso.response.quadratic.products import Products, mean_terms

LEVELS, NUMBERS = 60, 3


@pytest.mark.parametrize("reach", [0.3, 100.0])
def test_the_best_level_lies_between_the_search_and_the_ceiling(reach):
    rng, p = np.random.default_rng(0), NUMBERS + LEVELS - 1
    levels = np.eye(LEVELS, LEVELS - 1, -1)
    limits = replace(
        Limits.none(sl.Scenario(world={"p": p}).build_world()),
        lower=np.r_[np.full(NUMBERS, -reach), np.zeros(LEVELS - 1)],
        upper=np.r_[np.full(NUMBERS, reach), np.ones(LEVELS - 1)],
        menus=(Menu(slice(NUMBERS, p), levels),),
    )
    x = np.column_stack([np.zeros((8, NUMBERS)), levels[rng.integers(LEVELS, size=8)]])
    w, e = rng.normal(size=p) + 0.3 * rng.normal(size=(200, p)), rng.normal(size=(8, 200))
    e += 1 + (w - w.mean(axis=0))[:, NUMBERS:].dot(x[:, NUMBERS:].T).T
    problem = QuadraticProblem(limits, Cost(), x, e @ w, w.T @ w)

    def least_loss(errors, switch):
        target = -errors - w[:, NUMBERS:] @ switch
        return 2 * lsq_linear(w[:, :NUMBERS], target, (-reach, reach), "bvls").cost

    best = np.array(
        [
            errors @ errors - min(least_loss(errors, level - own[NUMBERS:]) for level in levels)
            for errors, own in zip(e, x, strict=True)
        ]
    )
    found, ceiling = problem.best_response(Free()).gain, problem.ceiling(Free())
    assert (found <= best * (1 + 1e-9)).all()
    assert (best <= ceiling * (1 + 1e-9)).all()
    if reach == 100:
        assert_allclose([found, ceiling], [best, best], rtol=1e-3)


@pytest.mark.parametrize("counts", [(10, 30), (100, 100), (10, 300)])
def test_few_fits_kept_as_factors_give_the_same_matrices(counts):
    rng, p = np.random.default_rng(0), 320
    w, e = rng.normal(size=(sum(counts), p)), rng.normal(size=(sum(counts), p + 1))
    pieces = zip(np.split(w, counts[:1]), np.split(e, counts[:1]), strict=True)
    parts = [Products.of(a / np.sqrt(len(a)), b / np.sqrt(len(a))) for a, b in pieces]
    pooled, curvature, cross = Products.mean(parts, counts), w.T @ w / len(w), w.T @ e / len(w)
    assert parts[0].factored
    moves, z = rng.normal(size=(1, p)), rng.normal(size=(1, p + 1))
    assert_allclose(pooled.curvature(), curvature, atol=1e-12)
    assert_allclose(pooled.slope(z), z @ cross.T, atol=1e-12)
    terms = np.average(mean_terms(parts, moves, z, np.ones(1)), axis=0, weights=counts)
    assert_allclose(terms, np.ravel([moves @ curvature @ moves.T, 2 * moves @ cross @ z.T]))
