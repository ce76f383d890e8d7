"""The user's own model is read exactly, stood in for, or refused. Its library's predictions are the judge."""

import numpy as np
import pandas as pd
import pytest
import xgboost
from scipy.sparse import csr_matrix
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import make_column_transformer
from sklearn.decomposition import PCA
from sklearn.ensemble import GradientBoostingClassifier, HistGradientBoostingClassifier, RandomForestClassifier
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.model_selection import FixedThresholdClassifier, GridSearchCV
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MaxAbsScaler, OneHotEncoder, OrdinalEncoder, StandardScaler
from sklearn.svm import LinearSVC
from sklearn.tree import DecisionTreeClassifier
from xgboost import XGBClassifier

from rulefront import learner
from rulefront.data.features import Features
from rulefront.data.table import Table
from rulefront.ensembles import adopting, from_xgboost, stand_in
from rulefront.ensembles.adopting import adopt
from rulefront.ensembles.model_files import read_model_file
from rulefront.errors import InputError
from tests.ensembles.probing import CATBOOST, LIGHTGBM, NUMBERS, XGBOOST, dummies, table
from tests.ensembles.small_files import CLASSES, FEATURES, small_file

pytestmark = pytest.mark.filterwarnings("ignore:X does not have valid feature names")


@pytest.fixture(autouse=True)
def small_stand_ins(monkeypatch):
    monkeypatch.setattr(stand_in, "_ENOUGH_ROWS", 1500)
    monkeypatch.setattr(stand_in, "_MOST_ROUNDS", 20)


def saved(model):
    if isinstance(model, XGBClassifier):
        return bytes(model.get_booster().save_raw("json"))
    return model.booster_.model_to_string().encode()


def assert_exact(model, X, expected, classes=None, **clues):
    features = Features.of(X)
    adopted = adopt(model, features, classes or range(expected.shape[1]), **clues)
    assert adopted.answers is None, adopted.notes
    np.testing.assert_allclose(adopted.forest.predict_proba(features), expected, atol=1e-5)
    return adopted


def assert_stood_in(model, X, predicted, cause="", **clues):
    features = Features.of(X)
    adopted = adopt(model, features, (0, 1), **clues)
    assert "stand-in" in adopted.notes[-1] and cause in adopted.notes[-1]
    assert (adopted.answers.argmax(axis=1) == predicted).all()
    assert (adopted.forest.predict(features) == predicted).mean() > 0.93
    return adopted


def with_zeros(kind, rows=600):
    random = np.random.default_rng(0)
    X = {
        "flags": random.integers(0, 2, (rows, 3)).astype(float),
        "counts": random.poisson(1.5, (rows, 3)).astype(float),
        "amounts": random.normal(size=(rows, 3)) * (random.random((rows, 3)) < 0.6),
    }[kind]
    return X, ((X[:, 0] == 0) & (X[:, 1] > 0.5) | (X[:, 2] > 1.5) | (random.random(rows) < 0.1)).astype(int)


@pytest.mark.parametrize("kind", ["flags", "counts"])
@pytest.mark.parametrize("method", ["hist", "exact"])
@pytest.mark.parametrize("form", [csr_matrix, np.array])
def test_zeros_are_missing_just_where_xgboost_was_trained_on_a_sparse_matrix(kind, method, form):
    X, y = with_zeros(kind)
    model = XGBClassifier(**XGBOOST, tree_method=method).fit(form(X[:400]), y[:400])
    for rows in (X, X[400:]):
        expected = model.predict_proba(form(rows))
        assert bool(assert_exact(model, rows, expected).notes) == (form is csr_matrix)
        forest, _ = read_model_file(saved(model), Features.of(rows), (0, 1))
        np.testing.assert_allclose(forest.predict_proba(Features.of(rows)), expected, atol=1e-5)


def test_sparse_one_hot_inputs_with_names():
    X, _, y = table(3, gaps=0)
    coded = dummies(X[["colour", "region"]])
    rows = xgboost.DMatrix(csr_matrix(coded.astype(float)), y, feature_names=list(coded))
    booster = xgboost.train({"objective": "multi:softprob", "num_class": 3}, rows, 4)
    assert_exact(booster, X, booster.predict(rows), given=X)


