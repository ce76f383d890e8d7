"""Cutting sets by a model's chances, on a table whose true chances are known."""

import numpy as np
import pytest
from scipy.special import expit

from rulefront import Limits, Table, learner
from rulefront.search.constraining import fitted
from rulefront.search.dial import Dial
from rulefront.search.expecting import chances_for
from rulefront.search.preparing import prepare
from rulefront.search.settings import Settings
from tests.search.test_money_and_weights import loans

FLOOR = Limits("bad", min_recall=0.8)


def problem_of(frame, limits=FLOOR):
    return prepare(Table.from_frame(frame, "label"), Settings(limits=limits))[0].problem


def test_chances_are_free_of_the_class_weights():
    problem = problem_of(loans(0, 2000))
    found = chances_for(problem)
    assert len(found) == 1 + len(problem.folds)
    for rows, chances in found.items():
        assert chances.sum() == pytest.approx(np.sum(rows.y == problem.positive))
        assert abs(chances - expit(-1.8 - rows.features.column("score")[1])).mean() < 0.05


def test_a_cut_by_chances_just_meets_the_floor_in_expectation():
    problem = problem_of(loans(0, 2000))
    rows = problem.learning
    truth = expit(-1.8 - rows.features.column("score")[1])
    dial = Dial(fitted(learner("cart", max_leaves=2), rows), rows, FLOOR, problem.settings.axes, truth)
    flagged = rows.decide(dial.rough(dial.cut(0, 0)))[1] == problem.positive
    assert 0.8 <= truth[flagged].sum() / truth.sum() < 0.87


def test_labels_serve_for_other_limits_and_on_a_clean_table():
    frame = loans(0, 600)
    for limits in (Limits("bad", min_recall=1), Limits("bad", max_flagged=0.1)):
        assert not chances_for(problem_of(frame, limits))
    clean = frame.assign(label=np.where((frame["score"] < 0) & (frame["amount"] > 900), "bad", "good"))
    assert not chances_for(problem_of(clean))
