"""scikit-learn's regressors as our estimator, and ours as one of its regressors."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.base import clone
from sklearn.decomposition import PCA
from sklearn.dummy import DummyRegressor
from sklearn.exceptions import ConvergenceWarning
from sklearn.kernel_ridge import KernelRidge
from sklearn.linear_model import Lasso, LassoCV, LinearRegression
from sklearn.model_selection import KFold
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, PolynomialFeatures, StandardScaler
from sklearn.tree import DecisionTreeRegressor
from sklearn.utils.estimator_checks import check_estimator

from strategiclasso.estimation import Procedure
from strategiclasso.estimation._solver import batch
from strategiclasso.estimation.procedure import wrapped
from strategiclasso.runtime.errors import InputError
from strategiclasso.strategies.regressor import PolicyRegressor
from tests.estimation.oracles import draw, fit, fixed


@pytest.mark.parametrize(("factor", "offset"), [(1, 0), (1e-12, 0), (1e9, 0), (1, 1e8)])
def test_a_pipelines_map_is_read_in_any_units(factor, offset):
    x, y = draw(50, 8)
    x[:, 0], x[:, 7] = factor * x[:, 0] + offset, 0
    pipeline = make_pipeline(StandardScaler(), Lasso(0.2, tol=1e-12))
    coef, intercept, lam = fit(x, y, pipeline)
    ours = fit(x, y, "lasso", fixed(0.2))
    assert_allclose(coef, ours[0], rtol=1e-6)
    assert_allclose(x @ coef + intercept, x @ ours[0] + ours[1], atol=1e-6)
    assert np.isnan(lam)
    assert not hasattr(pipeline[-1], "coef_")


@pytest.mark.parametrize(
    "regressor",
    [make_pipeline(PCA(3), LinearRegression()), KernelRidge(), DummyRegressor(), PolicyRegressor()],
)
def test_affine_models_predict_as_they_do_themselves(regressor):
    (x, y), (new, _) = draw(50, 8), draw(20, 8, seed=1)
    coef, intercept, _ = fit(x, y, regressor)
    assert_allclose(new @ coef + intercept, regressor.fit(x, y).predict(new), atol=1e-9)


@pytest.mark.parametrize("p", [1, 5])
@pytest.mark.parametrize(
    "regressor",
    [
        DecisionTreeRegressor(),
        KNeighborsRegressor(),
        KernelRidge(kernel="rbf"),
        make_pipeline(PolynomialFeatures(), LinearRegression()),
        make_pipeline(MinMaxScaler(clip=True), LinearRegression()),
    ],
)
def test_other_models_are_kept_and_asked(regressor, p):
    x, y = draw(50, p)
    fits = Procedure(regressor, None).fit(x[None], y[None], np.random.default_rng(0))
    assert not fits.is_affine and np.isnan(fits.coef).all()
    assert fits.predict(x)[:, 0] == pytest.approx(clone(regressor).fit(x, y).predict(x))


def test_the_wrapper_says_what_it_is():
    estimator = wrapped(Lasso())
    assert (estimator.name, estimator.built_in, estimator.default_policy) == ("Lasso", False, None)
    assert Procedure(estimator, None).holds_gil
    with pytest.raises(InputError, match="'Lasso' has no λ for the policy 'cv'"):
        Procedure(estimator, "cv")
    with pytest.raises(InputError, match="not the class"):
        wrapped(Lasso)
    with pytest.raises(InputError, match=r"'Lasso' failed: .*alpha"):
        fit(*draw(20, 3), Lasso(-1))
    with pytest.raises(InputError, match=r"'LassoCV' cannot be cloned.*generator"):
        wrapped(LassoCV(cv=KFold().split(range(20))))


@pytest.mark.parametrize(
    ("estimator", "policy"),
    [
        ("lasso", "cv"),
        ("post_lasso", "ebic"),
        ("ridge", "fixed(value=1)"),
        ("ols", None),
        ("lasso", "plugin"),
    ],
)
def test_check_estimator(estimator, policy):
    why = "a policy counts rows, so a weight of 2 is not a repeated row"
    repeats = [f"check_sample_weight_equivalence_on_{kind}_data" for kind in ("dense", "sparse")]
    failing = {} if str(policy).startswith("fixed") else dict.fromkeys(repeats, why)
    check_estimator(
        PolicyRegressor(estimator, policy), expected_failed_checks=failing, on_skip=None
    )


@pytest.mark.parametrize("intercept", [True, False])
def test_weights_and_sparse_input_as_in_scikit_learns_lasso(intercept):
    x, y = draw(50, 8)
    weights = np.random.default_rng(0).integers(4, size=50)
    options = {"standardize": False, "fit_intercept": intercept}
    ours = PolicyRegressor("lasso", "fixed(value=0.1)", **options)
    ours.fit(sparse.csr_array(x), y, sample_weight=weights)
    theirs = Lasso(0.1, fit_intercept=intercept, tol=1e-12).fit(x, y, sample_weight=weights)
    assert ours.predict(sparse.csr_array(x)) == pytest.approx(theirs.predict(x), abs=1e-6)


def test_the_regressor_is_the_procedure(monkeypatch):
    x, y = draw(50, 8)
    model = PolicyRegressor("post_lasso", "ebic").fit(x, y)
    expected = np.hstack(fit(x, y, "post_lasso", "ebic"))
    assert_array_equal([*model.coef_, model.intercept_, model.lambda_], expected)
    monkeypatch.setattr(batch, "STEPS", 0)
    with pytest.warns(ConvergenceWarning):
        assert not model.fit(x, y).converged_
