"""Class weights set the decision and leave the probability true. `test_contract.py` holds every method to that."""

import numpy as np
import pandas as pd
import pyarrow
import pytest

from rulefront import RuleSet, learner
from rulefront.data.features import Features
from rulefront.learners.probabilities import with_probabilities
from rulefront.learners.training import Training
from tests.rules.other_kinds import TEXTS
from tests.tables import mixed_table

X, Y = mixed_table(classes=3)
CLASSES, POSITIONS = np.unique(Y, return_inverse=True)
TRAINING = Training(Features.of(X), POSITIONS, CLASSES.tolist())


@pytest.mark.parametrize("name", TEXTS)
def test_giving_probabilities_changes_no_decision(name):
    typed, new = RuleSet.from_text(f"{TEXTS[name]} CLASSES high, low, mid"), mixed_table(seed=5, gaps=0.2)[0]
    counted = with_probabilities(typed, TRAINING)
    assert list(counted.predict(new)) == list(typed.predict(new))
    assert list(counted.deciding_rules(new)) == list(typed.deciding_rules(new))


def test_a_fallback_has_the_shares_of_the_table():
    rows = pd.DataFrame({"home": ["rent"] * 20 + ["own"] * 80})
    tree = RuleSet.from_text("IF home = rent THEN bad IF home = own THEN good OTHERWISE bad")
    counted = with_probabilities(tree, Training(Features.of(rows), np.repeat([0, 1], [10, 90]), tree.classes))
    for rules in (counted, RuleSet.from_json(counted.to_json()), RuleSet.from_text(counted.file_content(".txt"))):
        assert rules.predict_proba(pd.DataFrame({"home": ["boat"]}))[0] == pytest.approx([0.1, 0.9])


@pytest.mark.parametrize("method", ["cart", "scorecard"])
def test_a_sample_that_favours_the_rare_class_gives_the_shares_of_the_whole(method):
    y = np.repeat([0, 1, 0, 1], [400, 100, 100, 400])
    features = Features.of(pd.DataFrame({"x": np.repeat([0, 1], 500)}))
    training = Training(features, y, ("usual", "rare"), sampled_from=np.array([5000, 500]))
    chances = learner(method).fit_prepared(training).ruleset.predict_proba(features)[[0, -1], 1]
    assert chances == pytest.approx([100 / 4100, 400 / 1400], abs=0.01)


def test_frames_of_other_libraries_are_matched_by_name():
    table = pyarrow.Table.from_pandas(X)
    model, backwards = learner("cart").fit(table, Y), table.select(table.column_names[::-1])
    assert model.ruleset_ == learner("cart").fit(X, Y).ruleset_
    assert list(model.predict(backwards)) == list(model.ruleset_.predict(backwards)) == list(model.predict(X))
