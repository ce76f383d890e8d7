import numpy as np
import pytest

from rulefront import RuleSet
from rulefront.data.features import Features
from rulefront.rules import editing
from rulefront.rules.bitsets import RowSets
from rulefront.rules.checking import idle_rules
from rulefront.rules.conditions import OneOf, Threshold
from tests.rules.other_kinds import TEXTS
from tests.rules.random_rules import random_tree
from tests.tables import mixed_table

LIST = "IF age > 30 AND noise < 1 THEN a ELSE IF age > 20 THEN b ELSE c"
TREE = "IF age <= 30 THEN a IF age > 30 AND noise <= 0 THEN b IF age > 30 AND noise > 0 THEN a"
TWICE = " ".join(f"IF c {op} p AND age <= 30 THEN a IF c {op} p AND age > 30 THEN b" for op in ("=", "!="))
NEW = Threshold("age", "<=", 45)


@pytest.mark.parametrize(
    ("before", "edit", "arguments", "after"),
    [
        (LIST, editing.with_premise, (0, 0, NEW), "IF age <= 45 AND noise < 1 THEN a ELSE IF age > 20 THEN b ELSE c"),
        (TREE, editing.with_premise, (0, 0, NEW), TREE.replace("30", "45")),
        (
            TREE,
            editing.with_premise,
            (0, 0, Threshold("age", "<", 30)),
            TREE.replace("<= 30", "< 30").replace("> 30", ">= 30"),
        ),
        (
            TREE,
            editing.with_premise,
            (1, 1, Threshold("noise", "<=", 0, True)),
            TREE.replace("<= 0", "<= 0 OR MISSING"),
        ),
        (TWICE, editing.with_premise, (0, 1, NEW), TWICE.replace("30", "45", 2)),
        (
            "IF c = p THEN a IF c = q THEN b IF c = r THEN a",
            editing.with_premise,
            (1, 0, OneOf("c", frozenset("pq"))),
            "IF c IN {p, q} THEN b ELSE IF c = p THEN a ELSE IF c = r THEN a ELSE a",
        ),
        (LIST, editing.without_premise, (0, 1), "IF age > 30 THEN a ELSE IF age > 20 THEN b ELSE c"),
        (LIST, editing.moved, (1, 0), "IF age > 20 THEN b ELSE IF age > 30 AND noise < 1 THEN a ELSE c"),
        (LIST, editing.without_rule, (0,), "IF age > 20 THEN b ELSE c"),
        (LIST, editing.with_label, (2, "d"), LIST.replace("ELSE c", "ELSE d")),
        ("ELSE c", editing.with_condition, (0, NEW, "a"), "IF age > 45 OR MISSING THEN a ELSE c"),
        ("ELSE c", editing.with_new_rule, (NEW, "a"), "IF age <= 45 THEN a ELSE c"),
        (TREE, editing.without_rule, (2,), "IF age <= 30 THEN a ELSE IF age > 30 AND noise <= 0 THEN b ELSE a"),
    ],
)
def test_edits(before, edit, arguments, after):
    assert edit(RuleSet.from_text(before), *arguments) == RuleSet.from_text(after)


def test_a_tree_decides_the_same_as_a_list_and_stays_a_tree_when_split():
    X, random = Features.of(mixed_table()[0]), np.random.default_rng(0)
    for _ in range(50):
        tree = random_tree(random)
        assert (editing.as_list(tree).predict(X) == tree.predict(X)).all()
        split = editing.with_condition(tree, 0, NEW, "other")
        assert ((split.deciding_rules(X) == 0) == (tree.deciding_rules(X) == 0)).all()
        assert all(outcome.matched == outcome.decided for outcome in split.outcomes(RowSets(X)))


@pytest.mark.parametrize(
    ("text", "said"),
    [
        (LIST, None),
        ("IF age > 50 AND age < 40 THEN a ELSE b", 'Rule 1 can never fire: its conditions on "age" contradict'),
        (
            "IF age > 20 THEN a ELSE IF age > 30 AND noise < 0 THEN b ELSE b",
            "Rule 2 can never fire: rule 1 comes first",
        ),
        ("IF age > 500 THEN a ELSE b", "Rule 1 decides no row"),
        ("IF age > 20 THEN a IF noise > 0 THEN b", "not a tree"),
    ],
)
def test_idle_rules_are_pointed_out(text, said):
    found = idle_rules(RuleSet.from_text(text), RowSets(Features.of(mixed_table()[0])))
    assert [said in sentence for sentence in found] == [True] * (said is not None)


@pytest.mark.parametrize(
    ("name", "edit", "arguments", "old", "new"),
    [
        ("additive", editing.with_weight, (1, 0, 0.5), "ADD -1.8", "ADD 0.5"),
        ("additive", editing.with_premise, (1, 0, NEW), "`net income` <= 18000", "age <= 45"),
        ("additive", editing.with_new_rule, (NEW, "low"), '"low"\n', '"low"\nIF age <= 45 THEN ADD -1\n'),
        ("additive by class", editing.with_weight, (1, 0, 1), "ADD 2.5", 'ADD 1 TO "high" AND ADD 2.5'),
        ("scorecard", editing.with_points_needed, (3,), "NEEDS 2\nLOG ODDS -2.2", "NEEDS 3\nLOG ODDS -2.2"),
        ("scorecard", editing.without_rule, (2,), "IF age > 55 THEN ADD 1\n", ""),
        ("nearest rule", editing.with_condition, (0, NEW, "low"), "50 SUPPORTED", "50 AND age <= 45 SUPPORTED"),
        ("nearest rule", editing.without_premise, (0, 1), 'BY colour = "red" AND', "BY"),
        ("nearest rule", editing.without_premise, (0, 0), "age > 50 SUPPORTED BY ", ""),
        ("patterns", editing.with_premise, (0, 0, NEW), "IF age > 30", "IF age <= 45"),
    ],
)
def test_an_edit_keeps_the_rest_of_a_set_of_any_kind(name, edit, arguments, old, new):
    assert edit(RuleSet.from_text(TEXTS[name]), *arguments).to_text() == TEXTS[name].replace(old, new) != TEXTS[name]


def test_without_its_rules_a_nearest_rule_set_is_its_else():
    assert (
        editing.without_rule(editing.without_rule(RuleSet.from_text(TEXTS["nearest box"]), 0), 0).to_text()
        == 'ELSE "low"'
    )
