"""The analyses of rules that give amounts, against scikit-learn, pandas and brute force."""

from itertools import product

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import r2_score
from sklearn.tree import DecisionTreeRegressor

import rulefront
from rulefront import InputError, RuleSet
from rulefront.analysis.alternatives import disagreement
from rulefront.analysis.calibration import calibration_on
from rulefront.analysis.decision_regions import regions, scale_of
from rulefront.analysis.differences import difference_on
from rulefront.analysis.overlap import overlap
from rulefront.analysis.stability import Refitter, predictivity
from rulefront.metrics.rows import labelled_rows

TREE = RuleSet.from_text("IF a <= 4 THEN 20 (5 to 35)\nIF a > 4 THEN 70 (50 to 95)\nOTHERWISE 45 (5 to 95)")
LIST = RuleSet.from_text("IF a > 4 AND b > 5 THEN 85 (70 to 99) ELSE IF a > 4 THEN 60 (50 to 75) ELSE 20 (5 to 35)")
SUM = RuleSet.from_text("SUM\nIF a > 4 THEN ADD 45\nIF b > 5 THEN ADD 12.5\nALWAYS ADD 15\nRANGE -10 TO +10")
EACH_WAY = pytest.mark.parametrize("rules", [TREE, LIST, SUM], ids=["tree", "list", "sum"])


def drawn(rows=400, seed=0):
    rng = np.random.default_rng(seed)
    X = pd.DataFrame({"a": rng.integers(0, 10, rows), "b": rng.integers(0, 10, rows)})
    X["town"] = rng.choice(["Ely", "Rye", "Hay"], rows)
    return X, 10 + 45 * (X.a > 4) + 2 * X.b + 20 * (X.town == "Rye") + rng.normal(0, 5, rows)


X, y = drawn()


@pytest.fixture(scope="module")
def result():
    frame = X.assign(price=y)
    return rulefront.compare(frame, target="price", methods=["cart", "rulefit"], trials=3)


@EACH_WAY
def test_the_smallest_change_gives_another_amount_and_none_is_smaller(rules):
    grid = pd.DataFrame(product(range(10), repeat=2), columns=["a", "b"])
    for _, row in X.head(8).iterrows():
        found = rulefront.explain(rules, row, X)
        alone, changed = pd.DataFrame([dict(row)]), pd.DataFrame([dict(row) | found.flip.changes])
        assert [found.label, *found.span] == [*rules.predict(alone), *rules.predict_range(alone)[0]]
        assert found.flip.label == rules.predict(changed)[0] != found.label
        others = grid[rules.predict(grid) != found.label]
        assert len(found.flip.changes) == (others != row[["a", "b"]]).sum(axis=1).min()


def test_a_sum_of_long_terms_is_changed_by_meeting_one():
    names = [f"c{n}" for n in range(30)]
    terms = [" AND ".join(f"{name} > 0" for name in names[start : start + 10]) for start in (0, 10, 20)]
    rules = RuleSet.from_text(f"SUM {' '.join(f'IF {t} THEN ADD 5' for t in terms)} ALWAYS ADD 5 RANGE -1 TO +1")
    known = pd.DataFrame([[0] * 30, [1] * 30], columns=names)
    flip = rulefront.explain(rules, known.iloc[0], known).flip
    assert (len(flip.changes), flip.label, flip.fewest) == (10, 10, False)


@pytest.mark.parametrize("second", [LIST, SUM])
def test_a_difference_is_in_r2_and_accounts_for_every_changed_row(second):
    found = rulefront.difference(TREE, second, X, y)
    before, after = TREE.predict(X), second.predict(X)
    assert (found.measure, found.first, found.second) == pytest.approx(("r2", r2_score(y, before), r2_score(y, after)))
    assert found.changed_rows == np.flatnonzero(before != after).tolist()
    assert sum(change.rows for change in found.changes) == len(found.changed_rows)
    assert sum(flow.rows for flow in found.flows) == len(X)
    gain = sum(change.rows * (change.errors[0] - change.errors[1]) for change in found.changes)
    assert gain == pytest.approx(np.abs(before - y).sum() - np.abs(after - y).sum())


def test_a_set_does_not_differ_from_itself():
    found = rulefront.difference(SUM, SUM, X, y)
    assert (found.low, found.high, found.changed_rows, found.changes) == (0, 0, [], [])


def test_the_paired_interval_holds_the_true_change_19_times_in_20():
    true = rulefront.difference(TREE, LIST, *drawn(200_000, seed=1)).change
    found = [rulefront.difference(TREE, LIST, *drawn(150, seed)) for seed in range(2, 202)]
    assert 0.91 <= np.mean([each.low <= true <= each.high for each in found]) <= 0.99


def test_copies_of_a_row_do_not_narrow_the_interval():
    once, copied = labelled_rows([TREE, LIST], X, y), labelled_rows([TREE, LIST], pd.concat([X] * 4), np.tile(y, 4))
    copied.groups = np.tile(np.arange(len(X)), 4)
    assert difference_on(TREE, LIST, copied, None).low == pytest.approx(difference_on(TREE, LIST, once, None).low)


