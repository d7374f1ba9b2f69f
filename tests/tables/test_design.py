import numpy as np
import pandas as pd
import pytest

from strategiclasso.runtime.errors import InputError
from strategiclasso.tables.clean import read_table
from strategiclasso.tables.design import encode
from strategiclasso.tables.findings import collinear, leaks
from strategiclasso.tables.reading import Reading

rng = np.random.default_rng(1)
FRAME = pd.DataFrame(
    {
        "age": rng.integers(18, 80, 60).astype(float),
        "job": ["clerk"] * 10 + ["nurse"] * 30 + ["pilot"] * 20,
        "owner": ["yes", "no"] * 30,
        "pay": rng.normal(size=60),
        "y": rng.lognormal(size=60),
    }
)


def design(frame, **options):
    return encode(read_table(frame, Reading(target="y", **options)))


def test_fields_keep_the_tables_words():
    made = design(FRAME)
    assert made.labels == ["age", "job=clerk", "job=pilot", "owner=yes", "pay"]
    assert [field.kind for field in made.fields] == ["number", "category", "yes/no", "number"]
    assert (made.fields[0].low, made.fields[0].high) == (FRAME.age.min(), FRAME.age.max())
    assert made.defaults == pytest.approx([FRAME.age.mean(), 0, 0, 0, FRAME.pay.mean()])
    decoded = made.decode(made.x).assign(y=made.y)
    assert decoded.to_numpy().tolist() == FRAME.loc[made.rows].to_numpy().tolist()


def test_the_order_of_rows_and_columns_changes_nothing():
    first, second = design(FRAME), design(FRAME.iloc[::-1, ::-1])
    assert first.fields == second.fields
    assert np.array_equal(first.x, second.x) and np.array_equal(first.y, second.y)


def test_holes_in_most_rows_stand_at_the_default():
    frame = FRAME.copy()
    frame.loc[:39, "age"] = np.nan
    frame.loc[35:49, "job"] = None
    made = design(frame)
    decoded = made.decode(made.x).set_axis(made.rows).sort_index()
    assert decoded.age[:40].to_numpy() == pytest.approx(FRAME.age[40:].mean())
    assert set(decoded.job[35:50]) == {"nurse"}
    assert "55 missing cells in 50 rows" in made.notes[-1]


def test_copies_share_a_record():
    made = design(pd.concat([FRAME, FRAME.head(7)]))
    assert len(set(zip(made.persons, made.rows, strict=True))) == len(set(made.persons)) == 60
    assert "Kept 7 rows" in made.notes[-1]


def test_too_many_levels_name_their_column():
    frame = pd.DataFrame({"zip": [f"z{row % 2600}" for row in range(7800)], "y": range(7800)})
    with pytest.raises(InputError, match="'zip' has 2,600"):
        design(frame, categorical=["zip"])


def test_an_ordinary_table_has_no_findings():
    assert not leaks(design(FRAME)) and not collinear(design(FRAME))


@pytest.mark.parametrize(
    ("extra", "named"),
    [
        ({"cents": FRAME.y * 1e-12}, "'cents' gives"),
        ({"log": np.log(FRAME.y)}, "'log' gives"),
        ({"rest": FRAME.y - 5 * FRAME.pay}, "'pay' and 'rest' together give"),
        ({"y": FRAME.job.map({"clerk": 1, "nurse": 5, "pilot": 2})}, "'job' gives"),
    ],
)
def test_a_column_that_gives_the_target_away_is_named(extra, named):
    (warning,) = leaks(design(FRAME.assign(**extra)))
    assert warning.startswith(named)


def test_a_leak_is_accepted_only_by_the_names_of_all_its_columns():
    frame = FRAME.assign(rest=FRAME.y - 5 * FRAME.pay)
    assert leaks(design(frame, accept=["pay"]))
    assert not leaks(design(frame, accept=["Pay", "rest"]))


VISITS = pd.concat([FRAME.assign(patient_id=np.arange(60) + 100, y=FRAME.y + k) for k in range(3)])


@pytest.mark.parametrize(
    ("name", "options"),
    [("patient_id", {}), ("patient_id", {"drop": ["patient_id"]}), ("who", {"person": "Who"})],
)
def test_a_column_of_persons_groups_rows_and_is_no_field(name, options):
    made = design(VISITS.rename(columns={"patient_id": name}), **options)
    assert made.labels == design(FRAME).labels
    assert len(set(zip(made.persons, made.rows, strict=True))) == len(set(made.persons)) == 60


def test_a_column_of_persons_can_be_made_a_field():
    made = design(VISITS, categorical=["patient_id"])
    assert len(set(made.persons)) == 180 and "patient_id=101" in made.labels


def test_people_who_are_equal_by_chance_are_not_copies():
    answers = pd.DataFrame(np.random.default_rng(0).integers(3, size=(300, 3)), columns=[*"aby"])
    assert len(set(design(answers).persons)) == 300


def test_private_columns_are_known_but_not_reported():
    made = design(FRAME, private=["age", "job"])
    assert made.labels == ["owner=yes", "pay"] and made.known.shape == (60, 5)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"private": ["y"]}, "is the target"),
        ({"private": ["age"], "drop": ["age"]}, "both --drop and --private"),
        ({"private": ["age", "job", "owner", "pay"]}, "no column is left"),
        ({"person": "job"}, "tells 3 persons apart"),
        ({"person": "age", "private": ["age"]}, "both --private and --person"),
        ({"skip_rows": [600]}, "no row '600'"),
    ],
)
def test_options_on_who_knows_what_that_cannot_hold(options, message):
    with pytest.raises(InputError, match=message):
        design(FRAME, **options)


def test_collinear_columns_are_named():
    (note,) = collinear(design(FRAME.assign(total=1e9 * (FRAME.age + FRAME.pay))))
    assert note.startswith("'age', 'pay' and 'total' are exactly collinear")
