"""The calibration plot and its sentence."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import binomtest

from rulefront import RuleSet, compare
from rulefront.analysis.calibration import calibration_on
from rulefront.metrics.rows import labelled_rows
from rulefront.views.calibration import calibration_view


def test_bands_tell_true_probabilities_from_inflated_ones():
    random = np.random.default_rng(0)
    X = pd.DataFrame({"x": random.uniform(-3, 3, 4000)})
    y = np.where(random.random(4000) < 1 / (1 + np.exp(1 - X["x"])), "bad", "good")
    true, inflated = (
        RuleSet.from_text(f"SCORE bad AGAINST good PER x FROM -3 TO 3 MISSING 0 ADD 1 ALWAYS ADD {intercept}")
        for intercept in (-1, 0)
    )
    right, wrong = (calibration_on(rules, labelled_rows([rules], X, y), 0) for rules in (true, inflated))
    assert right.gap < 0.03 < 0.1 < wrong.gap and wrong.beyond_chance and not right.beyond_chance
    assert [band.rows for band in right.bands] == [400] * 10
    band = right.bands[5]
    assert band.interval == pytest.approx(tuple(binomtest(band.hits, 400).proportion_ci(method="wilson")), abs=1e-4)


def test_the_view_is_of_the_rare_class_and_keeps_it_text():
    frame = pd.DataFrame({"x": np.arange(400), "y": np.where(np.arange(400) % 10 < np.arange(400) // 80, "<b>", "ok")})
    result = compare(frame, "y", methods=["cart"], trials=2)
    problem = result.context.problem
    figure, sentence = calibration_view(problem, result.solutions[:1])
    assert "“<b>”" in sentence and "&lt;b&gt;" in figure.layout.xaxis.title.text
    assert sum(int(text.split()[-1]) for text in figure.data[1].text) == len(problem.parts["test"])
