from functools import cache

import numpy as np
import pytest

import rulefront
from rulefront import Costs, compare, evaluate, operating_points
from tests.tables import mixed_table

METHODS = ("cart", "ripper", "covering", "rulefit", "scorecard", "abpt", "abpt_characteristic")
COSTS = Costs("low", "0.001*net income", 10)


@cache
def comparison(classes):
    X, y = mixed_table(rows=600, classes=classes, noise=0.4)
    return compare(X.assign(label=y), methods=METHODS, trials=3, careful=False, costs=COSTS)


def assert_points_come_true(result, solution):
    context = result.rows_context
    rows = context.table.frame.iloc[context.problem.row_numbers["validation"]]
    points = operating_points(result, solution)
    assert np.all(np.diff([point.flagged for point in points]) > 0) and points[-1].flagged == 1
    for point in points[:: max(len(points) // 6, 1)]:
        # Through its text, as a user would keep it.
        saved = rulefront.RuleSet.from_text(point.ruleset.to_text())
        found = evaluate(saved, rows, rows["label"], costs=COSTS).to_data(COSTS)
        said = (point.flagged, point.recall, point.precision, point.cost)
        assert said == pytest.approx([found[name] for name in ("flagged", "recall", "precision", "cost")])
    return points


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize("method", METHODS)
def test_each_point_is_a_set_that_does_what_the_point_says(method, classes):
    result = comparison(classes)
    assert max(len(assert_points_come_true(result, solution)) for solution in result.by_method[method]) > 1


def test_graded_trees_and_nearest_rules_have_points_too():
    result, (X, y) = comparison(2), mixed_table(rows=600, noise=0.4)
    graded = rulefront.learner("abpt", evaluation="probabilistic").fit(X, y).ruleset_
    nearest = rulefront.make_characteristic(rulefront.learner("cart").fit(X, y).ruleset_, X, y)
    for rules in (graded, nearest):
        assert len(assert_points_come_true(result, result.with_rules(rules).own[0])) > 2
