"""What a procedure refuses, and what importing the layer costs."""

import subprocess
import sys
from typing import Any

import numpy as np
import pytest

from strategiclasso.estimation import Policy, Procedure, lasso
from strategiclasso.runtime.errors import InputError
from tests.estimation.oracles import draw, fit


class Returns(Policy):
    value: Any

    def choose(self, samples):
        return self.value


@pytest.mark.parametrize(
    ("estimator", "policy", "message"),
    [
        ("ols", "cv", "'ols' has no λ for the policy 'cv'"),
        ("ridge", "paper", "'paper' is a rule for the Lasso .* 'ridge'"),
        ("ridge", "plugin", "'plugin' is a rule for the Lasso"),
        ("lasso", None, "'lasso' needs a policy"),
        ("laso", "cv", "did you mean 'lasso'"),
        ("lasso", "fixed", "value: this option is required"),
        ("lasso", "fixed(value=-1)", "value: should be greater than or equal to 0"),
        ("lasso", "cv(folds=1)", "folds: should be greater than or equal to 2"),
        ("lasso", "paper(c2=[])", "c2: "),
    ],
)
def test_senseless_choices_are_refused_by_name(estimator, policy, message):
    with pytest.raises(InputError, match=message):
        Procedure(estimator, policy)


@pytest.mark.parametrize(
    ("estimator", "policy", "n", "p"),
    [
        ("ols", None, 5, 5),
        ("lasso", "paper", 50, 2),
        ("lasso", "gic", 50, 2),
        ("lasso", "rate", 50, 1),
        ("lasso", "scaled", 50, 1),
        ("lasso", "cv", 2, 5),
    ],
)
def test_limits_are_named_and_sharp(estimator, policy, n, p):
    procedure = Procedure(estimator, policy)
    with pytest.raises(InputError, match=f"'{policy or estimator}' needs at least"):
        procedure.require(n, p)
    procedure.require(*((n + 1, p) if n < 50 else (n, p + 1)))


@pytest.mark.parametrize(
    "value", [-1, np.nan, np.inf, None, "0.1", True, [1, 2], [[1.0]], [1, [2]]]
)
def test_a_bad_lambda_from_ones_own_policy(value):
    with pytest.raises(InputError, match="the policy 'Returns' must return"):
        fit(*draw(10, 3), policy=Returns(value=value))


@pytest.mark.parametrize("bad", [np.nan, np.inf, 1e200])
@pytest.mark.parametrize("intercept", [True, False])
@pytest.mark.parametrize("where", [0, 1])
def test_values_that_are_not_finite(bad, intercept, where):
    data = draw(10, 3)
    data[where].flat[4] = bad
    with pytest.raises(InputError, match="missing, infinite or too large"):
        fit(*data, policy="cv", intercept=intercept)


def test_bad_shapes():
    x, y = draw(10, 3)
    procedure, rng = Procedure("lasso", "cv"), np.random.default_rng(0)
    samples = procedure.samples(x[None], y[None], rng)
    for message, call in [
        ("x needs the shape", lambda: procedure.fit(x, y, rng)),
        ("groups needs", lambda: procedure.fit(x[None], y[None], rng, np.arange(9))),
        ("2 distinct rows", lambda: procedure.fit(x[None], y[None], rng, np.zeros(10, int))),
        ("a grid of λ", lambda: samples.path([-1.0])),
        ("a grid of λ", lambda: samples.path([])),
        ("loadings needs", lambda: samples.reweigh([1.0, 2.0])),
        ("folds needs", lambda: samples.held_out_errors([1.0], np.zeros((1, 10)))),
        ("has no λ", lambda: Procedure("ols", None).path(x[None], y[None], [1.0])),
    ]:
        with pytest.raises(InputError, match=message):
            call()


@pytest.mark.parametrize("policy", ["paper", "cv", "ebic"])
def test_a_policy_that_has_solved_at_its_lambda_is_not_refitted(policy, monkeypatch):
    calls, solve = [], lasso.lasso_paths
    monkeypatch.setattr(lasso, "lasso_paths", lambda *a, **k: calls.append(1) or solve(*a, **k))
    fit(*draw(30, 5), policy=policy)
    assert len(calls) == 1


def test_importing_registers_every_kind_without_heavy_libraries():
    code = (
        "import sys; from strategiclasso.estimation import Estimator, Policy;"
        "print('ridge' in Estimator.kinds(), 'plugin' in Policy.kinds(),"
        " {'sklearn', 'pandas', 'scipy.stats'} & set(sys.modules))"
    )
    output = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout
    assert output == "True True set()\n"
