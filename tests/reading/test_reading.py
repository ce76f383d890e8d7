import datetime
import io

import numpy as np
import pandas as pd
import pytest
import xlsxwriter

from rulefront.data import limits
from rulefront.errors import InputError
from rulefront.reading.profiles import Profile
from rulefront.reading.samples import SAMPLES
from rulefront.reading.sheet import InputFile, ReadOptions, load_sheet, open_cases, read_labelled, read_table

HEADER = "age,score,city,class"
ROWS = [f"{20 + 7 * i % 41},{i * 1.25},{('Köln', 'Bern', 'Graz')[i % 3]},{('no', 'yes')[i % 2]}" for i in range(24)]


def csv(*lines):
    return "\n".join(lines).encode()


PLAIN = csv(HEADER, *ROWS)


def workbook(**sheets):
    output = io.BytesIO()
    with pd.ExcelWriter(output) as writer:
        for name, frame in sheets.items():
            frame.to_excel(writer, sheet_name=name, index=False)
    return output.getvalue()


def column(texts, name="x", **options):
    """The kind, the values and the notices of one column."""
    content = csv(f"{name}\tclass", *(f"{text}\t{'ab'[i % 2]}" for i, text in enumerate(texts)))
    sheet = load_sheet(content, options=ReadOptions(separator="\t", header_row=1, **options))
    values = [None if pd.isna(value) else value for value in sheet.frame[name]]
    return sheet.kinds[name], values, " ".join(sheet.notices)


@pytest.mark.parametrize(
    ("content", "notice"),
    [
        (PLAIN.replace(b"\n", b"\r"), ""),
        (PLAIN.replace(b",", b";").replace(b".", b","), ""),
        (PLAIN.replace(b",", b" | "), ""),
        (PLAIN.replace(b"\n", b",\n"), ""),
        (csv(HEADER, *(row + "," for row in ROWS)), ""),
        (PLAIN.decode().encode("utf-16"), ""),
        (PLAIN.decode().replace("ö", "o\u0308", 1).encode(), ""),
        (PLAIN.decode().encode("cp1252"), "encoding"),
        (csv("Survey, spring 2024", "", HEADER, *ROWS), "above the header, which is row 3"),
        (csv("2024,1.5", HEADER, *ROWS), "above the header"),
        (csv("Person,,Place,", HEADER, *ROWS), "above the header"),
        (csv(HEADER, "years,points,,", *ROWS), "units"),
        (csv(HEADER, *ROWS[:9], HEADER, *ROWS[9:]), "repeated"),
        (csv(HEADER, *ROWS, "Total,345,,", "", "Source: a survey"), "totals"),
        (csv(HEADER, *ROWS, "Insgesamt,345,,"), "totals"),
        (csv(HEADER, *ROWS, ",345,,Σ"), "totals"),
        (csv(HEADER, *ROWS, "Subtotal,345,,", "", "city,rows,share,", "Bern,8,0.33,x", "Graz,8,0.33,y"), "set apart"),
        (csv(HEADER, "How old?,How well?,Where?,Paid?", "Q1,Q2,Q3,Q4", *ROWS), "row 3, which holds units"),
        (PLAIN.replace(b"1.25", "\u200e1.25".encode()), ""),
        (PLAIN.replace(b"Bern", b"BERN", 1), '"BERN" as "Bern"'),
    ],
)
def test_ways_to_save_one_table(content, notice):
    table = read_table(content, name="survey.csv")
    pd.testing.assert_frame_equal(table.X, pd.read_csv(io.BytesIO(PLAIN)).iloc[:, :3].astype(table.X.dtypes))
    assert table.y.tolist() == ["no", "yes"] * 12
    assert notice in " ".join(table.notices) if notice else table.notices == ()


@pytest.mark.parametrize("header", ["2019,2020,city,class", "0,1,2,3", ",score,city,class"])
def test_headers_that_resemble_data(header):
    sheet = load_sheet(csv(header, *ROWS))
    assert (len(sheet.frame), sheet.assumed.header_row) == (24, 1)


def test_text_only_file_with_and_without_header():
    rows = [row.split(",", 2)[2] for row in ROWS]
    assert list(load_sheet(csv("city,class", *rows)).frame) == ["city", "class"]
    assert load_sheet(csv(*rows)).frame.shape == (24, 2)


def test_options_override_what_is_assumed():
    content = "a:b\n1.234:Москва\n2.500:Тверь".encode("cp1251")
    options = ReadOptions(encoding="cp1251", separator=":", header_row=1, decimal=",")
    sheet = load_sheet(content, options=options)
    assert sheet.frame.to_dict("list") == {"a": [1234, 2500], "b": ["Москва", "Тверь"]}
    assert sheet.assumed == options
    assert len(load_sheet(PLAIN, options=ReadOptions(header_row=0)).frame) == 25


