import json

import numpy as np
import pandas as pd
import pytest

from benchmarks.reference import load_table
from rulefront import RuleSet
from rulefront.data.features import Features
from rulefront.rules.bitsets import RowSets
from rulefront.rules.branches import branches_of
from rulefront.rules.rounding import roundest
from rulefront.rules.simplify import Simplifier
from tests.rules.random_rules import random_list, random_tree
from tests.tables import mixed_table


def simplifier(X):
    return Simplifier(RowSets(Features.of(X)))


def test_the_published_sets_shrink_as_in_the_paper(shared):
    examples = json.loads((shared / "oracles" / "crep_examples.json").read_text())
    examples = [example for example in examples if "rules_after_simplifying_at_most" in example]
    assert len(examples) == 2
    for example in examples:
        X, _ = load_table(example["dataset"])
        before = RuleSet.from_text(example["text"])
        after = simplifier(X)(before)
        assert len(after) <= example["rules_after_simplifying_at_most"]
        assert (after.predict(X) == before.predict(X)).all()


@pytest.mark.parametrize("make", [random_list, random_tree])
@pytest.mark.parametrize("gaps", [0, 0.2])
def test_no_training_row_changes_class_and_nothing_grows(make, gaps):
    X, random = Features.of(mixed_table(rows=150, gaps=gaps)[0]), np.random.default_rng(0)
    simplify, shorter = simplifier(X), 0
    for _ in range(300):
        before = make(random)
        after = simplify(before)
        assert (after.predict(X) == before.predict(X)).all(), before
        assert len(after) <= len(before) and len(after.conditions) <= len(before.conditions)
        shorter += len(after.conditions) < len(before.conditions)
    assert shorter > 150


def leaves(branch):
    return [rule for child in branch.children for rule in leaves(child)] or list(branch.rules)


def test_a_simplified_tree_is_still_a_tree():
    random, simplify = np.random.default_rng(1), simplifier(mixed_table(rows=150)[0])
    unseen = mixed_table(seed=5, gaps=0.3)[0].replace({"colour": {"red": "pink"}})
    rows = RowSets(Features.of(unseen))
    trees = [tree for _ in range(300) if len(tree := simplify(random_tree(random))) > 1]
    assert len(trees) > 200
    for tree in trees:
        assert all(outcome.matched == outcome.decided for outcome in tree.outcomes(rows)), tree
        assert sorted(leaves(branches_of(tree))) == list(range(len(tree)))


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("IF x <= 9 AND x <= 4.5 THEN a ELSE b", "IF x <= 4 THEN a ELSE b"),
        ("IF c != p AND c != q AND c != r THEN a ELSE b", "IF c = s THEN a ELSE b"),
        ("IF x > 7 THEN a ELSE IF x > 8 THEN b ELSE IF x < 2 THEN b ELSE b", "IF x > 7 THEN a ELSE b"),
        ("IF x <= 3 THEN a IF x > 3 AND c = p THEN b IF x > 3 AND c != p THEN b", "IF x <= 3 THEN a IF x > 3 THEN b"),
        ("IF c = p THEN a IF c = q THEN a IF c = r THEN a IF c = s THEN b", "IF c != s THEN a IF c = s THEN b"),
        ("IF b != false THEN a IF b = false THEN b", "IF b = True THEN a IF b = false THEN b"),
        ("IF x <= 3 THEN a IF x > 3 THEN a", "ELSE a"),
    ],
)
def test_each_step(before, after):
    X = pd.DataFrame({"x": range(12), "c": list("pqrs") * 3, "b": [True, False] * 6})
    assert simplifier(X)(RuleSet.from_text(before)).rules == RuleSet.from_text(after).rules


@pytest.mark.parametrize(
    ("low", "high", "expected"),
    [
        (10722, 10875, 10800),
        (19, 20, 19),
        (-0.3, 0.2, 0),
        (1.1e-6, 1.2e-6, 1.1e-6),
        (-7.4, -6.2, -7),
        (0.31, 0.77, 0.5),
    ],
)
def test_roundest(low, high, expected):
    assert roundest(low, high) == expected
