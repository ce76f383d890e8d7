import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression

from rulefront import RuleSet
from rulefront.learners.rulefit import RuleFitClassifier
from rulefront.learners.rulefit.candidates import Terms, linear_terms, node_rules
from rulefront.learners.rulefit.path import SparseSum
from rulefront.rules.conditions import Threshold
from rulefront.rules.deciding.sums import term_values
from rulefront.rules.readings import Linear
from tests.learners.forests import forest_of, training_with
from tests.tables import mixed_table


def noisy(classes=2, class_weight=None):
    table = mixed_table(rows=301, classes=classes, noise=0.3)
    return training_with(RandomForestClassifier(6, max_depth=3), *table, class_weight)


def terms_of(training, linear=False):
    bodies = node_rules(training.forest, training.rows, 3, training.features.with_gaps)
    return Terms(bodies, linear_terms(training.features) if linear else [], training.rows)


def test_every_node_gives_a_rule_and_of_equal_or_opposite_ones_the_shortest_stays():
    X = pd.DataFrame({"x": range(1, 9), "z": [0, 0, 1, 1, 1, 1, 0, 1], "copy": [0] * 7 + [1]})
    x4, x2, x9, z, copy = (
        Threshold(name, "<=", cut) for name, cut in zip([*"xxxz", "copy"], (4, 2, 9, 0, 0), strict=True)
    )
    forest = forest_of(
        (x4, (x2, None, None), (z, None, None)), (x9, None, None), (x4, None, (copy, None, None)), (copy, None, None)
    )
    rows, over_2, over_4 = training_with(forest, X, [0, 1] * 4).rows, Threshold("x", ">", 2), Threshold("x", ">", 4)
    assert node_rules(forest, rows, 1, frozenset()) == [(x4,), (copy,)]
    assert [set(body) for body in node_rules(forest, rows, 2, frozenset())[2:]] == [
        {x2},
        {over_2, x4},
        {over_4, z},
        {over_4, Threshold("z", ">", 0)},
        {over_4, copy},
    ]


def test_a_linear_term_is_clipped_and_spread_like_a_rule():
    X = pd.DataFrame({"x": [*range(200), 1e6, np.nan], "same": 1.0, "kind": ["a", "b"] * 101})
    training = training_with(forest_of(None), X, [0, 1] * 101)
    assert linear_terms(training.features) == [Linear("x", 5, 195, 100)]
    assert terms_of(training, linear=True).values(np.arange(1)).std() == pytest.approx(0.4)


def test_products_on_bits_are_those_of_the_plain_matrix():
    training = noisy()
    terms, vector = terms_of(training, linear=True), np.random.default_rng(0).normal(size=len(training))
    values = terms.values(np.arange(len(terms)))
    assert np.array_equal(values[: len(terms.bodies)], [training.rows.mask(body) for body in terms.bodies])
    assert terms.products(vector) == pytest.approx(values @ vector)


@pytest.mark.parametrize("penalty", [0.05, 0.02, 0.004])
@pytest.mark.parametrize("class_weight", [None, {"high": 3}])
def test_the_sparse_sum_is_as_good_as_scikit_learns_l1_regression(penalty, class_weight):
    training = noisy(2, class_weight)
    terms, shares = terms_of(training, linear=True), training.weights / len(training)
    values = terms.values(np.arange(len(terms))).T
    ours = SparseSum(terms, training.y == 1, shares)
    ours.solve(penalty)
    theirs = LogisticRegression(
        C=1 / penalty / len(training), l1_ratio=1, solver="saga", tol=1e-6, max_iter=5000, random_state=0
    )
    theirs.fit(values, training.y, training.weights)

    def loss(weights, intercept):
        margins = (values @ weights + intercept) * (2 * training.y - 1)
        return shares @ np.logaddexp(0, -margins) + penalty * abs(weights).sum()

    assert ours.weights.any()
    assert loss(ours.weights, ours.intercept) == pytest.approx(loss(theirs.coef_[0], theirs.intercept_[0]), abs=1e-5)
    assert expit(values @ ours.weights + ours.intercept) == pytest.approx(theirs.predict_proba(values)[:, 1], abs=0.01)


def test_the_path_starts_with_the_term_of_the_steepest_gradient():
    training = noisy()
    terms, truth = terms_of(training), training.y == 1
    gradients = abs(terms.values(np.arange(len(terms))) @ (truth - truth.mean())) / len(truth)
    ours = SparseSum(terms, truth, np.full(len(truth), 1 / len(truth)))
    for share, used in ((1, []), (0.98, [gradients.argmax()])):
        ours.solve(share * gradients.max())
        assert np.flatnonzero(ours.weights).tolist() == used


@pytest.mark.parametrize("linear", [False, True])
def test_the_printed_weights_are_a_ridge_refit_of_the_printed_terms_by_importance(linear):
    X, _ = mixed_table(rows=400)
    chances = expit((X["age"].fillna(50) - 50) / 10 + 2 * X["owner"] - 1)
    y = np.random.default_rng(1).random(400) < chances
    training = training_with(RandomForestClassifier(6, max_depth=3), X, y, "balanced")
    learned = RuleFitClassifier(max_terms=6, linear_terms=linear).fit_prepared(training).ruleset
    printed = RuleSet.from_text(learned.to_text())
    terms = printed.rules[:-1]
    values = np.column_stack([term_values(term, training.rows) for term in terms]).astype(float)
    scaled = values * np.where([term.linear is None for term in terms], 1, 0.4 / values.std(axis=0))
    theirs = LogisticRegression(tol=1e-8).fit(scaled, y == printed.sums.scored[0], training.weights)
    importance = abs(theirs.coef_[0]) * scaled.std(axis=0)
    assert (len(terms), any(term.linear for term in terms)) == (6, linear)
    above_cutoff = printed.way.totals(training.rows)[0] - printed.way.cutoffs[0]
    assert expit(above_cutoff) == pytest.approx(theirs.predict_proba(scaled)[:, 1], abs=0.003)
    assert importance.tolist() == sorted(importance, reverse=True)


def test_the_limit_counts_a_rule_that_classes_share_once():
    rules = RuleFitClassifier(max_terms=5).fit_prepared(noisy(4)).ruleset
    assert (len(rules), len(rules.sums.scored)) == (6, 4)
    assert max(np.count_nonzero(rule.weights) for rule in rules.rules[:-1]) > 1


def test_a_sweep_follows_one_path_per_depth_and_gives_the_sets_of_separate_fits(monkeypatch):
    training, penalties, solve = noisy(), [], SparseSum.solve
    monkeypatch.setattr(
        SparseSum, "solve", lambda own, penalty: penalties.append((own, penalty)) or solve(own, penalty)
    )
    points = RuleFitClassifier().sweep(training, 30, "rules")
    swept = [RuleFitClassifier(**point).fit_prepared(training).ruleset for point in reversed(points)][::-1]
    assert len({own for own, _ in penalties}) == len({point["max_depth"] for point in points}) == 3
    assert len(set(penalties)) == len(penalties)
    assert (len(points), points[0]["max_terms"], points[-1]["max_terms"]) == (30, 1, 50)
    for place in (0, 14, 25):
        assert RuleFitClassifier(**points[place]).fit_prepared(noisy()).ruleset == swept[place]
