import sqlite3

import numpy as np
import pandas as pd
import pytest

from rulefront import InputError, RuleSet
from rulefront.data.features import Features
from rulefront.rules.bitsets import to_bits, to_mask
from tests.rules.random_rules import random_condition
from tests.tables import mixed_table


def decisions(text, **columns):
    return RuleSet.from_text(text).predict(pd.DataFrame(columns)).tolist()


@pytest.mark.parametrize(
    "condition",
    ["age <= 40", "age > 40 AND noise < 0", "colour != 'red' OR age >= 70", "colour NOT IN ('red', '<5')"],
)
def test_conditions_treat_gaps_as_sql_does(condition):
    X, _ = mixed_table()
    database = sqlite3.connect(":memory:")
    X.to_sql("data", database)
    expected = [row[0] for row in database.execute(f"SELECT CASE WHEN {condition} THEN 1 ELSE 0 END FROM data")]
    assert RuleSet.from_text(f"IF {condition} THEN 1 ELSE 0").predict(X).tolist() == expected


def test_the_opposite_of_a_condition_takes_exactly_the_other_rows():
    features, random = Features.of(mixed_table()[0]), np.random.default_rng(0)
    for _ in range(200):
        condition = random_condition(random)
        assert (condition.holds(features) != (~condition).holds(features)).all()


def test_gaps_and_unseen_values():
    values = ["a", "new", None]
    assert decisions("IF x != a THEN 1 ELSE 0", x=values) == [0, 1, 0]
    assert decisions("IF x = a OR MISSING THEN 1 ELSE 0", x=values) == [1, 0, 1]
    assert decisions("IF x IS MISSING THEN 1 ELSE 0", x=[1.0, np.inf, np.nan]) == [0, 1, 1]


def test_a_row_that_no_rule_of_a_tree_covers_gets_the_fallback_as_rule_zero():
    tree = RuleSet.from_text("IF x = a THEN p\nIF x = b THEN q\nOTHERWISE r")
    frame = pd.DataFrame({"x": ["b", "c", None, "a"]})
    assert tree.predict(frame).tolist() == ["q", "r", "r", "p"]
    assert tree.deciding_rules(frame).tolist() == [2, 0, 0, 1]


def test_categories_match_whatever_type_the_column_has():
    assert decisions('IF x IN {"2", "4"} THEN 1 ELSE 0', x=[2, 3, 4.0]) == [1, 0, 1]
    assert decisions("IF x = true THEN 1 ELSE 0", x=[True, False]) == [1, 0]
    assert decisions("IF x > 5 THEN 1 ELSE 0", x=["10", "2", None]) == [1, 0, 0]
    with pytest.raises(InputError, match=r'"x".*"ten"'):
        decisions("IF x > 5 THEN 1 ELSE 0", x=["ten", "2"])


def test_a_missing_column_is_named_with_the_nearest():
    with pytest.raises(InputError, match=r'no column "age"\. Did you mean "Age"'):
        decisions("IF age > 5 THEN 1 ELSE 0", Age=[1])


@pytest.mark.parametrize("rows", [1, 63, 64, 65, 200])
def test_bitsets_keep_every_row(rows):
    mask = np.random.default_rng(rows).random(rows) < 0.5
    assert (to_mask(to_bits(mask), rows) == mask).all()
    assert [bool(to_bits(mask) >> row & 1) for row in range(rows)] == mask.tolist()


def test_a_notebook_shows_markup_as_text():
    assert "&lt;b&gt;x" in RuleSet.from_text('IF a = "<b>x" THEN 1 ELSE 0')._repr_html_()


def test_a_boolean_rule_reads_ones_and_zeros():
    assert decisions('IF x = "True" THEN 1 ELSE 0', x=[1.0, 0.0, np.nan]) == [1, 0, 0]
