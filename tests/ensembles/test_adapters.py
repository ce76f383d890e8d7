"""A neutral forest predicts as its source does: on thresholds, beside them and on gaps."""

import numpy as np
import pandas as pd
import pytest
import xgboost
from sklearn.base import clone
from sklearn.ensemble import (
    ExtraTreesClassifier,
    GradientBoostingClassifier,
    HistGradientBoostingClassifier,
    RandomForestClassifier,
)
from sklearn.tree import DecisionTreeClassifier
from xgboost import XGBClassifier

from rulefront.data.features import Features
from rulefront.ensembles.forest import Forest
from rulefront.ensembles.inputs import encode, inputs_for
from rulefront.ensembles.models import train_forest
from rulefront.errors import InputError
from tests.ensembles.probing import (
    NUMBERS,
    XGBOOST,
    adopt_forest,
    array,
    assert_adopted,
    assert_same,
    dummies,
    probes,
    table,
)

MODELS = [
    XGBClassifier(**XGBOOST, random_state=0),
    DecisionTreeClassifier(max_depth=6, random_state=0),
    RandomForestClassifier(4, max_depth=5, random_state=0),
    ExtraTreesClassifier(4, max_depth=5, random_state=0),
    GradientBoostingClassifier(n_estimators=4, random_state=0),
    HistGradientBoostingClassifier(max_iter=4, max_bins=40, random_state=0),
]
each_model = pytest.mark.parametrize("model", MODELS, ids=lambda model: type(model).__name__)
each_class_count = pytest.mark.parametrize("count", [2, 3])


@each_model
@each_class_count
@pytest.mark.parametrize("form", [dummies, array])
def test_fitted_models(model, count, form):
    gaps = not isinstance(model, GradientBoostingClassifier)
    X, classes, y = table(count, 0.1 * gaps)
    X = X[NUMBERS] if form is array else X
    assert_adopted(clone(model).fit(form(X), y), X, classes, form, gaps)


@each_model
@pytest.mark.parametrize(("categories", "count"), [("whole", 2), ("whole", 3), ("one_hot", 3)])
def test_our_own_encodings(model, categories, count):
    gaps = not isinstance(model, GradientBoostingClassifier)
    X, _, y = table(count, 0.1 * gaps)
    features, weights = Features.of(X), 1 + y / 2
    forest = train_forest(model, features, y, weights, categories, seed=0)
    inputs = inputs_for(features, y, weights, categories)
    fitted = clone(model).fit(encode(inputs, features, float), y, sample_weight=weights)
    assert_same(forest, lambda rows: fitted.predict_proba(encode(inputs, Features.of(rows), float)), X, gaps)


@each_class_count
@pytest.mark.parametrize(
    "params",
    [
        {},
        {"max_cat_to_onehot": 10},
        {"booster": "dart", "rate_drop": 0.5},
        {"num_parallel_tree": 3, "subsample": 0.7},
        {"base_score": 0.2},
    ],
    ids=str,
)
def test_xgboost_with_native_categories(count, params):
    X, classes, y = table(count)
    forest = assert_adopted(XGBClassifier(**XGBOOST, **params, enable_categorical=True).fit(X, y), X, classes)
    assert "colour" in forest.columns
    assert set(forest.tree_round) == set(range(6))


def test_xgboost_with_pruned_nodes():
    X, classes, y = table()
    assert_adopted(XGBClassifier(**XGBOOST, tree_method="exact", gamma=3).fit(dummies(X), y), X, classes, dummies)


def test_xgboost_with_a_tree_for_each_of_two_classes():
    X, classes, y = table()
    booster = xgboost.train({"objective": "multi:softprob", "num_class": 2}, xgboost.DMatrix(dummies(X), y), 3)
    assert_same(
        adopt_forest(booster, Features.of(X), classes), lambda rows: booster.predict(xgboost.DMatrix(dummies(rows))), X
    )


@each_class_count
def test_after_early_stopping_a_classifier_ends_at_the_best_round_and_a_booster_does_not(count):
    X, classes, y = table(count)
    model = XGBClassifier(learning_rate=0.8, early_stopping_rounds=3, n_jobs=1)
    model.fit(dummies(X[:200]), y[:200], eval_set=[(dummies(X[200:]), y[200:])], verbose=False)
    booster = model.get_booster()
    assert assert_adopted(model, X, classes, dummies).tree_round.max() + 1 < booster.num_boosted_rounds()
    forest = adopt_forest(booster, Features.of(X), classes)
    assert_same(forest, lambda rows: booster.predict(xgboost.DMatrix(dummies(rows))), X)


@pytest.mark.parametrize("objective", ["binary:logitraw", "binary:hinge"])
def test_xgboost_without_probabilities_gives_the_same_classes(objective):
    X, classes, y = table()
    model = XGBClassifier(**XGBOOST, objective=objective).fit(dummies(X), y)
    forest = adopt_forest(model, Features.of(X), classes)
    rows = probes(forest, X)
    assert (forest.predict(Features.of(rows)) == model.predict(dummies(rows))).all()


@each_class_count
def test_histogram_boosting_with_native_categories(count):
    X, classes, y = table(count)
    model = HistGradientBoostingClassifier(max_iter=5, min_samples_leaf=5).fit(X, y)
    X["colour"] = X["colour"].cat.rename_categories({"blue": "unseen"})
    assert "colour" in assert_adopted(model, X, classes).columns


def test_a_forest_survives_json():
    X, classes, y = table(3)
    model = XGBClassifier(**XGBOOST, enable_categorical=True).fit(X, y)
    assert_same(Forest.from_json(adopt_forest(model, Features.of(X), classes).to_json()), model.predict_proba, X)


@pytest.mark.parametrize(
    ("model", "target", "reason"),
    [
        (xgboost.XGBRegressor(n_estimators=1), lambda y: y, "XGBRegressor cannot be read"),
        (XGBClassifier(n_estimators=1), lambda y: np.eye(3)[y], "several targets"),
        (DecisionTreeClassifier(), lambda y: np.eye(3)[y], "several targets"),
    ],
)
def test_refusals(model, target, reason):
    X, classes, y = table(3, gaps=0)
    with pytest.raises(InputError, match=reason):
        adopt_forest(model.fit(X[NUMBERS], target(y)), Features.of(X), classes)


def test_non_ascii_categories_are_read_rightly_or_refused():
    X = pd.DataFrame({"town": pd.Categorical(["Århus", "Köln", "Paris", "Zürich"] * 20)})
    y = np.array([0, 1, 0, 1] * 20)
    model = XGBClassifier(**XGBOOST, enable_categorical=True).fit(X, y)
    try:
        assert (adopt_forest(model, Features.of(X), (0, 1)).predict(Features.of(X)) == y).all()
    except InputError as error:
        assert "non-ASCII" in str(error)
