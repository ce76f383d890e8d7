import numpy as np
import pytest
from scipy.stats import binomtest

from rulefront.data.features import Features
from rulefront.metrics.confusions import Confusions
from rulefront.metrics.rates import Rates
from rulefront.metrics.rows import LabelledRows
from rulefront.metrics.worth import Worth


def test_the_figures_and_their_intervals_are_scipys():
    found = Rates.of(Confusions(classes=["ill", "well"], confusion=[[30, 10], [20, 140]]), 0).figures()
    counts = {
        "recall": (30, 40),
        "specificity": (140, 160),
        "precision": (30, 50),
        "negative_predictive_value": (140, 150),
    }
    for name, (hits, rows) in counts.items():
        assert found[name] == pytest.approx(
            (hits / rows, *binomtest(hits, rows).proportion_ci(method="wilson")), abs=1e-6
        )
    assert found["lift"].value == pytest.approx(0.6 / 0.2)


def test_without_flags_there_is_no_precision_or_lift():
    found = Rates.of(Confusions(classes=["ill", "well"], confusion=[[0, 10], [0, 90]]), 0).figures()
    assert (found["precision"], found["lift"], found["recall"].value) == (None, None, 0)


def test_intervals_hold_under_uneven_weights():
    random, held = np.random.default_rng(0), 0
    features, y = Features.of(np.zeros((300, 1))), np.zeros(300, dtype=int)
    for _ in range(300):
        rows = LabelledRows(features, y, ["ill", "well"], worth=Worth(random.lognormal(0, 1.2, 300)))
        low, high = Rates.of(Confusions.of_answers(rows, (random.random(300) > 0.7).astype(int)), 0).recall.bounds()
        held += low < 0.7 < high
    assert 275 <= held < 298


def test_lift_cannot_pass_what_catching_the_whole_class_would_give():
    lift = Rates.of(Confusions(classes=["ill", "well"], confusion=[[94, 6], [726, 174]]), 0).figures()["lift"]
    assert lift.low < lift.value == pytest.approx(0.94 / 0.82) and lift.high == pytest.approx(1 / 0.82)
