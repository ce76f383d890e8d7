import numpy as np
import pandas as pd
import pytest
from scipy.special import softmax, xlogy
from sklearn.ensemble import RandomForestClassifier
from sklearn.naive_bayes import BernoulliNB

from rulefront import RuleSet
from rulefront.learners.defrag import DefragClassifier
from rulefront.learners.defrag.bits import patterns_of, ranked_tests
from rulefront.learners.defrag.boxes import boxes_of, judged
from rulefront.learners.defrag.mixture import fit_mixture, random_start
from rulefront.rules.conditions import OneOf, Threshold
from tests.learners.forests import forest_of, training_with
from tests.tables import mixed_table


def split(column, value):
    return (Threshold(column, "<=", value), None, None)


def noisy(classes=2, class_weight=None):
    table = mixed_table(rows=300, classes=classes, noise=0.2)
    return training_with(RandomForestClassifier(10, max_depth=3), *table, class_weight)


def patterns_for(training, size):
    return patterns_of(training.sample(len(training)), ranked_tests(training.forest, training.features)[:size])


def test_splits_rank_in_turn_by_gain_and_by_use_and_ties_go_by_column_and_threshold():
    strong, second, common = split("b", 1), split("b", 2), split("b", 5)
    forest = forest_of(
        split("b", 0), split("a", 3), split("a", 2), second, strong, common, common, gains={strong[0]: 7, second[0]: 6}
    )
    training = training_with(forest, pd.DataFrame({"a": [0, 9], "b": [0, 9]}), [0, 1])
    ranked = ranked_tests(forest, training.features)
    assert [f"{test.column}{test.value}" for test in ranked] == ["b1", "b5", "b2", "a2", "a3", "b0"]


def plain_fit(bits, classes, weights, shares, rates, masses, price):
    """The published updates, with a membership for every row."""

    def log(values):
        return np.log(np.maximum(values, 1e-10))

    def joint(shares, rates):
        met, by_class = np.split(rates, [bits.shape[1]], axis=1)
        return log(shares) + classes @ log(by_class).T + bits @ log(met).T + (1 - bits) @ log(1 - met).T

    def objective(q, F):
        return weights @ (q * F - xlogy(q, q)).sum(axis=1) - price * np.log1p(weights @ q).sum()

    objectives = []
    for done in range(100):
        F, before = joint(shares, rates), -np.inf
        for _ in range(2 if done < 5 else 10):
            q = softmax(F - price / (1 + masses), axis=1)
            masses = weights @ q
            if objective(q, F) - before < 1e-6:
                break
            before = objective(q, F)
        q = q[:, masses > 1e-8 * weights.sum()]
        masses = weights @ q
        proposed = masses / masses.sum(), (q.T * weights) @ np.hstack([bits, classes]) / masses[:, None]
        if done and objective(q, joint(*proposed)) - objectives[-1] < 1e-6:
            break
        shares, rates = proposed
        objectives.append(objective(q, joint(shares, rates)))
    return rates, objectives


@pytest.mark.parametrize("penalised", [True, False])
@pytest.mark.parametrize(("classes", "class_weight"), [(2, None), (3, "balanced")])
def test_the_mixture_is_that_of_the_published_updates(classes, class_weight, penalised):
    training = noisy(classes, class_weight)
    tests, patterns = ranked_tests(training.forest, training.features)[:12], patterns_for(training, 12)
    start, masses = random_start(patterns, 12, np.random.default_rng(1))
    found = fit_mixture(patterns, start, masses, penalised)
    bits = np.column_stack([test.holds(training.features) for test in tests]).astype(float)
    price = penalised * (1 + classes + 12) / 2
    rates, objectives = plain_fit(bits, np.eye(classes)[training.y], training.weights, *start[:2], masses, price)
    assert len(patterns.weights) < len(training)
    assert found.objectives[:10] == pytest.approx(objectives[:10])
    assert found.rates == pytest.approx(rates, abs=1e-3)
    assert (np.diff(found.objectives) > 0).all()
    assert (len(found.rates) < 12) == penalised


def test_a_round_from_components_that_are_the_classes_gives_the_rates_of_naive_bayes(monkeypatch):
    monkeypatch.setattr("rulefront.learners.defrag.mixture._MOST_ROUNDS", 1)
    training = noisy(3, "balanced")
    patterns = patterns_for(training, 8)
    start, masses = random_start(patterns, 3, np.random.default_rng(0))
    tests = ranked_tests(training.forest, training.features)[:8]
    bits = np.column_stack([test.holds(training.features) for test in tests])
    bayes = BernoulliNB(alpha=1e-9).fit(bits, training.y, training.weights)
    found = fit_mixture(patterns, start._replace(rates=np.hstack([np.full((3, 8), 0.5), np.eye(3)])), masses, False)
    assert found.rates[:, :8] == pytest.approx(np.exp(bayes.feature_log_prob_), abs=1e-3)


def test_a_component_is_read_as_its_tightest_needed_bounds():
    X = pd.DataFrame({"x": range(1, 11), "kind": list("aaaaaaaabb")})
    training = training_with(forest_of(None), X, list("nnyyyynnny"))
    tests = [*(Threshold("x", ">", value) for value in (1, 2, 6)), OneOf("kind", frozenset("a"))]
    inner, upper, same, everything, nothing = (1, 1, 0, 1), (1, 1, 0.97, 0.5), (1, 1, 0, 0.5), [0.5] * 4, (0, 1, 1, 1)
    rates = np.array([upper, inner, same, everything, nothing])

    def read(tolerance):
        return [(set(box.conditions), box.label, box.purity) for box in boxes_of(rates, tests, tolerance, training)]

    first = ({tests[1], Threshold("x", "<=", 6)}, 1, pytest.approx(5 / 6))
    assert read(0.01) == [first, ({tests[1]}, 1, pytest.approx(6 / 10))]
    assert read(0.05) == [first, ({tests[2]}, 0, pytest.approx(4 / 6))]
    assert judged(boxes_of(rates, tests, 0.05, training), training) == (9, 0)


def test_it_finds_the_four_boxes_of_an_exclusive_or():
    X = pd.DataFrame(np.random.default_rng(0).random((400, 2)), columns=["a", "b"])
    y = (X["a"] > 0.5) != (X["b"] > 0.5)
    training = training_with(forest_of(split("a", 0.5), split("b", 0.5)), X, y)
    rules = DefragClassifier(simplify=False).fit_prepared(training).ruleset
    assert (rules.kind, len(rules), rules.length) == ("unordered", 5, 8)
    assert rules.predict(X).tolist() == y.tolist()
    assert RuleSet.from_text(rules.to_text()) == rules


@pytest.mark.parametrize("most", [2, 5])
def test_there_are_no_more_boxes_than_components(most):
    learner = DefragClassifier(max_components=most, drop_components=False, restarts=3, simplify=False)
    assert 1 < len(learner.fit_prepared(noisy(3)).ruleset) <= most + 1


def test_without_the_penalty_small_classes_keep_their_rules():
    X = pd.DataFrame({"x": np.arange(12).repeat(4)})
    training = training_with(forest_of(*(split("x", value + 0.5) for value in range(11))), X, X["x"])
    training.as_published = True
    starved, kept = (
        DefragClassifier(max_components=60, drop_components=d).fit_prepared(training) for d in (True, False)
    )
    assert len(kept.ruleset) > len(starved.ruleset) + 3
    assert starved.notes[0].startswith("No rule predicts")
