import tomllib

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import strategiclasso as sl
from strategiclasso.runtime.syntax import parse_value, split_list
from strategiclasso.scenario.files import bundled


@pytest.mark.parametrize("name", bundled())
def test_bundled_scenarios_survive_saving(name, tmp_path):
    scenario = sl.Scenario.load(name)
    (tmp_path / "copy.toml").write_text(scenario.to_toml(), encoding="utf-8")
    assert sl.Scenario.load(tmp_path / "copy.toml").to_toml() == scenario.to_toml()
    assert scenario.reloadable


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("tolerence = 0.1", "tolerence: unknown key; did you mean 'tolerance'"),
        ("[world]\nnoize = 't'", "world.noize: unknown key; did you mean 'noise'"),
        ("[world]\nnoise = {kind = 't', dof = 5}", "world.noise.dof: unknown key; did you mean"),
        ("[world]\nn = 'many'", "world.n: should be a valid integer"),
        ("[world]\nn = true", "world.n: should be a valid integer"),
        ("[world]\nn = -5", "world.n: should be greater than or equal to 2"),
        ("[world]\nbeta = [1.0, nan]", r"world.beta\[1\]: should be a finite number"),
        ("[world]\nbeta = [1e200]", r"world.beta\[0\]: should be less than or equal to 1e30"),
        ("tolerance = nan", "tolerance: should be a finite number"),
        ("[world]\nattributes = {kind = 't', df = 2}", "world.attributes.df: should be above 2"),
        ("[world]\np = 100000", "world.p: should be less than or equal to 2500"),
        ("[world]\nn = 1000000\np = 2000", "world.n and world.p: .* too large"),
        ("[world]\np = 3\nbeta = [1, 2]", "world.beta: beta lists 2 numbers"),
        ("[world]\np = 3\nbeta = {kind = 'paper', nonzero = 4}", "world.beta: nonzero is 4"),
        ("[world]\nnoise = {kind = 'discrete', probabilities = [0.5, 0.4]}", "add up to 1"),
        ("[world]\np = 3\nattributes = 'points'", "world.attributes: the rows have 1 numbers"),
        ("world = 3", "world: should be a table"),
        ("[statistician]\npolicy = 'papr'", "statistician.policy: unknown policy .*'paper'"),
        ("[reports]\nlocked = ['x101']", "reports.locked: there is no attribute 'x101'"),
        ("[reports]\nbounds = {x1 = [2, 1]}", r"reports.bounds.x1: should be \[lowest, highest"),
        ("[[users]]\nlies = ['hyde']", r"users\[0\].lies\[0\]: unknown lie 'hyde'.*'hide'"),
        ("[[users]]\nprior = 'noisy(sd=[1, 2])'", "users.users.prior: sd lists 2 numbers"),
        ("[[users]]\nname = 'a'\n[[users]]\nname = 'a'", "two groups are named 'a'"),
        ("[[users]]\ncost = {function = 'print'}", "cannot hold a cost function"),
        ("[[users]]\nprior = 'noisy(sd=__import__(\"os\").getpid())'", "cannot read"),
        ("[world\n", "is not valid TOML"),
        ("[world]\nnoise = skewed", "line 2.*'noise = skewed'; a word goes in"),
        ("n = 100", "did you mean 'world.n'"),
        ("prior = 'noisy'", r"did you mean 'users.\*.prior'"),
        ("[world]\nn = [100, 200]", "world.n: .*sweep --vary"),
        ("[statistician]\npolicy = ['cv', 'bic']", "statistician.policy: .*sweep --vary"),
        ("[statistician]\npolicy = 0.2", r"statistician.policy: .*fixed\(value=0.2\)"),
        ("[statistician]\nlambda = 0.2", "statistician: lambda is set by the policy"),
        ("[statistician]\npolicy = 'cv:bic'", "statistician: 'cv' and 'bic' are each a policy"),
    ],
)
def test_a_bad_scenario_names_its_key(text, message, tmp_path):
    (tmp_path / "bad.toml").write_text(text)
    with pytest.raises(sl.InputError, match=message):
        sl.Scenario.load(tmp_path / "bad.toml")


