"""What every method in the registry must do."""

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.metrics import balanced_accuracy_score, recall_score
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator

import rulefront
from rulefront import InputError, RuleSet, evaluate, learner
from rulefront.learners.declaration import Choice
from rulefront.learners.registry import learner_class
from tests.tables import mixed_table

pytestmark = pytest.mark.parametrize("method", rulefront.METHODS)

# scikit-learn checks that a method cannot pass, with the reason.
EXCEPTIONS = {
    "one_r": {"check_classifiers_train": "one column cannot separate three blobs well enough"},
}


@pytest.mark.parametrize("classes", [2, 4])
@pytest.mark.parametrize("simplify", [True, False])
def test_printed_rules_are_the_model(method, classes, simplify):
    X, y = mixed_table(classes=classes)
    model = learner(method, simplify=simplify).fit(X, y)
    new, _ = mixed_table(seed=1, gaps=0.2)
    new.loc[:20, "colour"] = "never seen"
    new.loc[10:30, "net income"] = np.nan
    predicted = model.predict(new)
    for copy in (RuleSet.from_text(model.ruleset_.to_text()), RuleSet.from_json(model.ruleset_.to_json())):
        assert copy == model.ruleset_
        assert list(copy.predict(new[new.columns[::-1]])) == list(predicted)
    probabilities = model.predict_proba(new)
    assert np.allclose(probabilities.sum(axis=1), 1)
    assert list(model.classes_[probabilities.argmax(axis=1)]) == list(predicted)
    assert evaluate(model.ruleset_, X, y).rows_uncovered == 0


@pytest.mark.parametrize("classes", [2, 4])
def test_learns_a_plain_pattern(method, classes):
    model = learner(method).fit(*mixed_table(rows=600, classes=classes))
    X, y = mixed_table(seed=1, classes=classes)
    assert balanced_accuracy_score(y, model.predict(X)) > 1 / classes + 0.15


def test_simplifying_changes_no_training_prediction(method):
    for seed in range(4):
        X, y = mixed_table(seed, classes=2 + seed % 3, noise=0.3)
        raw, short = (learner(method, simplify=simplify).fit(X, y) for simplify in (False, True))
        assert list(raw.predict(X)) == list(short.predict(X))
        assert len(short.ruleset_) <= len(raw.ruleset_) == short.rules_before_simplifying_
        assert len(short.ruleset_.conditions) <= len(raw.ruleset_.conditions)


def test_same_seed_same_rules(method):
    X, y = mixed_table(noise=0.3)
    model = learner(method, random_state=7)
    assert model.fit(X, y).ruleset_.to_json() == clone(model).fit(X, y).ruleset_.to_json()


@pytest.mark.parametrize("labels", [(2, 7), (False, True), ("2", "7"), ('say "no"', "<=50K")])
def test_labels_come_back_as_given(method, labels):
    X, y = mixed_table()
    model = learner(method).fit(X, [labels[label == "high"] for label in y])
    for predicted in (model.predict(X), RuleSet.from_text(model.ruleset_.to_text()).predict(X)):
        assert {(type(label), label) for label in predicted.tolist()} == {(type(label), label) for label in labels}


def test_class_weights_raise_the_rare_class(method):
    random = np.random.default_rng(0)
    X = pd.DataFrame({"group": random.choice(list("abcd"), 2000)})
    y = random.random(2000) < np.where(X["group"] == "a", 0.3, 0.02)
    plain, weighted = (learner(method, class_weight=weight).fit(X, y) for weight in (None, "balanced"))
    assert recall_score(y, weighted.predict(X)) > 0.7 > recall_score(y, plain.predict(X))


def test_awkward_columns_and_tiny_classes(method):
    X, y = mixed_table(rows=120)
    X.columns = ["a.b", "a_b", "IF", "x[0] <= `1`", 'say "hi"', "f0"]
    X = X.assign(empty=np.nan, constant=1.0, word="same", code=[f"c{row}" for row in range(len(X))])
    y[0] = "lonely"
    model = learner(method).fit(X, y)
    assert list(RuleSet.from_text(model.ruleset_.to_text()).predict(X)) == list(model.predict(X))
    useless = learner(method).fit(X[["empty", "constant", "word"]], y)
    assert len(set(useless.predict(X))) == 1


@pytest.mark.parametrize("values", [1.7e9 + np.arange(200), np.arange(200) * 1e-11, np.repeat([1.1e-6, 1.2e-6], 100)])
def test_numbers_too_fine_for_float32(method, values):
    X, y = pd.DataFrame({"x": values}), np.arange(200) >= 100
    model = learner(method).fit(X, y)
    assert list(RuleSet.from_text(model.ruleset_.to_text()).predict(X)) == list(model.predict(X))
    # By definition, the C4.5 family never parts numbers less than 0.00001 apart.
    assert model.score(X, y) > 0.97 or (method in ("c45", "j48graft", "rerx") and np.ptp(values) < 1e-5)


def test_a_class_told_only_by_a_gap(method):
    X, _ = mixed_table(gaps=0.3)
    # The C4.5 family spreads a gap over all branches, and in RIPPER it meets no condition.
    learnable = method not in ("c45", "j48graft", "rerx", "ripper")
    for column in ("age", "colour"):
        y = X[column].isna()
        assert learner(method).fit(X, y).score(X, y) > 0.97 or not learnable


def test_declaration_is_consistent(method):
    estimator = learner_class(method)
    declared, facts = estimator.parameters(), estimator.method
    assert facts.name == method
    assert getattr(rulefront, estimator.__name__) is estimator
    for space in (facts.space, facts.paper_space or {}, facts.base_space):
        for name, domain in space.items():
            for value in domain.options if isinstance(domain, Choice) else (domain.low, domain.high):
                declared[name].check(name, value)
    for name in declared:
        with pytest.raises(InputError, match=name):
            learner(method, **{name: "nonsense"}).fit(*mixed_table(rows=30))


def test_works_in_a_pipeline_and_a_grid_search(method):
    X, y = mixed_table(gaps=0)
    numbers = X[["age", "net income", "owner"]]
    pipeline = make_pipeline(StandardScaler(), learner(method)).fit(numbers, X["age"] > 50)
    assert pipeline.score(numbers, X["age"] > 50) > 0.9
    search = GridSearchCV(learner(method), {"class_weight": [None, "balanced"]}, cv=2, error_score="raise")
    assert search.fit(X, y).best_score_ > 0.7


@pytest.mark.filterwarnings("ignore")
def test_scikit_learn_estimator_checks(method):
    exceptions = EXCEPTIONS.get(method, {})
    results = check_estimator(learner(method), expected_failed_checks=exceptions, on_fail=None)
    assert {result["check_name"]: result["exception"] for result in results if result["status"] == "failed"} == {}
    assert {result["check_name"] for result in results if result["status"] == "xfail"} == set(exceptions)
