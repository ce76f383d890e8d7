import json

import numpy as np
import pytest

from rulefront import InputError, RuleSet
from rulefront.rules.conditions import OneOf, Threshold
from rulefront.rules.files import parse_rules
from rulefront.rules.ruleset import Rule
from tests.rules.random_rules import random_list, random_tree

AWKWARD = [
    "IF",
    "a b",
    "`",
    "\\",
    '\\"',
    "a\"b'c",
    "x AND y",
    "#1",
    "<b>x</b>",
    "",
    " a",
    "1",
    "é\n\t\u2028",
    "\u0131f",
    "²",
]


def test_random_sets_come_back_from_text_and_json():
    random = np.random.default_rng(0)
    for _ in range(150):
        for ruleset in (random_list(random), random_tree(random)):
            assert RuleSet.from_text(ruleset.to_text()) == ruleset
            assert RuleSet.from_json(ruleset.to_json()) == ruleset


@pytest.mark.parametrize("text", AWKWARD)
def test_awkward_names_values_and_labels_stay_as_they_are(text, tmp_path):
    conditions = (OneOf(text, frozenset([text])), Threshold(text + "2", "<=", 0.0000011000000000000002))
    ruleset = RuleSet("list", (Rule(conditions, text), Rule((), 2.5)))
    assert len(ruleset.to_text().splitlines()) == 2
    for name in ("rules.txt", "rules.JSON"):
        ruleset.save(tmp_path / name)
        assert RuleSet.load(tmp_path / name) == ruleset


def test_text_as_people_type_it():
    clean = 'IF age >= 30 AND housing IN {"own", "for free"} THEN "good"\nELSE IF job != "none" THEN "good"\nELSE "bad"'
    typed = """\ufeff# our policy\r
        if age≥30 and housing in (own, 'for free')  # the main rule\r
            then good;\r
        Else If job <> none Then “good”\r
        else bad"""
    assert RuleSet.from_text(typed) == RuleSet.from_text(clean)


@pytest.mark.parametrize(
    ("text", "kind", "costs"),
    [
        ("IF a > 1 AND b > 1 THEN x\nELSE IF c > 1 THEN y\nELSE z", "list", (2, 3, 3)),
        ("IF a > 1 AND b > 1 THEN x\nIF c > 1 THEN y\nELSE z", "unordered", (2, 1, 3)),
        ("IF a > 1 AND (b > 1 OR MISSING) THEN x\nIF a <= 1 THEN y", "tree", (2, 1)),
        ("ELSE z", "list", (0,)),
    ],
)
def test_the_wording_sets_the_kind_and_its_costs(text, kind, costs):
    ruleset = RuleSet.from_text(text)
    assert (ruleset.kind, ruleset.costs) == (kind, costs)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("  # nothing", "empty"),
        ("IF age > 5 THN good", "Line 1, column 12.*Did you mean THEN"),
        ("IF age is not old THEN good", 'for a value, write !=.*found "old"'),
        ("IF age is mising THEN good", "Did you mean MISSING"),
        ("IF age > 5 THEN a\nELSE IF agee > 9 THEN b\nELSE c", 'Line 2, column 9.*"agee". Did you mean "age"'),
        ("IF age > old THEN a", 'expected a number, but found "old"'),
        ("IF age > 1,5 THEN a", "decimal point"),
        ('IF job = "none THEN a', "column 10.*never closed"),
        ("IF job = no job THEN a", "spaces needs"),
        ("IF age > 5 THEN a\nELSE IF age > 2 THEN b", "closing ELSE"),
        ("IF age > 5 THEN a\nIF age > 4 THEN a\nELSE IF age > 2 THEN b\nELSE c", "Line 3.*mixed"),
        ("IF " + "(" * 500, "nested deeper"),
        ("# Rulefront rule text, version 99\nELSE a", "version 99, from a newer"),
    ],
)
def test_a_slip_is_located_and_named(text, message):
    with pytest.raises(InputError, match=message):
        parse_rules(text, ["age", "job"])


def test_json_from_a_newer_version_is_refused():
    data = json.loads(RuleSet.from_text("ELSE a").to_json())
    with pytest.raises(InputError, match="version 99, from a newer"):
        RuleSet.from_json(json.dumps(data | {"version": 99}))


@pytest.mark.parametrize("form", ["text", "json"])
def test_damaged_input_gives_a_rule_set_or_a_clear_error(form):
    random, refused = np.random.default_rng(1), 0
    pieces = ["", "(", '"', "null", "[]", "{}", "1e999", " OR ", "\\", "-", "`", "true"]
    for _ in range(1500):
        text = getattr(random_list(random), f"to_{form}")()
        at = random.integers(len(text))
        try:
            getattr(RuleSet, f"from_{form}")(
                text[:at] + random.choice(pieces) + text[at + random.integers(6) :]
            ).to_text()
        except InputError:
            refused += 1
    assert 500 < refused < 1500
