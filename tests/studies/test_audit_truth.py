"""An audit answers for the table itself. `benchmarks/real_tables.py` has the error rates."""

import numpy as np
import pandas as pd
import pytest
from sklearn.compose import make_column_transformer
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LinearRegression
from sklearn.pipeline import make_pipeline

import strategiclasso as sl
from strategiclasso.tables.fitted import read_fitted
from strategiclasso.tables.flexible import cross_fit
from tests.simulated_tables import (
    BETA,
    KINDS,
    NAMES,
    PATTERNS,
    evidence,
    hiding_table,
    linear_table,
)

PRECISE = linear_table("plain", 0, n=500, sd=0.2)[0]


def scenario(table, **options):
    return sl.Scenario(world={"table": {"frame": table, "target": "y", **options}})


def within(observed, expected, errors=4):
    return abs(observed.gain - expected) <= errors * (observed.upper - observed.gain) / 1.96


@pytest.mark.parametrize("kind", KINDS)
def test_a_linear_table_is_not_accused(kind):
    found = evidence(linear_table(kind, 0)[0], fits=128)
    assert found.joint_verdict != "not_equilibrium" and within(found.observed, 0)


def test_a_precise_linear_table_is_certified():
    assert evidence(PRECISE).joint_verdict == "equilibrium"


@pytest.mark.parametrize("name", PATTERNS)
def test_a_hidden_pattern_is_observed_and_named(name):
    found = evidence(hiding_table(name, 0.1, 0), fits=64)
    assert found.joint_verdict == "not_equilibrium"
    assert found.observed.lower < 0.1  # no lie gains more than is hidden
    assert set(found.pattern.fields) == ({"x1", "x2"} if name == "interaction" else {"x1"})


def test_check_takes_the_same_truth_and_a_linear_one_certifies_nothing():
    table = hiding_table("square", 0.1, 0, n=500, sd=0.2)
    regret = sl.check(scenario(table), fits=128).groups[0].regret
    assert regret.lower > 0.05
    linear = sl.check(scenario(table, reference="lasso"), fits=2000)
    assert linear.verdict == "undecided" and "linear reference" in linear.doubts[0]


def test_a_rows_guess_owes_nothing_to_the_outcomes_of_its_fold():
    table = hiding_table("square", 0.3, 0, n=300)
    design = scenario(table).world.table.design
    before = cross_fit(design)
    table.loc[design.rows[before.fold == 2], "y"] *= -5
    after = cross_fit(scenario(table).world.table.design)
    assert np.array_equal(after.guess == before.guess, before.fold == 2)


def test_what_users_know_and_the_model_does_not_is_what_they_gain():
    """Leaving x2 out costs β₂² of accuracy, which users who know x2 win back."""
    private = sl.audit(PRECISE, "y", private="x2", fits=32)
    assert private.verdict == "not_equilibrium" and private.pattern.fields == ("x2",)
    assert within(private.observed, BETA[1] ** 2)
    ignoring = make_column_transformer(("drop", ["x2"]), remainder="passthrough")
    own = sl.audit(PRECISE, "y", estimator=make_pipeline(ignoring, LinearRegression()), fits=32)
    assert own.observed.gain == pytest.approx(private.observed.gain, rel=0.05)
    assert private.groups[0].regret.lower <= own.groups[0].regret.upper
    assert own.groups[0].regret.lower <= private.groups[0].regret.upper
    dropped = sl.audit(PRECISE, "y", drop="x2", fits=32)
    assert within(dropped.observed, 0)
    assert "takes 'x2' for unknown to users" in " ".join(repr(dropped).split())


def test_verified_fields_leave_no_observed_gain():
    locked = sl.audit(hiding_table("square", 0.3, 0, n=300), "y", lock=NAMES, fits=32)
    assert locked.observed.gain == 0 and locked.pattern is None


def test_a_persons_rows_do_not_make_noise_look_like_signal():
    sizes = []
    for seed in range(5):
        rng = np.random.default_rng(seed)
        persons = pd.DataFrame(rng.normal(size=(40, 21))).rename(columns={20: "y"})
        visits = pd.concat([persons.assign(person_id=np.arange(40))] * 6)
        visits["y"] += rng.normal(0, 0.3, len(visits))
        sizes.append(np.count_nonzero(scenario(visits).world.build().beta))
    assert np.median(sizes) < 7  # with a person on both sides of a split, all 20 are kept


