import errno
import json
import os
from decimal import Decimal
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from rulefront import InputError, RuleSet, learner, read_table
from rulefront.data.csv_text import csv_pieces
from rulefront.reading.sheet import InputFile
from rulefront.service.scoring import score_file
from rulefront.views.markup import spreadsheet_csv


@pytest.fixture
def decided(command):
    Path("rules.txt").write_text("IF debt > 5 AND visits > 0 THEN high ELSE low")

    def decide(*lines):
        Path("new.csv").write_text("\n".join(lines), newline="")
        return command("predict rules.txt new.csv")

    return decide


@pytest.mark.parametrize(
    ("lines", "high"),
    [
        (["a,9,1"], "1"),
        ([*(f"k{n},{n},1" for n in (1, 2, 1, 1, 2, 1)), "Total,8,6"], "0000001"),
        (["unit,EUR,days", "a,9,1", "b,1,1", "c,7,2"], "0101"),
        (["a,9,1", "", ",,", "b,9,1", ",,", "", ""], "10010"),
        (["a,9,1", "key,debt,visits", "b,9,1", "Source: a survey"], "1010"),
        ([*["a,9,1"] * 300, ",,", ""], "1" * 300 + "0"),
    ],
)
def test_every_case_gets_one_line(decided, lines, high):
    frame = decided("key,debt,visits", *lines).frame
    assert "".join(str(int(label == "high")) for label in frame["prediction"]) == high
    assert frame["row"].tolist() == [str(row + 1) for row in range(len(high))]
    assert frame["key"].tolist() == [line.split(",")[0] for line in lines[: len(high)]]


@pytest.mark.parametrize("ragged", [[], ["x,1"], ["x,1,1"] * 300, ["x,1"] * 300])
def test_other_columns_come_back_as_written(decided, ragged):
    keys = [
        "007",
        "9400123456780001",
        "9400123456780002",
        "1.50",
        "1e5",
        " a ",
        "NA",
        "NULL",
        "Rent",
        "rent",
        "=1+1",
        "1/2/24",
    ]
    frame = decided("key,debt,visits", *(f"{key},1,1" for key in keys), '"a,""b""\nc",1,1', *ragged).frame
    assert frame["key"].tolist()[: len(keys) + 1] == [*keys, 'a,"b"\nc']
    assert list(frame) == ["prediction", "rule", "row", "probability", "reasons", "key"]


def test_stored_keys_come_back_whole(decided, command):
    columns = {
        "key": [2**62 + 1, None],
        "exact": [Decimal("12345678901234567890.10"), None],
        "debt": [1, 9],
        "visits": [1, 1],
    }
    pq.write_table(pa.table(columns), "new.parquet")
    frame = command("predict rules.txt new.parquet").frame
    assert frame[["key", "exact"]].to_numpy().tolist() == [[str(2**62 + 1), "12345678901234567890.10"], ["", ""]]


def test_a_files_own_answer_columns_are_kept_beside_the_answer(decided):
    printed = decided("prediction,row,input_row,debt,visits", "old,17,x,9,1")
    line = printed.frame.iloc[0]
    assert line[["prediction", "row", "input_prediction", "input_input_row", "input_row"]].tolist() == [
        "high",
        "1",
        "old",
        "17",
        "x",
    ]
    assert '"input_prediction"' in printed.err


def test_explain_counts_rows_as_predict_does(decided, command):
    frame = decided("A title", "key,debt,visits", "unit,EUR,days", "", "a,9,1", "b,1,1", "Total,10,2").frame
    explained = [json.loads(command(f"explain rules.txt new.csv --row {row} --json").out) for row in frame["row"]]
    assert (
        [found["prediction"] for found in explained]
        == frame["prediction"].tolist()
        == ["low", "low", "high", "low", "high"]
    )


def read(training, new):
    """The new cells as a model reads them that learned from the numbers 10 to 29, written in this way."""
    lines = [f"{training(n)};{n > 19}" for n in range(29, 9, -1)]
    table = read_table("\n".join(["x;y", *lines]).encode())
    rules = learner("cart").fit(table.X, table.y).ruleset_
    (answers,) = score_file([rules], InputFile("\n".join(["x,key", *(f'"{cell}",k' for cell in new)]).encode()))
    assert rules.read(pd.DataFrame({"x": new}))["x"].equals(answers.frame["x"])
    return answers.frame["x"].fillna(-1).tolist()


FRACTIONS, THOUSANDS, PER_CENT = "0.{}".format, "{}00".format, "{}%".format


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize(
    ("training", "new", "values"),
    [
        (FRACTIONS, ["12.2%", "0.3", "25 %"], [0.122, 0.3, 0.25]),
        (str, ["12.2%"], [12.2]),
        (PER_CENT, ["12.2%", "14"], [12.2, 14]),
        (PER_CENT, ["14"], [14]),
        (THOUSANDS, ["3.9k"], [3900]),
        (THOUSANDS, ["950", "1200", "3.9k", "$1.1K", "12abc"], [950, 1200, 3900, 1100, -1]),
        ("{}k".format, ["1.2M", "15k"], [1200, 15]),
        ("{} €".format, ["EUR 12", "13"], [12, 13]),
        ("{} months".format, ["1 month"], [1]),
        ("{},5".format, ["2.500"], [2500]),
        ("{}00.5".format, ["1.250"], [1.25]),
    ],
)
def test_numbers_are_converted_to_the_learned_unit(training, new, values):
    assert read(training, new) == values


