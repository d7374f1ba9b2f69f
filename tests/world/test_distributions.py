import pickle
from pathlib import Path

import numpy as np
import pytest
from scipy import stats

import strategiclasso as sl
from strategiclasso.game.users import Users
from strategiclasso.runtime.seeds import stream
from strategiclasso.world import Attributes, Beta, Noise, Prior, variates

DRAWS = 200_000


def assert_mean(values, exact):
    """Within 4.5 standard errors: several hundred such comparisons are made in this file."""
    errors = values.std(axis=0) / np.sqrt(len(values))
    assert np.all(np.abs(values.mean(axis=0) - exact) <= 4.5 * errors + 1e-9)


def assert_moments(draws, mean, covariance):
    assert_mean(draws, mean)
    assert_mean(np.einsum("ij,ik->ijk", draws - mean, draws - mean), covariance)


@pytest.mark.parametrize("df", [None, 2.5, 5.0, 1e9])
def test_variates_follow_their_law_into_the_tails(df):
    rng, shape = stream(0), (DRAWS + 1,)
    law = stats.norm if df is None else stats.t(df)
    draws = variates.normal(rng, shape) if df is None else variates.student(rng, df, shape)
    assert stats.kstest(draws, law.cdf).pvalue > 1e-4
    assert_mean(np.abs(draws) > law.isf(0.0005), 0.001)


def test_paired_normal_variates_are_independent():
    first, second = variates.normal(stream(0), (30_000, 2)).T  # the halves of 64 random bits
    assert_mean(first * second, 0)
    assert_mean(first**2 * second**2, 1)


@pytest.mark.parametrize(
    "choice",
    [
        "normal(mean=[1, 0, -2], sd=[1, 2, 3], toeplitz=0.5)",
        "t(df=9)",
        "binary(probability=0.2)",
        "points(values=[[0, 1, 5], [2, 1, 3], [1, 1, 1]])",
    ],
)
def test_attributes_have_the_moments_that_they_state(choice):
    attributes = Attributes.parse(choice)
    assert_moments(attributes.draw(stream(0), (DRAWS,), 3), *attributes.moments(3))
    if support := attributes.support(3, 100):
        assert support[1] @ support[0] == pytest.approx(attributes.moments(3)[0])


def test_toeplitz_correlations():
    assert Attributes.parse("normal(toeplitz=0.5)").moments(3)[1][0].tolist() == [1, 0.5, 0.25]


@pytest.mark.parametrize("df", [2.01, 3.0])
def test_weighted_users_average_a_square_that_has_no_variance(df):
    x, weights = Attributes.parse(f"t(df={df})").weighted_draw(stream(0), DRAWS, 4)
    assert_mean(DRAWS * weights, 1)
    assert_mean(DRAWS * weights[:, None] * x**2, df / (df - 2))
    assert_mean(DRAWS * weights * (x[:, 0] > 1), stats.t(df).sf(1))


def test_balanced_points_cycle_in_every_sample():
    x = Attributes.parse("points(values=[[0], [1]], balanced=true)").draw(stream(0), (2, 3), 1)
    assert x[..., 0].tolist() == [[0, 1, 0], [0, 1, 0]]


@pytest.mark.parametrize(
    ("choice", "variance", "third"),
    [
        ("normal(sd=2)", 4, 0),
        ("t(df=10, scale=2)", 5, 0),
        ("discrete(values=[-1, 3], probabilities=[0.75, 0.25])", 3, 6),
        ("heteroskedastic(sd=2, strength=3)", 4, 0),
        ("skewed(sd=2, skewness=1.5)", 4, 12),
    ],
)
def test_noise_has_its_moments(choice, variance, third):
    first = stream(1).standard_normal(DRAWS)
    noise = Noise.parse(choice).draw(stream(0), first)
    assert_mean(noise[:, None] ** np.arange(1, 4), [0, variance, third])
    assert_mean(noise**2 * first**2, 10 if "hetero" in choice else variance)


def test_patterns_of_beta():
    assert Beta.parse("paper(nonzero=3)").vector(5).tolist() == [1, 0, 0, 1, 1]
    assert Beta.parse("paper(nonzero=0)").vector(2).tolist() == [0, 0]
    assert Beta.parse("local_to_zero(nonzero=5)").vector(6).tolist() == [1, 0, *[0.5] * 4]


class Doubting(Prior):
    def draw(self, beta, rng, count):
        return beta * rng.uniform(size=(count, 1))


WORLD = sl.Scenario(
    world={"beta": [1.0, -2.0, 0.0], "intercept": 7.0, "attributes": "normal(mean=1, toeplitz=0.3)"}
).world.build()
PRIORS = [
    *(kind() for name, kind in Prior.kinds().items() if name != "bootstrap"),  # it needs a table
    *map(Prior.parse, ["gaussian(mean=1)", "sparse(nonzero=2, sd=3)"]),
    Prior.parse("mixture(components=[informed, sparse(nonzero=1)], weights=[0.3, 0.7])"),
]


@pytest.mark.parametrize("prior", PRIORS, ids=lambda prior: prior.name)
def test_priors_keep_their_contract(prior):
    draws = prior.coefficients(WORLD, stream(0), DRAWS)
    assert_moments(draws, *prior.moments(WORLD))
    ideal = np.sum(WORLD.draw_users(stream(1), DRAWS).x * draws[:, :3], axis=1) + draws[:, 3]
    assert_mean((ideal - ideal.mean()) ** 2, prior.ideal_variance(WORLD))
    copy = pickle.loads(pickle.dumps(prior))
    assert np.array_equal(copy.coefficients(WORLD, stream(0), DRAWS), draws)
    assert Prior.parse(prior.label) == prior
    assert f"`{prior.kind}`" in Path("docs/game.md").read_text()


def test_a_prior_of_ones_own_needs_one_method():
    # t = u s with u uniform and s = x'β of mean −1 and variance 3.8; 20,000 draws give 2%.
    assert Doubting().ideal_variance(WORLD) == pytest.approx((3.8 + 1) / 3 - 0.25, rel=0.02)


def test_stand_in_users_have_the_populations_second_moments():
    world = sl.Scenario(
        world={
            "beta": [1.0] * 3,
            "attributes": "points(values=[[0, 0, 4], [1, 2, 4], [5, 10, 4]])",
        },
        statistician={"policy": "rate"},
    ).world.build()
    basis, everyone = Users.basis(world), Users.population(world, 10, (0,))
    assert len(basis) == 2  # one direction of variation, and the constant
    assert basis.z.T @ basis.z == pytest.approx(everyone.z.T @ everyone.z / 3)
