"""What is particular to one format, and what each refuses."""

import ast
import math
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
from tests.export.scorers import AWKWARD, in_python, pmml_model, python_module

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