def test_a_missing_zero_amid_numbers_is_stood_in_for_and_its_file_refused():
    X, y = with_zeros("amounts")
    model = XGBClassifier(**XGBOOST).fit(csr_matrix(X), y)
    assert_stood_in(model, X, model.predict(csr_matrix(X)), "sparse matrix")
    with pytest.raises(InputError, match="sparse matrix"):
        adopt(saved(model), Features.of(X), (0, 1))


@pytest.mark.parametrize(
    "wrap", [lambda trees: CalibratedClassifierCV(trees, cv=2), lambda trees: make_pipeline(MaxAbsScaler(), trees)]
)
def test_a_sparse_matrix_is_noticed_through_a_wrapper(wrap):
    X, y = with_zeros("flags")
    model = wrap(XGBClassifier(**XGBOOST)).fit(csr_matrix(X), y)
    adopted = adopt(model, Features.of(X), (0, 1))
    assert (model.predict(X) != model.predict(csr_matrix(X))).any()
    assert (adopted.forest.predict(Features.of(X)) == model.predict(csr_matrix(X))).all()


def test_another_missing_number_is_told_from_a_file():
    X, y = with_zeros("counts")
    X = pd.DataFrame(np.where(X == 3, -999, X), columns=list("abc"))
    model = XGBClassifier(**XGBOOST, missing=-999).fit(X, y)
    for each in (model, saved(model)):
        assert "-999" in assert_exact(each, X, model.predict_proba(X)).notes[0]


@pytest.mark.parametrize("labels", [range(1, 13), [-20, -3, 2.5, 10]], ids=str)
@pytest.mark.parametrize("sorted_as", [float, str])
def test_labels_that_are_numbers_go_in_the_order_that_the_model_had(labels, sorted_as):
    classes = sorted(map(str, labels))
    y = np.arange(240) % len(classes)
    X, numbered = y[:, None] * 1.0, sorted(classes, key=sorted_as)
    model = XGBClassifier(**XGBOOST).fit(X, [numbered.index(classes[label]) for label in y])
    features = Features.of(X)
    assert (adopt(model, features, classes, y=y).forest.predict(features) == y).all()
    if sorted_as is float:
        assert (read_model_file(saved(model), features, classes)[0].predict(features) == y).all()


@pytest.mark.parametrize("grades", [[1, 2, 3], [30, 10, 20], [2, 0, 1]], ids=str)
@pytest.mark.parametrize("step", [1, -1])
def test_lightgbm_lists_go_to_their_own_columns(grades, step):
    lightgbm, random = pytest.importorskip("lightgbm"), np.random.default_rng(0)
    X = pd.DataFrame({"grade": random.choice(grades, 300), "branch": random.integers(1, 4, 300)}).iloc[:, ::step]
    typed = X.assign(grade=pd.Categorical(X["grade"], grades, ordered=True))
    y = (X["grade"] == grades[1]) & (X["branch"] != 1)
    model = lightgbm.LGBMClassifier(**LIGHTGBM).fit(typed, y * 1, categorical_feature=["branch"])
    for rows in (typed, X, X.astype("category")):
        assert_exact(model, rows, model.predict_proba(typed), given=rows)


def with_infinities(*odd):
    random = np.random.default_rng(0)
    x = np.where(np.arange(400) % 4, random.integers(0, 20, 400), random.choice(odd, 400))
    return pd.DataFrame({"ratio": x}), ((x > 14) | (x < 3) & np.isfinite(x)).astype(int)


def takers_of_infinity(library):
    if library == "lightgbm":
        return pytest.importorskip(library).LGBMClassifier(**LIGHTGBM)
    if library == "catboost":
        return pytest.importorskip(library).CatBoostClassifier(**CATBOOST)
    return HistGradientBoostingClassifier(max_iter=6)


