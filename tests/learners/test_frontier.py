"""Frontier against brute force, its limits, and its front."""

from functools import cache
from itertools import product
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from sklearn.tree import DecisionTreeClassifier

from rulefront import evaluate, learner
from rulefront.data.features import Features
from rulefront.data.labels import encode_labels
from rulefront.ensembles.models import train_forest
from rulefront.learners.frontier import FrontierClassifier, graph
from rulefront.learners.frontier.candidates import _best_cuts, candidate_tests
from rulefront.learners.frontier.examples import examples_for
from rulefront.learners.frontier.lookahead import look_ahead
from rulefront.learners.frontier.table import tabulate
from rulefront.learners.training import Training
from rulefront.rules.conditions import Threshold
from tests.tables import mixed_table

TEACHER = DecisionTreeClassifier(max_depth=4)
NO_HELP = DecisionTreeClassifier(max_depth=1, max_features=1, splitter="random", random_state=1)


def prepared(X, y, **options):
    classes, positions = encode_labels(y)
    training = Training(Features.of(X), positions, classes, **options)
    training.attach(train_forest(TEACHER, training.features, positions, training.weights, "whole", 0))
    return training


def tiny_table(random):
    rows = random.integers(20, 150)
    X = pd.DataFrame(
        {
            "count": random.integers(0, 4, rows).astype(float),
            "size": np.where(random.random(rows) < 0.2, np.nan, random.integers(0, 2, rows)),
            "kind": random.choice(list("abc"), rows),
            "flag": random.random(rows) < 0.5,
        }
    )
    pattern = (X["count"] % 3 == 1) + (X["kind"] == "a") * 1 + (X["flag"] & (X["size"] > 0))
    return X, np.where(random.random(rows) < 0.3, random.integers(0, 3, rows), pattern) % random.integers(2, 4)


def random_limits(random, deepest):
    return {
        "max_depth": int(random.integers(1, deepest + 1)),
        "max_rules": [None, None, 2, 3, 5][random.integers(5)],
        "min_rows": int(random.choice([1, 1, 4, 10])),
        "categories_first": bool(random.random() < 0.3),
        "unmixed": bool(random.random() < 0.2),
    }


def assert_each_rule_within(limits, ruleset, training):
    for rule, outcome in zip(ruleset.rules, ruleset.outcomes(training.rows)[: len(ruleset)], strict=True):
        kinds = [training.features.column(condition.column)[0].categorical for condition in rule.conditions]
        assert len(kinds) <= limits["max_depth"]
        assert outcome.decided.bit_count() >= limits["min_rows"]
        assert not limits["categories_first"] or kinds == sorted(kinds, reverse=True)
        assert not limits["unmixed"] or len(set(kinds)) <= 1


def leaf_cost(model, training, path):
    """Weighted error and penalties of one rule, whose bounds on one side of a column count once."""
    reached = training.rows.meeting_all(path)
    weights = training.weigh(reached)
    read = len({(condition.column, getattr(condition, "op", None)) for condition in path})
    cost = weights.sum() - weights.max() + model.crep_penalty * read * reached.bit_count()
    return cost / len(training) + model.rule_penalty


def brute_force(model, training, tests):
    """The least cost of any tree within the limits."""
    is_category = {column.name: column.categorical for column in training.features.columns}

    @cache
    def costs_by_leaves(path):
        costs = {1: leaf_cost(model, training, path)}
        above = {is_category[condition.column] for condition in path}
        for test in tests if len(path) < model.max_depth else ():
            kind, sides = is_category[test.column], (path | {test}, path | {~test})
            if (model.unmixed and above - {kind}) or (model.categories_first and kind and False in above):
                continue
            if test in path or ~test in path:
                continue
            if min(training.rows.meeting_all(side).bit_count() for side in sides) >= model.min_rows:
                for (left, first), (right, second) in product(*(costs_by_leaves(side).items() for side in sides)):
                    costs[left + right] = min(costs.get(left + right, np.inf), first + second)
        return costs

    return min(cost for leaves, cost in costs_by_leaves(frozenset()).items() if leaves <= (model.max_rules or leaves))


@pytest.mark.parametrize("seed", range(60))
def test_a_tree_called_optimal_equals_brute_force(seed):
    random = np.random.default_rng(seed)
    training = prepared(*tiny_table(random), class_weight=["balanced", None][seed % 2])
    penalties = {"crep_penalty": random.choice([0, 0.01, 0.05]), "rule_penalty": random.choice([0, 0.003, 0.02])}
    model = FrontierClassifier(**penalties, **random_limits(random, deepest=4))
    draft = model.learn(training)
    tests = candidate_tests(examples_for(training, False, 0), training.forest)
    cost = sum(leaf_cost(model, training, path) for path, _ in draft.rules)
    claimed = any(f"{len(tests)} candidate tests and depth {model.max_depth}:" in note for note in draft.notes)
    assert claimed or model.max_depth > 3
    if claimed:
        assert cost == pytest.approx(brute_force(model, training, tests), abs=1e-9)
    shown = model.fit_prepared(training).ruleset
    wrong = shown.class_table[shown.deciding_rules(training.rows)] != training.y
    crep = sum(outcome.cost * outcome.decided.bit_count() for outcome in shown.outcomes(training.rows))
    shown_cost = (training.weights[wrong].sum() + model.crep_penalty * crep) / len(training)
    assert shown_cost + model.rule_penalty * len(shown) <= cost + 1e-9


