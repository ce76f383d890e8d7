"""The user's own regressor as the source of rules, held to each library's own predictions."""

import random
import re
import warnings

import numpy as np
import pandas as pd
import pytest
import xgboost
from scipy.sparse import csr_matrix
from sklearn import ensemble, tree
from sklearn.compose import TransformedTargetRegressor, make_column_transformer
from sklearn.decomposition import PCA
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.metrics import r2_score
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

import rulefront
from rulefront import InputError
from rulefront.data.features import Features
from rulefront.ensembles import from_xgboost
from rulefront.ensembles.adopting import adopt
from rulefront.ensembles.asking_files import file_answers
from rulefront.ensembles.model_files import read_model_file
from rulefront.search.own_model import NO_UNSEEN_ROWS
from tests.ensembles.probing import CATBOOST, LIGHTGBM, NUMBERS, XGBOOST, array, dummies, probes, table
from tests.ensembles.test_fuzzing import with_bytes_changed, with_lines_changed, with_values_changed

lightgbm, catboost = pytest.importorskip("lightgbm"), pytest.importorskip("catboost")

X = table()[0]
_STANDARD = ((X[NUMBERS] - X[NUMBERS].mean()) / X[NUMBERS].std()).fillna(0).clip(-2, 2)
_NOISE = np.random.default_rng(0).normal(0, 5, len(X))
Y = (200 + 30 * _STANDARD["age"] + 20 * _STANDARD["net income"] + 40 * (X["colour"] == "red") + _NOISE).rename("price")
WHOLE = X[NUMBERS].fillna(0)
SMALL = {"n_estimators": 6, "max_depth": 4, "random_state": 0}
HISTOGRAM = {"max_iter": 6, "random_state": 0}


def as_it_is(rows):
    return rows


def words(rows):
    return rows.assign(colour=rows["colour"].astype(object).map(str))


def saved(model, folder):
    if isinstance(model, xgboost.XGBModel):
        return bytes(model.get_booster().save_raw())
    if isinstance(model, lightgbm.LGBMModel):
        return model.booster_.model_to_string().encode()
    model.save_model(str(folder / "model.json"), format="json")
    return (folder / "model.json").read_bytes()


def assert_same(forest, predict, rows, gaps=True):
    assert forest.tests
    rows = probes(forest, rows, gaps)
    np.testing.assert_allclose(forest.estimate(Features.of(rows)), predict(rows), rtol=2e-6)


def agreement_in(note):
    return float(re.search(r"to an R² of (\S+) on", note)[1])


FROM_FILES = [
    (xgboost.XGBRegressor(**XGBOOST, enable_categorical=True), as_it_is),
    (xgboost.XGBRegressor(**XGBOOST, objective="reg:absoluteerror"), dummies),
    (xgboost.XGBRegressor(**XGBOOST, objective="reg:quantileerror", quantile_alpha=0.7), dummies),
    (xgboost.XGBRegressor(**XGBOOST, booster="dart", rate_drop=0.3), dummies),
    (xgboost.XGBRFRegressor(**XGBOOST), dummies),
    (lightgbm.LGBMRegressor(**LIGHTGBM), as_it_is),
    (lightgbm.LGBMRegressor(**LIGHTGBM, objective="quantile"), dummies),
    (lightgbm.LGBMRegressor(**LIGHTGBM, objective=lambda y, given: (given - y, np.ones(len(y)))), dummies),
    (lightgbm.LGBMRegressor(**LIGHTGBM, boosting_type="rf", subsample=0.6, subsample_freq=1), as_it_is),
    (catboost.CatBoostRegressor(**CATBOOST, cat_features=["colour"], one_hot_max_size=255), words),
    (catboost.CatBoostRegressor(**CATBOOST, loss_function="MAE", grow_policy="Depthwise"), dummies),
]
FROM_SKLEARN = [
    (tree.DecisionTreeRegressor(max_depth=5, random_state=0), dummies),
    (ensemble.RandomForestRegressor(**SMALL, criterion="poisson"), dummies),
    (ensemble.ExtraTreesRegressor(**SMALL), dummies),
    (ensemble.HistGradientBoostingRegressor(**HISTOGRAM), as_it_is),
    (GridSearchCV(xgboost.XGBRegressor(**XGBOOST), {"max_depth": [2, 3]}, cv=2), dummies),
]
ROWS = X[[*NUMBERS, "colour"]]


def kind_of(value):
    return type(value).__name__ if hasattr(value, "fit") else ""


