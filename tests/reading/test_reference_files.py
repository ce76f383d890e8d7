"""The public datasets and the awkward files of the reference folder."""

import json

import pandas as pd
import pytest

from benchmarks.reference import SHARED
from rulefront import compare
from rulefront.data.summary import summarize
from rulefront.errors import InputError
from rulefront.reading.new_rows import read_test_rows
from rulefront.reading.sheet import InputFile, read_table


def cases(index):
    path = SHARED / index
    return list(json.loads(path.read_text(encoding="utf-8")).items()) if path.exists() else []


# Its expected reading is a refusal, from before rules gave amounts.
CONTINUOUS = "continuous-target.csv"


def files():
    return [
        (f"{folder}/{name}", facts)
        for folder in ("inputs", "cases/files")
        for name, facts in cases(f"{folder}/expected.json")
        if name != CONTINUOUS
    ]


def says(text, groups):
    return all(any(phrase.lower() in text.lower() for phrase in group) for group in groups)


@pytest.mark.parametrize(("name", "facts"), cases("data/datasets.json"))
def test_public_datasets_keep_every_row_and_column(shared, name, facts):
    table = read_table(shared / "data" / f"{name}.csv")
    assert (table.target, len(table.frame)) == (facts["target"], facts["rows"])
    assert set(table.kinds.values()) <= {"numeric", "categorical"}
    assert {column for column in table.X if table.kinds[column] == "categorical"} <= set(facts["categorical"])
    assert [notice for notice in table.notices if "too few rows" not in notice] == []


@pytest.mark.parametrize(("name", "expected"), files())
def test_awkward_files(shared, name, expected):
    path, target = shared / name, None if expected["target"] == -1 else expected["target"]
    if expected["outcome"] == "refuse":
        with pytest.raises(InputError) as refusal:
            read_table(path, target)
        assert says(str(refusal.value), expected["message"])
        return
    table = read_table(path, target)
    found = summarize(table).to_data()
    assert (found["rows"], found["classes"]) == (expected["rows"], expected["classes"])
    assert says(" ".join(found["notices"]), expected.get("notice", []))
    for column, wanted in zip(found["columns"], expected["columns"], strict=True):
        if column["kind"] == "numeric":
            column["sum"] = pytest.approx(table.frame[column["name"]].sum(), abs=1e-6)
        assert {key: column[key] for key in wanted} == wanted | {"name": wanted["name"] or column["name"]}


def test_a_continuous_target_is_read_and_said_to_be_one(shared):
    table = read_table(shared / "inputs" / CONTINUOUS)
    assert (table.target, table.task, len(table.y), table.y[0]) == ("price", "regression", 40, 25025.32)
    assert says(" ".join(table.notices), [["price"], ["continuous"]])
    assert compare(table, methods=["cart"], trials=2).recommended.ruleset.task == "regression"


@pytest.mark.parametrize(("name", "expected"), [case for case in files() if "rows" in case[1]])
def test_awkward_files_train_and_are_scored_as_they_were_read(shared, name, expected):
    path = shared / name
    table = read_table(path, None if expected["target"] == -1 else expected["target"])
    comparison = compare(table, methods=["cart", "rulecosi"], trials=2)
    assert not comparison.failures
    assert {solution.method for solution in comparison.solutions} == {"cart", "rulecosi"}
    again = read_test_rows(table, InputFile(path))[0]
    pd.testing.assert_frame_equal(again[list(table.X)], table.X)
    for solution in comparison.solutions:
        assert solution.ruleset.predict(again).tolist() == solution.ruleset.predict(table.X).tolist()
    assert again[table.target].tolist() == table.y.tolist()
