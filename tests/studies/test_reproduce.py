from functools import partial

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import lasso_path

import strategiclasso as sl
from benchmarks import reproduce_baseline
from strategiclasso.studies.reproduce.cells import sharing_fits
from strategiclasso.studies.reproduce.printed import Agreement, beside_printed, printed

SMALL = {"n": 40, "p": 25, "repetitions": 64}
N, P, EFFECTS = 30, 5, 3
LEAST_SQUARES = {
    "statistician.estimator": "ols",
    "world.beta.nonzero": EFFECTS,
    "world.attributes": "normal",
    "world.noise": "normal",
}
VARIANCE = 1 / (N - P - 1)  # of each Gaussian least-squares coefficient


@pytest.fixture(scope="module")
def smallest_p():
    return sl.reproduce(p=100)


@pytest.mark.parametrize("one_user", [False, True])
@pytest.mark.parametrize("mean", [0.0, 2.0])
def test_both_columns_match_least_squares_closed_form(one_user, mean):
    """β̂ − β has covariance vI, so a report r loses v‖r‖² + ((r − x)'β)²."""
    changes = LEAST_SQUARES | {"world.new_users": {"kind": "normal", "mean": mean, "sd": 1.5}}
    tables = sl.reproduce(1, n=N, p=P, repetitions=8000, one_user=one_user, changes=changes).tables
    shift = tables["shift"]
    truth = VARIANCE * P * (1.5**2 + mean**2)
    report = VARIANCE * P * (1.5**2 + (mean + shift) ** 2) + (shift * EFFECTS) ** 2
    assert list(shift) == [5, 2, 0.2]
    for column, exact in {"truth": truth, "report": report, "extra_loss": report - truth}.items():
        assert (abs(tables[column] - exact) < 4.5 * tables[f"{column}_se"]).all()
        assert (tables[f"{column}_se"] < 0.05 * exact).all()


@pytest.mark.parametrize("design", [1, 3])
def test_a_design_is_fitted_as_scikit_learn_fits_it(design, monkeypatch):
    monkeypatch.setattr(reproduce_baseline, "lasso_path", partial(lasso_path, tol=1e-12))
    game = sl.Scenario.load(f"design{design}").game(100)
    _, x, y = next(game.experiment.samples(game.groups[0].prior, 10, (0,)))
    ours = game.experiment.fitter.fit(x, y, np.random.default_rng(0)).coef
    theirs = [reproduce_baseline.fit(*sample) for sample in zip(x, y, strict=True)]
    np.testing.assert_allclose(ours, theirs, atol=1e-5)


@pytest.mark.parametrize("design", [1, 2, 3])
def test_a_cell_agrees_with_an_independent_simulation(smallest_p, design):
    truth, reports = reproduce_baseline.cell(design, 100, 100, 250, np.random.default_rng(0))
    ours = smallest_p.tables.query("design == @design and n == 100")
    spread = np.sqrt(1 + 1000 / 250)  # of the difference, in our standard errors
    assert (abs(ours["truth"] - truth) < 4.5 * spread * ours["truth_se"]).all()
    assert (abs(ours["report"] - reports) < 4.5 * spread * ours["report_se"]).all()


def test_the_papers_lie_loses_and_a_chosen_lie_wins(smallest_p):
    tables, regret = smallest_p.tables, smallest_p.regret
    assert (len(tables), smallest_p.faithful) == (27, True)
    assert (tables["extra_loss"] > 5 * tables["extra_loss_se"]).all()
    assert set(regret["verdict"]) == set(tables["verdict"]) == {"not_equilibrium"}
    assert (regret["regret_lower"] > regret["truthful_loss"] / 2).all()


def test_design_1_is_within_15_per_cent_of_the_printed_numbers(smallest_p):
    found = Agreement.of(smallest_p.tables.query("design == 1"))
    assert found.close == found.numbers == 18


def test_design_2_loses_its_users_variance_times_more(smallest_p):
    """The same fits, and a t(3) variance of 3 in place of t(5)'s 5/3."""
    first, second = (smallest_p.regret.query(f"design == {d}")["truthful_loss"] for d in (1, 2))
    np.testing.assert_allclose(second, first * 3 / (5 / 3))


def test_one_user_a_repetition_is_far_noisier(smallest_p):
    noisy = sl.reproduce(1, n=100, p=100, one_user=True).tables
    exact = smallest_p.tables.query("design == 1 and n == 100")
    assert noisy["truth"].nunique() == 3
    assert noisy["truth_se"].min() > 4 * exact["truth_se"].max()


@pytest.mark.parametrize("one_user", [False, True])
def test_a_cell_depends_on_neither_the_other_cells_nor_the_workers(one_user):
    alone = sl.reproduce(2, **SMALL, one_user=one_user, jobs=1).tables
    among = sl.reproduce(**SMALL | {"n": [50, 40]}, one_user=one_user, jobs=3).tables
    pd.testing.assert_frame_equal(
        alone, among.query("design == 2 and n == 40").reset_index(drop=True), check_exact=True
    )


@pytest.mark.parametrize(
    ("policy", "groups"), [("paper", [[1, 2], [3]]), ("truthful", [[1], [2], [3]])]
)
def test_fits_are_shared_only_where_the_users_cannot_change_them(policy, groups):
    changes = {"statistician.policy": policy, "users.*.prior": "gaussian", "world.p": 20}
    games = {d: sl.Scenario.load(f"design{d}").replace(changes).game(30) for d in (1, 2, 3)}
    assert [list(group) for group in sharing_fits(games)] == groups


def test_the_exponent_and_the_grid_set_lambda():
    result = sl.reproduce(1, **SMALL, exponent=0.5, c2=[3])
    assert result.regret["lambda"][0] == pytest.approx((2 + 3 / np.log(25) ** 2) ** 0.5)
    assert not result.faithful
    assert "not the paper's" in repr(result)


def test_a_change_may_pick_the_cell_or_the_seed_and_stay_faithful():
    result = sl.reproduce(3, p=25, repetitions=32, changes={"world.n": 40, "seed": 1})
    assert (set(result.tables["n"]), result.faithful, result.agreement.numbers) == ({40}, True, 0)


def test_agreement_counts_errors_relative_to_the_printed_numbers():
    ours = printed()
    assert len(ours.drop_duplicates(["table", "n", "p"])) == 81
    ours["report"] *= np.where(ours["table"] == 1, 1.2, 1.1)
    ours.loc[ours["table"] == 9, "truth"] *= 100
    found = Agreement.of(beside_printed(ours))
    assert (found.numbers, found.close, found.report_above_truth) == (162, 162 - 18, 72)
    assert found.median_error == pytest.approx(0.1)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"designs": [4]}, "designs are 1, 2 and 3"),
        ({"n": []}, "n should list 1 to 20 values"),
        ({"p": 10}, "nonzero is 20"),
        ({"repetitions": 5}, "repetitions should be between"),
        ({"exponent": 0}, "exponent"),
        ({"c2": [-1]}, "c2"),
        ({"exponent": 0.5, "changes": {"statistician.policy": "cv"}}, "options of the policy"),
        ({"n": 50, "changes": {"world.n": 60}}, "both pick the cells"),
        ({"changes": {"users": [{}, {}]}}, "one group"),
    ],
)
def test_bad_options_are_refused(options, message):
    with pytest.raises(sl.InputError, match=message):
        sl.reproduce(**options)
