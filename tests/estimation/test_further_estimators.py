"""The elastic net, the adaptive Lasso, MCP and best subsets against independent solvers."""

import itertools

import numpy as np
import pytest
from sklearn.linear_model import ElasticNet, Lasso, LinearRegression

from strategiclasso.estimation import Procedure
from strategiclasso.runtime.errors import InputError
from tests.estimation.oracles import draw, fit, fixed


def standardised(n, p):
    x, y = draw(n, p)
    return (x - x.mean(axis=0)) / x.std(axis=0), y


@pytest.mark.parametrize("lam", [0.01, 0.2])
@pytest.mark.parametrize(("n", "p"), [(60, 8), (20, 50)])
def test_the_elastic_net_is_scikit_learns(n, p, lam):
    x, y = standardised(n, p)
    peer = ElasticNet(lam + 0.5, l1_ratio=lam / (lam + 0.5), tol=1e-14, max_iter=10**6).fit(x, y)
    path = Procedure("elastic_net(ridge=0.5)", "cv").path(x[None] * 7, y[None], [1.0, lam])
    assert path.coef[0, 1] * 7 == pytest.approx(peer.coef_, abs=1e-6)
    assert path.mse[0, 1] == pytest.approx(np.mean((y - peer.predict(x)) ** 2))


@pytest.mark.parametrize("lam", [0.05, 0.2])
@pytest.mark.parametrize(("n", "p"), [(60, 8), (20, 50)])
def test_the_adaptive_lasso_is_two_of_scikit_learns(n, p, lam):
    x, y = standardised(n, p)
    peer = Lasso(lam, tol=1e-14, max_iter=10**6)
    ease = np.abs(peer.fit(x, y).coef_) / lam
    path = Procedure("adaptive_lasso", "cv").path(x[None], y[None], [1.0, 0.5, lam])
    assert path.coef[0, 2] == pytest.approx(peer.fit(x * ease, y).coef_ * ease, abs=1e-5)


@pytest.mark.parametrize("lam", [0.03, 0.1, 0.4])
def test_mcp_is_firm_thresholding_by_coordinates_where_it_is_convex(lam):
    x, y = standardised(300, 6)
    gamma = 2 / np.linalg.eigvalsh(x.T @ x / 300)[0]
    coef = np.zeros(6)
    for j in list(range(6)) * 2000:
        z = coef[j] + x[:, j] @ (y - x @ coef) / 300
        soft = np.sign(z) * max(abs(z) - lam, 0) / (1 - 1 / gamma)
        coef[j] = z if abs(z) > gamma * lam else soft
    ours = fit(x, y, {"kind": "mcp", "gamma": float(gamma), "steps": 100}, fixed(lam))[0]
    assert ours == pytest.approx(coef, abs=1e-5)


@pytest.mark.parametrize("lam", [0.02, 0.1, 0.4, 5.0])
def test_the_best_subset_is_that_of_an_enumeration(lam):
    x, y = draw(25, 7)
    x[:, 6] = x[:, 0] + x[:, 1]

    def objective(columns):
        fitted = (
            LinearRegression().fit(x[:, columns], y).predict(x[:, columns]) if columns else y.mean()
        )
        return np.mean((y - fitted) ** 2) + lam**2 * len(columns)

    subsets = (list(each) for size in range(8) for each in itertools.combinations(range(7), size))
    coef, intercept, _ = fit(x, y, "best_subset", fixed(lam))
    ours = np.mean((y - x @ coef - intercept) ** 2) + lam**2 * np.count_nonzero(coef)
    assert ours == pytest.approx(min(map(objective, subsets)))


def test_best_subsets_of_many_attributes_are_refused():
    with pytest.raises(InputError, match="at most 16"):
        fit(*draw(30, 17), "best_subset", "bic")
