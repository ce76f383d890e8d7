"""The exact check against brute force, for every way to decide; and how constraints are read."""

from collections import Counter
from dataclasses import replace
from itertools import product

import numpy as np
import pandas as pd
import pytest

from rulefront.data.features import Features
from rulefront.errors import InputError
from rulefront.rules.constraints import Constraints, counterexamples
from rulefront.rules.constraints.bound import BoundConstraints
from rulefront.rules.constraints.first_rules import in_front
from rulefront.rules.constraints.forbidding import without_forbidden
from rulefront.rules.deciding import WAYS
from rulefront.rules.ruleset import Rule, RuleSet
from tests.rules import random_rules
from tests.rules.brute_force import every_row, goes_against, overrules
from tests.rules.other_kinds import TEXTS

TABLE = pd.DataFrame(
    {
        "age": [20, 40, 70, None],
        "noise": [0.5, -1, 1, 0],
        "net income": [1, 2, 3, 4],
        "colour": ["red", "green", "blue", "blue"],
        "region": ["north", "south", None, "north"],
    }
)
CLASSES = ("high", "low", "mid")
MAKERS = (random_rules.random_list, random_rules.random_tree, *random_rules.OTHER_KINDS)


@pytest.fixture(autouse=True)
def little_work(monkeypatch):
    """Distances that run level for a stretch can use up any limit. Every other set must be settled within this."""
    monkeypatch.setattr(counterexamples, "MOST_WORK", 40_000)


def bound(positive="high", **stated):
    return BoundConstraints.of(Constraints(**stated), Features.of(TABLE), CLASSES, positive)


def breaches(text, **stated):
    return list(bound(**stated).breaches(RuleSet.from_text(text)))


def small(maker, random):
    """Short sets are often monotone by chance, and their grids are quick to go through."""
    ruleset = maker(random)
    if ruleset.kind in ("tree", "graded"):
        return ruleset
    return replace(ruleset, rules=(*ruleset.rules[:-2][:3], *ruleset.rules[-2:]))


def agrees_with_brute_force(ruleset, column, way, positive):
    """A pair is proof by itself. Where a decision changes between thresholds, brute force can miss one."""
    found = list(bound(positive, monotone={column: way}).breaches(ruleset))
    for breach in found:
        if not breach.cases and ruleset.way.measures_distance:
            continue
        cleared, flagged = rows = [case.values for case in breach.cases]
        assert [name for name in cleared if cleared[name] != flagged[name]] == [column]
        assert (cleared[column] > flagged[column]) == (way == "up")
        assert (ruleset.predict(pd.DataFrame(rows)) == positive).tolist() == [False, True]
    assert found or not goes_against(ruleset, TABLE, {column: way}, positive), ruleset
    return bool(found)


@pytest.mark.parametrize("maker", MAKERS)
def test_a_pair_is_found_if_any_row_breaks_a_direction(maker):
    random, seen = np.random.default_rng(0), Counter()
    for _ in range(40):
        ruleset, column = small(maker, random), str(random.choice(["age", "noise"]))
        if column in ruleset.columns:
            way, positive = str(random.choice(["up", "down"])), str(random.choice(["low", "high"]))
            seen[agrees_with_brute_force(ruleset, column, way, positive)] += 1
    assert seen[True] >= 3
    assert seen[False] >= 1


def test_every_way_to_decide_is_checked():
    sets = [RuleSet.from_text(text) for text in TEXTS.values()]
    found = [
        agrees_with_brute_force(s, "age", way, label) for s in sets for way in ("up", "down") for label in s.classes
    ]
    assert set(found) == {True, False}
    assert {ruleset.kind for ruleset in sets} | {"tree", "list", "sum"} == set(WAYS)


@pytest.mark.parametrize("kind", ["sum", "list"])
def test_amounts_that_pass_the_check_never_fall(kind):
    """The check of a list is exact. That of a sum goes rule by rule, so it may refuse a sum whose rules cancel."""
    random, verdicts = np.random.default_rng(0), set()
    grid = pd.DataFrame(product([0, 1, 2, 3, None], range(4)), columns=["other", "age"], dtype=float)
    bound = BoundConstraints.of(Constraints({"age": "up"}), Features.of(grid), (), None, "regression")

    def premise():
        columns = random.permutation(["age", "other"])[: random.integers(1, 3)]
        return " AND ".join(f"{name} {random.choice(['<=', '>'])} {random.integers(3)}" for name in columns)

    for _ in range(150):
        parts = [(premise(), random.integers(-9, 9)) for _ in range(3)]
        text = "SUM " + " ".join(f"IF {test} THEN ADD {amount}" for test, amount in parts)
        if kind == "list":
            text = "".join(f"IF {test} THEN {amount} ELSE " for test, amount in parts) + "0 (0 to 0)"
        rules = RuleSet.from_text(text)
        passes, rises = not any(bound.breaches(rules)), (np.diff(rules.predict(grid).reshape(5, 4)) >= 0).all()
        assert passes == rises or (kind == "sum" and rises), text
        verdicts.add(passes)
    assert verdicts == {True, False}


@pytest.mark.parametrize(
    ("hole", "column", "value"),
    [("noise IS MISSING", "noise", None), ("colour NOT IN {red, green, blue}", "colour", "(a value never seen)")],
)
def test_a_break_that_only_a_blank_or_an_unseen_value_reaches(hole, column, value):
    (breach,) = breaches(f"IF age > 50 AND {hole} THEN low ELSE IF age > 30 THEN high ELSE low", monotone={"age": "up"})
    assert [(case.values["age"], case.values[column], case.label) for case in breach.cases] == [
        (51, value, "low"),
        (50, value, "high"),
    ]