@pytest.mark.parametrize(("model", "form"), FROM_FILES + FROM_SKLEARN, ids=kind_of)
def test_a_regressor_of_trees_is_read_exactly(model, form, tmp_path):
    model.fit(form(ROWS), Y)
    adopted = adopt(model, Features.of(ROWS), None)
    assert (adopted.answers, adopted.notes) == (None, ())
    assert_same(adopted.forest, lambda rows: model.predict(form(rows)), ROWS)
    if (model, form) in FROM_FILES:
        from_file = read_model_file(saved(model, tmp_path), Features.of(ROWS), None)[0]
        assert_same(from_file, lambda rows: model.predict(form(rows)), ROWS)


@pytest.mark.parametrize("params", [{}, {"loss": "huber"}, {"init": "zero"}])
def test_scikit_learns_boosting_is_read_exactly(params):
    model = ensemble.GradientBoostingRegressor(**SMALL, **params).fit(WHOLE, Y)
    assert_same(adopt(model, Features.of(WHOLE), None).forest, model.predict, WHOLE, gaps=False)


def test_raw_boosters_are_read_exactly():
    booster = xgboost.train({"nthread": 1}, xgboost.DMatrix(array(X), Y), 5)
    light = lightgbm.train({"verbose": -1, "num_threads": 1}, lightgbm.Dataset(array(X), Y), 5)
    cat = catboost.CatBoost(CATBOOST).fit(array(X), Y)
    for model in (booster, light, cat, catboost.sum_models([cat, cat], [0.5, 0.5])):
        predict = model.inplace_predict if model is booster else model.predict
        forest = adopt(model, Features.of(X[NUMBERS]), None).forest
        assert_same(forest, lambda rows, predict=predict: predict(array(rows)), X[NUMBERS])


def test_the_trees_of_a_pipeline_are_read_in_the_tables_columns():
    numbers = make_pipeline(SimpleImputer(), StandardScaler())
    steps = make_column_transformer((numbers, NUMBERS), (OneHotEncoder(sparse_output=False), ["colour"]))
    model = make_pipeline(steps, ensemble.RandomForestRegressor(**SMALL)).fit(ROWS, Y)
    adopted = adopt(model, Features.of(ROWS), None, given=ROWS)
    assert adopted.answers is None
    np.testing.assert_allclose(adopted.forest.estimate(Features.of(ROWS)), model.predict(ROWS))


def test_a_sparse_matrixs_zeros_are_taken_for_missing():
    rows = pd.DataFrame(np.random.default_rng(0).integers(0, 4, (400, 3)), columns=list("abc"), dtype=float)
    model = xgboost.XGBRegressor(**XGBOOST).fit(csr_matrix(rows), 50 + 9 * rows.a + 5 * (rows.b == 0) + rows.c)
    adopted = adopt(model, Features.of(rows), None)
    assert "sparse matrix" in adopted.notes[0]
    np.testing.assert_allclose(adopted.forest.estimate(Features.of(rows)), model.predict(csr_matrix(rows)), rtol=2e-6)


WITH_LINKS = [
    (xgboost.XGBRegressor(**XGBOOST, objective="count:poisson"), "logarithm"),
    (xgboost.XGBRegressor(**XGBOOST, objective="reg:gamma"), "logarithm"),
    (xgboost.XGBRegressor(**XGBOOST, objective="reg:logistic"), "log odds"),
    (lightgbm.LGBMRegressor(**LIGHTGBM, objective="tweedie"), "logarithm"),
    (lightgbm.LGBMRegressor(**LIGHTGBM, reg_sqrt=True), "square root"),
    (catboost.CatBoostRegressor(**CATBOOST, loss_function="Poisson"), "logarithm"),
]


@pytest.mark.parametrize(("model", "scale"), WITH_LINKS, ids=kind_of)
def test_a_link_gets_a_stand_in_also_from_a_file(model, scale, tmp_path):
    model.fit(X[NUMBERS], Y / 400 if scale == "log odds" else Y / 50)
    features, expected = Features.of(X[NUMBERS]), model.predict(X[NUMBERS])
    for given in (model, saved(model, tmp_path)):
        adopted = adopt(given, features, None, learn_on=np.arange(200))
        np.testing.assert_allclose(adopted.answers, expected, rtol=1e-5)
        assert f"add up to the {scale}" in adopted.notes[0]
        held_back = r2_score(expected[200:], adopted.forest.estimate(features)[200:])
        assert agreement_in(adopted.notes[0]) == pytest.approx(held_back, abs=0.001)
        assert held_back > 0.9


@pytest.mark.parametrize("library", ["xgboost", "lightgbm", "catboost"])
def test_a_files_library_gives_its_amounts(library, tmp_path):
    model = next(model for model, _ in WITH_LINKS if type(model).__module__.startswith(library)).fit(array(X), Y / 50)
    answers = file_answers(saved(model, tmp_path), library, array(X), "regression")
    np.testing.assert_allclose(answers[:, 0], model.predict(array(X)), rtol=1e-6)


