"""Each export run by its own engine. A scorer gives every row's class and rule number."""

import json
import math
import os
import shutil

import pytest

from rulefront.export.formats import export_rules

AWKWARD = [
    *("<b>x</b>", "a\"b'c", ">=7", "$x$", "=1+1", "*/", "--", "back\\", "\\n", "two\nlines", "cr\r\nlf", "tab\t"),
    *(" padded ", "two  spaces", '"""', "{x}", "%s", "?", ";", "&amp;", "]]>", "<r>x</r>", "{=1}", "größe 😀"),
]


DATABASES = ["plain_sqlite", "plain_duckdb", "postgres", "mariadb"]


def in_database(database, rules, X):
    return [tuple(row) for row in database.decide(rules, X).iloc[:, :2].to_numpy()]


def python_module(rules):
    module = {}
    exec(export_rules(rules, "python"), module)
    return module


def in_python(rules, X):
    module, rows = python_module(rules), X.to_dict("records")
    decisions = [module["predict_with_rule"](row) for row in rows]
    assert [module["predict"](row) for row in rows] == [label for label, _ in decisions]
    return decisions


def pmml_model(rules):
    if shutil.which("java") is None:
        (pytest.fail if "CI" in os.environ else pytest.skip)("pypmml needs Java, which is not installed")
    from pypmml import Model, PMMLContext

    # The optimising compiler costs more than it saves in a short test run.
    PMMLContext.getOrCreate(java_opts=["-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC"])
    return Model.fromString(export_rules(rules, "pmml"))


def in_pmml(rules, X):
    model = pmml_model(rules)
    rows = X.astype(object).where(X.notna(), None).to_dict("records")
    # Given a frame, pypmml would round its numbers to ten decimals. JSON is quick, but cannot hold an infinity.
    finite = [index for index, row in enumerate(rows) if not any(v in (math.inf, -math.inf) for v in row.values())]
    table = json.dumps({"columns": list(X.columns), "data": [list(rows[index].values()) for index in finite]})
    found = dict(zip(finite, json.loads(model.predict(table))["data"], strict=True))
    names = model.inputNames
    return [tuple(found.get(index) or model.predict([row[name] for name in names])) for index, row in enumerate(rows)]


SCORERS = {"python": in_python, "pmml": in_pmml}


def in_product(rules, X):
    return list(zip(rules.predict(X).tolist(), rules.deciding_rules(X).tolist(), strict=True))
