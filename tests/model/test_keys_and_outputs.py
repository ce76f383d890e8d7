"""Keys come back as the file has them, and an output harms no other file."""

import json
from pathlib import Path

import pandas as pd
import pytest


@pytest.fixture(autouse=True)
def rule_file(command):
    Path("rules.txt").write_text("IF debt > 50 THEN high ELSE low")


def test_a_quote_inside_a_note_costs_no_key_its_spaces(command):
    written = pd.DataFrame({"key": ["  7", " 7"], "note": ['Smith, "Bo"', "one, "]})
    written.assign(debt=[80, 3]).to_csv("new.csv", index=False)
    assert command("predict rules.txt new.csv").frame[["key", "note"]].equals(written)


def test_spaces_before_an_opening_quote_are_still_skipped(command):
    Path("new.csv").write_text('"key",note,debt\n"a", "x, y",80\n')
    assert list(command("predict rules.txt new.csv").frame["note"]) == ["x, y"]


def test_binary_keys_come_back_in_hexadecimal(command):
    pd.DataFrame({"key": [b"\xff\x00", None, b"ab"], "debt": [80, 3, 4]}).to_parquet("new.parquet")
    assert list(command("predict rules.txt new.parquet").frame["key"]) == ["ff00", "", "6162"]


def test_keys_in_an_unnamed_index_come_back(command):
    pd.DataFrame({"debt": [80, 3]}, index=["A1", "A2"]).to_parquet("new.parquet")
    assert list(command("predict rules.txt new.parquet").frame["__index_level_0__"]) == ["A1", "A2"]


def test_csv_is_not_saved_as_a_workbook(command):
    Path("new.csv").write_text("debt\n80\n")
    assert command("predict rules.txt new.csv -o decisions.xlsx").status == 2
    assert not Path("decisions.xlsx").exists()


def test_exporting_from_a_run_spares_its_table(command, tmp_path, monkeypatch):
    monkeypatch.setenv("RULEFRONT_HOME", str(tmp_path / "home"))
    pd.DataFrame({"debt": [*range(50)] * 2, "risk": (["low"] * 25 + ["high"] * 25) * 2}).to_excel(
        "loans.xlsx", index=False
    )
    before = Path("loans.xlsx").read_bytes()
    run = json.loads(command("compare loans.xlsx --methods cart --trials 2 --json").out)
    assert command(f"export {run['run']} --to xlsx -o loans.xlsx").status == 2
    assert Path("loans.xlsx").read_bytes() == before
    for _ in range(2):
        printed = command(f"export {run['run']} recommended --to sql -o loans.sql")
        assert printed.status == 0
        assert run["recommended"]["id"] in printed.err