@pytest.mark.parametrize(
    ("texts", "numbers"),
    [
        (["1,234.5", "1,23,456", "-.5", "1e3"], [1234.5, 123456, -0.5, 1000]),
        (["1.234", "2,5", "1\u00a0000,25"], [1234, 2.5, 1000.25]),
        (["($1,200.50)", "-$3", "$-4", "$ 5"], [-1200.5, -3, -4, 5]),
        (["\u22122", "1'000", "\uff11\uff12"], [-2, 1000, 12]),
        (["1", "n/a", "-", "#DIV/0!", "inf"], [1, None, None, None, None]),
        (["0.0000011", "0.30000000000000004"], [0.0000011, 0.1 + 0.2]),
        ([f"{3 * i} kg" for i in range(12)], [3 * i for i in range(12)]),
    ],
)
def test_number_spellings(texts, numbers):
    assert column(texts)[:2] == ("numeric", numbers)


def test_doubtful_numbers_are_reported():
    assert "two ways" in column(["1.234", "2.500"])[2]
    assert "two ways" not in column(["1.234", "0.500"])[2]
    kind, values, notices = column(["1.2k", *range(0, 90, 3)])
    assert (kind, values[:2]) == ("numeric", [None, 0])
    assert '"1.2k"' in notices
    assert '"950" has no "k"' in column(["950", *(f"{3 * i}k" for i in range(1, 20))])[2]


@pytest.mark.parametrize("lines", [("x,picks", '"7,745","2,3"', '995,"1,2"'), ("x;version", "4.252;2.1", "995;3.2")])
def test_a_mark_that_another_column_lends_against_the_separator_is_reported(lines):
    assert 'in "x" can be read in two ways' in " ".join(load_sheet(csv(*lines)).notices)


def test_total_is_a_value_where_only_optional_cells_are_empty():
    rows = [f"{('Total', 'Partial', 'Minor')[i % 3]},{i},{'ab'[i % 2]},{'seen' * (i % 4 == 1)}" for i in range(24)]
    assert len(load_sheet(csv("loss,size,class,note", *rows, "Total Energies,,,")).frame) == 25
    rows = [row.replace("Total", "Whole") for row in rows]
    assert len(load_sheet(csv("loss,size,class,note", *rows[:9], "Total,36,,", *rows[9:])).frame) == 24


def test_names_that_are_also_values():
    rows = [f"{('red', 'blue')[i % 2]},{('smoker', 'non')[i % 3 > 0]},{('spam', 'ham')[i % 5 > 1]}" for i in range(24)]
    sheet = load_sheet(csv("colour,smoker,spam", *rows))
    assert (list(sheet.frame), len(sheet.frame)) == (["colour", "smoker", "spam"], 24)
    assert "taken as the header" in sheet.notices[0]


@pytest.mark.parametrize(
    "texts",
    [
        ["1", "2", "5+"],
        ["36 months", "60 months"],
        ["$5", "€5"],
        ["AA", "Aa", "aa"],
        ["1.2.10", "1.3.11"],
        ["+", "-"],
        ["1", "2-", "2"],
        ["(1)", "(2)"],
    ],
)
def test_categories_stay_as_written(texts):
    assert column(texts * 6)[:2] == ("categorical", texts * 6)


@pytest.mark.parametrize(
    "texts",
    [
        ["2024-02-01", "2024-03-25T14:30:00Z"],
        ["01/02/2024", "25/03/2024 14:30"],
        ["2/1/24", "3/25/24 2:30 PM"],
        ["1 February 2024", "25-Mar-2024 14:30:00"],
        ["Feb 1, 2024", "March 25, 2024, 2:30pm"],
        ["2/1/2024, 12:00\u202fAM", "3/25/2024 2:30 p.m."],
        ["Thu Feb  1 00:00:00 2024", "Mon Mar 25 14:30:00 CET 2024"],
        ["01-FEB-24", "25-MAR-24 02.30.00.000000 PM"],
        ["1. Februar 2024", "25 de marzo de 2024 14:30"],
    ],
)
def test_date_spellings(texts):
    kind, values, notices = column(texts)
    assert (kind, values) == ("date", [pd.Timestamp("2024-02-01"), pd.Timestamp("2024-03-25 14:30")])
    assert "two ways" not in notices


@pytest.mark.parametrize(
    ("name", "first", "kind"),
    [("opened", 45000, "date"), ("dob", 9000, "date"), ("paid to date", 9000, "numeric"), ("pay", 45000, "numeric")],
)
def test_counts_of_days_are_dates_only_under_a_name_that_says_so(name, first, kind):
    found, _, notices = column(range(first, first + 600, 30), name)
    assert (found, "dates" in notices) == (kind, name != "paid to date")


