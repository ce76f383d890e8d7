import numpy as np
import pandas as pd
import pytest

from rulefront.learners.yes_no import MOST_VALUES, yes_no_features
from tests.learners.countries import training_of
from tests.tables import mixed_table


def cuts(values):
    training = training_of(pd.DataFrame({"x": values}), np.arange(len(values)) % 2)
    return [condition.value for condition in yes_no_features(training).conditions if condition.op == "<="]


def test_cuts_are_all_midpoints_or_those_above_the_deciles():
    assert cuts([1, 2, 2, 5, np.nan]) == [1.5, 3.5]
    assert cuts(np.arange(1, 101)) == [10.5 + 10 * step for step in range(9)]
    assert cuts([7, 7]) == []


@pytest.mark.parametrize("gap_tests", [False, True])
def test_counts_are_those_of_the_conditions(gap_tests):
    training = training_of(*mixed_table(classes=4), "balanced")
    features, some = yes_no_features(training, gap_tests), np.random.default_rng(0).random(len(training)) < 0.5
    met = np.array([condition.holds(training.features) for condition in features.conditions]) & some
    by_class = np.eye(4)[training.y]
    assert np.array_equal(features.count([features.pack(some)])[0], met @ by_class)
    assert np.array_equal(features.sizes(features.pack(some)), some @ by_class)
    weights = np.column_stack([training.y == 2, training.y != 2]) * training.weights[:, None]
    with_feature, whole = features.weigh([features.pack(some)], np.array([5, 1]), features.sides(2))
    assert with_feature[0] == pytest.approx(met[[5, 1]] @ weights)
    assert whole[0] == pytest.approx(some @ weights)


def test_of_too_many_values_the_telling_ones_are_kept():
    codes = np.arange(3000) % 1000
    training = training_of(pd.DataFrame({"code": codes.astype(str)}), codes >= 990, as_published=True)
    kept = {value for condition in yes_no_features(training).conditions for value in condition.values}
    assert len(kept) == MOST_VALUES and kept >= {str(code) for code in range(990, 1000)}
