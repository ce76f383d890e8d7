"""The SQL, the Python and the PMML decide every row as the rule set does."""

import math
import sys

import numpy as np
import pandas as pd
import pytest

from rulefront import RuleSet
from rulefront.rules.conditions import COMPARE, AllOf, AnyOf, Missing, OneOf, Threshold
from rulefront.rules.readings import Sums
from rulefront.rules.ruleset import Rule
from tests.export.scorers import AWKWARD, differing_rows, in_product
from tests.rules.random_rules import OTHER_KINDS, random_list, random_tree, with_random_codes
from tests.tables import mixed_table, with_code_cells

FLAGS = [(negated, or_missing) for negated in (False, True) for or_missing in (False, True)]


@pytest.fixture(params=["plain_sqlite", "plain_duckdb", "postgres", "mariadb", "python", "jpmml", "pypmml"])
def agree(request):
    engine = request.getfixturevalue(request.param)

    def check(rules, X):
        expected, found = in_product(rules, X), engine.decide(rules, X)
        wrong = differing_rows(found, expected)
        assert not wrong.any(), [frame[wrong][:2].to_dict("records") for frame in (X, expected, found)]
        return set(expected["rule"])

    return check


def only_in(*engines):
    """For large sets: the engines that have a limit of this kind."""
    return pytest.mark.parametrize("agree", engines, indirect=True)


def listed(*premises):
    rules = (Rule((premise,), f"class {index % 3}") for index, premise in enumerate(premises))
    return RuleSet("list", (*rules, Rule((), "none")))


def each_on_its_own(conditions, cells):
    """A list and a table in which every condition gets to test its own copy of the cells."""
    rules = listed(*(AllOf((OneOf("case", frozenset([f"c{i}"])), test)) for i, test in enumerate(conditions)))
    return rules, pd.concat([cells.assign(case=f"c{i}") for i in range(len(conditions))], ignore_index=True)


def new_rows():
    X, _ = mixed_table(seed=1, rows=80, gaps=0.2)
    X.loc[:20, "colour"] = "never seen"
    X.loc[10:30, ["net income", "region"]] = np.nan
    X.loc[40:41, ["age", "noise"]] = np.inf
    X.loc[50:51, ["age", "noise"]] = -np.inf
    return X


@pytest.mark.parametrize("make", [random_list, random_tree])
def test_random_sets(agree, make):
    X = new_rows()
    numbers = set().union(*(agree(make(np.random.default_rng(seed)), X) for seed in range(3)))
    assert len(numbers) > 5
    assert (0 in numbers) == (make is random_tree)


@pytest.mark.parametrize("make", OTHER_KINDS)
def test_random_sets_that_add_grade_or_match_in_part(agree, make):
    X = new_rows()
    assert len(set().union(*(agree(make(np.random.default_rng(seed)), X) for seed in range(3)))) > 2


@pytest.mark.parametrize("make", [random_list, random_tree, *OTHER_KINDS])
def test_random_sets_with_special_codes(agree, make):
    X, randoms = with_code_cells(new_rows()), [np.random.default_rng(seed) for seed in range(2)]
    sets = [with_random_codes(make(random), random) for random in randoms]
    assert any(rules.codes for rules in sets)
    assert len(set().union(*(agree(rules, X) for rules in sets))) > 1


def test_columns_named_like_the_working_quantities(agree):
    rules = RuleSet.from_text("SCORE a, b IF total_1 > 0 THEN ADD 1 TO b PER top FROM 0 TO 3 MISSING 0 ADD 1 TO a")
    assert agree(rules, pd.DataFrame({"total_1": [1, 1, 0], "top": [0, 2, 0], "q": 0, "lead_1": 0})) == {1, 3}


# MariaDB has no column whose name holds an emoji or ends in a space.
NAMED = {text: text.replace("😀", "").rstrip(" \t") for text in AWKWARD}


