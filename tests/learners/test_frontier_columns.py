"""The price of columns: trees in the ensemble's leading columns."""

import math

import numpy as np
import pandas as pd
import pytest
from xgboost import XGBClassifier

from rulefront import evaluate, learner
from rulefront.data.features import Features
from rulefront.ensembles.models import train_forest
from rulefront.learners.frontier import FrontierClassifier
from rulefront.learners.frontier.leading import columns_by_gain
from rulefront.learners.training import Training

PRICES = {"crep_penalty": 0.01, "rule_penalty": 0.002}


def fading(seed, rows=600):
    """Each column tells less than the one before."""
    random = np.random.default_rng(seed)
    X = pd.DataFrame(random.integers(0, 4, (rows, 5)), columns=list("abcde"))
    return X, ((X - 1.5) @ [2.0, 1.4, 0.9, 0.5, 0.0] + random.normal(0, 1.5, rows) > 0).to_numpy(int)


def teacher():
    return XGBClassifier(n_estimators=20, max_depth=3, n_jobs=1)


def prepared(X, y, **options):
    training = Training(Features.of(X), y, (0, 1), **options)
    training.attach(train_forest(teacher(), training.features, y, np.ones(len(y)), "whole", 0))
    return training


def test_columns_are_ranked_as_xgboost_ranks_them():
    X, y = fading(0)
    X = X[list("cedab")]
    gains, forest = teacher().fit(X, y).get_booster().get_score(importance_type="total_gain"), prepared(X, y).forest
    assert columns_by_gain(forest.tests, forest) == sorted(gains, key=gains.get, reverse=True)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("price", [0.005, 0.03, 1.0])
def test_the_tree_is_the_cheapest_of_those_learned_from_the_leading_columns_alone(seed, price):
    X, y = fading(seed)
    training, options = prepared(X, y), PRICES | {"max_depth": 2}
    order = columns_by_gain(training.forest.tests, training.forest)

    def cost(ruleset, count):
        found = evaluate(ruleset, X, y)
        reading = PRICES["crep_penalty"] * found.micro_crep + PRICES["rule_penalty"] * found.rules
        return 1 - found.balanced_accuracy + reading + price * math.log2(count)

    costs = [cost(learner("frontier", **options).fit(X[order[:count]], y).ruleset_, count) for count in range(1, 6)]
    tree = FrontierClassifier(**options, column_penalty=price).fit_prepared(training)
    assert cost(tree.ruleset, 1 + max(map(order.index, tree.ruleset.columns))) == pytest.approx(min(costs))
    assert not any("optimal" in note for note in tree.notes)


def test_columns_that_tell_only_together_are_both_kept():
    X = pd.DataFrame(np.random.default_rng(0).integers(0, 2, (400, 4)), columns=list("abcd"))
    found = learner("frontier", column_penalty=0.05).fit(X, X["b"] ^ X["d"])
    assert set(found.ruleset_.columns) == {"b", "d"}


def test_a_front_starts_with_one_steady_tree_within_the_limits_and_the_trials():
    training = prepared(*fading(0))
    first, *others = FrontierClassifier(max_rules=3, rule_penalty=0.004).sweep(training, 3, "rules")
    assert first["column_penalty"] and (first["max_rules"], first["rule_penalty"]) == (3, 0.004)
    assert 0 < len(others) <= 2 and not any("column_penalty" in point for point in others)


def test_a_single_trial_is_the_steady_tree():
    (point,) = FrontierClassifier().sweep(prepared(*fading(0)), 1, "rules")
    assert point["column_penalty"]


@pytest.mark.parametrize(("fixed", "options"), [({}, {"categories": "one_hot"}), ({"column_penalty": 0}, {})])
def test_there_is_none_in_the_study_or_under_the_users_own_price(fixed, options):
    points = FrontierClassifier(**fixed).sweep(prepared(*fading(0), **options), 10, "rules")
    assert points and not any("column_penalty" in point for point in points)