def test_a_file_as_people_type_it(tmp_path):
    typed = "[world]\r\nn = 2e2\r\n[statistician]\r\npolicy = 'CV'\r\n[users]\r\nlies = 'Opt-Out'"
    (tmp_path / "typed.toml").write_text(typed, encoding="utf-8-sig", newline="")
    clean = sl.Scenario(statistician={"policy": "cv"}, users=[{"lies": ["opt_out"]}])
    assert sl.Scenario.load(tmp_path / "typed.toml") == clean


@pytest.mark.parametrize("key", ["statistician.policy", "statistician.estimator"])
def test_a_statistician_is_read_as_results_print_her(key):
    label = "post_lasso:cv(folds=3)"
    assert sl.Scenario.load("design1").replace({key: label}).statistician.label == label


def test_replace_reaches_groups_options_and_numpy_values():
    before = sl.Scenario.load("least_squares")
    after = before.replace(
        {
            "world.n": np.int64(40),
            "world.noise.sd": 2,
            "users.costly.prior": "noisy",
            "users.costly.prior.sd": 0.1,
            "users.*.count": 7,
        }
    )
    assert (after.world.n, after.world.noise.sd) == (40, 2.0)
    assert [group.prior.label for group in after.users] == ["informed", "noisy(sd=0.1)"]
    assert [group.count for group in after.users] == [7, 7]
    assert before == sl.Scenario.load("least_squares")
    with pytest.raises(sl.InputError, match="did you mean 'costly'"):
        before.replace({"users.cosly.count": 1})


def test_an_object_of_ones_own_survives_replace_but_not_a_file(tmp_path):
    class Half(sl.Policy):
        def choose(self, samples):
            return samples.lambda_max / 2

    policy = Half()
    scenario = sl.Scenario(statistician={"policy": policy}).replace({"world.n": 50})
    assert scenario.statistician.policy is policy
    assert not scenario.reloadable
    (tmp_path / "own.toml").write_text(scenario.to_toml())
    with pytest.raises(sl.InputError, match=r"statistician\.policy: .*Half"):
        sl.Scenario.load(tmp_path / "own.toml")


def test_values_as_they_are_typed():
    typed = ["400", "1e-3", ".5", "true", "cv", "[free, hide]", "{kind = 't'}", "fixed(value=1)"]
    values = [400, 0.001, 0.5, True, "cv", ["free", "hide"], {"kind": "t"}, "fixed(value=1)"]
    assert [parse_value(text) for text in typed] == values
    assert split_list("a(b=1, c=[2, 3]), d") == ["a(b=1, c=[2, 3])", "d"]


def keys_of(node, prefix=""):
    items = node.items() if isinstance(node, dict) else enumerate(node)
    for key, value in items:
        yield f"{prefix}{key}"
        if isinstance(value, dict | list):
            yield from keys_of(value, f"{prefix}{key}.")


DESIGN = sl.Scenario.load("design1")
ANYTHING = st.recursive(
    st.booleans() | st.integers() | st.floats() | st.text("ab(=)[1", max_size=8),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.just("kind"), inner),
    max_leaves=3,
)


@settings(derandomize=True, max_examples=300, deadline=None, database=None)
@given(st.sampled_from(list(keys_of(tomllib.loads(DESIGN.to_toml())))), ANYTHING)
def test_any_value_is_accepted_whole_or_refused_in_one_line(key, value):
    try:
        scenario = DESIGN.replace({key: value})
    except sl.InputError as error:
        assert "\n" not in str(error)
    else:
        assert sl.Scenario(**tomllib.loads(scenario.to_toml())).to_toml() == scenario.to_toml()
