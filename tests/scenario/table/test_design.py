import numpy as np
import pandas as pd
import pytest

from strategiclasso.runtime.errors import InputError
from strategiclasso.scenario.table.clean import read_table
from strategiclasso.scenario.table.design import encode
from strategiclasso.scenario.table.findings import findings
from strategiclasso.scenario.table.reading import Reading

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
        design(frame)


def test_an_ordinary_table_has_no_findings():
    assert findings(design(FRAME)) == ([], [])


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
    (warning,), _ = findings(design(FRAME.assign(**extra)))
    assert warning.startswith(named)


def test_collinear_columns_are_named():
    _, (note,) = findings(design(FRAME.assign(total=1e9 * (FRAME.age + FRAME.pay))))
    assert note.startswith("'age', 'pay' and 'total' are exactly collinear")
