"""What is particular to one format, and what each refuses."""

import math
import subprocess
import sys
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest

import rulefront
from rulefront import InputError, RuleSet
from rulefront.export.formats import FORMATS, export_rules
from rulefront.rules.conditions import OneOf
from rulefront.rules.files import parse_rules
from rulefront.rules.ruleset import Rule
from tests.export.scorers import AWKWARD, Python, python_module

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
    assert set(Python().decide(rules, X)["rule"]) == {0, 1}


def test_python_runs_without_any_package(tmp_path):
    (tmp_path / "rules.py").write_text(export_rules(RULES, "python"), encoding="utf-8")
    program = "import rules; print(rules.predict({'age': 30, 'job': None}))"
    assert subprocess.check_output([sys.executable, "-E", "-S", "-c", program], cwd=tmp_path, text=True) == "old\n"


def test_python_takes_cells_as_they_come():
    predict = python_module(RULES)["predict"]
    for gap in (None, math.nan, np.float32("nan"), pd.NA, pd.NaT, math.inf, Decimal("NaN")):
        assert predict({"age": gap, "job": gap}) == "other"
    for age in (20, np.int8(20), Decimal("19.6"), "20"):
        assert predict({"age": age, "job": None}) == "old"
    assert python_module(one_rule(value="true"))["predict"]({"x": np.True_}) == "a"
    with pytest.raises(KeyError, match="job"):
        predict({"age": 30})
    assert predict({" Age": 30, "JOB": None}) == "old"


def test_pmml_names_its_outputs_and_takes_nan_for_a_gap(jpmml):
    scored = jpmml.evaluator(RULES).evaluate({"age": math.nan, "job": math.nan}, nan_as_missing=False)
    assert scored == {"class": "other", "prediction": "other", "rule": 3, "probability": 1}
    outputs = jpmml.evaluator(one_rule(column="rule")).getOutputFields()
    assert [field.name for field in outputs] == ["prediction", "rule_", "probability"]