@pytest.mark.parametrize("library", ["lightgbm", "catboost", "scikit-learn"])
@pytest.mark.parametrize("infinity", [np.inf, -np.inf])
def test_infinities_go_where_the_model_sends_them(library, infinity):
    X, y = with_infinities(infinity)
    model = takers_of_infinity(library).fit(X, y)
    if library == "catboost" and infinity < 0:
        assert_stood_in(model, X, model.predict(X), "infinity", given=X)
        return
    forest = assert_exact(model, X, model.predict_proba(X), given=X).forest
    assert all(abs(getattr(test, "value", 0)) < 100 for test in forest.tests)
    if library == "lightgbm":
        assert_exact(saved(model), X, model.predict_proba(X))


@pytest.mark.parametrize("library", ["lightgbm", "scikit-learn"])
def test_infinities_that_the_model_tells_from_gaps(library):
    X, y = with_infinities(np.inf, np.nan)
    model = takers_of_infinity(library).fit(X, y)
    adopted = adopt(model, Features.of(X), (0, 1), given=X)
    assert 'infinite values of "ratio"' in adopted.notes[0]
    np.testing.assert_allclose(adopted.answers, model.predict_proba(X))
    with pytest.raises(InputError, match="infinite values"):
        adopt(model, Features.of(X), (0, 1))


@pytest.mark.parametrize("count", [2, 3])
def test_summed_catboost_models(count, tmp_path):
    catboost, (X, classes, y) = pytest.importorskip("catboost"), table(count)
    parts = [
        catboost.CatBoostClassifier(**CATBOOST, random_seed=seed).fit(X[NUMBERS], np.array(classes)[y])
        for seed in (0, 1)
    ]
    model = catboost.sum_models(parts, [0.3, 0.9])
    model.save_model(str(tmp_path / "sum.json"), format="json")
    for each in (model, (tmp_path / "sum.json").read_bytes()):
        assert_exact(each, X, model.predict(X[NUMBERS], prediction_type="Probability"), classes)


def test_catboost_with_target_statistics_is_stood_in_for():
    catboost, (X, _, y) = pytest.importorskip("catboost"), table()
    worded = X[NUMBERS].assign(colour=X["colour"].astype(object).map(str))
    model = catboost.CatBoostClassifier(**CATBOOST, cat_features=["colour"]).fit(worded, y)
    assert_stood_in(model, X, model.predict(worded), "target statistics")


@pytest.mark.parametrize("kind", ["json", "ubj", "lightgbm", "catboost"])
def test_a_file_is_checked_by_its_library(kind, monkeypatch):
    asked = []
    monkeypatch.setattr(adopting, "_check", lambda reading, features, theirs: asked.append(theirs))
    forest = adopt(small_file(kind), FEATURES, CLASSES).forest
    np.testing.assert_allclose(asked, [forest.predict_proba(FEATURES)], atol=1e-5)


def test_a_misreading_is_caught_by_the_library(monkeypatch):
    X, _, y = table()
    model = XGBClassifier(**XGBOOST).fit(X[NUMBERS], y)
    monkeypatch.setattr(from_xgboost, "float32_cuts", lambda numbers, strict: numbers + 3)
    adopted = adopt(model, Features.of(X), (0, 1))
    assert "differ from the model's own predictions" in adopted.notes[0]
    np.testing.assert_allclose(adopted.answers, model.predict_proba(X[NUMBERS]))
    with pytest.raises(InputError, match="differ from the model's own predictions"):
        adopt(saved(model), Features.of(X), (0, 1))


def prepared(encoder, last, sparse=0.0):
    numbers = make_pipeline(SimpleImputer(add_indicator=True), StandardScaler())
    columns = make_column_transformer((encoder, ["colour", "region"]), (numbers, NUMBERS), sparse_threshold=sparse)
    return make_pipeline(columns, last)


@pytest.mark.parametrize(
    "model",
    [
        prepared(OneHotEncoder(), RandomForestClassifier(4, random_state=0)),
        prepared(OneHotEncoder(), XGBClassifier(**XGBOOST), sparse=1.0),
        prepared(OrdinalEncoder(), HistGradientBoostingClassifier(max_iter=4)),
        GridSearchCV(prepared(OneHotEncoder(), XGBClassifier(**XGBOOST)), {"xgbclassifier__max_depth": [2, 3]}, cv=2),
        GridSearchCV(XGBClassifier(**XGBOOST, enable_categorical=True), {"max_depth": [2, 3]}, cv=2),
    ],
)
def test_trees_in_a_pipeline_or_a_search_are_read_exactly(model):
    X, _, y = table(3)
    expected = model.fit(X, y).predict_proba(X)
    assert_exact(model, X, expected, given=X)
    assert_exact(model, Table.from_frame(X.assign(y=y)).X, expected)


