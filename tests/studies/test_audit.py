import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from sklearn.compose import make_column_transformer
from sklearn.linear_model import LinearRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import (
    OneHotEncoder,
    StandardScaler,
)

import strategiclasso as sl
from strategiclasso.cli.commands import main


def flats(n, noise):
    """Rents, with correlated sizes, a category, a yes/no, an ID and heteroskedastic noise."""
    rng = np.random.default_rng(n)
    area = rng.gamma(9, 8, n).round(1)
    frame = pd.DataFrame(
        {
            "flat_id": np.arange(n),
            "area": area,
            "rooms": np.clip((area / 25 + rng.normal(0, 0.7, n)).round(), 1, None),
            "age": rng.integers(0, 100, n),
            "district": rng.choice(["centre", "harbour", "suburb"], n, p=[0.3, 0.2, 0.5]),
            "lift": rng.random(n) < 0.4,
        }
    )
    rent = 9 * area - 2 * frame.age + 250 * (frame.district == "centre") + 60 * frame.lift
    return frame.assign(rent=(300 + rent + rng.normal(0, noise * area / 72)).round())


LARGE, SMALL = flats(400, 80), flats(50, 350)
SHRINKING = "fraction(value=0.5)"


@pytest.fixture(scope="module")
def small():
    return sl.audit(SMALL, "rent", fits=512)


def command(tmp_path, frame, *arguments):
    frame.to_csv(tmp_path / "flats.csv", sep=";", decimal=",", index=False)
    words = ["audit", tmp_path / "flats.csv", "--out", tmp_path / "out", "--json", *arguments]
    return CliRunner().invoke(main, list(map(str, words)))


def overlap(first, second, factor=1.0):
    return first.lower * factor <= second.upper and second.lower <= first.upper * factor


def test_a_well_measured_table_passes_the_gate(tmp_path):
    done = command(tmp_path, LARGE, "--target", "Rent", "--gate")
    said = json.loads(done.stdout)
    assert (done.exit_code, said["verdict"], said["recommended"]) == (0, "equilibrium", "lasso:cv")
    assert said["left_out"] == {"flat_id": "id"}
    again = sl.check(tmp_path / "out" / "scenario.toml")
    assert again.groups[0].regret.upper == said["groups"][0]["regret"]["upper"]
    (tmp_path / "flats.csv").unlink()
    assert sl.load(tmp_path / "out").to_dict() == said


def test_a_small_noisy_table_fails_the_gate(tmp_path):
    done = command(tmp_path, SMALL, "--target", "rent", "--gate", "--fits", "512")
    said = json.loads(done.stdout)
    assert (done.exit_code, said["verdict"]) == (1, "not_equilibrium")
    assert [group["prior"] for group in said["groups"]] == ["bootstrap", "informed"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--target", "rnt"], "did you mean 'rent'"),
        (["--target", "rent", "--lock", "age,aera"], "did you mean 'area'"),
        (["--target", "rent", "--lock", "flat_id"], "it is an ID"),
        (["--target", "rent", "--bounds", "age=5"], "COLUMN=LOW:HIGH"),
        (["--target", "rent", "--bounds", "age=9:5"], "lowest, highest"),
        (["--target", "rent", "--bounds", "district=0:1"], "has levels"),
        (["--target", "rent", "--cost", "much"], "--cost takes"),
        (["--target", "rent", "--decimal", ";"], "decimal"),
    ],
)
def test_bad_options_exit_with_one_message(tmp_path, arguments, message):
    done = command(tmp_path, SMALL, *arguments)
    assert done.exit_code == 2
    assert message in done.stderr


def test_a_table_from_a_known_world_has_that_worlds_regret():
    """At a fixed λ the regret is mostly shrinkage, which 4,000 rows pin down."""
    rng, beta = np.random.default_rng(0), [2.0, -1.5, 1.0, 0.0]
    x = rng.normal(size=(4000, 4))
    frame = pd.DataFrame(x).assign(y=x @ beta + rng.normal(size=4000))
    policy = "fixed(value=0.3)"
    known = sl.Scenario(world={"n": 100, "beta": beta}, statistician={"policy": policy})
    changes = {"world.n": 100, "reports.domain": "any"}
    audited = sl.audit(frame, "y", policy=policy, changes=changes, fits=1000)
    expected = sl.check(known, fits=1000).groups[0].regret
    assert expected.upper < 1.25 * expected.lower
    assert all(overlap(each.informed.regret, expected) for each in audited.references)


def test_units_and_order_change_nothing(small):
    other = SMALL.assign(area=SMALL.area * 1e-9, age=SMALL.age + 1e8, rent=SMALL.rent * 1e-6)
    audited = sl.audit(other.iloc[::-1, ::-1], "rent", fits=512)
    assert (audited.verdict, audited.anatomy.verify.name) == (
        small.verdict,
        small.anatomy.verify.name,
    )
    for theirs, ours in zip(audited.groups, small.groups, strict=True):
        assert theirs.gain.mean * 1e12 == pytest.approx(ours.gain.mean, abs=ours.gain.se)
        assert overlap(theirs.regret, ours.regret, 1e12)


