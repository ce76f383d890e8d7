"""C4.5, and J48graft wherever the same test serves both."""

import json

import numpy as np
import pandas as pd
import pytest

from benchmarks.reference import load_table
from rulefront import evaluate, learner
from rulefront.data.features import Features
from rulefront.data.labels import encode_labels
from rulefront.learners.c45 import growing
from rulefront.learners.c45.thresholds import ValueOrder
from rulefront.learners.training import Training
from rulefront.rules.conditions import OneOf, Threshold
from tests.learners.c45_twin import Twin
from tests.tables import mixed_table

both = pytest.mark.parametrize("method", ["c45", "j48graft"])


def training_of(X, y, **options):
    classes, positions = encode_labels(y)
    return Training(Features.of(X), positions, classes, **options)


def step_of(condition, features):
    """A condition in the twin's terms."""
    position = features.positions[condition.column]
    if isinstance(condition, Threshold):
        return position, pytest.approx(condition.value, abs=2e-6), int(condition.op == ">")
    code = features.columns[position].code(*condition.values)
    return position, None, ~code if condition.negated else code


@pytest.mark.parametrize(("method", "name"), [("c45", "J48"), ("j48graft", "J48graft")])
def test_matches_weka_in_size_and_in_prediction_on_rows_without_gaps(shared, method, name):
    cases = [case for case in json.loads((shared / "oracles" / "weka.json").read_text()) if case["learner"] == name]
    tables = {table: load_table(table) for table in {case["dataset"] for case in cases}}
    assert len(cases) == 45
    for case in cases:
        X, y = tables[case["dataset"]]
        test = np.arange(len(X)) % 5 == 4
        params = {"confidence": case["confidence"], "min_leaf": case["min_leaf"]}
        model = learner(method, class_weight=None, simplify=False, **params).fit(X[~test], y[~test])
        expected = np.array([case["classes"][int(digit, 36)] for digit in case["predictions"]])
        differing = (model.predict(X[test]) != expected) & X[test].notna().all(axis=1)
        assert (len(model.ruleset_), differing.sum()) == (case["size"], 0), (case["dataset"], params)


@both
@pytest.mark.parametrize("class_weight", [None, "balanced"])
@pytest.mark.parametrize("seed", range(4))
def test_kernels_agree_with_the_plain_twin(method, class_weight, seed):
    X, y = mixed_table(seed, rows=160, classes=2 + seed % 3, gaps=0.15 * (seed % 2), noise=0.25)
    X = X.assign(noise=X["noise"].round(1), **{"net income": X["net income"].round(-3)})
    training = training_of(X, y, class_weight=class_weight)
    min_leaf, confidence = [(2, 0.25), (1, 0.5), (3, 0.4), (2, 0.1)][seed]
    draft = learner(method, min_leaf=min_leaf, confidence=confidence).learn(training)
    found = [([step_of(condition, training.features) for condition in path], label) for path, label in draft.rules]
    assert len(found) > 4
    assert found == Twin(training, min_leaf, confidence).rules(grafted=method == "j48graft")


@both
def test_trials_that_share_their_work_give_what_they_would_alone(method):
    X, y = mixed_table(noise=0.4)
    training = training_of(X, y)
    for min_leaf, confidence in [(2, 0.01), (2, 0.5), (8, 0.5), (2, 0.1)]:
        model = learner(method, min_leaf=min_leaf, confidence=confidence)
        assert model.learn(training) == model.learn(training_of(X, y))


def test_a_gap_follows_the_heaviest_branch():
    X = pd.DataFrame({"kind": ["a"] * 10 + ["b"] * 30 + ["c"] * 10 + [None] * 3})
    rules = learner("c45", simplify=False).fit(X, X["kind"] == "b").ruleset_.rules
    assert [rule.premises for rule in rules] == [(OneOf("kind", frozenset(v), or_missing=v == "b"),) for v in "abc"]


def test_a_least_share_holds_in_large_nodes_where_min_leaf_does_not():
    X = pd.DataFrame({"x": np.arange(5000.0)})
    y = X["x"] < 30
    by_rows, by_share = (learner("c45", **limit).fit(X, y) for limit in ({"min_leaf": 100}, {"min_leaf_share": 0.02}))
    assert evaluate(by_rows.ruleset_, X, y).rows_decided == [30, 4970]
    assert evaluate(by_share.ruleset_, X, y).rows_decided == [100, 4900]


def test_an_identifier_with_many_values_is_not_split_on():
    X, y = mixed_table(rows=3000)
    X["code"] = [f"c{row // 2}" for row in range(len(X))]
    assert "code" not in learner("c45").fit(X, y).ruleset_.columns


def test_depth_is_limited(monkeypatch):
    monkeypatch.setattr(growing, "MAX_DEPTH", 2)
    assert max(learner("c45", simplify=False).fit(*mixed_table(classes=4)).ruleset_.costs) == 2


@pytest.mark.parametrize("low", [1e17, 1e308])
def test_neighbouring_floats_are_told_apart(low):
    X = pd.DataFrame({"x": [np.nextafter(low, 0), low, np.nextafter(low, np.inf)] * 20})
    assert learner("c45").fit(X, [0, 1, 2] * 20).score(X, [0, 1, 2] * 20) == 1


def test_thresholds_follow_the_tolerant_scan_and_are_shown_exactly():
    cells = np.random.default_rng(0).integers(0, 1000, 300) * 3.1e-7
    scale = ValueOrder(cells, cells.argsort())
    for middle in cells[:50] + 1e-7:
        threshold = -np.inf
        for value in cells:
            if value - middle < 1e-6 < value - threshold:
                threshold = value
        assert scale.threshold_below(middle) == threshold
        assert list(cells <= scale.exact(threshold)) == list(cells - threshold < 1e-6)


@pytest.mark.parametrize("seed", range(4))
def test_skipping_columns_that_earlier_trees_found_barren_changes_no_tree(seed):
    random = np.random.default_rng(seed)
    cells = random.normal(size=(1500, 14))
    # Signals from strong to faint, some in a tail alone, so that columns lie on both sides of making an offer.
    lean = cells[:, :8] @ np.geomspace(1, 0.1, 8) + 2 * (cells[:, 8] > 1.7) + random.normal(size=1500)
    X = pd.DataFrame(cells.round(1 + seed % 3)).add_prefix("x").mask(random.random(cells.shape) < 0.05 * (seed % 2))
    y = np.digitize(lean, [0, 1.5][: 1 + seed // 2])
    shared, *alone = (Training(Features.of(X), y, tuple(range(y.max() + 1))) for _ in range(13))
    for share, own in zip(np.exp(random.uniform(np.log(0.017), np.log(0.4), 12)), alone, strict=True):
        trial = learner("c45", min_leaf_share=share, confidence=0.5, simplify=False)
        assert trial.fit_prepared(shared).ruleset == trial.fit_prepared(own).ruleset
