"""Edits to rules that give amounts, against pandas' means and scikit-learn's least squares."""

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LinearRegression

from rulefront import RuleSet, read_table
from rulefront.rules import editing
from rulefront.rules.conditions import Threshold
from rulefront.search.preparing import prepare
from rulefront.search.settings import Settings
from rulefront.service.drafting import drafting_for

WET = Threshold("water", ">", 185.0)
TREE = """IF age <= 20 THEN 1 (0 to 2)
IF age > 20 AND cement <= 300 THEN 2
IF age > 20 AND cement > 300 THEN 3
OTHERWISE 4 (1 to 9)"""


@pytest.fixture(scope="module")
def context():
    return prepare(read_table("concrete"), Settings())[0]


@pytest.fixture(scope="module")
def rows(context):
    return context.table.frame.iloc[context.problem.row_numbers["train"]]


def amounts(ruleset):
    return [rule.label for rule in ruleset.rules]


def test_rules_get_the_means_of_their_rows_and_one_without_rows_keeps_its_amount(context, rows):
    typed = context.own_solution("IF age <= 20 THEN 0 ELSE IF age <= 10 THEN 7 ELSE 0").ruleset
    young, old = rows.groupby(rows["age"] > 20)["compressive_strength"].mean()
    with_means = drafting_for(context.problem).with_means
    assert amounts(with_means(typed, range(3))) == pytest.approx([young, 7, old], abs=0.5)
    assert amounts(with_means(typed, [2])) == pytest.approx([0, 7, old], abs=0.5)


def test_a_sum_is_fitted_by_least_squares(context, rows):
    typed = RuleSet.from_text(
        "SUM IF age > 20 THEN ADD 1 IF cement > 300 THEN ADD 1 IF age < 0 THEN ADD 5 ALWAYS ADD 0"
    )
    peer = LinearRegression().fit(pd.concat([rows["age"] > 20, rows["cement"] > 300], axis=1), rows.iloc[:, -1])
    fitted = drafting_for(context.problem).with_means(typed, range(4))
    assert amounts(fitted) == pytest.approx([*peer.coef_, 5, peer.intercept_], abs=1)


@pytest.mark.parametrize(("text", "index", "added"), [(TREE, 0, 1), ("IF age <= 20 THEN 1 (0 to 2) ELSE 2", 1, 1)])
def test_the_rows_that_a_condition_splits_off_get_their_mean(context, rows, text, index, added):
    before = RuleSet.from_text(text)
    edited = drafting_for(context.problem).with_condition(before, index, WET)
    own = rows[(before.deciding_rules(rows) == index + 1) & (rows["water"] <= 185)]
    found = amounts(edited)
    assert found.pop(added) == pytest.approx(own["compressive_strength"].mean(), abs=0.5)
    assert found == amounts(before)


def test_a_tree_as_a_list_gives_the_same_amounts_and_ranges(rows):
    tree, gappy = RuleSet.from_text(TREE), rows.assign(age=rows["age"].where(rows["water"] > 170))
    listed = editing.as_list(tree)
    assert listed.kind == "list" and 0 in tree.deciding_rules(gappy)
    np.testing.assert_array_equal(listed.decide(gappy).amounts, tree.decide(gappy).amounts)
