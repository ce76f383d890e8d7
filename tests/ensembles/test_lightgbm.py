import numpy as np
import pandas as pd
import pytest

import rulefront
from rulefront.data.features import Features
from rulefront.ensembles.inputs import encode, inputs_for
from rulefront.ensembles.model_files import read_model_file
from rulefront.ensembles.models import library_of, train_forest
from rulefront.errors import InputError
from tests.ensembles.probing import LIGHTGBM, NUMBERS, adopt_forest, array, assert_adopted, assert_same, dummies, table

lightgbm = pytest.importorskip("lightgbm")
pytestmark = pytest.mark.filterwarnings("ignore:X does not have valid feature names")


def classifier(**params):
    return lightgbm.LGBMClassifier(**LIGHTGBM | params)


def assert_read(model, X, classes, form=lambda X: X):
    """As a classifier, a raw booster and a file."""
    assert_adopted(model, X, classes, form)
    from_file, library = read_model_file(model.booster_.model_to_string().encode(), Features.of(X), classes)
    assert library == library_of(model) == library_of(model.booster_) == "lightgbm"
    assert from_file.to_json() == adopt_forest(model.booster_, Features.of(X), classes).to_json()
    assert_same(from_file, lambda rows: model.predict_proba(form(rows)), X)


@pytest.mark.parametrize("count", [2, 3])
@pytest.mark.parametrize("form", [lambda X: X, dummies, array], ids=["native", "dummies", "array"])
def test_forms(count, form):
    X, classes, y = table(count)
    X = X[NUMBERS] if form is array else X
    assert_read(classifier().fit(form(X), np.array(classes)[y]), X, classes, form)


@pytest.mark.parametrize(
    "params",
    [
        {"boosting_type": "dart"},
        {"boosting_type": "rf", "subsample": 0.6, "subsample_freq": 1},
        {"sigmoid": 0.6},
        {"objective": "cross_entropy"},
        {"use_missing": False},
    ],
    ids=str,
)
def test_variants(params):
    X, classes, y = table()
    assert_read(classifier(**params).fit(X, y), X, classes)


def test_early_stopping():
    X, classes, y = table(3)
    model = classifier(n_estimators=50, learning_rate=0.8, early_stopping_round=3)
    assert_read(model.fit(X[:200], y[:200], eval_X=X[200:], eval_y=y[200:]), X, classes)


def test_thresholds_at_zero():
    X = pd.DataFrame({"x": [-1.0, 0.0, 1.0] * 30})
    assert_read(classifier().fit(X, [0, 1, 0] * 30), X, (0, 1))


def test_ordered_and_unseen_categories():
    X, classes, y = table()
    X["colour"] = X["colour"].cat.as_ordered()
    model = classifier().fit(X, y)
    X["colour"] = X["colour"].cat.rename_categories({"blue": "unseen"})
    X["region"] = X["region"].cat.rename_categories({"east": "unseen"})
    assert_read(model, X, classes)


def test_integers_declared_as_categories_beside_a_category_column():
    X, classes, y = table()
    X["colour"] = (X["colour"].cat.codes * 20.0).where(X["colour"].notna())
    assert_read(classifier().fit(X, y, categorical_feature=["colour", "region"]), X, classes)


def test_an_unfitted_model_trains_silently_on_our_encodings(capfd):
    X, _, y = table(3)
    features, weights = Features.of(X), 1 + y / 2
    forest = train_forest(lightgbm.LGBMClassifier(n_estimators=4, n_jobs=1), features, y, weights, "whole", 0)
    assert capfd.readouterr() == ("", "")
    inputs = inputs_for(features, y, weights, "whole")
    model = lightgbm.LGBMClassifier(n_estimators=4, n_jobs=1).fit(encode(inputs, features, float), y, weights)
    assert_same(forest, lambda rows: model.predict_proba(encode(inputs, Features.of(rows), float)), X)


def test_a_learner_explains_each_kind():
    X, _, y = table()
    fitted = classifier().fit(X, y)
    for ensemble in (classifier(), fitted, fitted.booster_):
        assert rulefront.learner("rulecosi", ensemble=ensemble).fit(X, y).score(X, y) > 0.7


@pytest.mark.parametrize(
    ("params", "reason"),
    [
        ({"objective": "regression"}, "not a classifier"),
        ({"linear_tree": True}, "linear_tree=False"),
        ({"zero_as_missing": True}, "zero_as_missing=False"),
    ],
)
def test_refusals(params, reason):
    X, classes, y = table()
    booster = lightgbm.train({"objective": "binary", "verbose": -1} | params, lightgbm.Dataset(X[NUMBERS], y), 5)
    with pytest.raises(InputError, match=reason):
        read_model_file(booster.model_to_string().encode(), Features.of(X), classes)


def test_names_that_lightgbm_spells_alike_are_refused():
    X, classes, y = table()
    with pytest.raises(InputError, match="could be any"):
        adopt_forest(classifier().fit(X, y), Features.of(X.assign(net_income=1.0)), classes)
