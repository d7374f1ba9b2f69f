"""A scikit-learn model repeats its numbers from a seed, and its unconverged fits are counted."""

import pickle
import warnings
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from sklearn.compose import TransformedTargetRegressor
from sklearn.feature_selection import SelectFromModel, SelectKBest
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import BayesianRidge, Lasso, LassoCV, LinearRegression, SGDRegressor
from sklearn.model_selection import GridSearchCV, KFold, RepeatedKFold, ShuffleSplit
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import StandardScaler

from strategiclasso.estimation import Procedure
from tests.estimation.oracles import draw


def fits(regressor, seed=0, count=3):
    x, y = draw(50, 8)
    procedure = pickle.loads(pickle.dumps(Procedure(regressor, None)))
    return procedure.fit(np.stack([x] * count), np.stack([y] * count), np.random.default_rng(seed))


class OnHalf(LinearRegression):
    """Draws from a generator of its own, which NumPy's global seed does not reach."""

    def __init__(self, random_state=None):
        super().__init__()
        self.random_state = random_state

    def fit(self, x, y):
        rows = np.random.default_rng(self.random_state).permutation(len(y))[::2]
        return super().fit(x[rows], y[rows])


def random_scores(x, y):
    return np.random.random(x.shape[1])  # noqa: NPY002


def search(*candidates, **options):
    steps = Pipeline([("model", LinearRegression())])
    return GridSearchCV(steps, [{"model": list(candidates)}], cv=2, **options)


@pytest.mark.parametrize(
    "regressor",
    [
        make_pipeline(StandardScaler(), SGDRegressor()),
        LassoCV(cv=KFold(2, shuffle=True)),
        LassoCV(cv=ShuffleSplit(2)),
        LassoCV(cv=RepeatedKFold(n_splits=2, n_repeats=1), n_jobs=2),
        search(SGDRegressor()),
        search(make_pipeline(OnHalf())),
        make_pipeline(SelectKBest(random_scores, k=4), LinearRegression()),
    ],
)
def test_unset_seeds_come_from_the_stream(regressor):
    first, again, other = (fits(regressor, seed).coef for seed in (0, 0, 1))
    assert_array_equal(first, again)
    assert not np.array_equal(first, other)


def test_the_users_seeds_objects_and_global_generator_are_left_alone():
    assert_array_equal(fits(OnHalf(7)).coef, fits(OnHalf(7), seed=1).coef)
    fitted = OnHalf().fit(*draw(50, 8))
    before = pickle.dumps(np.random.get_state())  # noqa: NPY002
    x, y = draw(50, 8)
    Procedure(FrozenEstimator(fitted), None).fit(x[None], y[None], np.random.default_rng(0))
    assert fitted.random_state is None
    assert pickle.dumps(np.random.get_state()) == before  # noqa: NPY002


@pytest.mark.parametrize("action", ["ignore", "always", "error"])
@pytest.mark.parametrize(
    "build",
    [
        lambda limit: Lasso(1e-3, max_iter=limit),
        lambda limit: make_pipeline(make_pipeline(Lasso(1e-3, max_iter=limit))),
        lambda limit: search(Lasso(1e-3, max_iter=limit)),
        lambda limit: search(Lasso(10), LinearRegression(), Lasso(1e-3, max_iter=limit), n_jobs=2),
        lambda limit: make_pipeline(SelectFromModel(Lasso(1e-3, max_iter=limit)), Lasso()),
        lambda limit: TransformedTargetRegressor(search(BayesianRidge(max_iter=limit))),
    ],
)
def test_unconverged_fits_are_counted_and_not_printed(build, action, capfd):
    with warnings.catch_warnings(record=True, action=action) as shown:
        assert not fits(build(1), count=2).converged.any()
        assert fits(build(1000), count=1).converged.all()
    assert not shown
    assert not capfd.readouterr().err


def test_a_threads_warning_counts_against_its_own_fit():
    limits = [1, 1000] * 4
    models = [make_pipeline(SelectFromModel(Lasso(1e-3, max_iter=k)), OnHalf()) for k in limits]
    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(fits, models))
    for limit, model, result in zip(limits, models, results, strict=True):
        assert_array_equal(result.converged, limit > 1)
        assert_array_equal(result.coef, fits(model).coef)


class Grumbling(LinearRegression):
    def fit(self, x, y):
        warnings.warn("grumble", stacklevel=1)
        return super().fit(x, y)


def test_another_warning_is_shown_once():
    with pytest.warns(UserWarning, match="grumble") as shown:
        assert fits(Grumbling()).converged.all()
    assert len(shown) == 1
