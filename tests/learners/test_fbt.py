"""FBT's stages against their plain twins, and the whole against the reference measurements."""

from functools import cache

import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import RandomForestClassifier
from sklearn.metrics import balanced_accuracy_score
from xgboost import XGBClassifier

from benchmarks.reference import reference_split, xgb_50x3
from rulefront.data.features import Features
from rulefront.ensembles.models import train_forest
from rulefront.learners.fbt import FbtClassifier, classifier
from rulefront.learners.fbt.boxes import joined, likely_boxes, row_boxes, without_repeats
from rulefront.learners.fbt.grid import WORDS, Mesh
from rulefront.learners.fbt.selection import _loss, _loss_bounds, select_rounds
from rulefront.learners.fbt.tree import COARSE_UNIT, BoxTree
from rulefront.learners.training import Training
from rulefront.learners.weights import whole_weights
from tests.learners.fbt_twin import PlainFbt, leaves_of, pooled_loss, selected_rounds
from tests.tables import mixed_table

ENSEMBLES = {
    "boosting": XGBClassifier(n_estimators=8, max_depth=3, n_jobs=1),
    "bagging": RandomForestClassifier(8, max_depth=6),
}
CASES = [
    ("boosting", 2, None),
    ("boosting", 3, "balanced"),
    ("bagging", 2, "balanced"),
    ("bagging", 4, None, "one_hot"),
]


def prepared(kind, classes, class_weight, categories="whole"):
    X, labels = mixed_table(rows=160, classes=classes, noise=0.3)
    X["branch"] = np.random.default_rng(0).integers(0, 60, len(X)).astype(str)
    names, y = np.unique(labels, return_inverse=True)
    training = Training(Features.of(X), y, tuple(names), class_weight=class_weight)
    training.attach(train_forest(ENSEMBLES[kind], training.features, y, training.weights, categories, 1))
    return training


@cache
def stages(*case):
    training = prepared(*case)
    forest = training.forest
    trees = np.flatnonzero(forest.tree_round != 2)
    grid = Mesh.of(forest, training.features, np.arange(len(training)))
    return training, grid, trees, PlainFbt(forest, training.features, trees)


@pytest.mark.parametrize("case", CASES)
def test_rows_reach_the_forests_leaves(case):
    training, grid, _, _ = stages(*case)
    expected = leaves_of(training.forest, training.features)
    assert np.array_equal([grid.leaves(tree, np.arange(len(training))) for tree in range(len(expected))], expected)


@pytest.mark.parametrize("case", CASES)
@pytest.mark.parametrize("min_size", [0, 4])
def test_selection_matches_its_twin(case, min_size):
    training, grid, _, _ = stages(*case)
    y, weights = training.y, whole_weights(training.weights, COARSE_UNIT)
    expected = selected_rounds(training.forest, training.features, y, weights, min_size)
    assert select_rounds(grid, np.arange(len(y)), y, weights, min_size) == expected


@pytest.mark.parametrize("count_ties", [False, True])
def test_histograms_bound_the_loss_from_below(count_ties):
    random = np.random.default_rng(0)
    current, terms = random.integers(0, 9, (3, 50)) / 4, random.integers(0, 9, (6, 3, 50)) / 4
    weights = random.integers(1, 5, 50)
    losses = np.array([pooled_loss(scores[0], scores[1:], weights) for scores in current + terms])
    assert [_loss(scores, weights) for scores in current + terms] == list(losses)
    coarse = _loss_bounds(current, terms, np.arange(6), False, weights, 1.0, 3.0, 4, count_ties)
    fine = _loss_bounds(current, terms, np.arange(6), False, weights, 0.0, 4.0, 100, count_ties)
    assert ((coarse > 0) & (coarse < fine) & (fine <= losses)).all()
    assert np.array_equal(fine, losses) == count_ties


@pytest.mark.parametrize("case", CASES)
@pytest.mark.parametrize("budget", [1, 40])
def test_likely_boxes_match_their_twin(case, budget):
    _, grid, trees, plain = stages(*case)
    expected = [box.score for box in plain.likely_boxes(budget)]
    np.testing.assert_allclose(likely_boxes(grid, trees, budget).scores, expected)