def test_awkward_names_values_and_classes(agree):
    X = pd.DataFrame(dict.fromkeys(NAMED.values(), (*AWKWARD, "other", None)))
    rules = [Rule((OneOf(name, frozenset([text])),), text) for text, name in NAMED.items()]
    assert len(agree(RuleSet("tree", tuple(rules), AWKWARD[0]), X)) == len(AWKWARD) + 1
    sets = [frozenset([*AWKWARD[::2], ""]), frozenset(AWKWARD[1::2])]
    agree(*each_on_its_own([OneOf(AWKWARD[0], values, *flags) for values in sets for flags in FLAGS], X[AWKWARD[:1]]))


def test_awkward_values_in_a_sum(agree):
    terms = [Rule((OneOf(name, frozenset([text])),), "a", weights=(1.0,)) for text, name in NAMED.items()]
    rules = RuleSet("additive", (*terms, Rule((), "a", weights=(-0.5,))), sums=Sums(("a",), "b"))
    assert len(agree(rules, pd.DataFrame(dict.fromkeys(NAMED.values(), (*AWKWARD, "other", None))))) == len(AWKWARD) + 1


def test_thresholds_are_exact(agree):
    random = np.random.default_rng(0)
    values = [0.0, 0.1, 0.1 + 0.2, -19.5, 1 / 3, 1e-7, 1e15, 1e22, 1e23, 2.0**53, 5e-324, -sys.float_info.max / 2]
    values += (random.normal(size=20) * 10.0 ** random.integers(-300, 300, 20)).tolist()
    values += [round(value, 6) for value in random.normal(size=20).tolist()] + random.normal(size=20).tolist()
    values.sort()
    X = pd.DataFrame(
        {"x": [near for v in values for near in (math.nextafter(v, -math.inf), v, math.nextafter(v, math.inf))]}
    )
    assert len(agree(listed(*(Threshold("x", op, v) for v in values for op in ("<", "<="))), X)) > 1.9 * len(values)


NUMBERS = {
    "floats": pd.Series([1.0, 4.0, 4.5, 0.0, -2.0, np.nan, np.inf, -np.inf]),
    "integers": pd.Series([1, 4, 5, 0, -2, 2**53 + 1]),
    "integers with gaps": pd.Series([1, 4, 5, None], dtype="Int64"),
    "float32": pd.Series([0.1, 4, 4.5, np.nan, np.inf], dtype="float32"),
    "digits": pd.Series(["1", "4", "10", "4.5", None]),
}


@pytest.mark.parametrize("cells", NUMBERS)
def test_numbers_of_every_type(agree, cells):
    conditions = [Threshold("x", op, v, gap) for op in COMPARE for v in (0.1, 4, 2.0**53) for gap in (False, True)]
    conditions += [OneOf("x", frozenset(values), *flags) for values in (["4"], ["1", "4.5"], ["a"]) for flags in FLAGS]
    agree(*each_on_its_own([*conditions, Missing("x"), Missing("x", True)], NUMBERS[cells].to_frame("x")))


@pytest.mark.parametrize("cells", NUMBERS)
def test_categories_held_as_numbers(agree, cells):
    conditions = [OneOf("x", frozenset(values), *flags) for values in (["4"], ["1", "-2"]) for flags in FLAGS]
    agree(*each_on_its_own(conditions, NUMBERS[cells].to_frame("x")))
    agree(listed(Missing("x")), NUMBERS[cells].to_frame("x"))


@pytest.mark.parametrize("dtype", ["str", "category"])
def test_text_that_looks_like_something_else(agree, dtype):
    texts = ["4", "4.0", "04", "1", "True", "true", "TRUE", "inf", "a"]
    conditions = [OneOf("x", frozenset([text]), negated) for text in texts for negated in (False, True)]
    agree(*each_on_its_own([*conditions, Missing("x")], pd.DataFrame({"x": [*texts, None]}, dtype=dtype)))


