import dataclasses
import functools
import itertools
import shutil
import subprocess

import pandas as pd
import pytest

import strategiclasso as sl
from strategiclasso.views.figures import png
from strategiclasso.views.sweep.figures import regret_curves
from strategiclasso.views.sweep.summary import Summary
from strategiclasso.views.sweep.tables import latex, tables
from tests.every_command import small

POLICIES = {"statistician.policy": ("paper", "cv", "fixed(value=0.1)")}
SIZES = {"world.n": (100, 200)}


@functools.cache
def real():
    return sl.sweep(small(), {"world.n": [30]})


def sweep_with(vary, replicates=1, **columns):
    """A sweep whose rows repeat a real one, but for the columns given."""
    points = pd.DataFrame(
        itertools.product(*vary.values(), range(replicates)), columns=[*vary, "replicate"]
    )
    usual = real().table.drop(columns=["world.n", *points.columns], errors="ignore")
    chosen = {"stake": 2.0, "regret_lower": 0.1, "regret_upper": 0.2, "verdict": "not_equilibrium"}
    useful = {"uninformative": False, "worse_than_constant": False}
    table = points.merge(usual, how="cross").assign(**chosen | useful | columns)
    return dataclasses.replace(real(), vary=vary, replicates=replicates, table=table)


@pytest.mark.parametrize("vary", [SIZES | POLICIES, POLICIES | SIZES])
def test_the_table_has_regret_against_n_and_a_column_for_each_policy(vary):
    result = sweep_with(vary)
    honest = (result.table["world.n"] == 200) & (result.table["statistician.policy"] == "cv")
    result.table.loc[honest, ["regret_lower", "regret_upper", "verdict"]] = 0, 0.01, "equilibrium"
    regret = tables(Summary.of(result))[0]
    assert regret.columns == ["n", "paper", "cv", "fixed(value=0.1)"]
    assert regret.rows[1] == ["200", "[5.00, 10.0]", "[0, 0.50]*", "[5.00, 10.0]"]
    assert result.plot().get_suptitle().startswith("Truth-telling is an equilibrium at 1 of 6")


def test_replicates_are_averaged_and_take_the_verdict_of_most():
    verdicts = ["equilibrium", "equilibrium", "undecided"]
    verdicts += ["equilibrium", "not_equilibrium", "undecided"]
    result = sweep_with(SIZES, 3, verdict=verdicts, regret_upper=[0.2, 0.4, 1.2] * 2)
    points = Summary.of(result).points
    assert list(points["verdict"]) == ["equilibrium", "undecided"]
    assert list(points["upper"]) == pytest.approx([0.3, 0.3])


def test_an_equilibrium_without_a_useful_model_is_marked():
    shown = repr(sweep_with(SIZES, verdict="equilibrium", uninformative=[True, False]))
    assert "(1 without a useful model)" in shown
    assert shown.count("]*†") == 1


def test_a_key_that_changes_nothing_is_named():
    result = sl.sweep(small(), {"world.n": [20, 30], "statistician.growth": [0, 5]}, jobs=1)
    assert "Varying statistician.growth changed no number" in repr(result)
    assert "Varying world.n" not in repr(result)


@pytest.mark.parametrize(
    ("vary", "columns"),
    [
        (POLICIES, {"stake": 0.0}),
        ({"tolerance": (0.01, 0.1)} | POLICIES, {"verdict": ["failed"] * 2 + ["undecided"] * 4}),
        ({"users.0.name": ("$a_b$", "\\frac{")} | SIZES | POLICIES, {"uninformative": True}),
    ],
)
def test_awkward_grids_are_drawn(vary, columns):
    result = sweep_with(vary, **columns)
    assert png(result.plot()).startswith(b"\x89PNG")
    assert regret_curves(Summary.of(result)).axes


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs LaTeX")
def test_the_latex_compiles_and_fits_the_page(tmp_path):
    results = [
        sweep_with(POLICIES, uninformative=True, verdict="equilibrium"),
        sweep_with({"users.0.name": ("a_b & 5%", "\\input{x}")} | SIZES | POLICIES),
        sweep_with({"world.n": tuple(range(20, 100)), "world.p": tuple(range(1, 41))}),
    ]
    body = "".join(latex(Summary.of(result)) for result in results) + r"\clearpage"
    for name, result in (
        ("tables.tex", sl.reproduce(3, n=400, p=500, repetitions=32)),
        ("compare.tex", sl.compare("least_squares", "cv,conservative_lasso:ebic", fits=32)),
    ):
        body += (result.save(tmp_path / result.command) / name).read_text(encoding="utf-8")
    start = r"\documentclass{article}\usepackage{booktabs}\begin{document}"
    (tmp_path / "paper.tex").write_text(f"{start}\n{body}\\end{{document}}", encoding="utf-8")
    command = ["pdflatex", "-halt-on-error", "-no-shell-escape", "paper.tex"]
    log = subprocess.run(command, cwd=tmp_path, capture_output=True, check=True).stdout
    assert b"Overfull" not in log and b"too large" not in log


def test_the_caption_names_the_distributions_that_stay_fixed():
    assert "attributes normal; noise normal." in latex(Summary.of(sweep_with(SIZES)))
    varied = sweep_with({"world.noise.sd": (1, 2)})
    assert "World: attributes normal." in latex(Summary.of(varied))


def test_five_by_eight_is_one_table_in_a_journals_words():
    estimators = ("lasso", "post_lasso", "conservative_lasso", "ridge", "elastic_net")
    vary = {"world.n": tuple(range(100, 900, 100)), "statistician.estimator": estimators}
    written = latex(Summary.of(sweep_with(vary, truthful_loss_se=9.9e-05)))
    assert written.count(r"\begin{table}") == 1
    assert "post-Lasso" in written and r"$9.9{\cdot}10^{-5}$" in written
    assert r"\_" not in written and "e-05" not in written


def test_groups_with_the_same_findings_share_their_rows():
    result = sweep_with(SIZES)
    same, other = result.table.assign(group="b"), result.table.assign(group="c", stake=3.0)
    table = pd.concat([result.table.assign(group="a"), same, other])
    assert Summary.of(dataclasses.replace(result, table=table)).groups == ["a, b", "c"]
