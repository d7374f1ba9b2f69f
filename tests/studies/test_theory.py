"""`theory` in two worlds that have closed forms, and on Design 1.

With one attribute that is ±1 in turn and standard normal noise, the Lasso is a soft threshold of
N(β, 1/n). Gaussian least squares has β̂ − β with covariance vI.
"""

import math

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import strategiclasso as sl
from tests import known

LAMBDA = 0.75
THRESHOLD = sl.Scenario(
    world={"n": 4, "beta": [1.0], "attributes": {"kind": "points", "balanced": True}},
    statistician={"policy": {"kind": "fixed", "value": LAMBDA}, "intercept": False},
    users={"lies": ["free"]},
)
SMALL = sl.Scenario(world={"n": 20, "p": 30, "beta": {"kind": "paper", "nonzero": 4}})
_GRID = np.linspace(-10, 10, 200_001)


def expected(function, n=4, beta=1.0, lam=LAMBDA):
    """E function(β̂) under the soft threshold."""
    z = beta + _GRID / math.sqrt(n)
    return np.average(function(z - np.clip(z, -lam, lam)), weights=stats.norm.pdf(_GRID))


def regret(n=4, beta=1.0, lam=LAMBDA):
    cross = expected(lambda b: b * (b - beta), n, beta, lam)
    return cross**2 / expected(np.square, n, beta, lam)


def part(scenario, name, **options):
    return sl.theory(scenario, parts=name, **options).tables[name]


def assert_near(row, column, exact):
    assert row[column] == pytest.approx(exact, abs=4.5 * row[f"{column}_se"] + 1e-12)


def assert_regret(row, exact):
    """A chosen lie falls short of the best by the noise in its choice: under 5% at these fits."""
    assert 0.95 * exact - 4.5 * row["gain_se"] <= row["gain"] <= exact + 4.5 * row["gain_se"]


def test_moments_match_the_soft_thresholds():
    table = part(THRESHOLD, "moments", sizes=[4, 16], fits=20_000)
    assert len(table) == 6
    for row in table.to_dict("records"):
        n, k = row["n"], row["k"]
        assert_near(row, "error", expected(lambda b, k=k: abs(b - 1) ** k, n) ** (1 / k))
        assert_near(row, "size", expected(lambda b, k=k: abs(b) ** k, n) ** (1 / k))
        assert (row["error_rate"], row["size_rate"]) == (LAMBDA, 1)


def test_the_exception_probability_is_the_normal_tail():
    """A1 fails when |N(0, 1/n)| > λ/2; with s0 = 1, (7) is P^(1/16)."""
    table = part(THRESHOLD, "conditions", sizes=[4, 16, 400], fits=20_000)
    exact = 2 * stats.norm.sf(LAMBDA / 2 * np.sqrt(table["n"]))
    assert (abs(table["exception"] - exact) <= 4.5 * np.sqrt(exact / 20_000)).all()
    np.testing.assert_allclose(table["eq7_upper"][:2], exact[:2] ** (1 / 16), rtol=0.01)
    assert list(table["meets_eq7"]) == ["no", "no", "yes"]
    # C = 4, and with p ≤ n the rate is √(ln n / n).
    np.testing.assert_allclose(table["ceiling"], 4 * np.sqrt(np.log(table["n"]) / table["n"]))
    assert list(table["within_rate"]) == [True, True, False]
    assert set(table["between"]) == {"no"}


def test_the_quantity_8_takes_the_logarithm_that_applies():
    """Users are ±1 in each of 4 attributes, so M3 = 1, and M4 is the shift."""
    points = {"kind": "points", "values": [[1, -1, 1, 1], [-1, 1, 1, -1], [1, 1, -1, -1]]}
    scenario = sl.Scenario(world={"beta": [1, 1, 0, 0], "attributes": points})
    options = {"sizes": [3, 50], "policies": "rate", "lies": "add(amount=3)", "fits": 32}
    table = part(scenario, "conditions", **options)
    n = table["n"]
    np.testing.assert_allclose(table["eq8_ln_p"], 2**1.5 * np.sqrt(np.log(4) / n) * 3)
    np.testing.assert_allclose(table["eq8_ln_n"], 2**1.5 * np.sqrt(np.log(n) / n) * 3)
    np.testing.assert_allclose(table["eq8_b3"], 4 * np.sqrt(np.log([4, 50]) / n) * 3)


def test_the_quantity_8_is_infinite_without_a_fourth_moment():
    scenario = SMALL.replace({"world.new_users": "t(df=3)"})
    assert np.isinf(part(scenario, "conditions", sizes=20, fits=32)["eq8_ln_p"]).all()


