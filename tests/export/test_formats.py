"""What is particular to one format, and what each refuses."""

import ast
import math
import sqlite3
from contextlib import closing
from decimal import Decimal

import duckdb
import numpy as np
import pandas as pd
import pytest

import rulefront
from rulefront import InputError, RuleSet
from rulefront.export.formats import FORMATS, export_rules
from rulefront.rules.conditions import Missing, OneOf
from rulefront.rules.files import parse_rules
from rulefront.rules.ruleset import Rule
from tests.export.scorers import AWKWARD, in_duckdb, in_product, in_python, in_sqlite, pmml_model, python_module

RULES = RuleSet.from_text('IF age > 19.5 THEN "old" ELSE IF job != "none" THEN "works" ELSE "other"')


def one_rule(column="x", value="v", label="a"):
    return RuleSet("tree", (Rule((OneOf(column, frozenset([value])),), label),), "b")


@pytest.mark.parametrize("to", FORMATS)
def test_only_the_workbook_is_bytes(to):
    assert isinstance(rulefront.export_rules(RULES, to), bytes if to == "xlsx" else str)


@pytest.mark.parametrize("to", ["text", "json"])
def test_text_and_json_read_back(to):
    for text in AWKWARD:
        assert parse_rules(export_rules(one_rule(text, text, text), to)) == one_rule(text, text, text)


def test_an_unknown_format():
    with pytest.raises(InputError, match='Did you mean "xlsx"'):
        export_rules(RULES, "xls")


@pytest.mark.parametrize("place", ["column", "value", "label"])
@pytest.mark.parametrize(("to", "code"), [("sql", 0), ("pmml", 0x1B), ("pmml", 0xFFFF), ("xlsx", 0xD800)])
def test_characters_that_a_format_cannot_hold(to, code, place):
    rules = one_rule(**{place: f"a{chr(code)}"})
    with pytest.raises(InputError, match=rf"{FORMATS[to].title} cannot hold the character U\+{code:04X}"):
        export_rules(rules, to)
    X = pd.DataFrame([["v"], [f"a{chr(code)}"]], columns=pd.Index(rules.columns, dtype=object), dtype=object)
    assert {number for _, number in in_python(rules, X)} == {0, 1}


def test_names_that_sql_cannot_use():
    with pytest.raises(InputError, match='"Age" and "age"'):
        export_rules(RuleSet("tree", (Rule((Missing("Age"), Missing("age")), "a"),)), "sql")
    with pytest.raises(InputError, match="no name"):
        export_rules(one_rule(column=""), "sql")
    with pytest.raises(InputError, match="table named ''"):
        export_rules(RULES, "sql", table="")


@pytest.mark.parametrize("scorer", [in_sqlite, in_duckdb])
def test_sql_reads_the_named_table(scorer):
    X = pd.DataFrame({"age": [30, 10], "job": ["none", "cook"]})
    assert scorer(RULES, X, table='my "loans"; --') == [("old", 1), ("works", 2)]


def test_sql_adds_two_columns_and_needs_its_own():
    with closing(sqlite3.connect(":memory:")) as database:
        database.execute("CREATE TABLE data (id, age, job)")
        names = [column[0] for column in database.execute(export_rules(RULES, "sql")).description]
        assert names == ["id", "age", "job", "prediction", "rule"]
        with pytest.raises(sqlite3.OperationalError, match="no such column"):
            database.execute(export_rules(one_rule(column="income"), "sql"))


def test_sql_gives_mixed_classes_as_text():
    rules = RuleSet.from_text('IF x > 0 THEN 1 ELSE "none"')
    X = pd.DataFrame({"x": [1, 0]})
    assert in_sqlite(rules, X) == in_duckdb(rules, X) == [("1", 1), ("none", 2)]


@pytest.mark.parametrize("test", ["x > 1", "x >= 1 OR MISSING", "x < 1 OR MISSING", "x != 4", "x IS MISSING"])
def test_duckdb_nan_is_missing(test):
    rules = RuleSet.from_text(f"IF {test} THEN a ELSE b")
    with duckdb.connect() as database:
        database.execute("CREATE TABLE data AS SELECT CAST('nan' AS DOUBLE) AS x")
        assert (
            database.execute(export_rules(rules, "sql")).fetchone()[1:]
            == in_product(rules, pd.DataFrame({"x": [math.nan]}))[0]
        )


def test_python_imports_only_the_standard_library():
    imports = [
        node
        for node in ast.walk(ast.parse(export_rules(RULES, "python")))
        if isinstance(node, ast.Import | ast.ImportFrom)
    ]
    assert [ast.unparse(node) for node in imports] == ["import math", "import numbers"]


def test_python_takes_cells_as_they_come():
    predict = python_module(RULES)["predict"]
    for gap in (None, math.nan, np.float32("nan"), pd.NA, pd.NaT, math.inf, Decimal("NaN")):
        assert predict({"age": gap, "job": gap}) == "other"
    for age in (20, np.int8(20), Decimal("19.6"), "20"):
        assert predict({"age": age, "job": None}) == "old"
    assert python_module(one_rule(value="true"))["predict"]({"x": np.True_}) == "a"
    with pytest.raises(KeyError, match="job"):
        predict({"age": 30})
    with pytest.raises(ValueError, match="thirty"):
        predict({"age": "thirty", "job": None})


def test_pmml_names_its_outputs_and_takes_nan_for_a_gap():
    scored = pmml_model(RULES).predict({"age": math.nan, "job": math.nan})
    assert dict(scored) == {"prediction": "other", "rule": 3}
    assert list(pmml_model(one_rule(column="rule")).outputNames) == ["prediction", "rule_"]
