"""What every pair of a built-in estimator and policy promises."""

import inspect
import pickle
import re
from concurrent.futures import ThreadPoolExecutor
from dataclasses import astuple
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from strategiclasso.estimation import Estimator, Policy, Procedure
from strategiclasso.runtime.errors import InputError
from tests.estimation.oracles import draw, fit

POLICIES = [
    kind(value=0.2) if "value" in kind.model_fields else kind()
    for kind in Policy.kinds().values()
    if kind.kind != "truthful"  # it needs users, and has a suite of its own
]
ESTIMATORS = [kind() for kind in Estimator.kinds().values()]
PROCEDURES = [
    Procedure(estimator, policy)
    for estimator in ESTIMATORS
    if estimator.is_affine and estimator.kind != "strategic_lasso"  # these have their own suites
    for policy in (POLICIES if estimator.default_policy else [None])
    if policy is None or policy.suits(estimator)
]


def each(procedures):
    names = [f"{it.estimator.name}:{it.policy and it.policy.name}" for it in procedures]
    return pytest.mark.parametrize("procedure", procedures, ids=names)


def batch(count=3, n=40, p=8):
    return map(np.stack, zip(*(draw(n, p, seed=seed) for seed in range(count)), strict=True))


def run(procedure, x, y):
    return procedure.fit(x, y, np.random.default_rng(0))


@pytest.mark.parametrize("choice", POLICIES + ESTIMATORS, ids=lambda choice: choice.name)
def test_documented_and_named(choice):
    page = (Path(__file__).parents[2] / "docs" / "estimators.md").read_text(encoding="utf-8")
    assert re.search(rf"^\| `{choice.kind}[`(]", page, re.MULTILINE)
    assert type(choice).__doc__
    source = "".join(inspect.getsource(kind) for kind in type(choice).__mro__[:3])
    for field in type(choice).model_fields:
        assert re.search(rf'\n    {field}: .*(\n        .*\n    \))?\n    """', source)
    assert type(choice).parse(choice.label) == choice


@each(PROCEDURES)
def test_seeded_picklable_and_leaves_its_input(procedure):
    x, y = batch()
    before = x.copy(), y.copy()
    copy = pickle.loads(pickle.dumps(procedure))
    assert copy == procedure
    assert hash(copy) == hash(procedure)
    fits = run(procedure, x, y)
    assert [array.shape for array in astuple(fits)] == [(3, 8), (3,), (3,), (3,)]
    assert fits.converged.all()
    np.testing.assert_equal(astuple(fits), astuple(run(copy, x, y)))
    np.testing.assert_equal((x, y), before)


@each(PROCEDURES)
def test_a_sample_is_fitted_as_it_would_be_alone(procedure):
    x, y = batch(6)
    assert_allclose(run(procedure, x, y).coef[0], run(procedure, x[:1], y[:1]).coef[0], atol=1e-10)


@each(PROCEDURES)
@pytest.mark.parametrize(("factor", "offset"), [(1e-12, 0), (1e9, 0), (1, 1e8)])
def test_standardising_removes_a_columns_units(procedure, factor, offset):
    x, y = batch()
    other = x.copy()
    other[:, :, 0] = factor * x[:, :, 0] + offset
    fits, changed = run(procedure, x, y), run(procedure, other, y)
    assert_array_equal(changed.coef != 0, fits.coef != 0)
    assert_allclose(
        np.einsum("bnp,bp->bn", other, changed.coef) + changed.intercept[:, None],
        np.einsum("bnp,bp->bn", x, fits.coef) + fits.intercept[:, None],
        atol=1e-6,
    )


@each([it for it in PROCEDURES if it.policy is None or it.policy.unit_free])
@pytest.mark.parametrize("factor", [1e-6, 1e30])
def test_unit_free_policies_ignore_the_outcomes_units(procedure, factor):
    x, y = batch()
    fits, changed = run(procedure, x, y), run(procedure, x, factor * y)
    assert_array_equal(changed.coef != 0, fits.coef != 0)
    assert_allclose(changed.coef / factor, fits.coef, atol=1e-7)


@pytest.mark.parametrize("policy", [it for it in POLICIES if not it.unit_free], ids=repr)
def test_the_other_policies_do_depend_on_units(policy):
    x, y = draw(40, 8)
    assert fit(x, y, policy=policy)[0].any()
    assert not fit(x, 1e-6 * y, policy=policy)[0].any()


@each(PROCEDURES)
def test_a_sample_in_which_nothing_varies_does_not_stop_the_batch(procedure):
    x, y = batch(4)
    undisturbed = run(procedure, x, y).coef[0]
    y[1], x[2], x[3, :, 0] = 0.1, 0.1, 0
    with np.errstate(divide="raise", invalid="raise"):
        fits = run(procedure, x, y)
    assert fits.converged.all()
    assert_allclose(fits.coef[0], undisturbed)
    assert not fits.coef[1:3].any()
    assert fits.coef[3, 0] == 0
    assert_allclose(fits.intercept[1:3], y[1:3].mean(axis=1))


@each(PROCEDURES)
@pytest.mark.parametrize(("n", "p"), [(1, 1), (2, 1), (2, 5), (3, 5), (20, 1), (20, 2)])
def test_tiny_samples_are_fitted_or_refused_by_name(procedure, n, p):
    x, y = batch(5, n, p)
    try:
        procedure.require(n, p)
    except InputError as error:
        assert f"'{(procedure.policy or procedure.estimator).name}' needs at least" in str(error)
        with pytest.raises(InputError):
            run(procedure, x, y)
        return
    fits = run(procedure, x, y)
    residuals = y - np.einsum("bnp,bp->bn", x, fits.coef) - fits.intercept[:, None]
    assert fits.converged.all()
    assert ((residuals**2).mean(axis=1) <= y.var(axis=1) + 1e-12).all()


@each(PROCEDURES)
@pytest.mark.parametrize("dtype", [np.int32, np.bool_, np.float32])
def test_other_types_and_layouts_give_the_float64_answer(procedure, dtype):
    x, y = (
        np.asfortranarray((array > 0.5) if dtype is np.bool_ else array, dtype) for array in batch()
    )
    x.flags.writeable = False
    expected = run(procedure, np.array(x, float, order="C"), np.array(y, float, order="C"))
    assert_array_equal(run(procedure, x, y).coef, expected.coef)


def test_threads_give_the_same_numbers():
    x, y = batch(4, 50, 60)
    work = [it for it in PROCEDURES if it.policy and it.estimator.kind != "best_subset"]
    with ThreadPoolExecutor(7) as pool:
        together = list(pool.map(lambda procedure: run(procedure, x, y).coef, work))
    assert_array_equal(together, [run(procedure, x, y).coef for procedure in work])
