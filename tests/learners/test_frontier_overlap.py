"""Frontier's sets of overlapping rules: their promises, and the local search against plain counting."""

from itertools import combinations, product
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

from rulefront import RuleSet, evaluate, learner
from rulefront.learners.characteristic import why_not
from rulefront.learners.finishing import rounded
from rulefront.learners.frontier import FrontierClassifier, overlap
from rulefront.learners.frontier.candidates import candidate_tests
from rulefront.learners.frontier.examples import examples_for
from rulefront.learners.frontier.loosening import STRAYS_PER_RULE, LooseRules, loosen
from rulefront.learners.frontier.measuring import Measurer
from rulefront.learners.frontier.search import TreeSearch
from rulefront.learners.frontier.table import tabulate
from rulefront.metrics.evaluation import measure
from rulefront.rules.conditions import Threshold
from tests.learners.test_frontier import TEACHER, assert_each_rule_within, prepared, random_limits, tiny_table
from tests.tables import mixed_table


def three_reasons(seed=0, rows=1500):
    """Any of three pairs of flags suffices. A tree must repeat the later pairs under the earlier ones."""
    X = pd.DataFrame(np.random.default_rng(seed).random((rows, 6)) < 0.7, columns=list("abcdef"))
    return X, (X["a"] & X["b"]) | (X["c"] & X["d"]) | (X["e"] & X["f"])


def test_separate_reasons_become_separate_rules():
    X, y = three_reasons()
    options = {"ensemble": TEACHER, "crep_penalty": 0.005, "rule_penalty": 0.002}
    tree, loose = (learner("frontier", overlap=overlap, **options).fit(X, y) for overlap in (False, True))
    reasons = {rule.columns for rule in loose.ruleset_.rules if rule.label and rule.premises}
    assert {frozenset(columns) for columns in reasons} == {frozenset("ab"), frozenset("cd"), frozenset("ef")}
    assert (tree.ruleset_.kind, loose.ruleset_.kind) == ("tree", "unordered")
    assert len(loose.ruleset_) < len(tree.ruleset_)
    new = three_reasons(seed=1)
    assert loose.score(*new) == 1
    assert evaluate(loose.ruleset_, *new).micro_crep < evaluate(tree.ruleset_, *new).micro_crep
    assert not any("optimal" in note for note in loose.notes_)
    assert RuleSet.from_text(loose.ruleset_.to_text()) == loose.ruleset_


def test_a_front_has_both_shapes_unless_one_is_asked_for():
    training = prepared(*three_reasons())

    def kinds(**fixed):
        points = FrontierClassifier(**fixed).sweep(training, 50, "rules")
        return [FrontierClassifier(**fixed | point).fit_prepared(training).ruleset.kind for point in points]

    assert set(kinds()) == {"tree", "unordered"}
    assert kinds(overlap=False) == ["tree"] * kinds().count("tree")
    assert all(point["overlap"] for point in FrontierClassifier(overlap=True).sweep(training, 50, "micro_crep"))


def shown_cost(model, training, ruleset):
    wrong = ruleset.decide(training.rows).label != training.y
    error = training.weights[wrong].sum() / len(training)
    return error + model.crep_penalty * measure(ruleset, training).micro_crep + model.rule_penalty * len(ruleset)


def mixed_reasons(seed, classes):
    X, _ = mixed_table(seed, rows=600)
    reasons = [
        (X["age"] > 40) & (X["noise"] > -0.5),
        X["colour"].isin(["red", "green", "<5"]) & (X["region"] != "east"),
        X["owner"] & (X["net income"] > 15_000),
    ]
    y = np.select(reasons, [1, classes - 1, 1])
    return X, np.where(np.random.default_rng(seed + 100).random(len(y)) < 0.1, 0, y)


def test_a_set_keeps_every_promise():
    sets = 0
    for seed in range(60):
        random = np.random.default_rng(seed)
        training = prepared(*mixed_reasons(seed, classes=2 + seed % 2))
        limits = random_limits(random, deepest=7) | {"max_rules": [None, 6, 12][seed % 3], "rule_penalty": 0.002}
        model = FrontierClassifier(**limits, crep_penalty=random.choice([0.005, 0.02, 0.05]), overlap=True)
        ruleset = model.fit_prepared(training).ruleset
        tree = FrontierClassifier(**limits, crep_penalty=model.crep_penalty).fit_prepared(training).ruleset
        if ruleset.kind == "tree":
            assert ruleset == tree
            continue
        sets += 1
        assert why_not(ruleset) is None
        assert all(rounded(condition, training) == condition for condition in ruleset.conditions)
        assert shown_cost(model, training, ruleset) < shown_cost(model, training, tree)
        start = FrontierClassifier(**limits, crep_penalty=model.crep_penalty / 8).fit_prepared(training)
        assert len(ruleset) <= start.rules_before_simplifying <= (limits["max_rules"] or 256)
        assert measure(ruleset, training).micro_crep <= measure(start.ruleset, training).micro_crep
        pairs = combinations(zip(ruleset.outcomes(training.rows), ruleset.rules, strict=True), 2)
        assert not any(a.matched & b.matched for (a, one), (b, other) in pairs if one.label != other.label)
        assert_each_rule_within(limits, ruleset, training)
    assert sets >= 15


