"""Rows that try a forest where it could differ from its source, and the forms in which models see a table."""

import numpy as np
import pandas as pd

from rulefront.data.features import Features
from rulefront.data.labels import encode_labels
from rulefront.ensembles.adopting import adopt
from rulefront.rules.conditions import Threshold
from tests.tables import mixed_table

NUMBERS = ["age", "net income", "noise"]
CATBOOST = {"iterations": 6, "depth": 4, "verbose": 0, "thread_count": 1, "allow_writing_files": False}
LIGHTGBM = {"n_estimators": 6, "min_child_samples": 5, "min_data_per_group": 5, "verbose": -1, "n_jobs": 1}
XGBOOST = {"n_estimators": 6, "max_depth": 4, "n_jobs": 1}


def table(classes=2, gaps=0.1):
    """Rows, sorted labels and class positions. The categories are in no sorted order."""
    X, y = mixed_table(classes=classes, gaps=gaps, noise=0.2)
    X["colour"] = pd.Categorical(X["colour"].replace("<5", "pale"), ["red", "pale", "green", "dark grey", "blue"])
    return X, *encode_labels(y)


def dummies(X):
    return pd.get_dummies(X, dummy_na=True)


def array(X):
    return X[NUMBERS].to_numpy()


def probes(forest, X, gaps=True):
    """The rows; copies of some at and around each threshold, in both precisions; and copies with each column blank."""
    random = np.random.default_rng(0)
    cuts = {}
    for test in forest.tests:
        if isinstance(test, Threshold):
            near = np.float32(test.value)
            cuts.setdefault(test.column, []).extend(
                float(np.nextafter(value, towards, dtype=type(value)))
                for value in (np.float64(test.value), near)
                for towards in (-np.inf, value, np.inf)
            )
    parts = [X]
    for column, values in cuts.items():
        parts.append(X.iloc[random.integers(len(X), size=4 * len(values))].assign(**{column: np.repeat(values, 4)}))
    for column in X.columns if gaps else ():
        if X[column].dtype != bool:
            parts.append(X[:60].assign(**{column: X[column][:60].mask(np.ones(60, bool))}))
    return pd.concat(parts, ignore_index=True)


def assert_same(forest, predict_proba, X, gaps=True):
    assert forest.tests
    if forest.kind == "boosting" and forest.classes == 2:
        assert (forest.tree_class == 1).all() and not forest.value[:, 0].any() and not forest.base[0]
    rows = probes(forest, X, gaps)
    expected = predict_proba(rows)
    expected = np.column_stack([1 - expected, expected]) if expected.ndim == 1 else expected
    np.testing.assert_allclose(forest.predict_proba(Features.of(rows)), expected, atol=2e-6, rtol=0)


def adopt_forest(model, features, classes):
    adopted = adopt(model, features, classes)
    assert adopted.answers is None, adopted.notes
    return adopted.forest


def assert_adopted(model, X, classes, form=lambda X: X, gaps=True):
    forest = adopt_forest(model, Features.of(X), classes)
    assert_same(forest, lambda rows: model.predict_proba(form(rows)), X, gaps)
    return forest