@pytest.mark.parametrize(
    ("training", "new"),
    [
        (FRACTIONS, ["0.5%"]),
        (PER_CENT, ["0.122", "0.2"]),
        (str, ["15k"]),
        ("{}k".format, ["15000"]),
        ("{} kg".format, ["12 kg", "13 kg", "30 lb"]),
        ("${}".format, ["€12"]),
        (str, ["2 years"]),
    ],
)
def test_a_unit_in_doubt_is_refused(training, new):
    with pytest.raises(InputError, match=r'In "x", row \d has .* cannot be converted'):
        read(training, new)


def test_predict_warns_of_unseen_values_and_of_a_shift(command):
    command("fit german --method cart -o rules.json")
    frame = read_table("german").frame
    assert command("predict rules.json german").err == ""
    odd = frame["checking_status"].astype(str).mask(frame.index < 3, "frozen")
    frame.assign(checking_status=odd, duration=frame["duration"] * 12).to_csv("new.csv", index=False)
    told = command("predict rules.json new.csv").err
    assert '"checking_status" has 3 rows with a value unseen in training: "frozen" (3).' in told
    assert '"duration" has changed' in told


@pytest.mark.parametrize(
    "line",
    [
        "predict rules.txt new.txt -o new.txt",
        "predict rules.txt new.txt -o link.txt",
        "predict rules.txt new.txt -o ./rules.txt",
        "export rules.txt --to text -o .",
        "fit new.txt --method cart -o new.txt",
        "characteristic rules.txt new.txt -o rules.txt",
    ],
)
def test_output_never_overwrites_an_input(decided, command, line):
    Path("new.txt").write_text("debt,visits,y\n" + "1,1,low\n9,1,high\n" * 5)
    Path("link.txt").symlink_to("new.txt")
    before = [Path(name).read_bytes() for name in ("new.txt", "rules.txt")]
    printed = command(line)
    assert printed.status == 2 and "is an input" in printed.err
    assert [Path(name).read_bytes() for name in ("new.txt", "rules.txt")] == before


def test_a_full_disk_keeps_the_old_file(decided, command, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    Path("old.txt").write_text("old")
    monkeypatch.setattr(os, "fsync", full)
    assert '"old.txt": No space left' in command("export rules.txt --to sql -o old.txt").err
    with pytest.raises(OSError, match="No space"):
        RuleSet.from_text("ELSE low").save("old.txt")
    assert Path("old.txt").read_text() == "old" and len(list(Path().iterdir())) == 2


def test_a_replaced_file_keeps_its_permissions_and_its_links(tmp_path):
    (tmp_path / "real.txt").touch(0o600)
    (tmp_path / "link.txt").symlink_to("real.txt")
    RuleSet.from_text("ELSE low").save(tmp_path / "link.txt")
    assert "low" in (tmp_path / "real.txt").read_text() and (tmp_path / "real.txt").stat().st_mode & 0o777 == 0o600


def test_a_runs_set_is_exported_under_its_name(command):
    run = json.loads(command("compare heart --methods cart --trials 3 --workers 1 --json").out)
    pick = run["methods"]["cart"]["pick"]["id"]
    Path("own.txt").write_text("IF age > 50 THEN present ELSE absent")
    own = json.loads(command(f"runs add {run['run']} own.txt --name ../Policy --json").out)["id"]
    Path("out").mkdir()
    for chosen in (f"{pick} --to sql", "cart --to python", "../Policy --to xlsx"):
        assert command(f"export {run['run'][:6]} {chosen} -o out").status == 0
    assert {path.name for path in Path("out").iterdir()} == {
        f"heart-{pick}.sql",
        f"heart_{pick.replace('-', '_')}.py",
        f"heart-Policy-{own}.xlsx",
    }
    assert 'Did you mean "cart"' in command(f"export {run['run']} card --to sql").err


def test_the_quick_csv_is_that_of_pandas():
    frame = pd.DataFrame(
        {"a,b": ['x"y', None, "é\n"], "n": [1, 2, 3], "p": [0.1, np.nan, 0.125], "o": [True, None, False]}
    )
    assert b"".join(csv_pieces(frame)).decode() == frame.to_csv(index=False, lineterminator="\n")


def test_a_download_guards_formulas_and_leaves_numbers():
    cells = spreadsheet_csv(pd.DataFrame({"x": ["-12.50", "+4179", "-1+1", "=A1", "@x"]})).split()
    assert cells == ["x", "-12.50", "+4179", "'-1+1", "'=A1", "'@x"]


def test_a_long_file_is_read_as_a_short_one():
    rules = RuleSet.from_text('IF x > 0 AND code IN {"7", "8"} THEN high ELSE low')
    odd = ["a,1.5,007", "b, 2.5 ,8.0", "c,,NA", "d,pending,", "e,nan,9", "f,1e2,7", "g,pending,7"]
    filler = [f"k,{number}.25,{number}" for number in range(400)]
    short, long = (
        score_file([rules], InputFile("\n".join(["key,X,code", *rows]).encode()))[0] for rows in (odd, filler + odd)
    )
    assert long.frame[400:].astype(str).to_numpy().tolist() == short.frame.astype(str).to_numpy().tolist()
    assert long.reading_notices[0] == '"X" has 2 cells without a number, counted as missing: "pending".'
