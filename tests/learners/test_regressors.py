from itertools import product

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import r2_score
from sklearn.tree import DecisionTreeRegressor
from sklearn.utils.estimator_checks import check_estimator

import rulefront
from rulefront import InputError, RuleSet, TableWarning, regressor
from rulefront.data.features import Features
from rulefront.learners.frontier.graph import grow
from rulefront.learners.frontier.trees import BestTrees
from rulefront.learners.registry import REGRESSOR_NAMES
from rulefront.learners.regressors.examples import AmountExamples
from rulefront.learners.regressors.moments import Moments
from rulefront.rules.conditions import Threshold
from tests.tables import priced_table

X, Y = priced_table()
NEW_X, NEW_Y = priced_table(1, 4000)
each_method = pytest.mark.parametrize("method", REGRESSOR_NAMES)


@each_method
def test_the_rules_shown_are_the_model_and_hold_on_new_rows(method):
    fitted = regressor(method).fit(X, Y)
    assert type(fitted) is getattr(rulefront, REGRESSOR_NAMES[method])
    shown = RuleSet.from_text(fitted.ruleset_.to_text())
    assert (shown.predict(NEW_X) == fitted.predict(NEW_X)).all()
    assert (shown.predict_range(NEW_X) == fitted.predict_range(NEW_X)).all()
    assert fitted.score(NEW_X, NEW_Y) > 0.8
    assert 0.75 <= NEW_Y.between(*fitted.predict_range(NEW_X).T).mean() <= 0.85
    assert not (fitted.predict(NEW_X) % 100).any()


@each_method
@pytest.mark.filterwarnings("ignore")
def test_scikit_learn_estimator_checks(method):
    quick = regressor(method, **{"smoothing": 0, "max_depth": 3, "rule_penalty": 0.001} if method == "frontier" else {})
    results = check_estimator(quick, on_fail=None)
    assert {result["check_name"]: result["exception"] for result in results if result["status"] == "failed"} == {}


@each_method
def test_one_extreme_amount_changes_little_and_is_named(method):
    with pytest.warns(TableWarning, match="9000000000"):
        slipped = regressor(method).fit(X, Y.mask(Y.index == 5, 9e9))
    assert slipped.score(NEW_X, NEW_Y) > regressor(method).fit(X, Y).score(NEW_X, NEW_Y) - 0.04


@each_method
@pytest.mark.parametrize(("factor", "offset"), [(1e-12, 0), (1e20, 0), (-1, 0), (1e-4, 1.7e9)])
def test_the_unit_of_the_amounts_does_not_matter(method, factor, offset):
    assert regressor(method).fit(X, Y * factor + offset).score(NEW_X, NEW_Y * factor + offset) > 0.8


@each_method
def test_whole_weights_are_repeated_rows(method):
    counts = np.random.default_rng(0).integers(0, 4, len(Y))
    rows = np.arange(len(Y)).repeat(counts)
    assert regressor(method).fit(X, Y, counts).ruleset_ == regressor(method).fit(X.iloc[rows], Y.iloc[rows]).ruleset_


@each_method
def test_heavy_rows_set_the_amounts(method):
    doubled, weights = pd.concat([X, X]), np.repeat([0.01, 1.5], len(Y))
    assert regressor(method).fit(doubled, np.append(Y - 50_000, Y), weights).score(NEW_X, NEW_Y) > 0.75


@each_method
def test_columns_that_say_nothing_give_one_amount(method):
    fitted = regressor(method).fit(pd.DataFrame({"same": [1.0] * 50, "kind": "a"}), np.arange(50.0))
    assert len(fitted.ruleset_) == 1 and fitted.predict([[1.0, "a"]]) == pytest.approx(24.5, abs=1)


@each_method
def test_values_of_a_row_or_two_are_not_memorised(method):
    """A model's name does tell its price, but most new rows have a new name."""
    random = np.random.default_rng(0)
    sizes, model = random.normal(size=3000), random.integers(0, 3000, 1400)
    model[1:400:3] = model[:399:3]
    frame = pd.DataFrame({"name": model.astype(str), "size": sizes[model]})
    prices = frame["size"] + random.normal(0, 0.4, 3000)[model]
    fitted = regressor(method).fit(frame[:400], prices[:400])
    named = {value for each in fitted.ruleset_.conditions if each.column == "name" for value in each.values}
    assert (frame["name"][:400].value_counts()[list(named)] >= 4).all()
    assert fitted.score(frame[400:], prices[400:]) > 0.7


def test_ranges_of_counts_have_whole_ends_and_hold_four_in_five():
    random = np.random.default_rng(0)
    level = random.integers(1, 5, 12_000)
    frame, days = pd.DataFrame({"level": level}), random.poisson(4 * level)
    ends = regressor("cart").fit(frame[:2000], days[:2000]).predict_range(frame[2000:])
    assert not (ends % 1).any() and 0.75 <= pd.Series(days[2000:]).between(*ends.T).mean() <= 0.85


@pytest.mark.parametrize("leaves", [2, 5, 12])
def test_cart_is_the_tree_of_scikit_learn_with_rounded_amounts(leaves):
    cells = np.random.default_rng(0).normal(size=(500, 4))
    y = cells[:, 0] * cells[:, 1] + cells[:, 2]
    ours = regressor("cart", max_leaves=leaves, simplify=False).fit(cells, y)
    theirs = DecisionTreeRegressor(max_leaf_nodes=leaves, min_samples_leaf=10).fit(cells, y)
    assert len(set(zip(ours.ruleset_.deciding_rules(cells), theirs.apply(cells), strict=True))) == leaves
    assert r2_score(y, ours.predict(cells)) == pytest.approx(theirs.score(cells, y), abs=0.004)


@pytest.mark.parametrize(("seed", "price"), list(product(range(3), (0.0, 0.05))))
def test_the_search_finds_the_least_cost_of_all_trees_of_depth_three(seed, price):
    random = np.random.default_rng(seed)
    cells, weights = random.random((120, 3)), random.dirichlet(np.full(120, 3))
    y = np.sin(5 * cells[:, 0]) * cells[:, 1] + random.normal(0, 0.2, 120)
    features, tests = Features.of(cells), [Threshold(f"x{at}", "<=", cut) for at in range(3) for cut in (0.3, 0.6)]

    def least(rows, bounds, depth):
        error = weights[rows] @ (y[rows] - np.average(y[rows], weights=weights[rows])) ** 2
        costs = [error + price * len(bounds) * rows.mean()]
        for test in tests if depth else ():
            sides = [(rows & side.holds(features), bounds | {(side.column, side.op)}) for side in (test, ~test)]
            if min(side.sum() for side, _ in sides) >= 5:
                costs.append(sum(least(*side, depth - 1) for side in sides))
        return min(costs)

    moments = Moments(AmountExamples(features, y, weights, 120), tests, 5)
    graph = grow(moments.look_ahead, np.zeros(12, dtype=np.int64), 3, np.inf, 1000, root_first=True)[0]
    found = BestTrees(graph, moments.root_error, price, 8).costs[1:].min()
    assert found == pytest.approx(least(np.ones(120, dtype=bool), frozenset(), 3))


def test_a_method_without_a_form_for_amounts_is_refused():
    with pytest.raises(InputError, match='"ripper" has no form for amounts'):
        regressor("ripper")
