import math

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss

from rulefront.learners.odds import fit_odds
from rulefront.learners.scorecard import ScorecardClassifier
from rulefront.learners.scorecard.growing import Growth
from rulefront.learners.yes_no import yes_no_features
from tests.learners.countries import training_of
from tests.tables import mixed_table


def judged(totals, truth, weights):
    """By scikit-learn: the loss of a card with these totals, and its slope and intercept."""
    model = LogisticRegression(solver="newton-cholesky", tol=1e-10).fit(totals[:, None], truth, weights)
    slope, intercept = model.coef_[0, 0], model.intercept_[0]
    loss = log_loss(truth, expit(slope * totals + intercept), sample_weight=weights, normalize=False)
    return loss + slope**2 / 2, slope, intercept


def answers(rows, names):
    return pd.DataFrame(np.random.default_rng(0).integers(0, 2, (rows, len(names))), columns=list(names))


def points_of(rules):
    return {rule.conditions[0].column: rule.weights[0] for rule in rules.rules[:-1]}


@pytest.mark.parametrize(
    ("inside", "outside"),
    [((1, 4, 9), (20, 5, 2)), ((0, 0, 30), (50, 9, 0)), ((0, 0, 2), (1e5, 1e5, 0)), ((0, 1, 500), (3, 0, 0))],
    ids=["mixed", "separated", "rare", "common"],
)
def test_the_odds_are_those_of_a_logistic_regression(inside, outside):
    totals = np.array([0.0, 2, 5])
    odds = fit_odds(totals[None], np.array([inside]), np.array([outside]))
    expected = judged(np.tile(totals, 2), np.arange(6) < 3, np.array([*inside, *outside]))
    assert [odds.loss[0], odds.per_point[0], odds.intercept[0]] == pytest.approx(expected, rel=1e-4)


def plain_card(met, truth, weights, most, most_points):
    """The greedy steps, row by row. `met` has shape (features, rows)."""

    def fitted(card):
        totals = sum((points * met[feature] for feature, points in card.items()), np.zeros(len(truth)))
        odds = fit_odds(totals[None], (weights * truth)[None], (weights * ~truth)[None])
        return odds.loss[0].round(7), truth - expit(odds.per_point * totals + odds.intercept)

    def best(cards):
        return min(cards, key=lambda card: fitted(card)[0])

    card = {}
    while len(card) < most:
        loss, residuals = fitted(card)
        spreads = (np.cov(line, residuals, aweights=weights) for line in met)
        correlations = np.array([spread[0, 1] / spread[0, 0] ** 0.5 for spread in spreads]).round(9)
        shortlist = [f for f in np.argsort(-correlations, kind="stable") if f not in card and correlations[f] > 0][:20]
        grown = best(card | {feature: points} for feature in shortlist for points in range(1, most_points + 1))
        if loss - fitted(grown)[0] < 1:
            break
        card = grown
        for feature in list(card):
            card = best([card, *(card | {feature: points} for points in range(most_points + 1))])
            card = {feature: points for feature, points in card.items() if points}
    return card


@pytest.mark.parametrize(
    ("classes", "class_weight", "most_points"), [(2, None, 3), (2, "balanced", 1), (3, "balanced", 5)]
)
def test_a_card_is_that_of_the_plain_greedy_steps(classes, class_weight, most_points):
    training = training_of(*mixed_table(classes=classes, noise=0.3), class_weight)
    features = yes_no_features(training, gap_tests=True)
    met = np.array([condition.holds(training.features) for condition in features.conditions], dtype=float)
    growth = Growth(features, 0, most_points, np.ones(len(features), dtype=bool))
    for most in (6, 3):
        assert growth.card(most).points == plain_card(met, training.y == 0, training.weights, most, most_points)


def test_one_point_each_finds_three_of_four():
    X = answers(600, "abcdef")
    y = X[[*"abcd"]].sum(axis=1) >= 3
    model = ScorecardClassifier(max_points=1, max_conditions=6).fit(X, y)
    assert points_of(model.ruleset_) == dict.fromkeys("abcd", 1)
    assert "NEEDS 3" in model.ruleset_.to_text()
    assert model.score(X, y) == 1


def test_it_recovers_the_points_and_the_odds_that_made_the_labels():
    X = answers(20_000, "abcd")
    y = np.random.default_rng(1).random(len(X)) < expit(0.9 * (X @ [3, 2, 1, 0]) - 4)
    rules = ScorecardClassifier(max_conditions=3, class_weight=None).fit(X, y).ruleset_
    assert points_of(rules) == {"a": 3, "b": 2, "c": 1}
    assert (*rules.sums.per_point, *rules.rules[-1].weights) == pytest.approx((0.9, -4), rel=0.05)
    assert rules.predict(X).tolist() == (X @ [3, 2, 1, 0] >= 5).tolist()


def test_points_have_no_common_divisor_and_the_rarer_class_earns_them():
    X = answers(200, "ab")
    for rare, common in (("x", "z"), ("z", "x")):
        rules = ScorecardClassifier(max_points=5).fit(X, np.where(X["a"] & X["b"], rare, common)).ruleset_
        assert (rules.sums.scored, points_of(rules)) == ((rare,), {"a": 1, "b": 1})


def test_a_missing_value_earns_no_points():
    X = pd.DataFrame({"x": np.arange(100.0)})
    for y in (X["x"] < 30, X["x"] >= 70):
        assert ScorecardClassifier().fit(X, y).predict(pd.DataFrame({"x": [np.nan]})).tolist() == [False]


def test_each_of_several_classes_has_a_card_within_the_limits():
    rules = ScorecardClassifier(max_conditions=3, max_points=2).fit(*mixed_table(classes=4)).ruleset_
    cards = np.array([rule.weights for rule in rules.rules[:-1]], dtype=int).T
    assert [np.count_nonzero(card) for card in cards] == [3] * 4
    assert set(cards.ravel()) <= {0, 1, 2}
    assert {math.gcd(*card) for card in cards} == {1}


def test_a_condition_that_gains_too_little_is_left_out_and_the_notes_say_so():
    X = pd.DataFrame({"x": [0] * 20 + [1] * 20})
    model = ScorecardClassifier().fit(X, ["a"] * 11 + ["b"] * 9 + ["a"] * 10 + ["b"] * 10)
    assert (len(model.ruleset_), model.notes_) == (1, ('No condition earns points for "b".',))


@pytest.mark.parametrize(
    ("cells", "risky", "condition"),
    [
        ([*"aaaaaabcd"], [*"bcd"], 'x != "a"'),
        ([*"abcdef"], [*"be"], 'x IN {"b", "e"}'),
        ([1, 2, 3, 4, 5, 6, None], [1, None], "(x <= 1 OR MISSING)"),
    ],
)
def test_one_condition_can_take_several_categories_or_the_gaps_too(cells, risky, condition):
    model = ScorecardClassifier(max_conditions=1).fit(pd.DataFrame({"x": cells * 20}), [c in risky for c in cells * 20])
    assert f"IF {condition} THEN ADD 1" in model.ruleset_.to_text()
