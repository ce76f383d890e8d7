"""Learned thresholds decide alike whether a column is stored in single or in double precision."""

import numpy as np
import pandas as pd
import pytest

from rulefront import METHODS, learner
from rulefront.data.features import Features
from rulefront.rules.conditions import Threshold
from rulefront.rules.rounding import Rounder

RANDOM = np.random.default_rng(0)
X = pd.DataFrame({"ratio": RANDOM.integers(0, 12, 300) / 10, "rate": RANDOM.integers(-20, 20, 300) / 100})
Y = (X["ratio"] > 0.3) & (X["rate"] <= 0.07)


@pytest.mark.parametrize("simplify", [True, False])
@pytest.mark.parametrize("method", METHODS)
def test_no_threshold_sits_on_a_value(method, simplify):
    for stored in (X, X.astype("float32")):
        rules = learner(method, simplify=simplify).fit(stored, Y).ruleset_
        assert rules.conditions
        assert not any(np.float32(c.value) in X[c.column].to_numpy("float32") for c in rules.conditions)
        assert list(rules.deciding_rules(X)) == list(rules.deciding_rules(X.astype("float32")))
        assert not simplify or all(round(c.value, 3) == c.value for c in rules.conditions)


@pytest.mark.parametrize(
    ("values", "op", "given", "placed"),
    [
        ([3, 4], "<=", 3.5, 3),
        ([0.3, 0.4], "<=", 0.3, 0.35),
        ([0.1, 0.3], "<=", 0.3, 0.35),
        ([0.1, 0.3], ">=", 0.1, 0.05),
        ([0.10000000001, 0.10000000002], "<=", 0.10000000001, 0.10000000001),
    ],
)
def test_where_a_threshold_goes(values, op, given, placed):
    assert Rounder(Features.of(pd.DataFrame({"x": values})))(Threshold("x", op, given)).value == placed