class Formula:
    def predict(self, rows):
        return 3 * rows["age"]


@pytest.mark.parametrize(
    "model",
    [
        Ridge(),
        TransformedTargetRegressor(xgboost.XGBRegressor(**XGBOOST), func=np.log, inverse_func=np.exp),
        make_pipeline(StandardScaler(), PCA(), tree.DecisionTreeRegressor(max_depth=2)),
        make_pipeline(StandardScaler(), ensemble.HistGradientBoostingRegressor(**HISTOGRAM, loss="gamma")),
        ensemble.GradientBoostingRegressor(**SMALL, init=tree.DecisionTreeRegressor(max_depth=1)),
        lightgbm.LGBMRegressor(**LIGHTGBM, linear_tree=True),
        catboost.CatBoostRegressor(**CATBOOST, loss_function="LogLinQuantile"),
        Formula(),
    ],
    ids=lambda model: type(model).__name__,
)
def test_any_other_regressor_gets_a_stand_in(model):
    model = model.fit(WHOLE, Y / 200) if hasattr(model, "fit") else model
    adopted = adopt(model, Features.of(WHOLE), None)
    np.testing.assert_allclose(adopted.answers, model.predict(WHOLE), rtol=1e-6)
    assert r2_score(adopted.answers, adopted.forest.estimate(Features.of(WHOLE))) > 0.95
    assert agreement_in(adopted.notes[0]) > 0.7


def test_special_codes_that_the_model_takes_for_numbers_lead_to_a_stand_in():
    rows = WHOLE.assign(age=X["age"].fillna(-9))
    model, features = xgboost.XGBRegressor(**XGBOOST).fit(rows, Y), Features.of(rows).with_codes({"age": [-9.0]})
    adopted = adopt(model, features, None)
    assert 'special codes of "age"' in adopted.notes[0]
    np.testing.assert_allclose(adopted.answers, model.predict(rows), rtol=2e-6)
    assert r2_score(adopted.answers, adopted.forest.estimate(features)) > 0.98


def test_a_misreading_is_caught(monkeypatch, tmp_path):
    model = xgboost.XGBRegressor(**XGBOOST).fit(WHOLE, Y)
    monkeypatch.setattr(from_xgboost, "float32_cuts", lambda numbers, strict: numbers + 3)
    assert "differ from the model's own predictions" in adopt(model, Features.of(WHOLE), None).notes[0]
    with pytest.raises(InputError, match="differ from the model's own predictions"):
        adopt(saved(model, tmp_path), Features.of(WHOLE), None)


@pytest.mark.parametrize(
    ("classifier", "regressor"),
    [
        (xgboost.XGBClassifier(**XGBOOST), xgboost.XGBRegressor(**XGBOOST)),
        (lightgbm.LGBMClassifier(**LIGHTGBM), lightgbm.LGBMRegressor(**LIGHTGBM)),
        (catboost.CatBoostClassifier(**CATBOOST), catboost.CatBoostRegressor(**CATBOOST)),
        (make_pipeline(StandardScaler(), LogisticRegression()), make_pipeline(StandardScaler(), Ridge())),
    ],
    ids=kind_of,
)
def test_a_model_of_the_other_task_is_named_as_one(classifier, regressor, tmp_path):
    high = (Y > 200).astype(int)
    for model, y, task in ((classifier, Y, "classification"), (regressor, high, "regression")):
        model.fit(WHOLE, high)
        for given in (model, *([] if hasattr(model, "steps") else [saved(model, tmp_path)])):
            with pytest.raises(InputError, match=f"set the task to {task}"):
                rulefront.compare(WHOLE.assign(price=y), ensemble=given, methods=["rulefit"], trials=1)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("model", "damage"),
    [
        (xgboost.XGBRegressor(n_estimators=1, max_depth=2), with_bytes_changed),
        (xgboost.XGBRegressor(n_estimators=1, max_depth=2, objective="reg:gamma"), with_values_changed),
        (lightgbm.LGBMRegressor(**LIGHTGBM | {"n_estimators": 1, "num_leaves": 5}), with_lines_changed),
        (catboost.CatBoostRegressor(**CATBOOST | {"iterations": 1, "depth": 2}), with_values_changed),
    ],
    ids=kind_of,
)
def test_a_damaged_file_gives_amounts_or_is_refused(model, damage, tmp_path):
    model.fit(WHOLE, Y)
    content = bytes(model.get_booster().save_raw("json")) if hasattr(model, "get_booster") else saved(model, tmp_path)
    chance, features, refused = random.Random(0), Features.of(WHOLE), 0
    for _ in range(150):
        try:
            forest = read_model_file(damage(content, chance), features, None)[0]
        except InputError:
            refused += 1
        else:
            assert forest.classes == 1 and np.isfinite(forest.estimate(features) ** 2).all()
    assert 0 < refused < 150


