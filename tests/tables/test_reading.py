"""Every way of saving one table gives that table. Expected values are the table's own."""

import csv
import gzip
from decimal import Decimal

import numpy as np
import pandas as pd
import polars
import pyreadstat
import pytest
from openpyxl import load_workbook

import strategiclasso as sl
from strategiclasso.runtime.errors import InputError
from strategiclasso.tables import limits
from strategiclasso.tables.clean import read_table
from strategiclasso.tables.reading import Reading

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
    "thousands spaces": income(lambda value: german(value).replace(".", "\xa0"), decimal=","),
    "currency": income(lambda value: f"${value:,}" if value > 0 else f"(${-value:,})"),
    "unit": income("{} EUR".format),
    "typographic minus": income(lambda value: str(value).replace("-", "−")),
    "trailing minus": income(lambda value: f"{-value}-" if value < 0 else value),
    "R's row names beside commas": PEOPLE.to_csv(index_label=False, quoting=csv.QUOTE_ALL),
    "aligned": PEOPLE.assign(city='"' + PEOPLE.city + '"').to_string(index=False),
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
    with pytest.raises(
        InputError, match=r"'x': row 2 has '1.250', which could be 1.25 or 1250.*--decimal"
    ):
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
    assert f"'city' ({(PEOPLE.city[:38] == 'None').sum()} cells; row" in notes
    assert "None" not in read(frame, missing=["none"]).attributes.city.cat.categories


def test_a_sentinel_is_named_and_can_be_declared(read):
    frame = PEOPLE.assign(age=[-999, *rng.integers(18, 30, 39)])
    assert any("'age' (1 cell; row 0 has '-999')" in note for note in read(frame).notes)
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
    table = read(frame.to_csv(index=False), drop=["CITY"])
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
        (PLAIN + "170,5,Köln,1,no,5\n", {}, "row 42 has more cells than the header"),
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


def with_column(values, **options):
    return PEOPLE.assign(extra=np.resize(values, 40)).to_csv(index=False, **options)


def test_compressed_and_statistical_files_and_other_frames(read, tmp_path):
    plain = PEOPLE.rename(columns={"Größe": "height"})
    (tmp_path / "a.csv.gz").write_bytes(gzip.compress(plain.to_csv(index=False).encode()))
    plain.to_csv(tmp_path / "a.zip", index=False)
    plain.to_stata(tmp_path / "a.dta", write_index=False, version=118)
    pyreadstat.write_sav(plain, tmp_path / "a.sav")
    pyreadstat.write_xport(plain.drop(columns="city"), tmp_path / "a.xpt", file_format_version=5)
    plain.set_index("height").to_parquet(tmp_path / "a.parquet")
    for name in ("a.csv.gz", "a.zip", "a.dta", "a.sav", "a.parquet"):
        table = restored(read(tmp_path / name))[plain.columns]
        assert table.to_numpy().tolist() == plain.to_numpy().tolist(), name
    assert restored(read(tmp_path / "a.xpt")).income.tolist() == pytest.approx(list(plain.income))
    scenario = sl.Scenario(world={"table": {"frame": polars.from_pandas(plain), "target": "y"}})
    assert sorted(scenario.world.table.design.y) == sorted(plain.y)


def test_an_empty_cell_between_spaces_stays_in_its_column(read):
    frame = PEOPLE.drop(columns="city").astype(object)
    frame.loc[3, "income"] = ""
    table = restored(read(frame.to_csv(index=False, sep=" ")))
    assert table.y.tolist() == PEOPLE.y.tolist() and table.income.isna().sum() == 1
    with pytest.raises(InputError, match="row 5 has fewer cells"):
        read(frame.to_string(index=False))


@pytest.mark.parametrize("options", [{}, {"categorical": ["extra"]}])
def test_a_code_is_its_text(read, options):
    table = read(with_column(["0073", "073", "73", "519"]), **options)
    assert sorted(table.attributes.extra.cat.categories) == ["0073", "073", "519", "73"]


