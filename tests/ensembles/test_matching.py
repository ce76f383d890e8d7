import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier
from xgboost import XGBClassifier

from rulefront.data.features import Features
from rulefront.errors import InputError
from rulefront.rules.conditions import Threshold
from tests.ensembles.probing import NUMBERS, XGBOOST, adopt_forest, array, assert_adopted, dummies, table


def assert_same_on(X, model, seen, classes=(0, 1)):
    features = Features.of(X)
    forest = adopt_forest(model, features, classes)
    np.testing.assert_allclose(forest.predict_proba(features), model.predict_proba(seen), atol=2e-6)
    return forest


def graded():
    random = np.random.default_rng(0)
    grade = pd.Series(random.choice([1, 2, 5, 10, np.nan], 200), name="grade")
    return grade.to_frame(), (grade.isin([2, 10]) | grade.isna()).astype(int)


def test_columns_may_be_in_any_order_among_others():
    X, classes, y = table()
    model = XGBClassifier(**XGBOOST).fit(dummies(X), y)
    assert_same_on(X.iloc[:, ::-1].assign(extra=1.0), model, dummies(X), classes)


def test_a_one_hot_value_may_be_absent_from_the_table():
    X, classes, y = table()
    model = XGBClassifier(**XGBOOST).fit(dummies(X), y)
    rest = X[X["colour"] != "red"]
    assert_same_on(rest, model, dummies(rest), classes)


@pytest.mark.parametrize("held_as", [float, "category"])
@pytest.mark.parametrize(
    "form",
    [
        lambda X: X,
        lambda X: (
            X.fillna(-1)
            .astype(int)
            .astype(pd.CategoricalDtype([10, 5, 2, 1, -1]))
            .apply(lambda c: c.cat.remove_categories(-1))
        ),
        lambda X: dummies(X.astype("category")),
    ],
    ids=["numbers", "categories", "one-hot"],
)
def test_number_codes_work_however_table_and_model_hold_them(held_as, form):
    X, y = graded()
    seen = form(X)
    model = XGBClassifier(**XGBOOST, enable_categorical=True).fit(seen, y)
    forest = assert_same_on(X.astype(held_as), model, seen)
    assert held_as is float or not any(isinstance(test, Threshold) for test in forest.tests)


def test_gaps_in_a_boolean_column_follow_the_model():
    flag = pd.Series([True, False, None] * 30, dtype="boolean", name="flag").to_frame()
    model = XGBClassifier(**XGBOOST).fit(flag.astype(float), [1, 0, 1] * 30)
    assert_same_on(flag, model, flag.astype(float))


@pytest.mark.parametrize("count", [2, 3])
@pytest.mark.parametrize("model", [RandomForestClassifier(3), HistGradientBoostingClassifier(max_iter=3)])
def test_classes_are_matched_by_label(model, count):
    X, _, y = table(count)
    model.fit(X[NUMBERS], np.array([2, 10, 30])[y] if count == 2 else np.array([2, 3, 10])[y])
    classes = sorted(map(str, model.classes_))
    forest = adopt_forest(model, Features.of(X), classes)
    order = [list(model.classes_).index(int(label)) for label in classes]
    assert order != sorted(order)
    np.testing.assert_allclose(forest.predict_proba(Features.of(X)), model.predict_proba(X[NUMBERS])[:, order])
    for tree, label in enumerate(forest.tree_class if forest.kind == "boosting" else ()):
        assert not any(np.delete(forest.value[leaf], label).any() for leaf, _ in forest.paths(tree))


def test_numbered_classes_stand_for_the_sorted_labels():
    X, _, y = table()
    assert_adopted(XGBClassifier(**XGBOOST).fit(dummies(X), y), X, (1, 2), dummies)


@pytest.mark.parametrize(
    ("form", "change", "classes", "reason"),
    [
        (dummies, lambda X: X.drop(columns="age"), ("high", "low"), '"age" are neither'),
        (dummies, lambda X: X.assign(region="west"), ("high", "low"), '"region_east", .* are neither'),
        (dummies, lambda X: X.assign(age="old"), ("high", "low"), 'takes "age" as numbers'),
        (array, lambda X: X, ("high", "low"), "3 unnamed inputs, but the table has 6"),
        (lambda X: X[NUMBERS], array, ("high", "low"), "are neither"),
        (lambda X: X, lambda X: X.assign(region="west"), ("high", "low"), 'categories of "region"'),
        (dummies, lambda X: X, ("a", "b", "c"), "2 classes, but the target has 3"),
        (dummies, lambda X: X, ("bad", "good"), 'predicts "high", "low"'),
    ],
)
def test_a_model_that_does_not_fit_is_refused(form, change, classes, reason):
    X, labels, y = table()
    model = HistGradientBoostingClassifier(max_iter=1).fit(form(X), np.array(labels)[y])
    with pytest.raises(InputError, match=reason):
        adopt_forest(model, Features.of(change(X)), classes)