def test_a_break_in_a_narrow_window_of_another_columns_slope():
    text = "SCORE high AGAINST low IF age > 30 THEN ADD -0.0001 PER noise FROM 0 TO 900 MISSING 0 ADD 1"
    (breach,) = breaches(text + " ALWAYS ADD -123.4", monotone={"age": "up"})
    assert 123.4 < breach.cases[0].values["noise"] <= 123.4002


def test_terms_that_go_the_wrong_way_but_never_change_a_decision_pass():
    text = "POINTS FOR high AGAINST low IF age <= 30 THEN ADD 1 IF colour = red THEN ADD 3 NEEDS {}"
    assert not breaches(text.format(2), monotone={"age": "up"})
    assert breaches(text.format(4), monotone={"age": "up"})


def test_what_cannot_be_proved_does_not_pass(monkeypatch):
    monkeypatch.setattr(counterexamples, "MOST_WORK", 0)
    (breach,) = breaches("IF age <= 30 THEN high ELSE high", monotone={"age": "up"})
    assert "too tangled" in breach.sentence


@pytest.mark.parametrize("maker", MAKERS)
def test_first_rules_are_checked_and_put_in_front(maker):
    random, text = np.random.default_rng(1), "IF age > 61 AND colour != red THEN high\nIF noise <= -1.234 THEN low"
    constraints, first = bound(first=text), RuleSet.from_text(text + " ELSE low")
    for _ in range(12):
        ruleset = small(maker, random)
        if not ruleset.way.measures_distance:
            assert any(constraints.breaches(ruleset)) == overrules(ruleset, first, TABLE)
        whole = in_front(constraints.first, ruleset)
        if whole is None:
            assert ruleset.nearest or ruleset.kind == "graded"
            continue
        rows, _ = every_row([whole, ruleset], TABLE)
        expected = np.where(first.deciding_rules(rows) < 3, first.predict(rows), ruleset.predict(rows))
        assert (RuleSet.from_text(whole.to_text()).predict(rows) == expected).all()
        assert [rule.premises for rule in whole.rules[:2]] == [rule.premises for rule in first.rules[:2]]
        assert not any(constraints.breaches(whole))
        assert in_front(constraints.first, whole) == whole


@pytest.mark.parametrize(
    ("forbid", "used", "allowed"),
    [
        ("AGE", ["age > 3", "age IS MISSING"], ["noise > 3"]),
        ("net income", ["`net income` > 3"], ["age > 3"]),
        ("age > 60", ["age > 60", "age <= 60", "age >= 75", "age = 61"], ["age > 59", "age >= 60", "age IS MISSING"]),
        ("age < 25", ["age < 25", "age > 18"], ["age <= 25", "age > 25"]),
        ("colour = Red", ["colour != red", "colour IN {red, blue}", "colour IN {green, blue}"], ["colour != blue"]),
        ("age IS MISSING", ["age IS PRESENT"], ["age > 3"]),
    ],
)
def test_what_a_ban_covers(forbid, used, allowed):
    found = [bool(breaches(f"IF {condition} THEN high ELSE low", forbid=forbid)) for condition in (*used, *allowed)]
    assert found == [True] * len(used) + [False] * len(allowed)


def test_a_slope_may_not_reach_forbidden_numbers_but_a_first_rule_may():
    slope = "SCORE high AGAINST low PER age FROM 20 TO {} MISSING 30 ADD 1 ALWAYS ADD -30"
    assert [bool(breaches(slope.format(end), forbid="age > 60")) for end in (60, 61)] == [False, True]
    assert not breaches("IF age < 18 THEN high ELSE low", forbid="age", first="IF age < 18 THEN high")


def test_forbidden_values_are_hidden():
    bans = bound(forbid=["age > 60", "age < 25", "colour = red", "region"]).bans
    hidden = without_forbidden(Features.of(TABLE), bans)
    np.testing.assert_array_equal(hidden.column("age")[1], [40, 40, 40, np.nan])
    assert hidden.column("colour")[0].values == ("blue", "green")
    assert hidden.column("region")[1].tolist() == [0] * 4


def test_first_rules_that_go_against_a_direction():
    bound(monotone={"age": "up"}, first="IF age > 70 THEN high IF age < 9 THEN low").refuse_clash(CLASSES)
    with pytest.raises(InputError, match='71 gets "low" and 70 gets "high"'):
        bound(monotone={"age": "up"}, first="IF age > 70 THEN low").refuse_clash(CLASSES)


@pytest.mark.parametrize(
    ("stated", "message"),
    [
        ({"monotone": {"age": "higher"}}, '"up" or "down"'),
        ({"monotone": ["age"]}, "each column a direction"),
        ({"monotone": {"agee": "up"}}, 'Did you mean "age"'),
        ({"monotone": {"colour": "up"}}, "no order"),
        ({"monotone": {"age": "up"}, "positive": None}, "class of interest"),
        ({"first": "IF age > 3 THEN high ELSE low"}, "leave out the closing ELSE"),
        ({"first": "IF age > 3 THEN hihg"}, 'Did you mean "high"'),
        ({"first": "IF agee > 3 THEN high"}, "come first: Line 1, column 4"),
        ({"first": Rule((), "low")}, "as rule text"),
        ({"forbid": "colur"}, 'Did you mean "colour"'),
        ({"forbid": "colour = rde"}, 'no "colour" value "rde"'),
        ({"forbid": "colour > 3"}, "holds categories"),
        ({"forbid": "age > 3 AND noise > 1"}, "one column or condition at a time"),
    ],
)
def test_slips_are_named(stated, message):
    with pytest.raises(InputError, match=message):
        bound(**stated)