def test_a_sample_holds_whole_persons_who_share_their_noise():
    table = linear_table("repeated persons", 0, n=80)[0].iloc[3:]
    world, rng = scenario(table).world.build(), np.random.default_rng(0)
    rows, persons = world.draw_rows(rng, 3, 50), world.persons(50)
    outcomes = world.observe(rows, np.tile(world.coefficients, (3, 1)), world.draw_noise(rng, rows))
    noise = (outcomes - rows.x @ world.beta - rows.offset) - (
        world.intercept - world.origin @ world.beta
    )
    same = persons[1:] == persons[:-1]
    assert same.sum() > 30
    for shared in (rows.x[:, :, 0], noise / rows.spread):
        assert np.diff(shared)[:, same] == pytest.approx(0, abs=1e-6)


def test_a_leak_bars_the_gate_until_it_is_accepted():
    table = PRECISE[["x1", "x2", "x3"]].assign(y=PRECISE.x1 + PRECISE.x2)
    barred = sl.audit(table, "y")
    assert (barred.verdict, barred.passes_gate) == ("undecided", False)
    assert sl.check(barred.scenario).verdict == "undecided"
    assert sl.audit(table, "y", accept=["x1", "x2"]).passes_gate


def test_one_row_that_decides_the_verdict_is_named():
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"height": rng.normal(170, 9, 200), "weight": rng.normal(75, 12, 200)})
    table["y"] = table.weight - table.height + rng.normal(0, 3, 200)
    table.loc[17, ["height", "weight"]] = table.loc[17, ["weight", "height"]].to_numpy()
    audited = sl.audit(table, "y")
    assert (audited.deciding_row.row, audited.deciding_row.verdict_without) == ("17", "equilibrium")
    said = " ".join(repr(audited).split())
    assert "One row decides this: row 17" in said and "needs about" not in said
    assert sl.audit(table, "y", skip_rows=17).passes_gate


def fitted(table=PRECISE, columns=NAMES):
    return LinearRegression().fit(table[columns], table.y)


def test_a_fitted_model_is_judged_as_it_stands_too():
    model = fitted()
    model.coef_[3] *= -3
    audited = sl.audit(PRECISE, "y", estimator=model, fits=32)
    assert (audited.verdict, audited.as_fitted.verdict) == ("not_equilibrium",) * 2
    assert within(audited.as_fitted.observed, (4 * BETA[3]) ** 2) and within(audited.observed, 0)
    assert audited.pattern.fields == ("x4",)


def test_a_frozen_model_is_judged_alone(tmp_path):
    audited = sl.audit(PRECISE, "y", estimator=FrozenEstimator(fitted()), fits=32)
    assert audited.passes_gate
    assert sl.load(audited.save(tmp_path)).to_dict() == audited.to_dict()


def test_a_model_does_not_pass_because_it_has_seen_the_rows():
    """Its true regret is about 0.7² × 9 / 60, seven times the tolerance."""
    table = linear_table("plain", 0, n=60)[0]
    audited = sl.audit(table, "y", estimator=FrozenEstimator(fitted(table)), fits=32)
    assert not audited.passes_gate and audited.as_fitted.upper > 0.7**2 * 9 / 60


@pytest.mark.parametrize("form", ["other order", "array", "dummies"])
def test_a_fitted_model_is_read_on_its_own_columns(form):
    table = linear_table("categories", 0, n=100)[0]
    if form == "array":
        table = table.drop(columns=["x7", "x8"]).iloc[:, ::-1]
    x = {
        "other order": lambda: table[["x3", "x1"]],
        "array": lambda: table.drop(columns="y").to_numpy(),
        "dummies": lambda: pd.get_dummies(table.drop(columns="y")),
    }[form]()
    model, design = LinearRegression().fit(x, table.y), scenario(table).world.table.design
    read, _ = read_fitted(model, design, table)
    assert read.only.predict(design.x)[:, 0] == pytest.approx(model.predict(x)[design.rows])


def test_a_fitted_model_that_needs_other_columns_is_refused():
    with pytest.raises(sl.InputError, match="uses 'x2', which is no field"):
        sl.audit(PRECISE, "y", estimator=fitted(), private="x2")
    with pytest.raises(sl.InputError, match=r"cannot predict.*x2.*clone"):
        sl.audit(PRECISE.drop(columns="x2"), "y", estimator=fitted())