def test_a_short_year_is_placed_as_a_spreadsheet_does():
    assert [day.year for day in column(["13/02/55", "14/02/31"])[1]] == [1955, 2031]


def test_a_large_last_value_is_no_total():
    assert len(load_sheet(csv(HEADER, *ROWS, "30,345,Bern,no")).frame) == 25


def test_dates_that_read_two_ways_are_reported():
    assert "two ways" in column(["01/02/2024", "03/04/2024"])[2]


@pytest.mark.parametrize(
    ("name", "texts", "kind"),
    [
        ("case", range(1, 21), "identifier"),
        ("userId", [i * 37 % 101 for i in range(20)], "identifier"),
        ("paid", [i * 37 % 101 for i in range(20)], "numeric"),
        ("income", range(1000, 3000, 100), "numeric"),
        ("card", [10**18 + 7 * i for i in range(20)], "identifier"),
    ],
)
def test_identifiers(name, texts, kind):
    assert column(texts, name)[0] == kind


def test_kinds_can_be_overridden_and_names_typed_in_any_case():
    sheet = load_sheet(csv("Zip,Grade,Class,Note", "01067,1.0,a,x", "10115,2.0,b,y", "10115,,b,y"))
    table = sheet.table(kinds={"zip": "numeric", "GRADE": "categorical", "note": "ignored"})
    assert table.target == "Class"
    assert list(table.X) == ["Zip", "Grade"]
    assert table.X["Zip"].tolist() == [1067, 10115, 10115]
    assert table.X["Grade"].cat.categories.tolist() == ["1", "2"]
    assert sheet.table("class").X["Zip"].tolist() == ["01067", "10115", "10115"]
    with pytest.raises(InputError, match=r'"Note" cannot be numeric.*"x"'):
        sheet.table("Class", {"Note": "numeric"})
    with pytest.raises(InputError, match='Did you mean "Grade"'):
        sheet.table("Class", {"grde": "ignored"})


def test_workbook_numbers_are_not_reread_in_the_format_of_its_text():
    days = [datetime.date(2024, 1, 2), datetime.date(2024, 3, 4)]
    data = pd.DataFrame({"stored": [1.234, 2.125], "typed": ["1,5", "1.000,25"], "day": days, "class": [True, False]})
    content = workbook(notes=pd.DataFrame({"About": ["a survey"]}), data=data)
    sheet = load_sheet(content, name="survey.xlsx")
    assert (sheet.sheets, sheet.assumed.sheet, sheet.kinds["day"]) == (("notes", "data"), "data", "date")
    assert sheet.table().X.to_dict("list") == {"stored": [1.234, 2.125], "typed": [1.5, 1000.25]}
    assert list(load_sheet(content, name="survey.xlsx", options=ReadOptions(sheet="Notes")).frame) == ["About"]


def test_parquet_keeps_declared_types():
    numbers = np.array([0.1, 1.234, np.nan], dtype=np.float32)
    days = pd.to_datetime(["2024-01-02", None, "2024-03-04"])
    frame = pd.DataFrame({"x": numbers, "code": ["1", "2", None], "day": days, "class": [2, 7, 2]})
    table = read_table(frame.to_parquet(), name="t.parquet")
    assert list(table.kinds.values()) == ["numeric", "categorical", "date", "categorical"]
    np.testing.assert_array_equal(table.X["x"], numbers.astype(float))
    assert table.y.tolist() == ["2", "7", "2"]


def test_parquet_lists_are_read_as_text():
    frame = pd.DataFrame({"x": [1, 2], "tags": [[1, 2], [3]], "class": ["a", "b"]})
    assert read_table(frame.to_parquet()).X["tags"].tolist() == ["[1 2]", "[3]"]


def test_a_stray_cell_matters_only_on_the_sheet_that_is_read():
    with xlsxwriter.Workbook(content := io.BytesIO()) as book:
        book.add_worksheet("notes").write_row(0, 0, ["a", *[None] * 6000, "b"])
        sheet = book.add_worksheet("data")
        for number, row in enumerate([HEADER, *ROWS]):
            sheet.write_row(number, 0, row.split(","))
    assert len(read_table(content.getvalue()).frame) == 24
    with pytest.raises(InputError, match=r"6,002 columns.*stray cells"):
        read_table(content.getvalue(), options=ReadOptions(sheet="notes"))


def test_a_shared_text_counts_towards_the_unpacked_size_in_each_cell(monkeypatch):
    content = workbook(data=pd.DataFrame({"note": "x" * 30_000, "class": ["a", "b"] * 50}))
    monkeypatch.setattr(limits, "MAX_UNPACKED_BYTES", 3_100_000)
    assert len(load_sheet(content).frame) == 100
    monkeypatch.setattr(limits, "MAX_UNPACKED_BYTES", 2_000_000)
    with pytest.raises(InputError, match="unpacks to 3 MB"):
        load_sheet(content)


