import json

import pytest
from click.testing import CliRunner

from strategiclasso.cli.commands import main


@pytest.fixture
def command(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return lambda *words: CliRunner().invoke(main, words, catch_exceptions=False)


def test_json_is_alone_on_standard_output_and_equals_the_file(command, tmp_path):
    done = command("check", "least_squares", "--json", "--fits", "333", "--out", "out")
    document = json.loads(done.stdout)
    assert (done.exit_code, document["verdict"], document["fits"]) == (0, "not_equilibrium", 333)
    assert set(document["groups"][0]["lies"]["scale"]) == {"gain", "se"}
    assert json.loads((tmp_path / "out/verdict.json").read_text()) == document


def test_the_saved_scenario_repeats_the_result(command):
    changes = "--seed", "5", "--set", "users.informed.prior=noisy(sd=0.1)"
    first = command("check", "two_point", "--json", "--out", "first", *changes)
    assert command("check", "first/scenario.toml", "--json").stdout == first.stdout
    assert command("check", "two_point", "--json").stdout != first.stdout


def test_each_result_gets_a_new_folder(command, tmp_path):
    for _ in range(2):
        command("check", "two_point")
    assert len(list(tmp_path.glob("results/*/verdict.json"))) == 2


@pytest.mark.parametrize(
    ("words", "status"),
    [
        (["posterior_mean"], 0),
        (["posterior_mean", "--fits", "500"], 1),
        (["soft_threshold"], 1),
        (["two_point", "--set", "statistician.policy.value=1.25"], 1),
    ],
)
def test_the_gate(command, words, status):
    assert command("check", "--gate", *words).exit_code == status


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["two_piont"], "did you mean 'two_point'"),
        (["two_point", "--set", "world.n=-1"], "world.n"),
        (["two_point", "--set", "world.n"], "KEY=VALUE"),
        (["two_point", "--fits", "3"], "fits should be"),
        (["two_point", "--jobs", "0"], "jobs should be"),
        (["two_point", "--seed", "-1"], "seed"),
    ],
)
def test_bad_input_gets_one_line_and_writes_nothing(command, tmp_path, words, message):
    done = command("check", *words)
    assert (done.exit_code, done.stdout, done.stderr.count("\n")) == (2, "", 1)
    assert message in done.stderr
    assert not list(tmp_path.iterdir())


def test_the_verdict_in_words(command):
    said = " ".join(command("check", "least_squares").stdout.split())
    for phrase in (
        "know the true coefficients",
        "of the stake",
        "of the truthful loss",
        "of users gain",
    ):
        assert phrase in said
    assert "delete cookies" in said
    assert "best report" in said


def test_output_survives_a_pipe_that_cannot_carry_greek(tmp_path):
    words = ["check", "two_point", "--fits", "32", "--out", str(tmp_path)]
    done = CliRunner(charset="ascii").invoke(main, words, catch_exceptions=False)
    assert "±" in done.stdout_bytes.decode("utf-8")
