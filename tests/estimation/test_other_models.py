"""Models that are not affine: ours against scikit-learn's, and other libraries' in play."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn.compose import TransformedTargetRegressor, make_column_transformer
from sklearn.frozen import FrozenEstimator
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, PolynomialFeatures, StandardScaler
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeRegressor

import strategiclasso as sl
from strategiclasso.estimation import Procedure
from strategiclasso.world.outcomes import PositiveOutcomes


def classes(n, p, seed=0):
    rng = np.random.default_rng(seed)
    x = rng.normal(size=(n, p)) * np.geomspace(1, 30, p)
    chance = expit(1.5 * x[:, 0] - x[:, 1] / x[:, 1].std() - 0.5)
    return x, 1.0 * (rng.random(n) < chance), chance


def on_table(table, estimator, **tables):
    world = {"table": {"frame": table, "target": "y"}}
    return sl.Scenario(world=world, statistician={"estimator": estimator}, **tables)


@pytest.mark.parametrize(("n", "p"), [(400, 6), (60, 80)])
def test_logistic_is_scikit_learns_at_its_lambda(n, p):
    x, y, chance = classes(n, p)
    fits = Procedure("logistic", None).fit(x[None], y[None], np.random.default_rng(0))
    peer = LogisticRegression(
        alpha=n * fits.lam[0], l1_ratio=1, solver="saga", tol=1e-10, max_iter=10**6
    )
    theirs = make_pipeline(StandardScaler(), peer).fit(x, y).predict_proba(x)[:, 1]
    assert fits.converged[0]
    assert fits.predict(x)[:, 0] == pytest.approx(theirs, abs=1e-5)
    assert np.mean((theirs - chance) ** 2) < chance.var()


@pytest.mark.parametrize("y", [[0] * 10, [0] * 9 + [1], [0] * 5 + [1] * 5])
@pytest.mark.parametrize("estimator", ["logistic", "boosting", LogisticRegression()])
def test_a_sample_with_one_class_or_a_clean_split_is_fitted(estimator, y):
    x, y = np.arange(10.0)[:, None], np.array(y, float)
    predicted = (
        Procedure(estimator, None).fit(x[None], y[None], np.random.default_rng(0)).predict(x)
    )
    assert predicted.mean() == pytest.approx(y.mean(), abs=1e-3)


def test_a_classifier_gets_binary_outcomes_whose_chances_are_the_ideals():
    scenario = sl.Scenario(
        world={"n": 50_000, "beta": [2.0]}, statistician={"estimator": "logistic"}
    )
    game = scenario.game()
    (x,), (y,) = game.experiment.sample(np.random.default_rng(0), game.world.coefficients[None])
    assert LogisticRegression(alpha=0).fit(x, y).coef_[0] == pytest.approx([2.0], abs=4 * 0.02)
    assert scenario.replace({"statistician.estimator": "ols"}).world.outcome is None


def test_a_right_logistic_model_is_not_accused():
    x, y, _ = classes(1500, 3)
    table = pd.DataFrame(x, columns=list("abc")).assign(y=np.where(y, "yes", "no"))
    result = sl.audit(table, "y", estimator="logistic", fits=32)
    assert result.verdict == "undecided"  # too few fits to certify
    assert result.groups[0].regret.upper < 0.05 * result.groups[0].stake


def test_positive_outcomes_keep_their_mean_and_variance():
    noise, ideal = 3 * np.random.default_rng(0).normal(size=400_000), np.full(400_000, 4.0)
    y = PositiveOutcomes(1.0).observed(ideal, noise, np.full(len(noise), 3.0))
    assert y.min() > 0
    assert y.mean() == pytest.approx(4, abs=4 * 3 / np.sqrt(len(y)))
    assert y.var() == pytest.approx(9, abs=4 * np.std((y - 4) ** 2) / np.sqrt(len(y)))


def test_a_right_model_of_the_logarithm_is_not_accused():
    rng = np.random.default_rng(0)
    x = rng.uniform(size=600)
    table = pd.DataFrame({"x": x, "y": np.exp(4 * x + rng.normal(0, 0.1, 600))})
    model = TransformedTargetRegressor(LinearRegression(), func=np.log, inverse_func=np.exp)
    result = sl.audit(table, "y", estimator=model, fits=32, jobs=1)
    verdicts = {each.name: each.judgement.verdict for each in result.references}
    assert result.scenario.world.outcome == "positive"
    assert verdicts["lasso"] == "not_equilibrium" and result.verdict == "undecided"


def test_a_pipeline_sees_holes_and_withheld_fields_as_missing():
    """Its imputer puts 10 for what is missing, so hiding x raises a prediction to 20."""
    x = np.linspace(0, 1, 100)
    table = pd.DataFrame({"x": x, "kind": ["a", "b", "b", "c"] * 25, "y": 2 * x})
    table.loc[0, ["x", "y"]] = np.nan, 20.0
    columns = make_column_transformer(
        (SimpleImputer(strategy="constant", fill_value=10), ["x"]), (OneHotEncoder(), ["kind"])
    )
    model = make_pipeline(columns, LinearRegression()).fit(table.drop(columns="y"), table.y)
    users = {"wants": "high", "lies": ["opt_out"]}
    scenario = on_table(table, FrozenEstimator(model), users=users)
    assert scenario.statistician.estimator.missing_fields == {"x"}
    gain = sl.check(scenario, fits=32, jobs=1).groups[0].gain.mean
    assert gain == pytest.approx(20 - table.y.mean())


def test_a_pipeline_derives_its_squares_from_the_reported_field():
    x = np.linspace(-1, 2, 60)
    table = pd.DataFrame({"x": x, "y": x**2})
    model = FrozenEstimator(
        make_pipeline(PolynomialFeatures(), LinearRegression()).fit(table[["x"]], table.y)
    )
    found = sl.check(on_table(table, model, users={"wants": "low"}), fits=32, jobs=1).groups[0]
    assert found.gain.mean == pytest.approx(np.mean(x**2), rel=1e-3)  # never below 0
    assert np.isinf(found.regret.upper)


def test_a_search_refutes_but_does_not_certify():
    world = {"n": 100, "beta": [1.0, 1.0]}
    users = {"wants": "high", "cost": {"quadratic": 1e6}}
    tree = {"estimator": DecisionTreeRegressor(max_depth=2)}
    result = sl.check(sl.Scenario(world=world, statistician=tree, users=users), jobs=1)
    assert result.verdict == "undecided" and "not ruled out" in repr(result)
    assert result.to_dict()["groups"][0]["regret"]["upper"] is None


def test_few_reports_are_enumerated_and_certified():
    world = {"n": 400, "beta": [1.0, 1.0], "attributes": "binary"}
    users = {"wants": "high", "cost": {"fixed": 2.0}}
    tree = {"estimator": DecisionTreeRegressor()}
    assert sl.check(sl.Scenario(world=world, statistician=tree, users=users), jobs=1).passes_gate


@pytest.mark.parametrize(
    ("library", "name", "options"),
    [("lightgbm", "LGBMRegressor", {"verbose": -1}), ("xgboost", "XGBClassifier", {})],
)
def test_other_libraries_play_in_every_command(library, name, options, tmp_path):
    model = getattr(pytest.importorskip(library), name)(n_estimators=5, **options)
    x, y, _ = classes(300, 2)
    table = pd.DataFrame(x, columns=["a", "b"]).assign(kind=list("uvw") * 100, y=y)
    users = {"wants": "high", "lies": ["opt_out"], "count": 50}
    scenario = on_table(table, model, users=users, rounds=2)
    results = [
        sl.run(scenario, jobs=1),
        sl.compare(scenario, [model, "lasso:cv"], fits=256, rounds=False, jobs=1),
    ]
    assert results[0].verdict == "not_equilibrium"
    assert (results[1].table["verdict"] == "not_equilibrium").all()
    for place, result in enumerate(results):
        assert repr(sl.load(result.save(tmp_path / str(place)))) == repr(result)


@pytest.mark.parametrize(
    ("model", "message"), [(SVC(), "no predict_proba"), ("logistic", "two values")]
)
def test_a_classifier_that_cannot_play_says_why(model, message):
    with pytest.raises(sl.InputError, match=message):
        on_table(pd.DataFrame({"x": np.sin(range(30)), "y": np.cos(range(30))}), model)
