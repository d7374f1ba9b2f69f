import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.linear_model import LassoCV
from sklearn.model_selection import KFold, TimeSeriesSplit
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from strategiclasso.estimation.external import External
from strategiclasso.estimation.lasso_cv import on_our_solver
from tests.estimation.oracles import draw


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"cv": 3, "fit_intercept": False, "alphas": 20, "eps": 0.01},
        {"cv": KFold(4, shuffle=True, random_state=0), "alphas": [0.01, 1.0, 0.1]},
    ],
)
@pytest.mark.parametrize("shape", [(83, 12), (60, 40)])
def test_our_solver_gives_the_fit_of_lasso_cv(options, shape):
    x, y = draw(*shape)
    model = LassoCV(tol=1e-12, max_iter=10**6, **options)
    assert_allclose(
        on_our_solver(model).fit(x, y).predict(x), model.fit(x, y).predict(x), atol=1e-7
    )


@pytest.mark.parametrize(
    ("options", "ours"),
    [
        ({}, True),
        ({"positive": True}, False),
        ({"tol": 0.1}, False),
        ({"max_iter": 1}, False),
        ({"cv": TimeSeriesSplit()}, False),
    ],
)
def test_it_stands_in_only_for_the_same_procedure(options, ours):
    x, y = draw(200, 8)
    model = make_pipeline(StandardScaler(), LassoCV(**options))
    tried = External.wrapping(model).tried_on(x, y)
    assert tried.own_solver is ours
    last = tried.fitted(x, y, np.random.default_rng(0))[0].model[-1]
    assert isinstance(last, LassoCV) is not ours