def test_typed_numbers_are_amounts_where_the_target_holds_such():
    typed = RuleSet.from_text("IF a > 4 THEN 70 ELSE 20")
    assert rulefront.difference(typed, TREE, X, y).changed_rows == []
    assert rulefront.suggest(typed, 1, X, y) == rulefront.suggest(TREE, 2, X, y)


def test_a_suggested_cut_is_that_of_a_stump():
    own = X.a > 4
    stump = DecisionTreeRegressor(max_depth=1, min_samples_leaf=10).fit(X[own][["b"]], y[own])
    found = {each.condition.column: each for each in rulefront.suggest(TREE, 2, X, y)}
    assert next(iter(found)) == "town"
    assert found["b"].score == pytest.approx(stump.score(X[own][["b"]], y[own]))
    assert sorted([found["b"].amount, found["b"].other]) == pytest.approx(stump.tree_.value[1:].ravel(), abs=0.5)


@EACH_WAY
def test_taking_a_suggestion_gives_the_error_that_it_states(rules):
    rows = labelled_rows([rules], X, y)
    for number in range(1, len(rules) + 1):
        own, found = rules.way.rows_behind(number, rows.rows), rulefront.suggest(rules, number, X, y)
        assert found
        for each in found:
            edited = each.applied_to(rules, number - 1)
            errors = [np.sqrt(np.mean((s.predict(X) - y)[own] ** 2)) for s in (rules, edited)]
            assert [each.error_before, each.error_after] == pytest.approx(errors)
            assert (edited.predict(X) == rules.predict(X))[~own].all()
            assert RuleSet.from_text(edited.to_text()) == edited


def test_one_extreme_amount_does_not_steer_the_suggestions():
    slipped = y.where(y.index != X.index[X.a > 4][0], 1e7)
    assert rulefront.suggest(TREE, 2, X, slipped)[0].condition == rulefront.suggest(TREE, 2, X, y)[0].condition


def test_nothing_is_suggested_where_the_amounts_are_alike():
    assert rulefront.suggest(TREE, 1, X, np.where(X.a > 4, 70, 0.1)) == []


def test_the_groups_figures_are_those_of_pandas():
    given, (low, high) = SUM.predict(X), SUM.predict_range(X).T
    by_row = {"mean_given": given, "mean_true": y, "mae": (given - y).abs(), "within_range": y.between(low, high)}
    expected = pd.DataFrame(by_row).groupby(X.town).mean()
    found = rulefront.group_rates(SUM, X, y, X.town)
    assert found["rows"].to_dict() == X.town.value_counts().to_dict()
    np.testing.assert_allclose(found[list(by_row)], expected)


def test_regions_and_overlap_have_amounts():
    rows = labelled_rows([SUM], X, y)
    across, up = (scale_of(name, rows.features, [SUM]) for name in "ab")
    assert regions(SUM, rows, across, up).amount.tolist() == [[15, 15, 60], [15, 15, 60], [27.5, 27.5, 72.5]]
    assert overlap(SUM, rows).pairs[0].true_mean == pytest.approx(y[(X.a > 4) & (X.b > 5)].mean())


def test_r2_falls_as_values_are_blanked(result):
    for pick, found in zip(result.picks(), rulefront.robustness(result, shares=[0, 0.5]), strict=True):
        assert found.original == pytest.approx(pick.test.r2)
        assert found.original > found.incomplete.mean[1] > 0
        assert found.original > found.mixed.mean[1]
        assert next(iter(found.without)) == "a"


def test_rules_come_back_although_their_amounts_move(result):
    context = result.rows_context
    for pick in result.picks():
        found = Refitter(context.problem, pick, context.ensemble).recurrence()
        assert found.columns["a"] == 1
        assert max(filter(None, found.rules)) >= 0.5
        assert predictivity(pick.train, pick.test) == pick.test.r2


def test_a_set_dissents_only_outside_the_range(result):
    problem = result.rows_context.problem
    found = disagreement(LIST, [TREE, RuleSet.from_text("IF b > 8 THEN 100 (90 to 110) ELSE 30 (0 to 50)")], problem)
    contested = X.iloc[found.contested]
    assert found.shares[0] == 0
    assert ((contested.a > 4) | (contested.b > 8)).all()
    assert found.own_answers.tolist() == LIST.predict(contested).tolist()
    assert found.other_answers.tolist() == np.where(contested.b > 8, 100, 30).tolist()


def test_what_is_for_classes_says_so(result):
    refused = {
        "cut-off": lambda: rulefront.operating_points(result),
        "decline to answer": lambda: rulefront.abstention_curve(TREE, X, y),
        "Coverage space": lambda: rulefront.coverage_paths(TREE, X, y, 20),
        "Calibration": lambda: calibration_on(TREE, labelled_rows([TREE], X, y), 0),
        "no class to describe": lambda: rulefront.make_characteristic(TREE, X, y),
        "is for classes": lambda: rulefront.suggest(TREE, 1, X, y, "gini"),
    }
    for words, call in refused.items():
        with pytest.raises(InputError, match=words):
            call()
