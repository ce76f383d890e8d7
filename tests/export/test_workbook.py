import io
import math

import openpyxl
import pandas as pd
import pytest
from python_calamine import CalamineWorkbook

from rulefront import InputError, RuleSet, evaluate
from rulefront.export.formats import export_rules
from rulefront.rules.conditions import OneOf, Threshold
from rulefront.rules.ruleset import Rule
from tests.export.scorers import AWKWARD
from tests.rules.other_kinds import TEXTS
from tests.tables import mixed_table

TREE = RuleSet.from_text("IF x <= 1.5 THEN a IF x > 2 AND (job IN {cook, vet} OR MISSING) THEN b OTHERWISE a")
X = pd.DataFrame({"x": [1, 1, 3, 2, 2], "job": ["cook", "cook", None, "vet", "vet"]})
Y = ["a", "b", "b", "a", "a"]


def sheets(rules, metrics=None):
    book = CalamineWorkbook.from_filelike(io.BytesIO(export_rules(rules, "xlsx", metrics=metrics)))
    return {name: book.get_sheet_by_name(name).to_python() for name in book.sheet_names}


def test_rules_and_conditions():
    assert sheets(TREE) == {
        "Rules": [
            ["Rule", "Step", "Conditions", "Class"],
            [1, "IF", "x <= 1.5", "a"],
            [2, "IF", 'x > 2 AND (job IN {"cook", "vet"} OR MISSING)', "b"],
            [0, "OTHERWISE", "", "a"],
        ],
        "Conditions": [
            ["Rule", "Condition", "Joined by", "Column", "Test", "Value", "Or missing", "Closes"],
            [1, 1, "", "x", "<=", 1.5, "no", ""],
            [2, 1, "", "x", ">", 2, "no", ""],
            [2, 2, "AND", "job", "IN", "cook", "yes", ""],
            [2, 2, "", "job", "IN", "vet", "yes", ""],
        ],
    }


@pytest.mark.parametrize(
    "premises",
    [
        "a > 1 AND ( b > 2 OR ( c > 3 AND d > 4 )) AND ( ( e > 5 AND f > 6 ) OR g > 7 )",
        "a > 1 SUPPORTED BY b > 2 AND c > 3",
    ],
)
def test_the_conditions_read_as_the_rule(premises):
    rows = sheets(RuleSet.from_text(f"IF {premises} THEN x ELSE y"))["Conditions"][1:]
    words = [f"{joint} {column} {test} {value:g} {closes}" for _, _, joint, column, test, value, _, closes in rows]
    assert " ".join(words).split() == premises.split()


def test_rows_are_as_high_as_their_text():
    tests = [" AND ".join(f"column_{n} > {n}" for n in range(count)) for count in (1, 20, 300)]
    rules = RuleSet.from_text(" ELSE ".join(f"IF {test} THEN a" for test in tests) + " ELSE b")
    sheet = openpyxl.load_workbook(io.BytesIO(export_rules(rules, "xlsx")))["Rules"]
    for cell in sheet["C"]:
        lines = math.ceil(len(cell.value or " ") / sheet.column_dimensions["C"].width)
        assert 15 * lines <= sheet.row_dimensions[cell.row].height <= 409


def test_figures():
    book = sheets(TREE, evaluate(TREE, X, Y))
    assert [row[4:] for row in book["Rules"]] == [
        [
            "Rows decided",
            "Share decided",
            "Rows matched",
            "Precision",
            "Conditions read",
            "True class: a",
            "True class: b",
        ],
        [2, 0.4, 2, 0.5, 1, 1, 1],
        [1, 0.2, 1, 1, 2, 0, 1],
        [2, 0.4, 2, 1, 3, 2, 0],
    ]
    summary = dict(book["Summary"])
    assert (summary["Rows"], summary["Accuracy"], summary["Balanced accuracy"]) == (5, 0.8, 0.75)
    assert "Fidelity to the ensemble" not in summary


def test_figures_of_another_set_are_refused():
    with pytest.raises(InputError, match="another rule set"):
        export_rules(RuleSet.from_text("ELSE a"), "xlsx", metrics=evaluate(TREE, X, Y))


def test_text_stays_text():
    texts = [*AWKWARD, "+1", "-1", "@SUM(A1)", "007", "mailto:someone", "_x0041_", "bell\x07", "<r>&</r>"]
    rules = RuleSet("tree", tuple(Rule((OneOf(text, frozenset([text])),), text) for text in texts))
    book = sheets(rules)
    assert [row[3] for row in book["Rules"][1:-1]] == texts
    assert [(row[3], row[5]) for row in book["Conditions"][1:]] == [(text, text) for text in texts]
    opened = openpyxl.load_workbook(io.BytesIO(export_rules(rules, "xlsx")))
    cells = [cell for sheet in opened for row in sheet for cell in row]
    assert {cell.data_type for cell in cells} == {"s", "n"}
    assert not any(cell.hyperlink for cell in cells)


def test_nothing_is_cut_short():
    values = frozenset(f"value {number}" for number in range(4000))
    many = [Rule((Threshold("x", "<=", bound / 3),), "a") for bound in range(2000)]
    rules = RuleSet("list", (Rule((OneOf("job", values),), "b"), *many, Rule((), "b")))
    rows = sheets(rules)["Rules"][1:]
    assert len(rows) > len(rules)
    whole = []
    for number, *texts in rows:
        if number:
            whole.append(texts)
        else:
            whole[-1][1] += texts[1]
    lines = [f"{step} {conditions} {'THEN' if conditions else ''} {label}" for step, conditions, label in whole]
    assert RuleSet.from_text("\n".join(lines)) == rules


def test_an_additive_set_has_its_weights_and_how_to_read_them():
    book = sheets(RuleSet.from_text(TEXTS["additive"]))
    assert [row[-1] for row in book["Rules"]] == ["Weight for high", 2, -1.8, 0.02, -0.9]
    assert book["How to read"][1][0].startswith("Add up the weights")


@pytest.mark.parametrize("name", TEXTS)
def test_the_workbook_holds_the_whole_of_every_kind_of_set(name):
    rules = RuleSet.from_text(TEXTS[name])
    book = sheets(rules, evaluate(rules, *mixed_table(classes=3)))
    assert RuleSet.from_text("\n".join(row[0] for row in book["How to read"][2:])) == rules
