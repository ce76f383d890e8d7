import json

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone

import rulefront
from rulefront.data.features import Features
from rulefront.ensembles.city_hash import city_hash
from rulefront.ensembles.inputs import encode, inputs_for
from rulefront.ensembles.model_files import read_model_file
from rulefront.ensembles.models import library_of, train_forest
from rulefront.errors import InputError
from rulefront.rules.conditions import Threshold
from tests.ensembles.probing import CATBOOST, NUMBERS, adopt_forest, array, assert_adopted, assert_same, dummies, table

catboost = pytest.importorskip("catboost")
NATIVE = {"cat_features": ["colour", "region", "owner"], "one_hot_max_size": 255}


def classifier(**params):
    return catboost.CatBoostClassifier(**CATBOOST | params)


def worded(X):
    return X.assign(**{name: X[name].astype(object).fillna("nan") for name in ("colour", "region")})


def saved(model, folder, **options):
    model.save_model(str(folder / "model"), **{"format": "json"} | options)
    return (folder / "model").read_bytes()


@pytest.mark.parametrize("count", [2, 3])
@pytest.mark.parametrize(
    ("form", "params"),
    [
        (worded, NATIVE),
        (worded, NATIVE | {"grow_policy": "Depthwise"}),
        (dummies, {"nan_mode": "Max"}),
        (dummies, {"grow_policy": "Lossguide"}),
        (array, {"depth": 6}),
    ],
)
def test_forms(count, form, params, tmp_path):
    X, classes, y = table(count)
    X = X[NUMBERS] if form is array else X
    model = classifier(**params).fit(form(X), np.array(classes)[y])
    forest = assert_adopted(model, X, classes, form)
    from_file, library = read_model_file(saved(model, tmp_path), Features.of(X), classes)
    assert library == library_of(model) == "catboost"
    assert from_file.to_json() == forest.to_json()


def test_scale_bias_and_the_order_of_class_names():
    X, classes, y = table(3)
    model = classifier(class_names=["mid", "high", "low"]).fit(X[NUMBERS], np.array(classes)[y])
    model.set_scale_and_bias(0.5, [0.1, -0.3, 0.2])
    forest = adopt_forest(model, Features.of(X), classes)
    assert_same(forest, lambda rows: model.predict_proba(rows[NUMBERS])[:, [1, 2, 0]], X)


def test_a_probability_threshold_decides_the_class():
    X, classes, y = table()
    model = classifier().fit(dummies(X), y)
    model.set_probability_threshold(0.7)
    assert (adopt_forest(model, Features.of(X), classes).predict(Features.of(X)) == model.predict(dummies(X))).all()


def test_integer_categories_in_a_numeric_column():
    X = pd.DataFrame({"grade": [1, 2, 5, 10] * 20})
    model = classifier(cat_features=["grade"], one_hot_max_size=255).fit(X, [0, 1, 0, 1] * 20)
    assert_adopted(model, X, (0, 1), gaps=False)


def test_no_path_contradicts_itself():
    X, classes, y = table(gaps=0)
    forest = adopt_forest(classifier(depth=6).fit(X[["age"]], y), Features.of(X), classes)
    for tree in range(len(forest.roots)):
        for _, path in forest.paths(tree):
            assert all(isinstance(test, Threshold) for test in path)
            above = max((test.value for test in path if test.op == ">"), default=-np.inf)
            assert all(above < test.value for test in path if test.op == "<=")


def test_the_hash_is_catboosts_at_every_length(tmp_path):
    words = ["Zürich-Ω" * 40, *(("abcdefghijklmnopqrstuvw" * 9)[:size] for size in range(200))]
    rows = catboost.Pool([[word] for word in words], np.arange(len(words)) % 2, cat_features=[0])
    content = saved(classifier(iterations=1, one_hot_max_size=255).fit(rows), tmp_path, pool=rows)
    hashes = {entry["value"]: entry["hash"] for entry in json.loads(content)["features_info"]["cat_features_hash"]}
    assert hashes == {word: city_hash(word.encode()) % 2**32 for word in words}


def test_an_unfitted_model_trains_on_our_encodings_and_leaves_no_trace(tmp_path, monkeypatch, capfd):
    monkeypatch.chdir(tmp_path)
    X, _, y = table(3)
    features, weights = Features.of(X), 1 + y / 2
    model = catboost.CatBoostClassifier(iterations=6, depth=4, thread_count=1, cat_features=["colour"])
    forest = train_forest(model, features, y, weights, "whole", 7)
    assert capfd.readouterr() == ("", "") and not list(tmp_path.iterdir()) and not model.is_fitted()
    inputs = inputs_for(features, y, weights, "whole")
    twin = classifier(random_seed=7).fit(encode(inputs, features), y, sample_weight=weights)
    assert_same(forest, lambda rows: twin.predict_proba(encode(inputs, Features.of(rows))), X)


def test_a_learner_explains_each_kind():
    X, _, y = table()
    raw = catboost.CatBoost(CATBOOST | {"loss_function": "Logloss"}).fit(dummies(X), y)
    for ensemble in (classifier(), classifier().fit(dummies(X), y), raw):
        assert rulefront.learner("rulecosi", ensemble=ensemble).fit(X, y).score(X, y) > 0.7
    assert clone(rulefront.learner("rulecosi", ensemble=classifier())).fit(X, y).score(X, y) > 0.7


def test_refusals(tmp_path):
    X, classes, y = table()
    native = classifier(**NATIVE).fit(worded(X), y)
    for content, rows, reason in [
        (saved(classifier(cat_features=["colour", "region"]).fit(worded(X), y), tmp_path), X, "target statistics"),
        (saved(catboost.CatBoostRegressor(**CATBOOST).fit(X[NUMBERS], y), tmp_path), X, "not a classifier"),
        (saved(native, tmp_path, format="cbm"), X, "binary format"),
        (saved(native, tmp_path), X.assign(owner="perhaps"), 'categories of "owner"'),
    ]:
        with pytest.raises(InputError, match=reason):
            read_model_file(content, Features.of(rows), classes)
