import numpy as np
import pytest

from rulefront import RuleSet, evaluate, learner
from rulefront.data.features import Features
from rulefront.rules import large_trees
from rulefront.rules.bitsets import RowSets
from rulefront.rules.simplify import Simplifier
from tests.rules.random_rules import random_list, random_tree
from tests.tables import mixed_table


@pytest.mark.parametrize("make", [random_tree, random_list])
@pytest.mark.parametrize("neighbours", [1, 2, 5])
def test_groups_of_neighbours_decide_as_single_rules_do(make, neighbours, monkeypatch):
    monkeypatch.setattr(large_trees, "_NEIGHBOURS", neighbours)
    X, random = mixed_table()[0], np.random.default_rng(neighbours)
    for rules in (make(random) for _ in range(60)):
        assert large_trees.first_matches(rules.rules, Features.of(X)).tolist() == rules.deciding_rules(X).tolist()


@pytest.mark.parametrize("method", ["one_r", "cart"])
def test_a_large_tree_predicts_what_is_measured(method):
    X, y = mixed_table(rows=3000, noise=0.9)
    params = {"min_bucket": 1} if method == "one_r" else {"max_depth": None}
    rules = learner(method, class_weight=None, **params).fit(X, y).ruleset_
    measured = evaluate(rules, X, y)
    assert rules.is_large_tree
    assert np.bincount(rules.deciding_rules(X), minlength=len(rules) + 1)[1:].tolist() == measured.rows_decided
    smoothed = np.array(measured.class_counts) + 1
    expected = smoothed / smoothed.sum(axis=1, keepdims=True)
    np.testing.assert_allclose([rule.probabilities for rule in rules.rules], expected, atol=1e-3)


def test_ranges_are_joined_in_whatever_order_they_are_written():
    ranges = ["age > 40 AND age <= 50 THEN a", "age > 50 THEN b", "age <= 30 THEN a", "age > 30 AND age <= 40 THEN a"]
    rules = RuleSet.from_text("\n".join(f"IF {line}" for line in ranges))
    simplified = Simplifier(RowSets(Features.of(mixed_table(rows=2000, gaps=0)[0])))(rules)
    assert simplified.rules == RuleSet.from_text("IF age <= 50 THEN a\nIF age > 50 THEN b").rules
