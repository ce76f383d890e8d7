"""The worked example of eight rows, on which every measure was worked out by hand."""

from dataclasses import astuple

import numpy as np
import pandas as pd
import pytest

from rulefront import RuleSet, evaluate
from rulefront.analysis.stability import RuleBodies, interpretability, predictivity, simplicities
from rulefront.metrics.structure import structure
from rulefront.search.dataset import Dataset

X = pd.DataFrame(
    {
        "age": [22, 28, 26, 35, 45, 40, 60, 55],
        "income": [20, 35, 55, 30, 38, 70, 25, 80],
        "owner": ["no", "yes", "no", "no", "yes", "yes", "no", "yes"],
    }
)
Y = ["no", "no", "yes", "no", "yes", "yes", "no", "yes"]
TREE = "IF income > 40 THEN yes IF income <= 40 AND owner = no THEN no IF income <= 40 AND owner = yes THEN yes"
LIST = """IF age <= 30 AND income <= 40 THEN no ELSE IF owner = yes THEN yes
    ELSE IF age > 30 AND age <= 50 AND income <= 40 THEN no ELSE yes"""
OTHER_TREE = "IF income > 45 THEN yes IF income <= 45 THEN no"
OTHER_LIST = "IF age <= 33 AND income <= 45 THEN no IF owner = yes THEN yes IF age > 50 THEN no ELSE yes"


@pytest.mark.parametrize(
    ("text", "other", "measures", "stability", "score", "crep"),
    [
        (TREE, OTHER_TREE, (5 / 3, 2 / 5, 0, 0, 0, 4 / 5, 1.625, 5), 2 / 5, 0.7167, 1.625),
        (LIST, OTHER_LIST, (2, 1 / 3, 1 / 4, 1 / 12, 1 / 4, 5 / 6, 2.75, 5), 2 / 3, 0.8056, 3.875),
        (
            LIST.replace("ELSE IF", "IF"),
            OTHER_LIST,
            (2, 1 / 3, 1 / 4, 1 / 12, 1 / 4, 5 / 6, 1.875, 5),
            2 / 3,
            0.8056,
            2.75,
        ),
    ],
)
def test_worked_example(text, other, measures, stability, score, crep):
    ruleset, rows = RuleSet.from_text(text), Dataset.of(X, Y).rows(np.arange(8))
    metrics = evaluate(ruleset, X, Y)
    assert astuple(structure(ruleset, rows)) == pytest.approx(measures)
    overlap = RuleBodies(rows.features, bins=4).overlap(ruleset, RuleSet.from_text(other))
    assert (overlap, predictivity(metrics, metrics), metrics.micro_crep) == pytest.approx((stability, 3 / 4, crep))
    assert interpretability([predictivity(metrics, metrics), overlap, 1]) == pytest.approx(score, abs=1e-4)


def test_simplicity_is_relative_and_leaves_constant_sets_out():
    assert simplicities({"a": 5, "b": 2, "constant": 0}) == {"a": 2 / 5, "b": 1, "constant": None}