def test_a_threshold_on_a_scaled_column_is_the_models_own_between_the_rows():
    X, y = pd.DataFrame({"x": [10.0, 20.0, 100.0, 200.0]}), [0, 0, 1, 1]
    model = make_pipeline(StandardScaler(), DecisionTreeClassifier()).fit(X, y)
    other = pd.DataFrame({"x": [0.0, 50.0, 300.0]})
    assert assert_exact(model, other, model.predict_proba(other)).forest.tests[0].value == pytest.approx(60)


@pytest.mark.parametrize(
    "model",
    [
        make_pipeline(StandardScaler(), LogisticRegression()),
        make_pipeline(StandardScaler(), LinearSVC()),
        make_pipeline(StandardScaler(), PCA(), RandomForestClassifier(5, max_depth=2, random_state=0)),
        CalibratedClassifierCV(RandomForestClassifier(3, max_depth=3, random_state=0), cv=2),
        FixedThresholdClassifier(DecisionTreeClassifier(max_depth=3), threshold=0.9),
        GradientBoostingClassifier(n_estimators=3, init="zero"),
        XGBClassifier(n_estimators=3, booster="gblinear"),
    ],
    ids=lambda model: type(model).__name__,
)
def test_any_other_classifier_is_stood_in_for(model):
    X, _, y = table(gaps=0)
    assert_stood_in(model, X, model.fit(X[NUMBERS], y).predict(X[NUMBERS]), given=X)


def test_a_stand_in_sees_only_its_own_rows_and_is_judged_on_the_others():
    X, classes, y = table(3, gaps=0)
    model = KNeighborsClassifier().fit(dummies(X), np.array(classes)[y])
    altered = pd.concat([X[:200], X[200:].assign(age=X["age"] * 3 + 0.5)])
    first, second = (adopt(model, Features.of(rows), classes[::-1], learn_on=np.arange(200)) for rows in (X, altered))
    assert first.forest.to_json() == second.forest.to_json()
    decided = np.array(classes[::-1])[first.forest.predict(Features.of(X[200:]))]
    assert f"{(decided == model.predict(dummies(X[200:]))).mean():.1%} of 100 rows" in first.notes[0]


@pytest.mark.parametrize("steps", [[], [StandardScaler()]])
def test_a_model_may_use_a_column_that_is_no_feature(steps):
    X, _, y = table(gaps=0)
    model = make_pipeline(*steps, DecisionTreeClassifier(max_depth=6)).fit(X[NUMBERS], y)
    adopted = adopt(model, Features.of(X.drop(columns="noise")), (0, 1), others=X)
    assert (adopted.answers.argmax(axis=1) == model.predict(X[NUMBERS])).all()


@pytest.mark.parametrize(
    ("model", "change", "reason"),
    [
        (LinearRegression(), lambda X: X, "cannot be read as a classifier"),
        (LogisticRegression(), lambda X: X.drop(columns="age"), '"age" are neither'),
        (LogisticRegression(), lambda X: X.assign(age=np.nan), "cannot predict for the table .*NaN"),
    ],
)
def test_refusals(model, change, reason):
    X, _, y = table(gaps=0)
    with pytest.raises(InputError, match=reason):
        adopt(model.fit(X[NUMBERS] / X[NUMBERS].max(), y), Features.of(change(X)), (0, 1))


def test_a_learner_tells_of_its_stand_in_and_follows_the_model():
    X, _, y = table(gaps=0)
    model = make_pipeline(StandardScaler(), LogisticRegression()).fit(X[NUMBERS], X["age"] < 40)
    with pytest.warns(UserWarning, match="stand-in for your Pipeline.* agrees with it on"):
        rules = learner("frontier", ensemble=model, aim="fidelity").fit(X, y == 1)
    assert "stand-in" in rules.notes_[0] and rules.score(X, model.predict(X[NUMBERS])) > 0.95