def test_arff_ranges_and_dates():
    header = ["@relation r", "@attribute n integer [1,10]", '@attribute d date "yyyy-MM-dd"', "@attribute c {a,b}"]
    table = read_table(csv(*header, "@data", "2.5,2024-01-02,a", "3,?,b"), name="r.arff")
    assert (table.X["n"].tolist(), table.kinds["d"]) == ([2.5, 3], "date")


@pytest.mark.parametrize(
    ("content", "name", "cause"),
    [
        (b"", "t.csv", "empty"),
        (b",,\n \n", "t.csv", "empty"),
        (csv(HEADER), "t.csv", "no data rows"),
        (csv(HEADER, *ROWS, "30,1.5,Bern, CH,yes"), "t.csv", "Row 26 has more fields"),
        (csv(HEADER, *ROWS * 10, "30,1.5,Bern, CH,yes"), "t.csv", "Row 242 has more fields"),
        (csv(HEADER, '30,1.5,"Bern,yes', *ROWS), "t.csv", "Row 2 has a quote"),
        (bytes(range(128)) * 4, "t.csv", "not text"),
        (b"PK\x03\x04" + PLAIN, "t.xlsx", "workbook or a zip archive, and may be damaged"),
        (b"PAR1....PAR1", "t.parquet", "Parquet"),
        (b"@relation r\n@attribute a real", "t.arff", "no @data"),
        (b"[]", "t.json", "no data rows"),
        (csv("class", "a", "b"), "t.csv", "no usable column"),
        (csv("x,class", "1,", "2,"), "t.csv", "no row has a label"),
        (csv("x,class", *(f"1,c{i % 101}" for i in range(202))), "t.csv", "limit is 100 classes"),
        (csv(",".join(["x"] * 5001), "1"), "t.csv", "5,001 columns"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_refusals_name_the_cause(content, name, cause):
    with pytest.raises(InputError, match=cause):
        read_table(content, name=name)


@pytest.mark.parametrize("limit", ["MAX_FILE_BYTES", "MAX_UNPACKED_BYTES", "MAX_ROWS", "MAX_CELLS"])
def test_limits(monkeypatch, limit):
    content = workbook(data=pd.read_csv(io.BytesIO(PLAIN)))
    monkeypatch.setattr(limits, limit, 20)
    with pytest.raises(InputError, match="the limit is"):
        read_table(content, name="t.xlsx")


@pytest.mark.parametrize("sample", SAMPLES.values(), ids=SAMPLES)
def test_samples(sample):
    table = read_table(sample.name)
    assert (table.name, table.target, len(table.frame)) == (sample.name, sample.target, sample.rows)
    assert all(table.X[name].dtype == "category" for name in sample.categorical)


def test_a_file_wins_over_a_sample(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "zoo").write_bytes(PLAIN)
    assert len(read_table("zoo").frame) == 24
    with pytest.raises(InputError, match="no such file"):
        read_table("absent.csv")


def test_scoring_takes_kinds_and_spellings_from_training():
    content = csv("ID,Code,empty,City,Class", "1,7.0,,KÖLN,YES", "2,8,,newyork,Yes", "3,7,,Oslo,")
    known = {"code": ["7", "8"], "city": ["Köln", "New York"], "class": ["no", "yes"]}
    kinds = dict.fromkeys(["id", "empty", "absent"], "numeric") | dict.fromkeys(["code", "city"], "categorical")
    profiles = {
        name: Profile(kinds.get(name, "categorical"), frozenset(known.get(name, ()))) for name in [*kinds, "class"]
    }
    frame, _ = open_cases(InputFile(content), profiles).read(profiles)
    assert frame[["id", "code", "city"]].to_dict("list") == {
        "id": [1, 2, 3],
        "code": ["7", "8", "7"],
        "city": ["Köln", "New York", "Oslo"],
    }
    assert (frame["empty"].dtype, "absent" in frame) == (float, False)
    frame, notices = read_labelled(InputFile(content), profiles, "class")
    assert frame["class"].tolist() == ["yes", "yes"]
    assert "1 row with no label" in notices[-1]


@pytest.mark.parametrize(
    ("lines", "ages"),
    [
        (["age,city", "30,Bern"], [30]),
        (["age,city", "old,Bern", "30,Graz", "40,Oslo"], [-1, 30, 40]),
        (["age,city", "30,Bern", ",", "", "40,", ","], [30, -1, -1, 40, -1]),
        (["age", "30", '""', "40", "", ""], [30, -1, 40]),
    ],
)
def test_scoring_keeps_every_case(lines, ages):
    profiles = {"age": Profile("numeric"), "city": Profile("categorical", frozenset({"Bern"}))}
    frame, _ = open_cases(InputFile(csv(*lines)), profiles).read(profiles)
    assert frame["age"].fillna(-1).tolist() == ages
