import numpy as np
import pandas as pd
import pytest
from sklearn.tree import DecisionTreeClassifier

from rulefront.data.features import Features
from rulefront.learners.cart import CartClassifier
from rulefront.learners.training import Training
from tests.tables import mixed_table


def rows_without_ties(seed):
    """Weights that all differ leave no two splits with one gain, unless they part the same rows."""
    random = np.random.default_rng(seed)
    X = pd.DataFrame(random.normal(size=(400, 4)).round(2)).add_prefix("x").assign(few=random.integers(0, 3, 400))
    y = np.digitize(X.x0 + X.x1 * X.x2 + X.few + random.normal(size=400), [0.5, 2][: 1 + seed % 2])
    X["x0"] = X.x0.mask(random.random(400) < 0.1 + 0.3 * (y == 1))
    X["x1"] = X.x1.mask(random.random(400) < 0.05)
    weights = random.uniform(0.5, 1.5, 400)
    return X, Training(Features.of(X), y, tuple(range(y.max() + 1)), weights=weights / weights.mean())


@pytest.mark.parametrize("seed", range(6))
def test_trees_that_share_their_nodes_are_scikit_learns(seed):
    (X, training), random = rows_without_ties(seed), np.random.default_rng(seed)
    for _ in range(8):
        depth, leaves = int(random.integers(1, 8)), [None, 2, 5, 20][random.integers(4)]
        least, to_split = int(random.integers(8, 60)), int(random.integers(2, 100))
        shares = {"min_leaf_share": (least - 0.5) / 400, "min_split_share": (to_split - 0.5) / 400}
        ours = CartClassifier(max_depth=depth, max_leaves=leaves, simplify=False, **shares).fit_prepared(training)
        theirs = DecisionTreeClassifier(
            max_depth=depth, max_leaf_nodes=leaves, min_samples_leaf=least, min_samples_split=to_split, random_state=0
        ).fit(X, training.y, training.weights)
        reached = set(zip(ours.ruleset.decide(X).rule, theirs.apply(X), strict=True))
        assert len(reached) == len(ours.ruleset) == theirs.get_n_leaves()
        assert list(ours.ruleset.predict(X)) == list(theirs.predict(X))


def test_a_tree_does_not_depend_on_the_trees_before_it():
    X, y = mixed_table(seed=3, classes=3, noise=0.3)
    classes, positions = np.unique(y, return_inverse=True)
    trials = [CartClassifier(max_depth=12, max_leaves=n, min_leaf_share=s) for n in (30, 3) for s in (0.1, 0, 0.02)]
    shared, *alone = (Training(Features.of(X), positions, classes.tolist()) for _ in range(1 + len(trials)))
    found = [trial.fit_prepared(shared).ruleset for trial in trials]
    assert found == [trial.fit_prepared(own).ruleset for trial, own in zip(trials, alone, strict=True)]
    assert len(set(map(len, found))) > 2


@pytest.mark.parametrize(
    "cells", [[1, 2, 3, 1e39, 1.7e308, 1.7e308], [1e301, 1e301, 2e301, 2e301, 3e301, 4e301], [0] * 4 + [-1.7e308] * 2]
)
def test_the_largest_numbers_are_split_like_any_others(cells):
    X, y = pd.DataFrame({"a": cells}), [0, 0, 0, 0, 1, 1]
    assert list(CartClassifier().fit(X, y).predict(X)) == y
