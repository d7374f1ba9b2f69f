"""Thresholds against closed forms."""

import json

import pytest
from click.testing import CliRunner

import strategiclasso as sl
from strategiclasso.cli.commands import main


def scenario(**statistician):
    world = {"beta": [1.0, 0.0, 0.0]}
    return sl.Scenario(world=world, statistician=statistician, users={"lies": ["free"]})


def test_the_smallest_n_under_least_squares_for_each_tolerance(tmp_path):
    """With M = ββ' + s I and G = s I, where s = 1 / (n − p − 2), regret is s² tr M⁻¹ ≈ 2 s."""
    (path := tmp_path / "game.toml").write_text(scenario(estimator="ols").to_toml())
    words = f"sweep {path} --find world.n=20:1000 --vary tolerance=0.01,0.02"
    words += f" --json --out {tmp_path}/out"
    edges = json.loads(CliRunner().invoke(main, words.split()).stdout)["edges"]
    assert [each["edge"] for each in edges] == ["from", "to"] * 2
    for edge in edges[::2]:
        assert (
            edge["refuted"] < 5 + 2 / edge["tolerance"] < edge["certified"] < 1.5 * edge["refuted"]
        )
    assert sl.load(tmp_path / "out").edges["certified"].tolist()[1::2] == [1000, 1000]


def test_the_range_of_lambda_leaves_out_a_model_that_predicts_nothing():
    """Without noise, users undo a shrinkage of λ, which gains λ²."""
    exact = scenario(policy="fixed(value=1)").replace({"world.noise.sd": 0, "world.n": 300})
    start, stop = sl.sweep(exact, find={"statistician.policy.value": (0.001, 2)}).edges.itertuples()
    assert start.certified == 0.001
    assert stop.certified < 0.1 < stop.refuted < 1.1 * stop.certified


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"find": {"world.n": (100, 50)}}, "a lowest and a higher"),
        ({"find": {"world.n": (50, 100)}, "vary": {"world.n": [60]}}, "both varied and found"),
        ({"find": {"world.n": (50, 100)}, "fits": 100}, "2,000 fits"),
        ({"find": {"world.n": (2, 100)}}, "at world.n = 2: .* needs at least 4 rows"),
    ],
)
def test_bad_options_are_refused(options, message):
    with pytest.raises(sl.InputError, match=message):
        sl.sweep(scenario(estimator="ols"), **options)


def test_a_scikit_learn_models_parameter_is_swept():
    from sklearn.linear_model import Lasso

    model, lambdas = scenario(estimator=Lasso(tol=1e-10)), [0.1, 0.5]
    theirs = sl.sweep(model, {"statistician.estimator.alpha": lambdas}, fits=32, jobs=1)
    own = scenario(policy="fixed(value=1)", standardize=False)
    ours = sl.sweep(own, {"statistician.policy.value": lambdas}, fits=32)
    assert theirs.table["truthful_loss"].tolist() == pytest.approx(ours.table["truthful_loss"])
    with pytest.raises(sl.InputError, match="did you mean 'alpha'"):
        model.replace({"statistician.estimator.alpah": 1})