def test_the_split_matches_least_squares():
    """(4) is tr(E[DD'] (ββ' + vI)), and (5) + (6) is 2v E[D'x]."""

    def outwards(x):
        return x + np.sign(x)

    lies = ["add(amount=0.2)", "multiply(factor=1.5)", "zero_irrelevant", outwards]
    table = part(known.free()[0], "split", lies=lies, fits=8000)
    beta, v, p = known.BETA, known.VARIANCE, len(known.BETA)
    exact = [
        (0.04 * (beta.sum() ** 2 + p * v), 0.0),
        (0.25 * (beta @ beta + p * v), p * v),
        (3 * v, -6 * v),
        (beta @ beta + p * v, 2 * p * v * math.sqrt(2 / math.pi)),
    ]
    assert table["lie"].iloc[-1] == "outwards"
    for row, (square, cross) in zip(table.to_dict("records"), exact, strict=True):
        assert_near(row, "square", square)
        assert_near(row, "cross", cross)
        assert_near(row, "extra_loss", square + cross)


def test_regret_along_lambda_and_n_matches_the_soft_thresholds():
    options = {"lambdas": [1.0, 0.5], "sizes": [4, 16], "fits": 20_000}
    tables = sl.theory(THRESHOLD, parts=["lambda", "n"], **options).tables
    assert list(tables["lambda"]["lambda"]) == [0.5, 1.0]
    for row in [*tables["lambda"].to_dict("records"), *tables["n"].to_dict("records")]:
        assert_regret(row, regret(row.get("n", 4), lam=row["lambda"]))


def test_the_papers_mechanism_gains_the_irrelevant_coefficients_variance():
    """At a negligible λ the Lasso is least squares, and three attributes are irrelevant."""
    table = part(known.free()[0], "lambda", lambdas=[1e-9, 100], fits=4000)
    small, huge = table.to_dict("records")
    assert_near(small, "zero_irrelevant_gain", 3 * known.VARIANCE)
    assert (huge["zero_irrelevant_gain"], huge["uninformative"]) == (0, True)


def test_regret_vanishes_under_rate_and_stays_under_the_papers_lambda():
    table = part("design1", "n", sizes=[200, 800], policies=["rate", "paper"], fits=500)
    rate, paper = (table["gain"] / table["stake"]).to_numpy().reshape(2, 2)
    assert rate[1] < 0.01 < rate[0]
    assert paper.min() > 0.5


def test_the_worst_beta_is_the_soft_thresholds_and_is_confirmed_on_fresh_fits():
    tables = sl.theory(THRESHOLD, parts="worst", fits=16_000).tables
    search, worst = tables["search"], tables["worst"].iloc[0]
    shares = [regret(beta=effect) / effect**2 for effect in search["effect"]]
    found = regret(beta=worst["effect"])
    assert found / worst["stake"] > 0.8 * max(shares)
    assert_regret(worst, found)
    assert worst["gain"] != worst["searched_gain"]
    assert (worst["fits"], search["fits"][0]) == (16_000, 4000)


def test_the_worlds_keep_the_noises_variance_and_bound_beta():
    """Skewed noise leaves least squares' loss at pv; local_to_zero has ‖β‖² = 1 + 1."""
    table = part(known.free()[0], "worlds", fits=2000).query("policy == 'ols'").set_index("world")
    assert list(table.index) == ["as given", "heteroskedastic", "skewed", "local_to_zero"]
    assert_near(table.loc["skewed"], "truthful_loss", len(known.BETA) * known.VARIANCE)
    assert list(table["stake"]) == pytest.approx([1.25, 1.25, 1.25, 2])


def test_numbers_depend_on_neither_the_workers_nor_the_other_parts():
    options = {"sizes": [20, 40], "fits": 32}
    alone = part(SMALL, "moments", jobs=1, **options)
    among = sl.theory(SMALL, parts=["split", "moments"], jobs=3, **options).tables["moments"]
    pd.testing.assert_frame_equal(alone, among, check_exact=True)
    assert list(alone["policy"].unique()) == ["lasso:paper", "lasso:rate", "lasso:rate(c=4)"]


def test_a_world_without_effects_skips_what_divides_by_s0():
    empty = SMALL.replace({"world.beta.nonzero": 0})
    result = sl.theory(empty, parts=["moments", "split"], fits=32)
    assert (list(result.tables), result.skipped) == (["split"], ("moments",))
    with pytest.raises(sl.InputError, match="every coefficient is 0"):
        sl.theory(empty, parts="moments")


def test_a_table_is_refused():
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(40, 3)), columns=["a", "b", "y"])
    scenario = sl.Scenario(world={"table": {"frame": frame, "target": "y"}})
    with pytest.raises(sl.InputError, match="needs a synthetic world"):
        sl.theory(scenario)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"parts": "moment"}, "moments"),
        ({"sizes": [1]}, "sizes"),
        ({"sizes": []}, "1 to 20 values"),
        ({"policies": ["papr"]}, "paper"),
        ({"lambdas": [0]}, "positive"),
        ({"orders": [1.5]}, "whole numbers"),
        ({"lies": ["add"]}, "amount"),
        ({"lies": [lambda x: x[:2]]}, r"numbers in the shape \(30,\)"),
        ({"group": "nobody"}, "no group"),
        ({"fits": 3}, "fits should be"),
    ],
)
def test_bad_options_are_refused(options, message):
    with pytest.raises(sl.InputError, match=message):
        sl.theory(SMALL, **options)
