"""Every way of saving one table gives that table. Expected values are the table's own."""

import csv
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest

from strategiclasso.runtime.errors import InputError
from strategiclasso.scenario.table import limits
from strategiclasso.scenario.table.clean import read_table
from strategiclasso.scenario.table.reading import Reading

rng = np.random.default_rng(0)
PEOPLE = pd.DataFrame(
    {
        "Größe": rng.normal(170, 9, 40).round(1),
        "city": rng.choice(["Köln", "São Paulo, SP", "None"], 40),
        "income": rng.normal(0, 4000, 40).round(2),
        "smoker": rng.choice(["yes", "no"], 40),
        "y": rng.normal(5, 1, 40).round(2),
    }
)
PLAIN = PEOPLE.to_csv(index=False)
HEADER, *LINES = PLAIN.splitlines(keepends=True)
BODY = "".join(LINES)


@pytest.fixture
def read(tmp_path):
    def read(source, **options):
        if isinstance(source, str | bytes):
            data, source = source, tmp_path / "table.csv"
            source.write_bytes(data.encode() if isinstance(data, str) else data)
        return read_table(source, Reading(**{"target": "y"} | options))

    return read


def restored(table):
    return table.attributes.assign(y=table.outcomes).sort_index()


def assert_people(table):
    assert restored(table)[PEOPLE.columns].to_numpy().tolist() == PEOPLE.to_numpy().tolist()


def income(write, **options):
    return PEOPLE.assign(income=PEOPLE.income.map(write)).to_csv(index=False, **options)


def german(value):
    return f"{value:,.2f}".translate(str.maketrans(",.", ".,"))


SAVED = {
    "plain": PLAIN,
    "semicolons and decimal commas": PEOPLE.to_csv(index=False, sep=";", decimal=","),
    "quoted decimal commas": PEOPLE.to_csv(index=False, decimal=","),
    "tabs": PEOPLE.to_csv(index=False, sep="\t"),
    "spaces": PEOPLE.to_csv(index=False, sep=" "),
    "R's row names": PEOPLE.to_csv(sep="\t", index_label=False),
    "pandas' index": PEOPLE.to_csv(),
    "all quoted": PEOPLE.to_csv(index=False, quoting=csv.QUOTE_ALL),
    "space after comma": PEOPLE.to_csv(index=False, sep="|", quoting=1).replace("|", ", "),
    "byte-order mark": PLAIN.encode("utf-8-sig"),
    "Windows": PLAIN.replace("\n", "\r\n").encode("cp1252"),
    "UTF-16": PEOPLE.to_csv(index=False, sep="\t").encode("utf-16"),
    "old Mac": PLAIN.replace("\n", "\r"),
    "title": "Survey, spring; draft\n\n" + PLAIN,
    "group headings": "body,home,money,habits,result\n" + PLAIN,
    "declared separator": "sep=;\n" + PEOPLE.to_csv(index=False, sep=";"),
    "units": HEADER + "cm,,EUR,,points\n" + BODY,
    "empty rows": HEADER + "\n,,,,\n  \n" + BODY + "\n\n",
    "repeated header": HEADER + "".join(LINES[:9]) + HEADER + "".join(LINES[9:]),
    "footnote": PLAIN + "Source: our survey\n",
    "labelled total": PLAIN + ",Total,5,,7\n",
    "bare total": PLAIN + f",,,,{PEOPLE.y.sum():.2f}\n",
    "trailing separator": PLAIN.replace("\n", ",\n"),
    "stray spaces and case": PLAIN.replace(",y\n", ", y \n").replace("Köln", " KÖLN ", 1),
    "decomposed accent": PLAIN.replace("Köln", "Ko\u0308ln", 1),
    "thousands commas": income("{:,.2f}".format),
    "thousands points": income(german, sep=";", decimal=","),
    "thousands spaces": income(lambda value: german(value).replace(".", "\xa0")),
    "currency": income(lambda value: f"${value:,}" if value > 0 else f"(${-value:,})"),
    "unit": income("{} EUR".format),
    "typographic minus": income(lambda value: str(value).replace("-", "−")),
    "trailing minus": income(lambda value: f"{-value}-" if value < 0 else value),
    "one decimal comma": income(lambda v: german(v) if v == PEOPLE.income[3] else v),
}