@pytest.mark.parametrize("spellings", [("True", "False"), ("true", "FALSE")])
def test_categories_held_as_booleans(agree, spellings):
    sets = [spellings[:1], spellings[1:], spellings]
    conditions = [OneOf("x", frozenset(values), *flags) for values in sets for flags in FLAGS]
    agree(*each_on_its_own(conditions, pd.DataFrame({"x": [True, False, None]}, dtype="boolean")))


@pytest.mark.parametrize("labels", [(2, -7), (False, True), (0.1, 2.0), ("2", "007")])
def test_classes_keep_their_type(agree, labels):
    rules = RuleSet("list", (Rule((Threshold("true", ">", 1),), labels[0]), Rule((), labels[1])))
    assert agree(rules, pd.DataFrame({"true": [5, 0]})) == {1, 2}


def test_one_class_for_all(agree):
    assert agree(RuleSet.from_text('ELSE "good"'), pd.DataFrame({"x": [1, 2]})) == {1}


def test_columns_named_like_the_outputs(agree):
    names = ["prediction", "rule", "class", "t", "row"]
    X = pd.DataFrame(np.eye(6)[:, :5], columns=names)
    assert len(agree(listed(*(Threshold(name, ">", 0.5) for name in names)), X)) == 6


@only_in("plain_sqlite", "postgres", "python")
def test_thousands_of_rules(agree):
    rules = listed(*(Threshold("x", "<=", bound) for bound in range(2000)))
    assert agree(rules, pd.DataFrame({"x": [0, 1500, 1999, 2000]})) == {1, 1501, 2000, 2001}


@only_in("plain_sqlite", "postgres", "jpmml")
def test_thousands_of_values(agree):
    words, digits = (frozenset(f"{prefix}{n}" for n in range(1000, 2000)) for prefix in ("v ", ""))
    X = pd.DataFrame({"x": ["v 1000", "v 1999", "v 2000", "v 2000"], "y": [0, 0, 1999, 2000]})
    assert agree(listed(OneOf("x", words), OneOf("y", digits)), X) == {1, 2, 3}


@only_in("plain_sqlite", "plain_duckdb", "mariadb", "python")
def test_a_very_long_rule(agree):
    rule = Rule(tuple(OneOf("x", frozenset([f"v{n}"]), negated=True) for n in range(1100)), "a")
    assert agree(RuleSet("tree", (rule,), "b"), pd.DataFrame({"x": ["v0", "v1099", "v1100"]})) == {0, 1}


@only_in("plain_sqlite", "mariadb", "python")
def test_the_deepest_nesting(agree):
    premise = Threshold("x", ">", 50)
    for level in range(49, -1, -1):
        joint, op = (AllOf, ">") if level % 2 else (AnyOf, "<=")
        premise = joint((Threshold("x", op, level), premise))
    assert agree(listed(premise), pd.DataFrame({"x": range(53)})) == {1, 2}


@pytest.mark.parametrize(
    "text",
    [
        "POINTS FOR a AGAINST b IF age > 50 THEN ADD 9 PROBABILITIES 0.3 0.6 0.1 "
        "IF noise > 0 AND age > 30 THEN ADD -4 PROBABILITIES 0.1 0.89 0 IF age > 25 THEN ADD 2 NEEDS 1 CLASSES a, b, c",
        "SCORE a, b, c IF age > 50 THEN ADD 9 TO c PROBABILITIES 0.3 0.6 0.1 IF noise > 0 THEN ADD 1 TO b",
    ],
    ids=["scorecard", "three totals"],
)
def test_terms_that_state_their_probabilities(agree, text):
    rules, X = RuleSet.from_text(text), new_rows()
    assert np.allclose(rules.predict_proba(X[X.age.between(51, 999)]), [0.3, 0.6, 0.1])
    assert len(agree(rules, X)) > 2
