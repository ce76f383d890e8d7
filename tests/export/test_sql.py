"""What is particular to the SQL and its dialects."""

import sqlite3

import pandas as pd
import pytest
import sqlglot
from sqlglot import exp

from rulefront import InputError, RuleSet
from rulefront.export.formats import DIALECTS, export_rules
from rulefront.rules.conditions import Missing, OneOf
from rulefront.rules.ruleset import Rule
from tests.export.scorers import ANSWERS, AWKWARD
from tests.rules.other_kinds import TEXTS

RULES = RuleSet.from_text('IF age > 19.5 THEN "old" ELSE IF job != "none" THEN "works" ELSE "other"')
X = pd.DataFrame({"id": [7, 8], "age": [30, 10], "job": ["none", "cook"]})


@pytest.fixture(params=["plain_sqlite", "plain_duckdb", "sqlite", "duckdb", "postgres", "mariadb"])
def database(request):
    return request.getfixturevalue(request.param)


def test_the_answers_come_first_and_no_working_column_is_left(database):
    found = database.decide(RULES, X).drop(columns="rulefront_row", errors="ignore")
    assert list(found) == [*ANSWERS, *X]
    assert found[["prediction", "rule", "id"]].to_numpy().tolist() == [["old", 1, 7], ["works", 2, 8]]


def test_a_table_in_a_schema(database):
    database.load(X)
    quote = getattr(database, "quote", '"')
    database.run(
        "ATTACH ':memory:' AS bank" if isinstance(database.connection, sqlite3.Connection) else "CREATE SCHEMA bank"
    )
    database.run(f"CREATE TABLE bank.{quote}Loans.2026; --{quote} AS SELECT * FROM data WHERE id = 8")
    sql = export_rules(RULES, "sql", table='bank."Loans.2026; --"', dialect=database.dialect)
    assert database.run(sql)["prediction"].tolist() == ["works"]


@pytest.mark.parametrize("name", ["plain_sqlite", "plain_duckdb"])
def test_the_table_s_own_prediction_is_renamed(request, name):
    found = request.getfixturevalue(name).decide(RULES, X.assign(**dict.fromkeys(ANSWERS, "stale")))
    assert found.columns.is_unique
    assert found["prediction"].tolist() == ["old", "works"]
    assert found.iloc[0].tolist().count("stale") == len(ANSWERS)


def test_kept_columns_can_be_stored_beside_the_answers(database):
    database.load(X.assign(prediction="stale"))
    sql = export_rules(RULES, "sql", dialect=database.dialect, keep=["id", "prediction"])
    found = database.run(f"SELECT * FROM ({sql}) AS decided")
    assert list(found) == [*ANSWERS, "id", "input_prediction"]
    assert found[["prediction", "input_prediction"]].to_numpy().tolist() == [["old", "stale"], ["works", "stale"]]


def test_an_absent_column_is_an_error(database):
    with pytest.raises(Exception, match="job"):
        database.decide(RULES, X[["age"]])


def test_mixed_classes_become_text(database):
    rules = RuleSet.from_text('IF age > 20 THEN 1 ELSE "none"')
    assert database.decide(rules, X)["prediction"].tolist() == ["1", "none"]


@pytest.mark.parametrize(
    ("name", "kind"), [("plain_duckdb", "DOUBLE"), ("postgres", "FLOAT8"), ("postgres", "NUMERIC")]
)
def test_nan_is_missing(request, name, kind):
    database, rules = (
        request.getfixturevalue(name),
        RuleSet.from_text("IF x > 1 THEN a ELSE IF x IS MISSING THEN b ELSE c"),
    )
    database.run("DROP TABLE IF EXISTS data")
    database.run(f"CREATE TABLE data AS SELECT CAST('NaN' AS {kind}) AS x")
    assert database.run(export_rules(rules, "sql", dialect=database.dialect))["prediction"].tolist() == ["b"]


