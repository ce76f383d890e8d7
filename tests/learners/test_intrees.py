from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import RandomForestClassifier

from rulefront import RuleSet
from rulefront.learners.intrees import InTreesClassifier
from rulefront.learners.intrees.candidates import from_paths, shortened
from rulefront.learners.intrees.covering import cover
from rulefront.learners.intrees.rows import BodyRows
from rulefront.rules.conditions import OneOf, Threshold
from tests.learners.forests import forest_of, training_with
from tests.tables import mixed_table

A, B, C = (Threshold(name, "<=", 0.5) for name in "abc")


def above(test):
    return Threshold(test.column, ">", test.value)


def candidates_of(training, depth=6, trees=100):
    rows = BodyRows(training.sample(len(training)))
    return from_paths(training.forest, rows, trees, depth, training.features.with_gaps), rows


def spelled(candidates, rows):
    return [(tuple(rows.conditions(body)), label) for body, label in zip(*candidates, strict=True)]


def noisy(classes, class_weight=None):
    table = mixed_table(rows=200, classes=classes, noise=0.3)
    return training_with(RandomForestClassifier(5, max_depth=4), *table, class_weight)


def test_paths_end_at_the_depth_keep_the_tightest_bound_and_take_the_class_of_their_rows():
    X = pd.DataFrame({"x": [1, 2, 3, 4, 5, 6]})
    low, middle, beyond = (Threshold("x", "<=", value) for value in (2, 4, 9))
    forest = forest_of((middle, (low, None, None), None), None, (beyond, None, None), (low, None, None))
    training = training_with(forest, X, list("nnynyy"))
    assert spelled(*candidates_of(training)) == [
        ((low,), 0),
        ((middle, above(low)), 0),
        ((above(middle),), 1),
        ((beyond,), 0),
        ((above(low),), 1),
    ]
    assert spelled(*candidates_of(training, depth=1, trees=1)) == [((middle,), 0), ((above(middle),), 1)]


def test_tests_of_one_category_become_one_value_set():
    wide, narrow = (OneOf("kind", frozenset(values)) for values in ("abc", "ad"))
    forest = forest_of((wide, (narrow, None, None), None))
    training = training_with(forest, pd.DataFrame({"kind": list("abcd")}), list("ynnn"))
    bodies = [body for body, _ in spelled(*candidates_of(training))]
    assert bodies[:2] == [(OneOf("kind", frozenset("a")),), (OneOf("kind", frozenset("bc")),)]


@pytest.mark.parametrize(
    ("tolerance", "relative", "kept"),
    [
        (0.04, False, (A, B, C)),
        (0.05, False, (A, B)),
        (0.1, False, (A, B)),
        (0.15, False, (A,)),
        (1, False, (A,)),
        (0.4, True, (A, B, C)),
        (0.5, True, (A, B)),
    ],
)
def test_shortening_goes_from_the_deepest_condition_and_losses_do_not_pile_up(tolerance, relative, kept):
    """The rule errs on 1 of 10 rows; without c on 3 of 20; without b too on 10 of 40."""
    groups = [((0, 0, 0), 9, 1), ((0, 0, 1), 8, 2), ((0, 1, 0), 13, 7), ((1, 0, 0), 0, 20)]
    lines = [(*cells, label) for cells, right, wrong in groups for label in [0] * right + [1] * wrong]
    frame = pd.DataFrame(lines, columns=[*"abc", "y"])
    training = training_with(forest_of((A, (B, (C, None, None), None), None)), frame[[*"abc"]], frame["y"])
    candidates, rows = candidates_of(training)
    assert spelled(shortened(candidates, rows, tolerance, relative), rows)[0] == (kept, 0)


def plain_list(rules, training, weights, least):
    """The covering pass, row by row and in exact fractions."""
    y, open_rows, chosen = training.y, np.ones(len(training), dtype=bool), []

    def error(rows, label):
        return Fraction(int(weights[rows & (y != label)].sum()), int(weights[rows].sum()))

    def majority(rows):
        return np.bincount(y[rows], weights[rows]).argmax() if rows.any() else majority(~rows)

    while True:
        offers = []
        for place, (body, label) in enumerate(rules):
            rows = open_rows & training.rows.mask(body)
            if (frequency := weights[rows].sum() / weights.sum()) >= least:
                offers.append((error(rows, label), -frequency, len(body), place))
        if not offers or min(offers)[0] >= error(open_rows, majority(open_rows)):
            break
        chosen.append(rules[min(offers)[-1]])
        open_rows &= ~training.rows.mask(chosen[-1][0])
    while chosen and chosen[-1][1] == majority(open_rows):
        chosen.pop()
    return chosen, majority(open_rows)


@pytest.mark.parametrize("least", [0.011, 0.1])
@pytest.mark.parametrize(("classes", "heavy"), [(2, 1), (2, 3), (4, 1), (4, 2)])
def test_the_list_is_that_of_a_plain_covering_pass(classes, heavy, least):
    training = noisy(classes, {"high": heavy})
    candidates, rows = candidates_of(training)
    candidates = shortened(candidates, rows, 0.05, False)
    found = cover(candidates, rows, least)
    weights = np.where(training.y == training.classes.index("high"), heavy, 1)
    assert len(found) > 1
    assert (spelled(found.rules, rows), found.defaults[-1]) == plain_list(
        spelled(candidates, rows), training, weights, least
    )


@pytest.mark.parametrize("least", [0.02, 0.1, 0.3])
def test_every_rule_decides_its_share_and_the_list_beats_the_majority(least):
    training = noisy(3)
    rules = InTreesClassifier(min_frequency=least, simplify=False).fit_prepared(training).ruleset
    decisions = rules.decide(training.rows)
    assert np.bincount(decisions.rule)[1 : len(rules)].min() >= least * len(training)
    assert (decisions.label == training.y).sum() > training.class_sizes.max()


def test_a_pure_rule_comes_before_a_larger_one_unless_it_is_too_rare():
    X = pd.DataFrame({"a": [0] * 2 + [1] * 19, "b": [1] * 2 + [0] * 8 + [1] * 11})
    labels = ["y"] * 9 + ["n"] * 10 + ["y"] * 2
    training = training_with(forest_of((B, None, None), (A, None, None)), X, labels)
    small, large = (InTreesClassifier(min_frequency=f, simplify=False).fit_prepared(training) for f in (0.09, 0.15))
    assert small.ruleset == RuleSet.from_text('IF a <= 0.5 THEN "y"\nELSE IF b <= 0.5 THEN "y"\nELSE "n"')
    assert large.ruleset == RuleSet.from_text('IF b <= 0.5 THEN "y"\nELSE IF a > 0.5 THEN "n"\nELSE "y"')


def test_a_capped_list_does_better_than_the_head_of_the_long_one():
    training = noisy(2)
    candidates, rows = candidates_of(training)
    head = cover(shortened(candidates, rows, 0.05, False), rows, 0.01).cut(2)
    capped = InTreesClassifier(max_rules=3).fit_prepared(training).ruleset
    assert (capped.decide(training.rows).label == training.y).sum() > head.right[-1]