@pytest.mark.parametrize("seed", range(24))
def test_no_point_of_a_front_breaks_a_limit(seed):
    random = np.random.default_rng(seed)
    training = prepared(*mixed_table(seed, rows=150, classes=2 + seed % 3, noise=0.2))
    limits = random_limits(random, deepest=6) | {"aim": ["labels", "fidelity"][seed % 5 == 0]}
    points = FrontierClassifier(**limits).sweep(training, 8, ["rules", "micro_crep"][seed % 2])
    assert 1 <= len(points) <= 8
    for point in points:
        ruleset = FrontierClassifier(**limits | point).fit_prepared(training).ruleset
        assert len(ruleset) <= (limits["max_rules"] or 256)
        assert_each_rule_within(limits, ruleset, training)


@pytest.mark.parametrize("complexity", ["rules", "micro_crep"])
def test_a_point_fitted_alone_gives_the_same_set(complexity):
    X, y = mixed_table(noise=0.3)
    training = prepared(X, y)
    points = FrontierClassifier().sweep(training, 12, complexity)
    found = [FrontierClassifier(**point).fit_prepared(training).ruleset for point in points]
    assert min(map(len, found)) == 2
    assert max(map(len, found)) > 6
    for point, ruleset in list(zip(points, found, strict=True))[::3]:
        assert learner("frontier", ensemble=TEACHER, **point).fit(X, y).ruleset_ == ruleset


def test_a_sweep_keeps_what_the_user_fixed():
    training = prepared(*mixed_table(noise=0.3))
    for fixed, complexity in product(({"crep_penalty": 0.003}, {"rule_penalty": 0.001}), ("rules", "micro_crep")):
        points = FrontierClassifier(**fixed, smoothing=0).sweep(training, 10, complexity)
        assert len(points) > 1
        assert all(point | fixed | {"smoothing": 0} == point for point in points)


def test_a_deep_tree_from_a_partial_search_claims_nothing():
    model = learner("frontier", ensemble=TEACHER, crep_penalty=0, rule_penalty=0).fit(*mixed_table(noise=0.3))
    assert max(model.ruleset_.costs) > 3
    assert model.notes_ == ()


def test_the_time_limit_gives_the_best_so_far(monkeypatch):
    X, y = mixed_table(noise=0.3)
    options = {"ensemble": TEACHER, "max_depth": 3, "crep_penalty": 0, "rule_penalty": 0}
    full = learner("frontier", **options).fit(X, y)
    monkeypatch.setattr(graph, "time", SimpleNamespace(monotonic=lambda: np.inf))
    hurried = learner("frontier", **options).fit(X, y)
    assert "time limit" in hurried.notes_[0]
    assert "depth 3" in full.notes_[0]
    assert not any("depth 3" in note for note in hurried.notes_)
    assert 0.6 < evaluate(hurried.ruleset_, X, y).balanced_accuracy < evaluate(full.ruleset_, X, y).balanced_accuracy


@pytest.mark.parametrize("smoothing", [0, 200])
def test_fidelity_follows_the_ensemble_and_not_the_labels(smoothing):
    X = pd.DataFrame(np.random.default_rng(0).integers(0, 2, (300, 2)), columns=["a", "b"])
    other = DecisionTreeClassifier().fit(X, X["b"])
    for aim, column in (("labels", "a"), ("fidelity", "b")):
        model = learner("frontier", ensemble=other, aim=aim, smoothing=smoothing).fit(X, X["a"])
        assert model.ruleset_.columns == (column,)


def test_smoothing_keeps_a_tree_from_fitting_noise():
    scores = {0: [], 200: []}
    for seed, smoothing in product(range(5), scores):
        model = learner("frontier", ensemble=TEACHER, crep_penalty=0.01, rule_penalty=0.004, smoothing=smoothing)
        model.fit(*mixed_table(seed, rows=150, noise=0.4))
        scores[smoothing].append(model.score(*mixed_table(99, rows=1000, noise=0)))
    assert np.mean(scores[200]) > np.mean(scores[0]) + 0.02


def test_several_branches_on_one_category_cost_one_condition():
    X = pd.DataFrame({"kind": list("abcd") * 20})
    model = learner("frontier", ensemble=TEACHER, crep_penalty=0.6).fit(X, X["kind"])
    assert model.ruleset_.costs == (1, 1, 1, 1)


