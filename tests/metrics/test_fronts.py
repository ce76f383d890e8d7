from types import SimpleNamespace

import numpy as np

from rulefront.metrics.axes import Axes
from rulefront.metrics.fronts import pareto_front, pick


def candidate(score, rules, crep=1.0, predicts=(True, True), sizes=None):
    train = SimpleNamespace(
        rules=rules,
        micro_crep=crep,
        conditions=rules,
        plain_score=score,
        classes=list(map(str, range(len(predicts)))),
        class_costs=[1.0 if predicted else None for predicted in predicts],
        confusion=[[size] for size in sizes or [50] * len(predicts)],
    )
    return SimpleNamespace(train=train, validation=SimpleNamespace(balanced_accuracy=score))


def test_the_front_is_what_nothing_dominates():
    random = np.random.default_rng(0)
    for _ in range(50):
        points = [(random.integers(50, 60) / 100, int(random.integers(2, 12))) for _ in range(25)]
        expected = {p for p in points if not any(q != p and q[0] >= p[0] and q[1] <= p[1] for q in points)}
        front = pareto_front([candidate(*point) for point in points], Axes())
        assert [(c.validation.balanced_accuracy, c.train.rules) for c in front] == sorted(expected)


def test_four_points_are_worth_a_doubling():
    small = candidate(0.70, 2)
    assert pick([small, candidate(0.739, 4)], Axes()) is small
    assert pick([small, candidate(0.741, 4)], Axes()) is not small
    assert pick([small, candidate(0.739, 4)], Axes(), alpha=0.5) is not small


def test_crep_below_one_earns_nothing():
    better = candidate(0.71, 9, crep=1.0)
    assert pick([candidate(0.70, 2, crep=0.5), better], Axes(complexity="micro_crep")) is better


def test_a_constant_set_is_picked_only_for_want_of_another():
    constant, poor = candidate(0.5, 1, predicts=(True, False)), candidate(0.49, 30)
    assert pick([constant, poor], Axes()) is poor
    assert pick([constant], Axes()) is constant


def test_with_many_classes_none_that_is_sizeable_may_be_ignored():
    ignoring, complete = (True, True, True, False), (True,) * 4
    short, long = candidate(0.70, 3, predicts=ignoring), candidate(0.71, 20, predicts=complete)
    assert pick([short, long], Axes()) is long
    assert pareto_front([short, candidate(0.9, 10, predicts=ignoring), long], Axes()) == [short, long]
    sizes = [50, 50, 50, 9]
    short, long = candidate(0.70, 3, 1, ignoring, sizes), candidate(0.71, 20, 1, complete, sizes)
    assert pick([short, long], Axes()) is short
    # With four classes, 4 to 6 rules is a doubling.
    four = candidate(0.70, 4, predicts=complete)
    assert pick([four, candidate(0.739, 6, predicts=complete)], Axes()) is four
