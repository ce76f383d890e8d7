from importlib import import_module

import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import RandomForestClassifier

import rulefront
from rulefront.data.features import Features
from rulefront.ensembles.models import train_forest
from rulefront.learners.defrag import DefragClassifier
from rulefront.learners.intrees import InTreesClassifier
from rulefront.learners.rulefit import RuleFitClassifier
from rulefront.learners.training import Training
from rulefront.learners.weights import Strata, WordLayout, sample_by_class
from rulefront.rules.bitsets import to_bits
from tests.learners.countries import training_of


@pytest.mark.parametrize("class_weight", [None, "balanced"])
@pytest.mark.parametrize(("most", "sizes"), [(100, [48, 4, 48]), (200, [136, 4, 60]), (5000, [900, 4, 60])])
def test_rare_classes_stay_whole_and_every_class_keeps_its_weight(class_weight, most, sizes):
    y = np.random.default_rng(0).permutation(np.repeat([0, 1, 2], [900, 4, 60]))
    training = training_of(pd.DataFrame({"row": np.arange(len(y))}), y, class_weight)
    sample = training.sample(most)
    rows = sample.features.matrix[0].astype(int)
    assert (np.bincount(sample.y).tolist(), len(set(rows))) == (sizes, sum(sizes))
    assert np.array_equal(y[rows], sample.y)
    assert np.bincount(sample.y, sample.weights) / len(sample) == pytest.approx(
        np.bincount(y, training.weights) / len(y)
    )


@pytest.mark.parametrize("kind", [InTreesClassifier, DefragClassifier, RuleFitClassifier])
def test_a_learner_says_when_it_used_a_sample_and_still_finds_a_rare_class(kind, monkeypatch):
    X = pd.DataFrame({"x": np.arange(1000) // 10})
    model = kind(ensemble=RandomForestClassifier(3))
    assert model.fit(X, X["x"] == 99).notes_ == ()
    monkeypatch.setattr(import_module(kind.__module__), "MOST_ROWS", 400)
    assert "a sample of 400 of the 1,000 rows" in model.fit(X, X["x"] == 99).notes_[0]
    assert model.score(X, X["x"] == 99) == 1


@pytest.mark.parametrize("levels", [1, 3, 300])
def test_strata_and_their_layout_weigh_as_the_rows_do(levels):
    random = np.random.default_rng(0)
    y, some = random.choice([0, 1, 3], 500), random.random(500) < 0.5
    weights = random.choice(random.random(levels) + 0.1, 500)
    strata = Strata(y, weights, 4)
    layout, expected = WordLayout(strata), pytest.approx(np.bincount(y, weights * some))
    counts = np.add.reduceat(np.bitwise_count(layout.pack(some)), layout.starts[:-1], dtype=int)
    assert strata.weigh(counts) == expected
    assert np.array([strata.weight_in(label, to_bits(some)) for label in range(4)]) == expected
    assert strata.class_means[y] * strata.relative[strata.of_row] == pytest.approx(weights)
    assert strata.class_totals == pytest.approx(np.bincount(y, weights))


def test_a_sample_stands_for_the_rows_left_out():
    y = np.arange(60) % 3
    rows, factors = sample_by_class(y, [5, None, 10], np.random.default_rng(0))
    assert y[rows].tolist() == [0] * 5 + [1] * 20 + [2] * 10
    assert factors.tolist() == [4] * 5 + [1] * 20 + [2] * 10


@pytest.mark.parametrize("method", rulefront.METHODS)
@pytest.mark.parametrize("column", [["p", "q"], [1.0, 2.0]], ids=["categories", "numbers"])
@pytest.mark.parametrize("heavy", [0, 1])
def test_every_method_follows_weights_that_differ_within_a_class(method, column, heavy):
    """Both values have both classes equally often, so only the weights say which goes with which."""
    value, y = np.random.default_rng(0).permutation(np.tile([[0, 0], [0, 1], [1, 0], [1, 1]], (100, 1))).T
    X, weights = pd.DataFrame({"x": np.array(column)[value]}), np.where(y == value ^ heavy, 1.8, 0.2)
    training = Training(Features.of(X), y, (0, 1), weights=weights)
    training.attach(train_forest(RandomForestClassifier(3), training.features, y, weights, "whole", 0))
    # On a single test, the profiles of defragTrees are never quite pure, with weights or with repeated rows.
    model = rulefront.learner(method, **{"tolerance": 0.2} if method == "defrag" else {})
    assert model.fit_prepared(training).ruleset.predict(X).tolist() == (value ^ heavy).tolist()