@pytest.mark.parametrize("way", SAVED)
def test_a_saved_table_is_the_table(read, way):
    table = read(SAVED[way])
    assert_people(table)
    assert len(table.attributes.columns) == 4


@pytest.mark.parametrize("encoding", ["cp1252", "utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize(
    "name", ["café", "£", "price €", "°C", "m²", "“x” – y’s", "Åß×µ", "€", "™"]
)
def test_one_sign_in_a_small_file_is_decoded(read, encoding, name):
    text = f"{name},y\n" + "".join(f"{row % 4},{row}\n" for row in range(10))
    assert list(read(text.encode(encoding)).attributes) == [name]


def test_another_encoding_is_an_option(read):
    data = ("рост,y\n" + "".join(f"{row % 4},{row}\n" for row in range(10))).encode("cp1251")
    assert "--encoding" in read(data).notes[0]
    assert list(read(data, encoding="cp1251").attributes) == ["рост"]


def test_workbooks_parquet_and_frames(read, tmp_path):
    with pd.ExcelWriter(tmp_path / "a.XLSX", engine="openpyxl") as book:
        pd.DataFrame({"notes": ["spring"]}).to_excel(book, sheet_name="Notes")
        PEOPLE.to_excel(book, sheet_name="Data", index=False, startrow=2, startcol=1)
    table = read(tmp_path / "a.XLSX")
    assert_people(table)
    assert table.attributes.index.min() == 4
    PEOPLE.to_parquet(tmp_path / "a.parquet")
    assert_people(read(tmp_path / "a.parquet"))
    assert_people(read(PEOPLE.convert_dtypes()))
    assert_people(read(PEOPLE.astype(object).assign(y=PEOPLE.y.astype(str).map(Decimal))))
    assert_people(read(PEOPLE.astype({"city": "category", "income": str})))


def test_two_sheets_with_the_target_need_a_choice(read, tmp_path):
    with pd.ExcelWriter(tmp_path / "a.xlsx") as book:
        PEOPLE.head(20).to_excel(book, sheet_name="2023", index=False)
        PEOPLE.to_excel(book, sheet_name="2024", index=False)
    with pytest.raises(InputError, match="--sheet"):
        read(tmp_path / "a.xlsx")
    assert_people(read(tmp_path / "a.xlsx", sheet="2024"))


def test_an_ambiguous_number_asks_for_the_decimal_mark(read):
    text = "x;y\n" + "".join(f"{row}.250;{row}\n" for row in range(1, 13))
    with pytest.raises(InputError, match=r"'x', row 2: '1.250' could be 1.25 or 1250.*--decimal"):
        read(text)
    assert read(text, decimal=".").attributes.x.min() == 1.25
    assert read(text, decimal=",").attributes.x.min() == 1250
    assert read(text.replace("\n", ",5\n").replace("y,5", "y")).attributes.x.min() == 1250
    assert read(text.replace(";", ",")).attributes.x.min() == 1.25


@pytest.mark.parametrize("stray", ["about 170", ">200", "1.7.0", "170 cm", "17O"])
def test_a_stray_cell_never_makes_a_category(read, stray):
    text = HEADER + "".join(LINES[:5]) + f"{stray},Köln,1,no,5\n" + "".join(LINES[5:])
    with pytest.raises(InputError, match=f"'Größe' holds numbers, but row 7 has '{stray}'"):
        read(text)
    for settled in (read(text, numeric=["größe"]), read(text, missing=[stray])):
        assert restored(settled)["Größe"].dropna().tolist() == PEOPLE["Größe"].tolist()


def test_markers_are_missing_among_numbers_and_levels_among_text(read):
    frame = PEOPLE.astype(object)
    frame.loc[:29, "income"] = ["NA", "?", "#DIV/0!"] * 10
    frame.loc[:2, "smoker"] = "NA"
    frame.loc[38:, "y"] = ["", "n/a"]
    table = read(frame)
    assert table.attributes.isna().sum().to_dict() == {
        "city": 0,
        "Größe": 0,
        "income": 30,
        "smoker": 3,
    }
    notes = " ".join(table.notes)
    assert "Dropped 2 rows without a target" in notes
    assert f"'city' ('None', {(PEOPLE.city[:38] == 'None').sum()} cells)" in notes
    assert "None" not in read(frame, missing=["none"]).attributes.city.cat.categories


def test_a_sentinel_is_named_and_can_be_declared(read):
    frame = PEOPLE.assign(age=[-999, *rng.integers(18, 30, 39)])
    assert any("'age' ('-999', 1 cell)" in note for note in read(frame).notes)
    for source in (frame, frame.astype({"age": float}).to_csv()):
        assert read(source, missing=["-999"]).attributes.age.min() >= 18


def test_what_each_column_is(read):
    frame = PEOPLE.assign(
        customerId=rng.integers(0, 10**6, 40),
        serial=rng.permutation(40) + 100,
        email=[f"{row}x@example.org" for row in range(40)],
        joined=pd.date_range("2024-01-01", periods=40),
        left=["31/01/2024", "01/02/2024"] * 20,
        tenth=0.1,
        blank=None,
        store_id=[7, 8, 9, 10] * 10,
        children=["0", "1", "2", "3+"] * 10,
        sex=[1, 2] * 20,
        paid=rng.integers(0, 10**6, 40),
    )
    table = read(frame, drop=["CITY"])
    assert table.left_out == {
        **dict.fromkeys(["customerId", "serial", "email"], "id"),
        **dict.fromkeys(["joined", "left"], "date"),
        "tenth": "constant",
        "blank": "empty",
        "city": "dropped",
    }
    assert list(table.attributes.select_dtypes(float)) == ["Größe", "income", "paid"]
    assert list(table.attributes.store_id.cat.categories) == ["7", "8", "9", "10"]
    kept = read(frame, numeric=["serial", "sex"], categorical=["left"]).attributes
    assert (kept.serial.dtype, kept.sex.dtype, kept.left.dtype) == (float, float, "category")


def test_a_yes_no_target_is_zero_or_one(read):
    table = read(PLAIN + HEADER + BODY, target="Smoker")
    assert table.outcomes.sum() == 2 * (PEOPLE.smoker == "yes").sum()


@pytest.mark.parametrize(
    ("source", "options", "message"),
    [
        (PLAIN, {"target": "incme"}, "did you mean 'income'"),
        (PLAIN, {"target": "yes"}, "there is no column 'yes'"),
        (PLAIN, {"target": "city"}, "must be a number"),
        (PLAIN, {"drop": ["smokes"]}, "--drop: .*did you mean 'smoker'"),
        (PLAIN, {"drop": ["y"]}, "is the target"),
        (PLAIN, {"separator": ";"}, "one column.*--separator"),
        (PLAIN, {"header": 99}, "row 99 is empty"),
        (PLAIN, {"encoding": "ascii"}, "--encoding"),
        (PLAIN.encode("utf-16-le"), {}, "--encoding"),
        (PLAIN + "170,5,Köln,1,no,5\n", {}, "row 42 has 6 cells but the header has 5"),
        ('x,z,y\n1,"a,2\n' + "1,b,3\n" * 20, {}, "row 2: .*quotation mark"),
        (PLAIN.replace("smoker", "y"), {}, "several columns"),
        (HEADER, {}, "0 rows"),
        ("", {}, "empty"),
        (PEOPLE.assign(y=0.1), {}, "in every row"),
        (PEOPLE.assign(income=1e200), {}, "beyond"),
        (PEOPLE[["y"]], {}, "no column is left"),
    ],
    ids=lambda value: f"{value!s:.20}",
)
def test_bad_input_names_its_cause(read, source, options, message):
    with pytest.raises(InputError, match=message):
        read(source, **options)


@pytest.mark.parametrize("name", ["a.xlsx", "a.parquet", "absent.csv"])
def test_an_unreadable_file_is_named(read, tmp_path, name):
    if name != "absent.csv":
        (tmp_path / name).write_text(PLAIN, "utf-8")
    with pytest.raises(InputError, match=f"cannot read .*{name}"):
        read(tmp_path / name)


def test_a_table_past_the_limits_is_refused(read):
    with pytest.raises(InputError, match="1,000,001 rows and the limit"):
        read("x,y\n" + "1,2\n" * (limits.ROWS + 1))
    with pytest.raises(InputError, match="2,501 columns and the limit"):
        read(pd.DataFrame(np.zeros((10, limits.COLUMNS + 1))))