def test_the_cases_have_value_sets_of_several_words():
    assert max(stages(*case)[1].splits[:, WORDS].max() for case in CASES) > 1


@pytest.mark.parametrize("case", CASES)
@pytest.mark.parametrize("per_row", [False, True])
def test_every_split_is_the_twins_best(case, per_row):
    training, grid, trees, plain = stages(*case)
    of_rows = row_boxes(grid, trees, training.weights)
    tree = BoxTree(grid, trees, joined(likely_boxes(grid, trees, 20), of_rows if per_row else without_repeats(of_rows)))
    assert len(tree.rules(3)) > 2
    pending = [(tree._root, plain.likely_boxes(20) + plain.row_boxes(training.weights, per_row))]
    while pending:
        node, boxes = pending.pop()
        assert node.label == plain.label(boxes)
        if node.children:
            sides = plain.sides(boxes, training.forest.tests[node.children[0].path[-1][0]])
            assert plain.cost(*sides) == pytest.approx(plain.least_cost(boxes))
            pending += zip(node.children, sides, strict=True)
        elif len(node.path) < 3:
            assert plain.least_cost(boxes) is None


def test_tied_splits_go_to_the_earlier_column_and_one_class_subtrees_merge():
    x = np.arange(200.0)
    X = pd.DataFrame({"first": x, "copy": x})
    forest = RandomForestClassifier(20, max_features=1, bootstrap=False, random_state=0)
    model = FbtClassifier(ensemble=forest, select_trees=False, box_budget=0, simplify=False).fit(X, x >= 100)
    assert model.ruleset_.columns == ("first",)
    tree = FbtClassifier(max_depth=6, simplify=False).fit(*mixed_table(noise=0.3)).ruleset_
    leaves = [(rule.premises[:-1], rule.label) for rule in tree.rules]
    assert len(set(leaves)) == len(leaves)


def test_shared_work_changes_no_result():
    training = prepared("boosting", 3, "balanced")
    trials = [
        {"max_depth": 6},
        {"max_depth": 2},
        {"min_forest_size": 1},
        {"box_budget": 0},
        {"box_budget": 0, "box_per_row": True},
        {"select_trees": False, "max_depth": 3},
        {"max_depth": 8},
    ]
    for params in trials:
        model = FbtClassifier(**params)
        assert model.learn(training) == model.learn(prepared("boosting", 3, "balanced"))


def test_a_stump_finds_a_rare_class():
    random = np.random.default_rng(0)
    X = pd.DataFrame(random.normal(size=(2000, 4)))
    y = X[0] + random.normal(size=2000) > 2.3
    model = FbtClassifier(max_depth=1, box_budget=0).fit(X, y)
    assert balanced_accuracy_score(y, model.predict(X)) > 0.75


def test_samples_are_declared(monkeypatch):
    X, y = mixed_table(rows=1500)
    assert "sample" not in " ".join(FbtClassifier().fit(X, y).notes_)
    monkeypatch.setattr(classifier, "_MOST_ROWS", 1200)
    monkeypatch.setattr(classifier, "_MOST_SELECTION_SCORES", 1)
    model = FbtClassifier().fit(X, y)
    assert "1,200 of the 1,500 rows" in model.notes_[0]
    assert "sample of 1,000 rows" in model.notes_[1]
    assert model.score(X, y) > 0.85


def test_agrees_with_the_reference_measurements(shared):
    expected = {
        "heart": 0.80,
        "german": 0.58,
        "tic-tac-toe": 0.60,
        "banknote": 0.83,
        "bank-marketing": 0.50,
        "spambase": 0.80,
    }
    scores = []
    for name in expected:
        X, y, X_test, y_test = reference_split(name)
        X, X_test = X.to_numpy(dtype=float), X_test.to_numpy(dtype=float)
        model = FbtClassifier(ensemble=xgb_50x3().fit(X, y), class_weight=None, simplify=False).fit(X, y)
        scores.append(balanced_accuracy_score(y_test, model.predict(X_test)))
        assert 6 <= len(model.ruleset_) <= 12
    assert scores == pytest.approx(list(expected.values()), abs=0.05)
    assert np.mean(scores) == pytest.approx(np.mean(list(expected.values())), abs=0.03)
