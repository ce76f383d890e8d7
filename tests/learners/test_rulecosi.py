from copy import copy
from functools import cache

import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import GradientBoostingClassifier, RandomForestClassifier
from sklearn.metrics import balanced_accuracy_score
from xgboost import XGBClassifier

from benchmarks.reference import ORACLE_TABLES, reference_runs, reference_split, xgb_50x3
from rulefront import evaluate
from rulefront.data.features import Features
from rulefront.data.labels import encode_labels
from rulefront.ensembles.models import train_forest
from rulefront.learners.rulecosi import RuleCosiClassifier, leaves
from rulefront.learners.training import Training
from tests.learners.rulecosi_twin import plain_rulecosi
from tests.tables import mixed_table

BASES = {"xgb_50x3": xgb_50x3, "gbm_5x3": lambda: GradientBoostingClassifier(n_estimators=5, random_state=0)}
SMALL_ENSEMBLES = [XGBClassifier(n_estimators=6, max_depth=3, n_jobs=1), RandomForestClassifier(6, max_depth=4)]


def training_with(ensemble, classes=2, weighted=False):
    X, labels = mixed_table(seed=classes, rows=200, classes=classes, noise=0.4)
    names, y = encode_labels(labels)
    # Weights that floats hold exactly, so that the twin sees the same ties.
    weights = np.array([0.5, 1.25, 2])[y] if weighted else np.ones(len(y))
    training = Training(Features.of(X), y, names, weights=weights)
    training.as_published = True
    training.attach(train_forest(ensemble, training.features, y, training.weights, "whole", seed=0))
    return training


@cache
def reference_setup(table, base):
    X, y, X_test, y_test = reference_split(table)
    return BASES[base]().fit(X.to_numpy(), y), X, y, X_test, y_test


@pytest.mark.parametrize("ensemble", SMALL_ENSEMBLES, ids=["boosting", "bagging"])
@pytest.mark.parametrize(("classes", "weighted"), [(2, False), (2, True), (3, False), (3, True)])
@pytest.mark.parametrize("settings", [(0.5, 0, 0.25), (0.2, 0.03, 0.5), (0.7, 0.015, 0.1)])
def test_kernels_agree_with_the_plain_twin(ensemble, classes, weighted, settings):
    training = training_with(ensemble, classes, weighted)
    params = dict(zip(("min_confidence", "min_coverage", "significance"), settings, strict=True))
    expected = plain_rulecosi(training, leaves.prepare(training).conditions, **params)
    assert len(expected) > 2
    assert RuleCosiClassifier(**params).learn(training).rules == expected


@pytest.mark.parametrize(
    ("base", "params"), [("xgb_50x3", {"min_coverage": 0}), ("xgb_50x3", {}), ("gbm_5x3", {"min_coverage": 0})]
)
def test_as_accurate_as_the_reference(shared, base, params):
    runs, gaps, sizes = reference_runs("rulecosi", base), [], []
    for table in ORACLE_TABLES:
        ensemble, X, y, X_test, y_test = reference_setup(table, base)
        model = RuleCosiClassifier(ensemble=ensemble, class_weight=None, simplify=False, **params).fit(X, y)
        gaps.append(balanced_accuracy_score(y_test, model.predict(X_test)) - runs[table]["balanced_accuracy"])
        sizes.append(len(model.ruleset_) / runs[table]["rules"])
    assert abs(np.mean(gaps)) < 0.03
    if not params:
        assert np.mean(sizes) < 0.5
    elif base == "xgb_50x3":
        assert np.abs(gaps).max() < 0.07
        assert 0.85 <= min(sizes) <= max(sizes) <= 1.65


@pytest.mark.parametrize("table", ORACLE_TABLES)
def test_reproduces_the_reference_on_leaves_read_before_shrinkage(shared, table):
    ensemble, X, y, X_test, y_test = reference_setup(table, "gbm_5x3")
    unshrunk = copy(ensemble).set_params(learning_rate=1)
    model = RuleCosiClassifier(ensemble=unshrunk, min_coverage=0, class_weight=None, simplify=False).fit(X, y)
    run = reference_runs("rulecosi", "gbm_5x3")[table]
    assert len(model.ruleset_) == run["rules"]
    assert balanced_accuracy_score(y_test, model.predict(X_test)) == pytest.approx(run["balanced_accuracy"], abs=1e-4)


@pytest.mark.parametrize(("min_coverage", "rules"), [(0.28, 2), (0.29, 1)])
def test_coverage_must_be_exceeded(min_coverage, rules):
    X = pd.DataFrame({"x": [0] * 29 + [1] * 71})
    y = [0] * 29 + [0] * 21 + [1] * 50
    model = RuleCosiClassifier(min_confidence=0.9, min_coverage=min_coverage, class_weight=None, simplify=False)
    assert len(model.fit(X, y).ruleset_) == rules


def test_a_first_tree_without_acceptable_rules_is_passed_over():
    X = pd.DataFrame({"noise": np.arange(200) % 2, "signal": np.arange(200) // 100})
    ensemble = RandomForestClassifier(2, max_depth=1, max_features=None, random_state=0).fit(X, X["noise"])
    ensemble.estimators_[1].fit(X.to_numpy(), X["signal"])
    model = RuleCosiClassifier(ensemble=ensemble, min_confidence=0.9).fit(X, X["signal"])
    assert model.score(X, X["signal"]) == 1


def test_patience_stops_early():
    X, y = mixed_table(rows=600, classes=3, noise=0.5)
    full, hasty, patient = (
        evaluate(RuleCosiClassifier(class_weight=None, patience=patience).fit(X, y).ruleset_, X, y)
        for patience in (None, 0, 1)
    )
    assert hasty.f1 < full.f1
    assert patient == full


def test_the_list_score_decides_which_list_is_kept():
    random = np.random.default_rng(0)
    X = pd.DataFrame(random.random((600, 4)))
    y = random.random(600) < X[0] * X[1]
    plain, balanced = (
        evaluate(RuleCosiClassifier(class_weight=None, list_score=score).fit(X, y).ruleset_, X, y)
        for score in ("accuracy", "balanced_accuracy")
    )
    assert plain.accuracy > balanced.accuracy
    assert balanced.balanced_accuracy > plain.balanced_accuracy


def test_classes_without_a_rule_are_reported():
    X, y = mixed_table()
    assert RuleCosiClassifier().fit(X, y).notes_ == ()
    y[:2] = "rare"
    assert RuleCosiClassifier(min_coverage=0.1, class_weight=None).fit(X, y).notes_ == ('No rule predicts "rare".',)


def test_a_large_table_is_sampled_and_says_so(monkeypatch):
    monkeypatch.setattr(leaves, "MOST_ROWS", 500)
    X, y = mixed_table(rows=2000, gaps=0)
    model = RuleCosiClassifier().fit(X, y)
    assert model.notes_ == ("Rules were chosen on a sample of 501 of the 2,000 rows.",)
    assert model.score(X, y) > 0.9


def test_trials_do_not_disturb_what_they_share():
    used, fresh = training_with(SMALL_ENSEMBLES[0]), training_with(SMALL_ENSEMBLES[0])
    RuleCosiClassifier(min_coverage=0.2, significance=0.01).learn(used)
    assert RuleCosiClassifier().learn(used) == RuleCosiClassifier().learn(fresh)
