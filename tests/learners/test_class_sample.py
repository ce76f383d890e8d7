from importlib import import_module

import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import RandomForestClassifier

from rulefront.learners.class_sample import class_sample
from rulefront.learners.defrag import DefragClassifier
from rulefront.learners.intrees import InTreesClassifier
from rulefront.learners.rulefit import RuleFitClassifier
from tests.learners.countries import training_of


@pytest.mark.parametrize("class_weight", [None, "balanced"])
@pytest.mark.parametrize(("most", "sizes"), [(100, [48, 4, 48]), (200, [136, 4, 60]), (5000, [900, 4, 60])])
def test_rare_classes_stay_whole_and_every_class_keeps_its_weight(class_weight, most, sizes):
    y = np.random.default_rng(0).permutation(np.repeat([0, 1, 2], [900, 4, 60]))
    training = training_of(pd.DataFrame({"row": np.arange(len(y))}), y, class_weight)
    sample = class_sample(training, most)
    rows = sample.features.matrix[0].astype(int)
    assert (np.bincount(sample.y).tolist(), len(set(rows))) == (sizes, sum(sizes))
    assert np.array_equal(y[rows], sample.y)
    assert sample.class_weights * sizes / len(sample) == pytest.approx(np.bincount(y, training.weights) / len(y))


@pytest.mark.parametrize("kind", [InTreesClassifier, DefragClassifier, RuleFitClassifier])
def test_a_learner_says_when_it_used_a_sample_and_still_finds_a_rare_class(kind, monkeypatch):
    X = pd.DataFrame({"x": np.arange(1000) // 10})
    model = kind(ensemble=RandomForestClassifier(3))
    assert model.fit(X, X["x"] == 99).notes_ == ()
    monkeypatch.setattr(import_module(kind.__module__), "MOST_ROWS", 400)
    assert "a sample of 400 of the 1,000 rows" in model.fit(X, X["x"] == 99).notes_[0]
    assert model.score(X, X["x"] == 99) == 1
