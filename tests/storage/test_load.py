import json

import numpy as np
import pytest
from sklearn.linear_model import Ridge

import strategiclasso as sl
from tests.every_command import CALLS, assert_same, on_one_worker, people, small


def assert_displayed_alike(result, loaded):
    assert repr(loaded) == repr(result)
    assert loaded._repr_html_() == result._repr_html_()
    assert loaded.to_dict() == result.to_dict()


def no_constant(name):
    raise AssertionError(f"{name} is not JSON")


@pytest.mark.parametrize("command", CALLS)
def test_every_result_loads_back_and_displays_alike(command, tmp_path):
    result = on_one_worker(command)
    loaded = sl.load(result.save(tmp_path))
    assert_same(result, loaded)
    assert_displayed_alike(result, loaded)
    assert loaded.plot().get_suptitle() == result.plot().get_suptitle()
    json.loads((tmp_path / "result.json").read_text(), parse_constant=no_constant)


def test_a_folder_names_its_format_seed_versions_and_scenario(tmp_path):
    result = sl.check(small(seed=7))
    manifest = json.loads((result.save(tmp_path) / "manifest.json").read_text())
    assert (manifest["format"], manifest["seed"], manifest["command"]) == (2, 7, "check")
    assert manifest["versions"]["numpy"] == np.__version__
    assert_same(sl.check(tmp_path / "scenario.toml"), result)
    assert_same(sl.check(sl.load(tmp_path).scenario), result)


class Tenth(sl.Policy):
    def choose(self, samples):
        return 0.1


class Halved(sl.Prior):
    def draw(self, beta, rng, count):
        return np.tile(beta / 2, (count, 1))


class Double(sl.Lie):
    def candidates(self, x, default):
        return [2 * x]


@pytest.mark.parametrize(
    "changes",
    [
        {"statistician.policy": Tenth()},
        {"statistician.estimator": Ridge()},
        {"users.0.prior": Halved()},
        {"users.0.lies": ["scale", Double()]},
        {"users.0.lies": ["opt_out"], "users.0.cost": lambda report, truth: 0.1},
    ],
    ids=lambda changes: list(changes)[-1],
)
def test_a_result_opens_without_the_python_object_that_it_held(changes, tmp_path):
    result = sl.check(small().replace(changes), fits=32, jobs=1)
    loaded = sl.load(result.save(tmp_path))
    assert_same(result, loaded)
    assert_displayed_alike(result, loaded)
    assert not loaded.scenario.reloadable
    with pytest.raises(sl.InputError, match="held the Python object"):
        sl.check(loaded.scenario, fits=32, jobs=1)
    assert_same(result, sl.check(loaded.scenario.replace(changes), fits=32, jobs=1))


def test_a_result_opens_without_its_table_file(tmp_path):
    people().to_csv(path := tmp_path / "people.csv", index=False)
    result = sl.audit(path, "spend", policy="ebic", fits=32)
    result.save(tmp_path / "out")
    path.unlink()
    loaded = sl.load(tmp_path / "out")
    assert_displayed_alike(result, loaded)
    assert loaded.plot().axes


@pytest.mark.parametrize(
    ("name", "old", "new", "message"),
    [
        ("manifest.json", '"format": 2', '"format": 3', "has format 3.*upgrade"),
        ("manifest.json", '"complete": true', '"complete": false', "cut short"),
        ("manifest.json", '"check"', '"os"', "damaged"),
        ("manifest.json", '"format": 2', '"format": 0', "damaged"),
        ("result.json", '"stake":', '"steak":', "groups.0 lacks the key 'stake' and .* 'steak'"),
        ("result.json", '"fits_needed":null,', "", "lacks the key 'fits_needed'"),
        ("result.json", '"lam":', '"mood":1,"lam":', "has the unknown key 'mood'"),
        ("result.json", '"not_equilibrium"', '"fine"', "verdict cannot be 'fine'"),
        ("result.json", '"unconverged":0', '"unconverged":"0"', "unconverged cannot be '0'"),
        ("result.json", '"seed":0,', "", "scenario lacks the key 'seed'"),
        ("result.json", '"seed":0,', '"seed":0,"mood":1,', "scenario is not valid .mood: unknown"),
        ("result.json", ',"toeplitz":0.0', "", "world.attributes lacks the key 'toeplitz'"),
        ("result.json", '"best_response"', '"imitate"', "users.0.behaviour lacks the key 'peers'"),
        ("result.json", "}\n", "", "damaged"),
    ],
)
def test_a_folder_that_cannot_be_trusted_is_refused(tmp_path, name, old, new, message):
    file = on_one_worker("check").save(tmp_path) / name
    file.write_text(file.read_text().replace(old, new))
    with pytest.raises(sl.InputError, match=message):
        sl.load(tmp_path)


def test_other_folders_are_refused(tmp_path):
    with pytest.raises(sl.InputError, match="not a result folder"):
        sl.load(tmp_path)