@pytest.mark.filterwarnings("error::UserWarning", "ignore::rulefront.TableWarning")
@pytest.mark.parametrize("grades", [2, 7, 24])
def test_sharp_bands_of_a_number_are_found_exactly(grades):
    X = pd.DataFrame(np.random.default_rng(grades).random((3000, 3)), columns=["points", "age", "debt"])
    y = (X["points"] * grades).astype(int)
    model = learner("frontier", ensemble=NO_HELP, crep_penalty=0.001, rule_penalty=0.001).fit(X, y)
    assert (model.score(X, y), len(model.ruleset_)) == (1, grades)


def test_a_class_with_too_few_rows_for_a_rule_gets_a_wider_one():
    X = pd.DataFrame({"x": np.random.default_rng(0).random(2000)})
    for rare in (X["x"] < 0.03, X["x"] > 0.97):
        flagged = learner("frontier", ensemble=NO_HELP, min_rows=100).fit(X, rare).predict(X)
        assert flagged[rare].all()
        assert 100 <= flagged.sum() < 140


@pytest.mark.parametrize("sorted_by_class", [False, True])
def test_a_common_value_of_mixed_class_hides_no_boundary(sorted_by_class):
    random = np.random.default_rng(0)
    x = np.where(random.random(5000) < 0.8, 0, random.uniform(-1, 1, 5000))
    table = pd.DataFrame({"x": x, "y": np.where(x == 0, random.random(5000) < 0.9, np.floor(x * 3 + 1) % 2)})
    table = table.sort_values("y", kind="stable") if sorted_by_class else table
    model = learner("frontier", ensemble=NO_HELP, crep_penalty=0.001, rule_penalty=0.001, class_weight=None)
    right = model.fit(table[["x"]], table["y"]).predict(table[["x"]]) == table["y"]
    assert right[(table["x"] != 0) | (table["y"] == 1)].all()


def test_more_classes_get_more_tests():
    counts = []
    for classes in (2, 3, 4):
        training = prepared(*mixed_table(rows=600, classes=classes, noise=0.3))
        counts.append(len(candidate_tests(examples_for(training, False, 0), training.forest)))
    assert counts == [64, 96, 128]


def test_more_rows_per_rule_than_the_table_has_is_noted():
    model = learner("frontier", ensemble=TEACHER, min_rows=500).fit(*mixed_table())
    assert len(model.ruleset_) == 1
    assert "only 300 training rows" in model.notes_[0]


def impurity(weights):
    return weights.sum() - (weights**2).sum() / weights.sum() if weights.any() else 0.0


def test_lookahead_equals_plain_counting():
    training = prepared(*mixed_table(classes=3, noise=0.3))
    examples = examples_for(training, False, 100)
    tests = [*candidate_tests(examples, training.forest)[:9], Threshold("age", "<=", 0)]
    sides = [side.holds(examples.features) for test in tests for side in (test, ~test)]
    ahead = look_ahead(tabulate(examples, tests), (1,), levels=2)

    def weights(mask):
        return np.bincount(examples.y[mask], examples.weights[mask], 3)

    def splits(mask):
        halves = {test: (mask & sides[2 * test], mask & sides[2 * test + 1]) for test in range(len(tests))}
        return {test: pair for test, pair in halves.items() if all(half[: examples.real].any() for half in pair)}

    assert np.flatnonzero(np.isfinite(ahead.promise)).tolist() == list(splits(sides[1]))
    for test, halves in splits(sides[1]).items():
        promise = 0
        for branch, half in enumerate(halves, start=2 * test):
            assert ahead.error[branch] == pytest.approx(weights(half).sum() - weights(half).max())
            below = [impurity(weights(a)) + impurity(weights(b)) for a, b in splits(half).values()]
            promise += impurity(weights(half)) + min([impurity(weights(half)), *below])
        assert ahead.promise[test] == pytest.approx(promise)


def test_best_cuts_equal_plain_counting():
    random = np.random.default_rng(0)
    bins, y, weights = random.integers(0, 6, (4, 90), dtype=np.uint8), random.integers(0, 3, 90), random.random(90)
    gains, cuts = _best_cuts(bins, np.full(4, 6), np.arange(60), y, weights, 3)
    for row, gain, cut in zip(bins[:, :60], gains, cuts, strict=True):
        left = [
            sum(impurity(np.bincount(y[:60][side], weights[:60][side])) for side in (row <= last, row > last))
            for last in range(6)
        ]
        assert (cut, gain) == (np.argmin(left), pytest.approx(left[-1] - min(left)))


@pytest.mark.parametrize("heavy", [False, True])
def test_very_uneven_class_weights_leave_a_clean_pattern_worth_its_rules(heavy):
    X = pd.DataFrame(np.random.default_rng(0).integers(0, 10, (400, 2)), columns=["a", "b"])
    y = (X["a"] > 3) | (X["b"] > 5)
    model = learner("frontier", ensemble=TEACHER, class_weight={heavy: 20, not heavy: 1}).fit(X, y)
    assert (model.predict(X) == y).all()
