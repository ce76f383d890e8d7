"""What every method in the registry must do. Awkward tables are in test_reported_faults.py."""

from functools import cache

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.metrics import balanced_accuracy_score, recall_score
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator
from xgboost import XGBClassifier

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


@cache
def noisy_table(classes):
    """Noise makes for long sets, with something to simplify."""
    return mixed_table(seed=classes, classes=classes, noise=0.3)


@cache
def fitted(method, classes, simplify):
    return learner(method, simplify=simplify, random_state=7).fit(*noisy_table(classes))


def quick(method):
    """For tests of the conventions, which fit many times. Most of an approximator's time goes with its trees."""
    small = XGBClassifier(n_estimators=5, max_depth=3, n_jobs=1)
    return learner(method, ensemble=small) if learner_class(method).method.base == "ensemble" else learner(method)


@pytest.mark.parametrize("classes", [2, 4])
@pytest.mark.parametrize("simplify", [True, False])
def test_printed_rules_are_the_model(method, classes, simplify):
    X, y = noisy_table(classes)
    model = fitted(method, classes, simplify)
    new, _ = mixed_table(seed=1, gaps=0.2)
    new.loc[:20, "colour"] = "never seen"
    new.loc[10:30, "net income"] = np.nan
    predicted = model.predict(new)
    for copy in (RuleSet.from_text(model.ruleset_.to_text()), RuleSet.from_json(model.ruleset_.to_json())):
        assert copy == model.ruleset_
        assert list(copy.predict(new[new.columns[::-1]])) == list(predicted)
    probabilities = model.predict_proba(new)
    assert np.allclose(probabilities.sum(axis=1), 1)
    assert (RuleSet.from_text(model.ruleset_.file_content(".txt")).predict_proba(new) == probabilities).all()
    assert evaluate(model.ruleset_, X, y).rows_uncovered == 0


@pytest.mark.parametrize("classes", [2, 4])
def test_learns_a_plain_pattern(method, classes):
    model = learner(method).fit(*mixed_table(rows=600, classes=classes))
    X, y = mixed_table(seed=1, classes=classes)
    assert balanced_accuracy_score(y, model.predict(X)) > 1 / classes + 0.15


def test_simplifying_changes_no_training_prediction(method):
    for classes in (2, 3, 4):
        X, _ = noisy_table(classes)
        raw, short = (fitted(method, classes, simplify) for simplify in (False, True))
        assert list(raw.predict(X)) == list(short.predict(X))
        assert len(short.ruleset_) <= len(raw.ruleset_) == short.rules_before_simplifying_
        assert len(short.ruleset_.conditions) <= len(raw.ruleset_.conditions)


def test_same_seed_same_rules(method):
    model = fitted(method, 2, True)
    assert model.ruleset_.to_json() == clone(model).fit(*noisy_table(2)).ruleset_.to_json()


def test_class_weights_raise_the_rare_class(method):
    random = np.random.default_rng(0)
    X = pd.DataFrame({"group": random.choice(list("abcd"), 2000)})
    y = random.random(2000) < np.where(X["group"] == "a", 0.3, 0.02)
    plain, weighted = (learner(method, class_weight=weight).fit(X, y) for weight in (None, "balanced"))
    assert recall_score(y, weighted.predict(X)) > 0.7 > recall_score(y, plain.predict(X))
    chances = pd.Series(weighted.predict_proba(X)[:, 1]).groupby(X["group"] == "a").mean()
    assert chances.tolist() == pytest.approx(pd.Series(y).groupby(X["group"] == "a").mean().tolist(), abs=0.02)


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
            learner(method, **{name: "nonsense"}).fit(*noisy_table(2))


def test_works_in_a_pipeline_and_a_grid_search(method):
    X, y = mixed_table(gaps=0)
    numbers = X[["age", "net income", "owner"]]
    pipeline = make_pipeline(StandardScaler(), quick(method)).fit(numbers, X["age"] > 50)
    assert pipeline.score(numbers, X["age"] > 50) > 0.9
    search = GridSearchCV(quick(method), {"class_weight": [None, "balanced"]}, cv=2, error_score="raise")
    assert search.fit(X, y).best_score_ > 0.7


@pytest.mark.filterwarnings("ignore")
def test_scikit_learn_estimator_checks(method):
    exceptions = EXCEPTIONS.get(method, {})
    results = check_estimator(quick(method), expected_failed_checks=exceptions, on_fail=None)
    assert {result["check_name"]: result["exception"] for result in results if result["status"] == "failed"} == {}
    assert {result["check_name"] for result in results if result["status"] == "xfail"} == set(exceptions)
