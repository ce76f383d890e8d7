import json
from math import log2

import numpy as np
import pandas as pd
import pytest

from benchmarks.reference import load_table
from rulefront import RuleSet
from rulefront.data.features import Features
from rulefront.data.labels import encode_labels
from rulefront.learners.ripper import RipperClassifier
from rulefront.learners.ripper import table as tables
from rulefront.learners.ripper.growing import grow
from rulefront.learners.ripper.lengths import Lengths, Tally
from rulefront.learners.training import Training
from rulefront.learners.weights import WEIGHT_UNIT
from rulefront.rules.conditions import OneOf, Threshold
from tests.tables import mixed_table


def training_on(X, labels, **settings):
    classes, y = encode_labels(labels)
    return Training(Features.of(X), y, classes, **settings)


def plain_grow(features, positive, weights, covered, least_positives):
    def offers():
        for column, cells in zip(features.columns, features.matrix, strict=True):
            for value in np.unique(cells[covered & ~np.isnan(cells)]):
                if column.categorical:
                    yield OneOf(column.name, frozenset([column.values[int(value)]]))
                else:
                    yield from (Threshold(column.name, op, value) for op in (">=", "<="))

    def purity(rows):
        return log2((weights[rows & positive].sum() + 1) / (weights[rows].sum() + 1))

    def gain(condition):
        rows = covered & condition.holds(features)
        return weights[rows & positive].sum() * (purity(rows) - purity(covered))

    conditions = []
    while (covered & ~positive).any() and gain(best := max(offers(), key=gain)) > 0:
        covered = covered & best.holds(features)
        if (covered & positive).sum() < least_positives:
            break
        conditions.append(best)
    return conditions


@pytest.mark.parametrize("class_weight", [None, "balanced"])
@pytest.mark.parametrize("least_positives", [2, 6])
@pytest.mark.parametrize("seed", range(4))
def test_growing_agrees_with_the_plain_twin(class_weight, least_positives, seed):
    training = training_on(*mixed_table(seed, rows=200, classes=3, noise=0.5), class_weight=class_weight)
    table, growing = tables.RankTable(training), np.arange(200) % 3 > 0
    expected = plain_grow(training.features, training.y == 1, table.weights / WEIGHT_UNIT, growing, least_positives)
    assert expected
    assert list(map(table.condition, grow(table, np.flatnonzero(growing), 1, least_positives))) == expected


def test_description_lengths_of_a_worked_example():
    def tally(right, wrong):
        return Tally(right * WEIGHT_UNIT, wrong * WEIGHT_UNIT)

    lengths = Lengths(possible_tests=8, total=tally(7, 8), false_positive_share=0.5)
    assert lengths.of_rule(0) == 0
    assert lengths.of_rule(4) == (2 + 2 + 8) / 2
    # 8 rows covered with 3 wrong, of which (3 + 2) / 2 were expected; 7 left with 2 wrong.
    covered, left = -3 * log2(2.5 / 8) - 5 * log2(5.5 / 8), -2 * log2(2 / 7) - 5 * log2(5 / 7)
    assert lengths.of_exceptions(tally(5, 3)) == pytest.approx(4 + covered + left)
    assert lengths.of_exceptions(tally(0, 0)) == pytest.approx(4 - 7 * log2(3.5 / 15) - 8 * log2(11.5 / 15))


def test_within_the_bounds_of_weka(shared):
    cases = [case for case in json.loads((shared / "oracles" / "weka.json").read_text()) if case["learner"] == "JRip"]
    assert cases
    for case in cases:
        X, y = load_table(case["dataset"])
        # On a hundred rows, accuracy varies by 4 points from seed to seed; on thousands, hardly at all.
        seeds = range(1, 21 if len(X) < 200 else 4 if len(X) < 2000 else 2)
        right, sizes = 0, []
        for fold in range(10):
            test = np.arange(len(X)) % 10 == fold
            training, held_out = training_on(X[~test], y[~test], class_weight=None), Features.of(X[test])
            for seed in seeds:
                training.seed = seed
                ruleset = RipperClassifier(simplify=False).fit_prepared(training).ruleset
                right += (ruleset.predict(held_out) == y[test].to_numpy()).sum()
                sizes.append(len(ruleset))
        accuracy = right / len(X) / len(seeds)
        assert accuracy == pytest.approx(case["accuracy"], abs=0.015 if len(X) >= 1000 else 0.03), case["dataset"]
        assert np.mean(sizes) == pytest.approx(case["size"], rel=0.2, abs=1), case["dataset"]


def test_rarer_classes_come_first_and_a_gap_meets_no_condition():
    X = pd.DataFrame({"x": [1] * 20 + [2] * 40 + [np.nan] * 30 + [3] * 30})
    y = ["rare"] * 20 + ["common"] * 70 + ["middling"] * 30
    assert RipperClassifier(simplify=False).fit(X, y).ruleset_ == RuleSet.from_text("""
        IF x <= 1 THEN "rare"
        ELSE IF x >= 3 THEN "middling"
        ELSE "common"
    """)


@pytest.mark.parametrize("limit", [{"min_rows": 30}, {"min_class_share": 0.15}, {"prune": True}])
def test_limits_shorten_an_unpruned_list(limit):
    X, y = mixed_table(rows=600, noise=0.3)
    free, limited = (RipperClassifier(**{"prune": False} | params).fit(X, y).ruleset_ for params in ({}, limit))
    assert 1 < len(limited) < len(free)


def test_a_large_table_is_sampled_and_says_so(monkeypatch):
    monkeypatch.setattr(tables, "MOST_ROWS", 500)
    X, y = mixed_table(rows=2000, gaps=0)
    model = RipperClassifier().fit(X, y)
    assert model.notes_ == ("Rules were learned on a sample of 500 of the 2,000 rows.",)
    assert model.score(X, y) > 0.9
