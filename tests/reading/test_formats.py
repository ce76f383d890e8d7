"""Files from other programs' writers, and a later file read as the first was."""

import bz2
import gzip
import io
import lzma
import tarfile
import tempfile
import zipfile
from pathlib import Path

import arff
import numpy as np
import pandas as pd
import pyreadstat
import pytest

from rulefront import learner
from rulefront.data import limits
from rulefront.data.table import Table
from rulefront.errors import InputError
from rulefront.reading.new_rows import read_test_rows, with_test_rows
from rulefront.reading.sheet import InputFile, ReadOptions, load_sheet, read_table
from tests.reading.test_reading import HEADER, ROWS, column, csv

FRAME = pd.DataFrame(
    {
        "age": [20.0 + 7 * i % 41 for i in range(24)],
        "score": [np.nan if i == 5 else i * 1.125 for i in range(24)],
        "home": ["own", "for free", "mum's, rented"] * 8,
        "risk": ["no", "yes"] * 12,
    }
)
CSV = FRAME.to_csv(index=False).encode()
HOMES = {1: "own", 2: "for free", 3: "mum's, rented"}
CODED = FRAME.assign(home=[1, 2, 3] * 8)


def saved(write, frame=FRAME, **options):
    with tempfile.TemporaryDirectory() as folder:
        write(frame, path := f"{folder}/table", **options)
        return Path(path).read_bytes()