def test_every_report_shown_is_feasible():
    limits = {"lock": "Rooms", "bounds": {"age": (20, None)}, "cost": 50}
    audited = sl.audit(SMALL, "rent", policy=SHRINKING, fits=128, **limits)
    truths, reports = (audited.reports.xs(told, level="told") for told in ("truth", "report"))
    rows = SMALL.loc[truths.index.astype(int)]
    assert truths.area.tolist() == rows.area.tolist()
    lies = [reports, pd.DataFrame([group.example.report for group in audited.groups])]
    for lie in lies:
        assert lie.area.between(SMALL.area.min(), SMALL.area.max()).all()
        assert lie.age.between(20, SMALL.age.max()).all()
        assert set(lie.district) <= set(SMALL.district) and set(lie.lift) <= {"True", "False"}
    assert reports.rooms.equals(truths.rooms) and not reports.area.equals(truths.area)


def test_the_only_unlocked_field_carries_all_the_gain():
    others = ["rooms", "age", "district", "lift"]
    audited = sl.audit(SMALL, "rent", policy=SHRINKING, lock=others, fits=128)
    area = audited.anatomy.fields[0]
    assert (area.name, audited.anatomy.verify, area.gain_if_verified) == ("area", area, 0)
    assert area.gain == pytest.approx(audited.anatomy.gain)


def test_users_undo_shrinkage_by_exaggerating():
    audited = sl.audit(LARGE[["area", "rent"]], "rent", policy=SHRINKING, fits=64)
    (area,) = audited.anatomy.fields
    assert area.direction == "outward"
    assert audited.recommended != audited.scenario.statistician.label


def test_the_fields_shares_add_up(small):
    assert small.fields.gain.sum() == pytest.approx(small.anatomy.gain)


def test_references_that_disagree_are_undecided_and_say_so(small):
    first, second, _ = small.references
    first = replace(first, judgement=replace(first.judgement, verdict="equilibrium"))
    second = replace(second, judgement=replace(second.judgement, verdict="not_equilibrium"))
    split = replace(small, references=(first, second), observed=None, deciding_row=None)
    assert (split.verdict, split.passes_gate) == ("undecided", False)
    assert "The reference fits disagree" in repr(split)


def test_a_target_that_nothing_predicts_gives_no_useful_model():
    x = np.tile([1.0, 2.0, 3.0], 20)
    audited = sl.audit(pd.DataFrame({"x": x, "y": np.repeat(np.arange(20) % 7, 3)}), "y", fits=64)
    assert (audited.passes_gate, audited.recommended) == (False, None)
    assert not any(group.useful for group in audited.groups)


def test_a_pipeline_gets_the_frames_own_columns_and_levels():
    """Least squares is the same model however the levels are coded."""
    frame = LARGE.rename(columns={"area": " Area "}).astype({"district": "category"})
    columns = make_column_transformer(
        (OneHotEncoder(drop="first"), ["district"]),
        (OneHotEncoder(categories=[[False, True]], drop="first"), ["lift"]),
        (StandardScaler(), [" Area ", "rooms", "age"]),
    )
    options = {"fits": 32, "jobs": 1}
    expected = sl.audit(frame, "rent", estimator="ols", **options).groups[0]
    for own in (make_pipeline(columns, LinearRegression()), LinearRegression()):
        found = sl.audit(frame, "rent", estimator=own, **options).groups[0]
        assert found.truthful_loss.mean == pytest.approx(expected.truthful_loss.mean, rel=1e-6)


@pytest.mark.parametrize(
    "steps",
    [
        [(OneHotEncoder(drop="first"), [4, 5]), ("passthrough", [1, 2, 3])],
        [(OneHotEncoder(drop="first"), ["district", "lift"]), ("drop", ["flat_id"])],
    ],
    ids=["by position", "dropping the ID"],
)
def test_columns_that_were_left_out_keep_their_place_for_a_pipeline(steps):
    remainder = "drop" if steps[1][0] == "passthrough" else "passthrough"
    own = make_pipeline(make_column_transformer(*steps, remainder=remainder), LinearRegression())
    found, expected = (
        sl.audit(LARGE, "rent", estimator=each, fits=32, jobs=1).groups[0].truthful_loss.mean
        for each in (own, "ols")
    )
    assert found == pytest.approx(expected, rel=1e-6)


def test_options_that_would_be_ignored_or_misread_are_refused():
    with pytest.raises(sl.InputError, match="takes no policy"):
        sl.audit(SMALL, "rent", estimator=LinearRegression(), policy="cv")
    with pytest.raises(sl.InputError, match="name of a column"):
        sl.audit(SMALL, SMALL["rent"])


def test_names_and_levels_stay_text(tmp_path):
    names = {"area": "<script>$\\frac{</script>", "age": "=1+1", "rooms": "row", "rent": "$y_"}
    frame = SMALL.rename(columns=names).replace({"centre": "<b>$x^", "suburb": "@SUM(A1)"})
    folder = sl.audit(frame, "$y_", policy=SHRINKING, fits=128).save(tmp_path)
    page = (folder / "report.html").read_text("utf-8")
    assert "&lt;script&gt;" in page and "<script>" not in page and "<b>$" not in page
    for name in ("fields.csv", "reports.csv"):
        cells = pd.read_csv(folder / name, header=None, dtype=str).stack()
        assert "'=1+1" in set(cells) and not cells.str.match("[=@]").any()
