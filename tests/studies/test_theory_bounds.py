import math
import pkgutil
import re
from pathlib import Path

import numpy as np
import pytest
from scipy import stats

from strategiclasso.response.estimate import Interval
from strategiclasso.studies.theory import bounds
from strategiclasso.studies.theory.draws import noise_level
from strategiclasso.studies.theory.theorems import meets


@pytest.mark.parametrize("k", [1, 2, 4])
def test_a_root_moment_and_its_error_match_the_uniforms(k):
    """E U^k = 1 / (k + 1), and the delta method's variance follows from E U^2k."""
    count, moment = 100_000, 1 / (k + 1)
    root, se = bounds.root_moment(np.random.default_rng(0).random(count), k)
    exact_se = moment ** (1 / k - 1) / k * math.sqrt((1 / (2 * k + 1) - moment**2) / count)
    assert root == pytest.approx(moment ** (1 / k), abs=4 * exact_se)
    assert se == pytest.approx(exact_se, rel=0.02)


def test_root_moments_of_zeros_and_of_huge_norms():
    assert bounds.root_moment(np.zeros(5), 4) == (0, 0)
    assert bounds.root_moment(np.full(5, 1e30), 16) == (1e30, 0)


@pytest.mark.parametrize("events", [0, 1, 17, 200])
def test_the_probabilitys_interval_is_scipys(events):
    found = bounds.probability(events, 200)
    assert (found.lower, found.upper) == pytest.approx(stats.binomtest(events, 200).proportion_ci())


def test_the_least_lambdas_at_powers_of_two():
    exception = 2.0**-16
    assert bounds.least_for_error(exception, 4, 4) == 1 / 4
    assert bounds.least_for_error(exception, 4, 1) == 1 / 32
    assert bounds.least_for_size(exception, 4, 4) == 1 / 8
    assert bounds.least_for_large_effects(exception, 16) == 1 / 4
    assert bounds.least_for_large_effects(exception, 1) == 1 / 2


def test_the_quantity_8_for_two_users():
    x, distances = np.array([[1.0, -2.0], [0.0, 1.0]]), np.array([[0.0, 1.0], [-3.0, 1.0]])
    extremes = bounds.extremes(x, distances, np.array([0.25, 0.75]))
    assert extremes == pytest.approx(((16 + 3) / 4 * (1 + 3 * 81) / 4) ** 0.25)
    assert bounds.remainder(4, 0.5, 3.0) == 8 * 0.5 * 3
    assert bounds.remainder(4, 0.5, 3.0, large_effects=True) == 16 * 0.5 * 3


def test_a_bound_is_met_only_throughout_its_interval():
    said = [meets(lam, math.sqrt, Interval(0.04, 0.16)) for lam in (0.1, 0.3, 0.5)]
    assert said == ["no", "unsure", "yes"]


@pytest.mark.parametrize("standardize", [False, True])
@pytest.mark.parametrize("intercept", [False, True])
def test_the_noise_level_uses_the_statisticians_columns(standardize, intercept):
    rng = np.random.default_rng(0)
    x, u = 1 + rng.normal(size=(3, 20, 4)) * [1, 2, 5, 0.1], rng.normal(size=(3, 20))
    columns = x - x.mean(axis=1, keepdims=True) * intercept
    columns /= np.sqrt(np.mean(columns**2, axis=1, keepdims=True)) ** standardize
    expected = [2 * np.abs(a.T @ b / 20).max() for a, b in zip(columns, u, strict=True)]
    np.testing.assert_allclose(noise_level(x, u, standardize, intercept), expected)


def test_every_name_in_the_manuals_map_exists():
    page = (Path(__file__).parents[2] / "docs" / "paper.md").read_text(encoding="utf-8")
    names = re.findall(r"`(\w+(?:\.\w+)+)`", page.partition("## From the paper to the code")[2])
    assert len(names) > 20
    for name in names:
        assert callable(pkgutil.resolve_name(f"strategiclasso.{name}"))