def test_numbered_labels_are_levels(read):
    labels = ["1. Owns outright"] * 19 + ["2. Rents"] * 20 + ["3. Other"]
    assert len(read(with_column(labels)).attributes.extra.cat.categories) == 3


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ([f"{k}k" for k in range(20, 59)] + ["61000"], "numbers in 'k', but row 41 has '61000'"),
        (["2,5", "3", "1,4"], "one decimal mark.*'extra'.*--categorical"),
        ([1, 2, 3, 4, 5, 6, 7, 99], "row 9 has '99'.*--missing=99.*--numeric extra"),
        ([0, 1, 2, 3, 4, 5, 6, 7, 8, 9, -1, -9], "--missing=-9 --missing=-1"),
    ],
)
def test_what_is_ambiguous_stops_with_the_option_that_settles_it(read, values, message):
    with pytest.raises(InputError, match=message):
        read(with_column(values))


def test_a_scale_through_zero_holds_no_codes_and_nines_can_be_settled(read):
    assert read(with_column([-2, -1, 0, 1, 2, 3, 4, 5, 6, 7])).attributes.extra.min() == -2
    nines = with_column([1, 2, 3, 99])
    assert read(nines, missing=["99"]).attributes.extra.max() == 3
    assert read(nines, numeric=["extra"]).attributes.extra.max() == 99


def test_a_persons_number_is_left_out_of_a_file_and_a_typed_frame_is_taken_as_it_is(read):
    frame = PEOPLE.assign(SEQN=50_000 + np.arange(40) ** 2, class_rank=rng.permutation(40))
    assert read(frame.to_csv(index=False)).left_out.keys() == {"SEQN", "class_rank"}
    assert list(read(frame[["class_rank", "y"]]).attributes) == ["class_rank"]


def test_questions_under_the_header_of_a_yes_no_target(read):
    text = HEADER + "How tall?,Where?,How much?,Do you smoke?,Score?\n" + "a,b,c,d,e\n" + BODY
    assert read(text, target="smoker").outcomes.sum() == (PEOPLE.smoker == "yes").sum()


def test_a_target_of_one_and_two_is_zero_and_one(read):
    assert set(read(with_column([1, 2]), target="extra").outcomes) == {0, 1}


def test_free_text_is_left_out_however_often_it_repeats(read):
    rows = np.arange(4000)
    frame = pd.DataFrame({"x": rows % 7, "said": [f"a{k % 1485}b" for k in rows], "y": rows % 5})
    assert read(frame.to_csv(index=False)).left_out == {"said": "id"}


def test_merged_cells_hidden_sheets_and_percentages_in_a_workbook(read, tmp_path):
    path = tmp_path / "a.xlsx"
    with pd.ExcelWriter(path) as book:
        PEOPLE.assign(side=["left"] * 20 + ["right"] * 20).to_excel(book, index=False)
        PEOPLE.to_excel(book, sheet_name="old", index=False)
    book = load_workbook(path)
    book["old"].sheet_state = "hidden"
    book["Sheet1"].merge_cells("F2:F21")
    book.save(path)
    assert restored(read(path)).side.tolist() == ["left"] * 20 + ["right"] * 20
    PEOPLE.assign(share=[k / 100 for k in range(39)] + ["45%"]).to_excel(path, index=False)
    with pytest.raises(InputError, match="row 41 has '45%'"):
        read(path)


def test_other_escapes_and_encodings_are_named(read):
    with pytest.raises(InputError, match=r'writes \\" for a quotation mark'):
        read(PLAIN + '170,"the \\"big\\", city",1,no,5\n')
    cities = with_column(["東京", "大阪", "京都", "札幌"]).replace("ö", "o").replace("ß", "s")
    with pytest.raises(InputError, match="--encoding"):
        read(cities.replace("ã", "a").encode("shift_jis"))
