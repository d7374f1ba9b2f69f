"""No certificate rests on an interval that a heavy tail has broken."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.linear_model import LinearRegression

import strategiclasso as sl
from strategiclasso.equilibrium.singular import too_few_spare_rows
from strategiclasso.equilibrium.validity import HEAVY_LOSSES, HEAVY_PRIOR
from strategiclasso.response import pareto
from strategiclasso.response.blocks import expected_loss_of, simulate
from strategiclasso.response.estimate import Estimate
from strategiclasso.response.expected_loss import pool
from strategiclasso.world.noise import Noise
from strategiclasso.world.tails import Oversampling
from tests.heavy_tails import P, four_rows, normal, normal_rows, own_prior, skewed, student, tally

SEEDS = 20


def assert_mean(values, exact):
    assert abs(np.mean(values) - exact) <= 4 * stats.sem(values) <= 0.1 * abs(exact)


@pytest.mark.parametrize(
    ("noise", "law"),
    [
        ("t(df=2.0001, scale=3)", stats.t(2.0001, scale=3)),
        ("t(df=4)", stats.t(4)),
        ("skewed(skewness=20, sd=3)", stats.pearson3(20, scale=3)),
    ],
)
def test_weights_undo_the_oversampling(noise, law):
    noise, rng = Noise.parse(noise), np.random.default_rng(0)
    values = noise.draw(rng, np.zeros((100_000, 3)))
    mixture = Oversampling(rng, len(values), [None, noise.heavy_tail])
    mixture.redraw(1, values)
    assert_mean(mixture.weights, 1)
    assert_mean(mixture.weights * values[:, 0] ** 2, law.var())
    assert_mean(mixture.weights * (values[:, 1] > 1), law.sf(1))


@pytest.mark.parametrize("noise", ["normal", "t(df=5)", "skewed(skewness=2)", "t(df=3, scale=0)"])
def test_light_tails_are_drawn_plainly(noise):
    game = sl.Scenario(world={"n": 9, "p": 3, "noise": noise, "attributes": "t"}).game()
    _, _, plain = next(game.experiment.samples(game.groups[0].prior, 50, (0,)))
    _, _, y, weights = next(game.experiment.weighted_samples(game.groups[0].prior, 50, (0,)))
    assert (y == plain).all()
    assert (weights == 1).all()


def test_heavy_attributes_and_noise_together_give_the_loss_of_a_mean():
    """The model is the mean of y, which loses the stake plus (stake + σ²) / n."""
    world = {"n": 5, "beta": [1.0, 0.0], "attributes": "t(df=2.05)", "noise": "t(df=2.1)"}
    game = sl.Scenario(world=world, statistician={"policy": "fixed(value=1e12)"}).game()
    blocks = simulate(game.experiment, game.groups[0].prior, 32_000, 32, (0,))
    assert_mean([block.squared_error - 41 * block.weight for block in blocks], (41 + 21) / 5)


@pytest.mark.parametrize(
    "game",
    [normal_rows(student(2.05)), four_rows(student(3)), four_rows(skewed)],
    ids=["t(2.05)", "t(3)", "skewed"],
)
def test_heavy_noise_is_decided_and_covered(game):
    counts = tally(*game, SEEDS)
    assert (counts.certified, counts.exact) == (0, SEEDS)
    assert counts.covered >= stats.binom(SEEDS, 0.95).ppf(0.001)
    assert counts.refuted > SEEDS / 2


def test_a_small_regret_is_certified_under_heavy_noise():
    assert sl.check(normal_rows(student(2.05), share=0.005)[0]).verdict == "equilibrium"


def test_the_papers_design_is_certified_under_a_good_policy():
    changes = {"statistician.policy": "post_lasso:ebic", "world.p": 30}
    assert sl.check(sl.Scenario.load("design1").replace(changes)).verdict == "equilibrium"


def test_weights_do_not_leak_into_descriptions():
    changes = {"statistician.estimator": "ridge:fixed(value=0.3)", "world.intercept": 1000.0}
    scenario = normal_rows(student(3), intercept=True)[0].replace(changes)
    (found,) = sl.check(scenario, fits=200).groups
    truth = found.example.truth
    assert (found.lam, found.size) == pytest.approx((0.3, P))
    assert found.example.ideal == pytest.approx(1000 + 2.5 * (truth["x1"] + truth["x2"]))


@pytest.mark.parametrize(("extra", "lacks"), [(1, "mean"), (2, "variance"), (3, "variance")])
def test_nearly_square_least_squares_gets_no_certificate(extra, lacks):
    result = sl.check(normal_rows(normal, P + extra, share=1e-6)[0])
    assert result.groups[0].regret.upper < 0.01 * result.groups[0].stake
    assert (result.verdict, result.groups[0].approximate) == ("undecided", True)
    assert f"an infinite {lacks}" in " ".join(str(result).split())


@pytest.mark.parametrize(
    ("statistician", "n", "spare"),
    [
        ({"estimator": "ols"}, P + 1, 0),
        ({"estimator": "ols"}, P + 4, 3),
        ({"estimator": "ols"}, P + 5, None),
        ({"estimator": "ols", "intercept": False}, P + 4, None),
        ({"estimator": "lasso:fixed(value=0)"}, P + 2, 1),
        ({"estimator": "ridge:fixed(value=1e-9)"}, P - 1, 2),
        ({"estimator": "ridge:fixed(value=0.1)"}, P + 2, None),
        ({"estimator": "lasso:cv"}, P + 3, None),
        ({"estimator": LinearRegression()}, P + 3, 2),
    ],
)
def test_least_squares_is_recognised_by_what_it_does(statistician, n, spare):
    game = sl.Scenario(world={"n": n, "beta": [1.0] * P}, statistician=statistician).game()
    assert too_few_spare_rows(game.experiment, game.groups[0].prior) == spare


def test_least_squares_without_noise_is_exact_however_few_the_rows():
    scenario = normal_rows(normal, P + 1)[0].replace({"world.noise.sd": 0.0})
    assert sl.check(scenario).verdict == "equilibrium"


@pytest.mark.parametrize("shape", [-0.3, 0.0, 0.5, 1.5])
def test_the_shape_is_scipys(shape):
    excesses = np.sort(stats.genpareto(shape, scale=1e-7).rvs(1000, random_state=0))
    theirs = stats.genpareto.fit(excesses * 1e7, floc=0)[0]
    assert pareto.shape(excesses) == pytest.approx(theirs, abs=(1 + shape) / np.sqrt(1000))


def test_a_cluster_of_large_losses_is_no_heavy_tail():
    losses = np.random.default_rng(0).chisquare(3, 2000)
    losses[:30] += 1000
    tail = pareto.largest(losses, 2000)
    assert pareto.shape(tail[1:] - tail[0]) > 1
    assert not pareto.is_heavy(tail)


def test_blocks_keep_the_largest_losses_of_all_their_fits():
    game = normal_rows(normal)[0].game()
    batches = [next(game.experiment.fits(game.groups[0].prior, 60, (b,))) for b in range(32)]
    losses = np.concatenate([np.sum((b.fits.coef - b.truth[:, :-1]) ** 2, axis=1) for b in batches])
    pooled = pool([expected_loss_of(game.experiment, [batch]) for batch in batches])
    assert pooled.largest == pytest.approx(np.sort(losses)[-132:])


def test_a_tail_that_only_the_losses_reveal_is_a_doubt_that_more_fits_may_lift(monkeypatch):
    monkeypatch.setattr(pareto, "lacks_variance", lambda values: False)
    result = sl.check(own_prior(2.05, share=1e-5)[0], fits=16_000)
    assert (result.verdict, result.doubts) == ("undecided", (HEAVY_LOSSES,))
    assert result.groups[0].approximate
    assert result.fits_needed > result.fits


@pytest.mark.parametrize(("df", "heavy"), [(2.2, True), (3, True), (8, False), (100, False)])
def test_a_prior_of_ones_own_without_a_fourth_moment_gets_no_certificate(df, heavy):
    result = sl.check(own_prior(df, share=1e-4)[0], fits=2000)
    assert (HEAVY_PRIOR in result.doubts) == heavy
    assert result.verdict == ("undecided" if heavy else "equilibrium")


def test_a_small_category_widens_the_bound_and_costs_no_certificate():
    """One sample in 400 lacks the category, and loses far more than the others."""
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"x": rng.normal(size=500), "kind": ["rare"] * 6 + ["a", "b"] * 247})
    table["y"] = 2 * table["x"] + 5 * (table["kind"] == "rare") + rng.normal(0, 0.2, 500)
    scenario = sl.audit(table, "y", estimator="ols", fits=32).scenario
    game = scenario.game()
    blocks = simulate(game.experiment, game.groups[0].prior, 2000, 32, (0, "fits", 0))
    assert pareto.is_heavy(pool(blocks).largest)
    result = sl.check(scenario, fits=2000)
    assert result.verdict == "equilibrium"
    assert (
        result.groups[0].regret.upper > Estimate.of(b.squared_error for b in blocks).interval.upper
    )