def zipped(**parts):
    with zipfile.ZipFile(content := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, part in parts.items():
            archive.writestr(name, part)
    return content.getvalue()


def as_tar():
    with tarfile.open(fileobj=(content := io.BytesIO()), mode="w:gz") as archive:
        archive.addfile(tarfile.TarInfo("table.csv"))
    return content.getvalue()


def as_arff():
    types = [("age", "INTEGER"), ("score", "REAL"), ("home", [*HOMES.values()]), ("risk", ["no", "yes"])]
    rows = FRAME.astype(object).where(FRAME.notna(), None).to_numpy().tolist()
    return arff.dumps({"relation": "a table", "description": "About it", "attributes": types, "data": rows}).encode()


WRITERS = {
    "gzip": lambda: gzip.compress(CSV),
    "gzip in parts": lambda: gzip.compress(CSV[:99]) + gzip.compress(CSV[99:]),
    "bzip2": lambda: bz2.compress(CSV),
    "xz": lambda: lzma.compress(FRAME.to_parquet()),
    "zip": lambda: zipped(**{"d/": "", "d/t.csv": CSV, "README.txt": "Hello", "__MACOSX/d/._t.csv": "x"}),
    "json lines": lambda: FRAME.to_json(orient="records", lines=True).encode("utf-8-sig"),
    "json list": lambda: FRAME.to_json(orient="records", indent=2).encode(),
    "lined up": lambda: FRAME.to_string(index=False, na_rep="").encode(),
    "lined up, titled": lambda: b"Loans\n\n" + FRAME.to_string(index=False, decimal=",").encode(),
    "one space": lambda: FRAME.to_csv(index=False, sep=" ", na_rep="NA").encode(),
    "single quotes": lambda: FRAME.to_csv(index=False, quotechar="'").encode(),
    "escaped quotes": lambda: FRAME.to_csv(
        index=False, quotechar="'", doublequote=False, escapechar="\\", quoting=2
    ).encode(),
    "arff": as_arff,
    "stata 114": lambda: saved(pd.DataFrame.to_stata, FRAME.astype({"home": "category"}), write_index=False),
    "stata 118": lambda: saved(pd.DataFrame.to_stata, write_index=False, version=118, byteorder="big"),
    "spss": lambda: saved(pyreadstat.write_sav, CODED, variable_value_labels={"home": HOMES}),
    "spss, compressed": lambda: saved(pyreadstat.write_sav, compress=True),
    "sas 5": lambda: saved(pyreadstat.write_xport, file_format_version=5),
    "sas 8, zipped": lambda: zipped(table=saved(pyreadstat.write_xport)),
    "codes above names": lambda: b"V1,V2,V3,V4\n" + CSV,
    "numbers above names": lambda: b"1,2,3,4\n" + CSV,
    "letters above names": lambda: b"A,B,C,D\n" + CSV,
    "orange, one line": lambda: CSV.replace(b"age", b"C#age").replace(b"risk", b"cD#risk"),
    "orange, edited": lambda: (
        b"Loans\n\n" + CSV.replace(b"\n", b"\nc,continuous,d,d\n\n,,,class\n", 1).replace(b"\n", b",\n")
    ),
    "orange": lambda: CSV.replace(b"\n", b"\nc,continuous,d,no yes\n,,,class\n", 1),
}


@pytest.mark.parametrize("write", WRITERS.values(), ids=WRITERS)
def test_each_format_gives_the_same_table_whatever_its_name(write):
    wanted, content = read_table(CSV), write()
    pd.testing.assert_frame_equal(read_table(content).frame, wanted.frame)
    pd.testing.assert_frame_equal(read_test_rows(wanted, InputFile(content))[0], wanted.frame)


@pytest.mark.parametrize(
    ("encoding", "homes"),
    [
        ("cp1251", ["собственное жильё", "аренда квартиры"]),
        ("gbk", ["自有住房", "与父母同住"]),
        ("cp932", ["持ち家", "賃貸"]),
        ("cp1250", ["vlastní", "družstevní"]),
    ],
)
def test_older_encodings(encoding, homes):
    table = read_table(FRAME.assign(home=homes * 12).to_csv(index=False).encode(encoding))
    assert table.X["home"].tolist() == homes * 12
    assert homes[0].split()[0][:4] in table.notices[0]


def test_lined_up_names_and_times_may_hold_spaces():
    frame = FRAME.rename(columns={"age": "age in years"}).assign(score=pd.date_range("2020", periods=24, freq="7h"))
    wanted = read_table(frame.to_csv(index=False).encode()).frame
    pd.testing.assert_frame_equal(read_table(frame.to_string(index=False).encode()).frame, wanted)


@pytest.mark.parametrize(("pattern", "text"), [("MM/dd/yyyy", "01/02/2020"), ("yyyyMMdd'T'HH", "20200102T00")])
def test_an_arff_date_is_read_by_its_pattern(pattern, text):
    assert load_sheet(f'@relation r\n@attribute d date "{pattern}"\n@data\n{text}'.encode()).frame["d"][0].day == 2


def test_the_encoding_of_a_sas_file_is_asked_for():
    content = saved(pyreadstat.write_xport).replace(b"own", b"\xf6wn")
    with pytest.raises(InputError, match="another encoding"):
        read_table(content)
    assert read_table(content, options=ReadOptions(encoding="cp1252")).X["home"][0] == "öwn"


def test_stata_months():
    frame = pd.DataFrame({"m": pd.to_datetime(["2019-12-01", None, "1959-02-01"])})
    content = saved(pd.DataFrame.to_stata, frame, write_index=False, convert_dates={"m": "tm"})
    pd.testing.assert_frame_equal(load_sheet(content).frame, frame)


def test_a_file_that_crashes_the_library_is_refused_and_the_next_is_read():
    content = WRITERS["spss"]()
    with pytest.raises(InputError, match="may be damaged"):
        read_table(content[:385] + b"q" + content[386:610] + b"\xff" + content[611:836])
    assert len(read_table(content).frame) == 24


@pytest.mark.parametrize(
    ("above", "names", "separator"),
    [
        ("1,2,3\n", ["age", "score", "home"], ","),
        ("Loans\n101,102,205\n", ["age", "score", "home"], ","),
        ("Q1_1,Q1_2,Q2\n", ["age", "score", "home"], ","),
        ("Loans\n", ["age", "home"], " "),
        ("Loan book\n\n", ["age", "home"], " "),
    ],
)
def test_titles_and_codes_above_the_names(above, names, separator):
    frame = FRAME.assign(home=[0, 1] * 12)[names]
    found = read_table((above + frame.to_csv(index=False, sep=separator)).encode())
    pd.testing.assert_frame_equal(found.frame, read_table(frame.to_csv(index=False).encode()).frame)


@pytest.mark.parametrize(
    "content",
    [
        FRAME.to_csv(index=False, sep=" ").encode(),
        b"The loan book of the spring of last year\n\n" + FRAME.to_string(index=False).encode(),
        zipped(**{"licences.csv": CSV, "Index": b"Index of loans", "Thumbs.db": b"x", "LICENSE": b"Free"}),
    ],
    ids=["a blank between single spaces", "a long title", "enclosures"],
)
def test_no_cell_is_shifted_or_lost(content):
    pd.testing.assert_frame_equal(read_table(content).frame, read_table(CSV).frame)


def test_a_tab_that_was_typed_twice_is_no_cell():
    rows = (f"{20 + i}\t{i / 2}\t" + "\t" * (i == 5) + "ab"[i % 2] for i in range(24))
    assert read_table(csv("age\tscore\ty", *rows)).y.tolist() == ["a", "b"] * 12


def test_apostrophes_in_two_cells_are_no_pair():
    table = read_table(csv("born,age,name,y", *["'80s,40,Jones',a", "2000,20,Smith,b"] * 6))
    assert table.X["name"].tolist() == ["Jones'", "Smith"] * 6


def test_a_null_in_place_of_a_json_object_is_no_column():
    table = read_table(csv('{"home": null, "y": "a"}', '{"home": {"rooms": 3}, "y": "b"}'))
    assert list(table.frame) == ["home.rooms", "y"]


def test_one_column_of_words_is_not_split():
    assert list(load_sheet(csv("city", "New York", "San Jose", "Los Angeles", "New York")).frame) == ["city"]


def test_an_apostrophe_alone_is_text():
    names = ["'s-Hertogenbosch", "L'Aquila", "the Smiths'", "5' 7"] * 6
    assert read_table(FRAME.assign(home=names).to_csv(index=False).encode()).X["home"].tolist() == names


def test_json_with_nested_objects_and_lacking_keys():
    lines = ('{"id": 9007199254740993, "a": {"b": 1.234}, "y": true}', '{"a": {"b": null}, "y": false}')
    assert list(load_sheet(csv(*lines[::-1])).frame) == ["id", "a.b", "y"]
    frame = load_sheet(csv(*lines)).frame
    assert (list(frame), frame["a.b"][0], frame["y"].tolist()) == (["id", "a.b", "y"], 1.234, ["True", "False"])


ARFF = "% note\n@RELATION r\n@attribute 'x y'\treal % cm\n@attribute k{p, 'q r'}\n@attribute c {a,b}\n@DATA\n"


def test_arff_weights_sparse_rows_and_comments():
    table = read_table((ARFF + "1.5 'q r'\ta, {2.5} % seen twice\n\n{2 b}\n{0 ?, 1 \"q r\"},{3}\n").encode())
    assert table.frame.astype(object).fillna("?").to_numpy().tolist() == [
        [1.5, "q r", "a", 2.5],
        [0, "p", "b", 1],
        ["?", "q r", "a", 3],
    ]
    assert (table.target, list(table.X), table.schema.only("weight")) == ("c", ["x y", "k"], "row weight")
    test = read_test_rows(table, InputFile((ARFF + "1,p,a").encode()))[0]
    assert with_test_rows(table, test).frame["row weight"].tolist() == [2.5, 1, 3, 1]


def test_keel_and_orange_name_their_target():
    keel = "@relation r\n@attribute c {a, b}\n@attribute n integer[1,9]\n@attribute k {x y, z}\n@inputs n, k\n"
    table = read_table((keel + "@outputs c\n@data\na, 1, x y\nb, <null>, z\n").encode())
    assert (table.target, table.X["k"].tolist(), table.X["n"].count()) == ("c", ["x y", "z"], 1)
    table = read_table(csv("c\tk\tw\tnote", "d\td\tc\tstring", "class\t\tweight\tmeta", "a\t1\t2\tx", "b\t?\t1\ty"))
    assert table.schema.roles == {"c": "target", "k": "feature", "w": "weight", "note": "ignored"}
    assert (table.kinds["k"], table.X["k"].count()) == ("categorical", 1)


def survey():
    frame = CODED.assign(age=[-9, 998, *FRAME["age"][2:]], home=[9, *CODED["home"][1:]], mood=[1, 2, 3, 4, 5, 3] * 4)
    labels = {"home": HOMES | {9: "refused"}, "age": {-9: "refused"}, "mood": {1: "low", 5: "high"}}
    missing = {"age": [-9, {"lo": 997, "hi": 999}], "home": [9]}
    frame = frame.assign(risk=np.where(frame["home"] == 2, "yes", "no"))
    return frame, saved(pyreadstat.write_sav, frame, variable_value_labels=labels, missing_ranges=missing)


def test_declared_missing_codes_are_gaps_in_later_files_too():
    frame, content = survey()
    table = read_table(content, "risk")
    assert table.X.isna().sum().to_dict() == {"age": 2, "score": 1, "home": 1, "mood": 0}
    assert table.kinds["mood"] == "numeric" and "1 (low)" in " ".join(table.notices)
    for later in (frame, frame.astype({"home": float})):
        again = read_test_rows(table, InputFile(later.to_csv(index=False).encode()))[0]
        pd.testing.assert_frame_equal(again, table.frame)
    model = learner("cart").fit(table.X, table.y)
    assert model.predict(frame[list(table.X)]).tolist() == frame["risk"].tolist()


def test_labels_count_where_a_later_file_numbers_them_otherwise():
    table = read_table(WRITERS["spss"]())
    later = WRITERS["stata 114"]()
    assert read_test_rows(table, InputFile(later))[0]["home"].tolist() == FRAME["home"].tolist()
    of_codes = read_table(CODED.to_csv(index=False).encode(), categorical=["home"])
    assert read_test_rows(of_codes, InputFile(WRITERS["spss"]()))[0]["home"].tolist() == ["1", "2", "3"] * 8


def test_stata_dates_and_lettered_gaps():
    frame = FRAME.assign(age=["a", *FRAME["age"][1:]], day=pd.date_range("2020-01-31", periods=24).date)
    table = read_table(saved(pyreadstat.write_dta, frame, missing_user_values={"age": ["a"]}))
    assert (table.target, table.kinds["age"], table.X["age"].count()) == ("risk", "numeric", 23)
    assert table.frame["day"][1] == pd.Timestamp("2020-02-01")


def test_a_parquet_category_of_numbers_stays_one():
    table = read_table(CODED.astype({"home": "category"}).to_parquet())
    assert table.X["home"].tolist() == ["1", "2", "3"] * 8


@pytest.mark.parametrize(
    ("name", "texts", "kind"),
    [
        ("x", [f"{i * 37 % 1009:05}" for i in range(30)], "numeric"),
        ("age", ["018", "045", "102"] * 8, "numeric"),
        ("x", ["018", "045", "102"] * 8, "categorical"),
        ("LoanAmount", ["0500", "1500", "2000"] * 8, "numeric"),
        ("branch_balance", [f"{i * 37 % 1009:05}" for i in range(30)], "numeric"),
        ("income_code", ["018", "045", "102"] * 8, "categorical"),
        ("zip", [f"{i * 37 % 1009:05}" for i in range(20)] * 2, "categorical"),
        ("x", [f"{i:04}" for i in range(1, 30)], "identifier"),
        ("x", range(1990, 2020), "numeric"),
        ("x", range(18, 60), "numeric"),
        ("month", range(1, 37), "numeric"),
        ("x", range(10001, 10040), "identifier"),
        ("x", ["Market 2020", "Market 2021", "Decile 10"], "categorical"),
        ("x", ["2009/10", "2010/11", "2011/12"], "categorical"),
        ("x", ["<12", "12", ">12"], "categorical"),
    ],
)
def test_kinds_that_look_alike(name, texts, kind):
    assert column(texts, name)[0] == kind


def test_a_sorted_column_without_a_header_is_a_measurement():
    assert load_sheet(csv(*(f"{50 + 3 * i},{'ab'[i % 2]}" for i in range(20)))).kinds["column 1"] == "numeric"


@pytest.mark.parametrize(
    "form", ["%b-%Y", "%b-%y", "%b/%y", "%Y-%b-%d", "%B %Y", "%Y-%m", "%m/%Y", "%Ym%m", "%m/01/%Y", "01/%m/%Y"]
)
def test_months(form):
    months = pd.date_range("2020-02-01", periods=9, freq="MS")
    assert column(months.strftime(form))[:2] == ("date", list(months))


def test_a_later_files_dates_are_in_the_order_of_the_first():
    table = read_table(csv("day,x,y", "12/25/2020,1,a", "03/04/2020,2,b"))
    assert read_test_rows(table, InputFile(csv("day,x,y", "05/06/2021,1,a")))[0]["day"][0].month == 5


def test_limits_of_measurement_keep_their_place_among_the_numbers():
    kind, values, notices = column(["<12", "> 200", "≤0.5", "90+", *range(20, 80, 5)])
    assert (kind, values[:4]) == ("numeric", [12, 200, 0.5, 90])
    assert "limits were read" in notices
    later = read_test_rows(read_table(CSV), InputFile(csv("age,score,home,risk", "<12,>200,own,no")))[0]
    assert later.iloc[0].tolist() == [12, 200, "own", "no"]


@pytest.mark.parametrize("last", ["21,21,3", "21,21,"])
def test_a_case_that_equals_the_sum_of_the_others_is_kept(last):
    rows = (f"{7 - i},{i},{i % 2 or ''}" for i in (3, 1, 4, 2, 6, 5))
    assert len(load_sheet(csv("a,b,y", *rows, last)).frame) == 7


def test_the_default_target_is_no_identifier():
    for extra in ({"case": range(1, 25)}, {"name": [f"n{i}" for i in range(24)]}, {"patient_id": [*range(12)] * 2}):
        table = read_table(FRAME.assign(**extra).to_csv(index=False).encode())
        assert table.target == "risk" and "not the last column" in " ".join(table.notices)
    assert Table.from_frame(FRAME.assign(id=range(24))).target == "risk"


def test_a_kind_can_be_corrected_to_numeric():
    content = csv("deposit,y", "007,a", "012,b", "007,a").replace(b"deposit", b"x")
    assert read_table(content, numeric=["X"]).X["x"].tolist() == [7, 12, 7]
    with pytest.raises(InputError, match="both numeric and categorical"):
        read_table(content, numeric="x", categorical="x")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (gzip.compress(CSV)[:-20], "compressed file, and may be damaged"),
        (zipped(a=CSV, b=CSV), 'one table, and this holds "a"'),
        (zipped(**{"data.txt": CSV, "codebook.csv": b"name,type\nage,years"}), 'holds "data.txt", "codebook.csv"'),
        (zipped(), "holds none"),
        (zipped(a=zipped(b=CSV)), "archive within an archive"),
        (FRAME.to_parquet()[:-30], "Parquet, and may be damaged"),
        (saved(pyreadstat.write_xport)[:-130], "middle of a record"),
        (CSV.replace(b",", b";", 3), "same separator"),
        (csv("age home risk", *(f"{i} {'for free' if i % 3 else 'own'} no" for i in range(24))), "Row 3 has more"),
        (as_tar(), "must be unpacked"),
        (b"%PDF-1.7\n\xe2\xe3", "PDF"),
        (b'{"a": 1}\n{"a": 2\n{"a": 3}', "JSON.*line 3"),
        (FRAME.to_json().encode(), "one JSON object"),
        (b'{"data": [{"a": 1}, {"a": 2}], "count": 2}', "one JSON object"),
        (FRAME.to_json(orient="values").encode(), "each row is an object"),
        ((ARFF + "1,p").encode(), "Line 7 has 2 values, but 3"),
        ((ARFF + "1,'p,a").encode(), "Line 7 has a quote"),
        ((ARFF + "{5 1}").encode(), "Line 7 must pair"),
        ((ARFF + "one,p,a").encode(), 'hold numbers, but has "one"'),
        ((ARFF + "1,z,a").encode(), '"k" has "z", which'),
        (ARFF.encode(), "no data rows"),
        (b"$FL2@(#) SPSS", "file of SPSS, and may be damaged"),
        (csv(f'"{HEADER}"', *(f'"{row}"' for row in ROWS)), "whole lines"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_refusals_name_the_cause(content, cause):
    with pytest.raises(InputError, match=cause):
        read_table(content)


def test_a_header_row_past_the_end():
    with pytest.raises(InputError, match="past the end"):
        read_table(CSV, options=ReadOptions(header_row=99))


@pytest.mark.parametrize("pack", [gzip.compress, bz2.compress, lzma.compress, lambda content: zipped(table=content)])
def test_the_unpacked_size_counts(monkeypatch, pack):
    monkeypatch.setattr(limits, "MAX_FILE_BYTES", 100_000)
    with pytest.raises(InputError, match="unpacks to"):
        read_table(pack(CSV * 200))


@pytest.mark.parametrize("writer", ["spss", "stata 118", "sas 5", "json lines", "arff", "lined up"])
def test_the_limit_on_cells_holds_in_each_format(monkeypatch, writer):
    monkeypatch.setattr(limits, "MAX_CELLS", 50)
    with pytest.raises(InputError, match="cells, and the limit is 50"):
        read_table(WRITERS[writer]())