def test_out_of_time_gives_the_tree_and_says_so(monkeypatch):
    monkeypatch.setattr(overlap, "time", SimpleNamespace(monotonic=iter(range(0, 10**6, 100)).__next__))
    model = learner("frontier", ensemble=TEACHER, crep_penalty=0.005, overlap=True).fit(*three_reasons())
    assert model.ruleset_.kind == "tree"
    assert "time limit" in model.notes_[0]


def test_the_sets_of_a_front_share_the_time_and_every_point_says_when_it_ran_out(monkeypatch):
    monkeypatch.setattr(overlap, "time", SimpleNamespace(monotonic=iter(range(0, 10**6, 3)).__next__))
    training = prepared(*three_reasons())
    points = FrontierClassifier().sweep(training, 50, "rules")
    assert all("time limit" in FrontierClassifier(**point).learn(training).notes[0] for point in points)


def test_rules_are_listed_shortest_and_purest_first_and_may_not_disagree():
    X = pd.DataFrame({"x": np.arange(100.0)})
    examples = examples_for(prepared(X, (X["x"] >= 50) | (X["x"] < 5)), False, 0)
    measurer = Measurer(tabulate(examples, [Threshold("x", "<=", bound) for bound in (19.5, 59.5, 79.5)]))
    low, middle, top, above_low = ((0,), 0), ((3, 4), 1), ((5,), 1), ((1, 4), 0)
    assert measurer.overlapping([middle, low, top], 0).rules == (top, low, middle, ((), 0))
    assert measurer.overlapping([middle, low, above_low], 0) is None
    assert measurer.overlapping([middle, top], 0) is None


def plain_cost(examples, sides, slots, rules, default, crep_penalty, rule_penalty):
    """Infinite if two rules disagree on a real row. An invented row on which they do is wrong."""
    real, lengths = examples.real, [len(set(slots[list(path)])) for path, _ in rules]
    given = np.zeros((examples.classes, len(examples.y)), dtype=bool)
    read = np.full(len(examples.y), sum(lengths))
    for (path, label), length in zip(rules, lengths, strict=True):
        met = sides[list(path)].all(axis=0)
        given[label] |= met
        read[met] = np.minimum(read[met], length)
    given[default] |= ~given.any(axis=0)
    if (given.sum(axis=0)[:real] > 1).any():
        return np.inf
    right = given[examples.y, np.arange(len(examples.y))] & (given.sum(axis=0) == 1)
    crep = (read[:real].sum() + STRAYS_PER_RULE * len(rules) * sum(lengths)) / real
    return examples.weights[~right].sum() + crep_penalty * crep + rule_penalty * len(rules)


@pytest.mark.parametrize("seed", range(12))
def test_no_single_change_improves_a_loosened_set(seed):
    random = np.random.default_rng(seed)
    training = prepared(*(tiny_table(random) if seed % 2 else mixed_table(seed, 200, 2 + seed % 3, noise=0.2)))
    examples = examples_for(training, False, [0, 100][seed % 3 > 0])
    tests = candidate_tests(examples, training.forest)[:10]
    table, sides = tabulate(examples, tests), np.array([s.holds(examples.features) for t in tests for s in (t, ~t)])
    search, penalties = TreeSearch(table, tests, 4), (float(random.choice([0.005, 0.03])), 0.001)
    paths = search.tree(0, 0, 12)
    branches = np.array([(*path, 0, 0, 0)[:4] for path in paths])
    found = LooseRules(
        branches, np.array(list(map(len, paths))), np.array([search.rule(p)[1] for p in paths]), seed % 2
    )
    loosen(table, found, *penalties, 7)
    rules = overlap._living(found)

    def cost(rules):
        return plain_cost(examples, sides, table.slots, rules, found.default, *penalties)

    least = cost(rules)
    assert 1 <= len(rules) < 7
    assert least < 1
    for place, (path, label) in enumerate(rules):
        others = rules[:place] + rules[place + 1 :]
        assert cost(others) >= least - 1e-6 or found.default not in [label for _, label in others]
        for skipped, added in product(range(len(path) + 1), [(), *((branch,) for branch in range(len(sides)))]):
            changed = (*path[:skipped], *path[skipped + 1 :], *added)
            assert not 1 <= len(changed) <= 4 or cost([*others, (changed, label)]) >= least - 1e-6