@pytest.mark.parametrize(
    ("name", "kind"),
    [
        ("plain_sqlite", "TEXT COLLATE NOCASE"),
        ("plain_duckdb", "TEXT COLLATE NOCASE.NOACCENT"),
        ("mariadb", "VARCHAR(9) CHARACTER SET latin1"),
        ("postgres", "CHAR(9)"),
    ],
)
def test_a_column_s_collation_does_not_count(request, name, kind):
    database, values = request.getfixturevalue(name), ["AA", "Aa", "aa", "ää"]
    rules = RuleSet("tree", tuple(Rule((OneOf("x", frozenset([value])),), value) for value in values), "other")
    database.run("DROP TABLE IF EXISTS data")
    database.run(f"CREATE TABLE data (x {kind})")
    database.run("INSERT INTO data VALUES ('AA'), ('Aa'), ('aa'), ('ää'), ('àà')")
    assert database.run(export_rules(rules, "sql", dialect=database.dialect))["rule"].tolist() == [1, 2, 3, 4, 0]


@pytest.mark.parametrize(
    ("name", "setting", "other"),
    [("mariadb", "sql_mode", "'ANSI,NO_BACKSLASH_ESCAPES'"), ("postgres", "standard_conforming_strings", "off")],
)
def test_backslashes_under_another_setting(request, name, setting, other):
    database, rules = (
        request.getfixturevalue(name),
        RuleSet("tree", (Rule((OneOf("x", frozenset(["a\\"])),), "\\n"),), "b"),
    )
    database.load(pd.DataFrame({"x": ["a\\", "a\\\\"]}))
    database.run(f"SET {setting} = {other}")
    try:
        assert database.run(export_rules(rules, "sql", dialect=database.dialect))["prediction"].tolist() == ["\\n", "b"]
    finally:
        database.run(f"SET {setting} = DEFAULT")


def test_duckdb_keeps_the_order_of_a_table_that_it_reads_in_parallel(plain_duckdb):
    plain_duckdb.run("CREATE OR REPLACE TABLE data AS SELECT range AS id, range % 40 AS age FROM range(260000)")
    plain_duckdb.run("SET threads = 3")
    found = plain_duckdb.connection.execute(export_rules(RuleSet.from_text("IF age > 9 THEN 1 ELSE 0"), "sql")).df()
    plain_duckdb.run("SET threads = 1")
    assert found["id"].tolist() == list(range(260000))


def test_sqlite_s_work_grows_in_step_with_the_rows(plain_sqlite):
    def steps(copies):
        plain_sqlite.load(pd.concat([X] * copies))
        ticks = []
        plain_sqlite.connection.set_progress_handler(lambda: ticks.append(1), 1000)
        plain_sqlite.run(export_rules(RULES, "sql"))
        plain_sqlite.connection.set_progress_handler(None, 0)
        return len(ticks)

    assert steps(1000) < 12 * steps(100)


@pytest.mark.parametrize("dialect", ["sqlserver", "bigquery", "snowflake", "spark"])
def test_dialects_without_a_server_parse(dialect):
    read = DIALECTS[dialect].sqlglot_name
    awkward = RuleSet("tree", tuple(Rule((Missing(text),), text) for text in AWKWARD), "b")
    for rules in (*(RuleSet.from_text(TEXTS[name]) for name in ("additive by class", "abstaining")), awkward):
        query = sqlglot.parse_one(export_rules(rules, "sql", dialect=dialect, table="bank.loans"), read=read)
        assert query.named_selects == [*ANSWERS, "*"]
        assert [(table.db, table.name) for table in query.find_all(exp.Table)] == [("bank", "loans")]
        assert {column.name for column in query.find_all(exp.Column) if column.table == "t"} == {*rules.columns, "*"}
    assert {text.this for text in query.selects[0].find_all(exp.Literal, exp.National)} >= set(AWKWARD)


def test_what_is_refused():
    with pytest.raises(InputError, match='"Age" and "age"'):
        export_rules(RuleSet("tree", (Rule((Missing("Age"), Missing("age")), "a"),)), "sql")
    with pytest.raises(InputError, match="no name"):
        export_rules(RuleSet("tree", (Rule((Missing(""),), "a"),)), "sql")
    for table in ("", "bank.", "a..b"):
        with pytest.raises(InputError, match=f"table named '{table}'"):
            export_rules(RULES, "sql", table=table)
    with pytest.raises(InputError, match='Did you mean "postgres"'):
        export_rules(RULES, "sql", dialect="postgre")