def test_what_gives_no_single_amount_is_refused():
    class Wordy:
        def predict(self, rows):
            return ["high"] * len(rows)

    both = np.column_stack([Y, Y])
    refused = [
        (Ridge().fit(WHOLE, both), "several numbers"),
        (xgboost.XGBRegressor(**XGBOOST).fit(WHOLE, both), "several targets"),
        (catboost.CatBoostRegressor(**CATBOOST, loss_function="MultiRMSE").fit(WHOLE, both), "several numbers"),
        (Wordy(), "finite amount"),
        (Ridge(), "Fit it first"),
        (xgboost.XGBRanker(), "cannot be read as a regressor"),
        ("forest", "cannot be read as a regressor"),
    ]
    for model, words in refused:
        with pytest.raises(InputError, match=words):
            rulefront.regressor("rulefit", ensemble=model).fit(WHOLE, Y)


@pytest.mark.parametrize("method", ["rulefit", "intrees", "frontier"])
def test_a_regressor_draws_its_rules_from_a_fitted_model_or_its_file(method, tmp_path):
    model = xgboost.XGBRegressor(**XGBOOST).fit(X[["age", "noise"]], Y)
    live, filed = (rulefront.regressor(method, ensemble=each).fit(X, Y) for each in (model, saved(model, tmp_path)))
    assert live.ruleset_ == filed.ruleset_ != rulefront.regressor(method).fit(X, Y).ruleset_
    assert "age" in live.ruleset_.columns


@pytest.mark.parametrize(
    "model",
    [
        lightgbm.LGBMRegressor(**LIGHTGBM),
        catboost.CatBoostRegressor(**CATBOOST),
        ensemble.RandomForestRegressor(**SMALL),
        ensemble.HistGradientBoostingRegressor(**HISTOGRAM),
    ],
    ids=kind_of,
)
def test_an_unfitted_regressor_is_trained_as_a_copy(model):
    assert rulefront.regressor("rulefit", ensemble=model).fit(X, Y).score(X, Y) > 0.7
    assert not getattr(model, "n_features_in_", 0)


def test_an_unfitted_regressor_keeps_its_link():
    model = rulefront.regressor("frontier", ensemble=xgboost.XGBRegressor(**XGBOOST, objective="reg:gamma"))
    with pytest.warns(UserWarning, match="logarithm"):
        assert model.fit(X, Y).score(X, Y) > 0.6


def compared(frame, **options):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        return rulefront.compare(frame, methods=["rulefit"], trials=2, **options)


@pytest.mark.parametrize("model", [lightgbm.LGBMRegressor(**LIGHTGBM), Ridge()], ids=kind_of)
def test_the_users_model_is_scored_only_on_a_test_file(model):
    frame = WHOLE.assign(price=Y)
    train, test = frame[:220], frame[220:]
    model.fit(train[NUMBERS], train["price"])
    alone = compared(train, ensemble=model)
    assert (alone.headline_data()["ensemble"]["test"], NO_UNSEEN_ROWS in alone.cautions) == (None, True)
    result, theirs = compared(train, ensemble=model, test=test), model.predict(test[NUMBERS])
    assert result.headline_data()["ensemble"]["test"]["r2"] == pytest.approx(r2_score(test["price"], theirs))
    best = result.recommended
    assert best.test.fidelity == pytest.approx(r2_score(theirs, best.ruleset.predict(test)))


def test_a_model_of_the_logarithm_is_pointed_out():
    result = compared(WHOLE.assign(price=Y), ensemble=xgboost.XGBRegressor(**XGBOOST).fit(WHOLE, np.log(Y)))
    assert any("not on its logarithm" in caution for caution in result.cautions)


@pytest.mark.parametrize("kind", ["random_forest", "lightgbm", "catboost"])
def test_each_kind_of_ensemble_is_tuned_for_amounts(kind):
    first, again = (compared(X.assign(price=Y), ensemble=kind) for _ in range(2))
    assert (first.ensemble.kind, first.failures, first.ensemble) == (kind, {}, again.ensemble)
    assert first.ensemble.test["r2"] > 0.75
    forest = first.rows_context.ensemble.forest
    assert (forest.kind == "bagging") == (kind == "random_forest")
    assert len(forest.roots) == first.ensemble.params["n_estimators"]
