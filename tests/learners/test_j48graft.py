"""What grafting adds. The tests against Weka and the plain twin are with those of C4.5."""

import numpy as np
import pandas as pd
from sklearn.datasets import make_classification

from rulefront import learner


def test_grafts_add_rules_and_change_no_training_row():
    X, y = make_classification(600, n_features=12, n_informative=6, random_state=0)
    plain, grafted = (learner(method, simplify=False).fit(X, y) for method in ("c45", "j48graft"))
    assert len(grafted.ruleset_) > len(plain.ruleset_)
    assert list(grafted.predict(X)) == list(plain.predict(X))


def test_an_unoccupied_corner_goes_to_the_class_of_its_neighbours():
    random = np.random.default_rng(0)
    small = pd.DataFrame({"x": random.uniform(0, 1, 10), "z": random.uniform(0, 1, 10)})
    large = pd.DataFrame({"x": random.uniform(2, 3, 200), "z": random.uniform(0, 5, 200)})
    X, y = pd.concat([small, large]), ["small"] * 10 + ["large"] * 200
    corners = pd.DataFrame({"x": [0.5, 0.5], "z": [0.5, 4]})
    assert list(learner("c45", class_weight=None).fit(X, y).predict(corners)) == ["small", "small"]
    assert list(learner("j48graft", class_weight=None).fit(X, y).predict(corners)) == ["small", "large"]
