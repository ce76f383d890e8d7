"""Special codes are categories beside the number, wherever a set decides."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import RandomForestClassifier

import rulefront
from rulefront import InputError, RuleSet
from rulefront.data.features import Features
from rulefront.data.table import Table
from rulefront.learners.registry import CLASS_NAMES
from rulefront.rules.bitsets import RowSets
from rulefront.rules.branches import branches_of
from rulefront.rules.conditions import Missing, OneOf, Threshold
from rulefront.rules.regions import box_of, conditions_of
from rulefront.rules.rejoining import Rejoiner
from rulefront.rules.ruleset import Rule
from rulefront.rules.simplify import Simplifier
from tests.export.test_workbook import sheets
from tests.rules.random_rules import OTHER_KINDS, random_list, random_tree, with_random_codes
from tests.tables import CODES, mixed_table, with_code_cells

POLICY = """CODES OF months ARE -9, -8, 999
IF months = -9 THEN bad
ELSE IF months <= 6 THEN bad
ELSE IF (months > 60 OR CODE -8 OR MISSING) THEN good
ELSE unsure"""
MONTHS = pd.DataFrame({"months": [-9, -8, 999, 3, 70, None, -8.5]})


def loans(seed=0, rows=400):
    """Few months are bad. So are -9 and 999, but not -8, which lies between -9 and the few."""
    random = np.random.default_rng(seed)
    months = np.where(random.random(rows) < 0.45, random.choice([-9, -8, 999], rows), random.integers(0, 60, rows))
    bad = np.isin(months, [-9, 999]) | ((months >= 0) & (months < 20))
    return pd.DataFrame({"months": months, "noise": random.integers(0, 9, rows), "risk": np.where(bad, "bad", "good")})


@pytest.fixture(scope="module")
def table():
    return rulefront.read_table(loans().to_csv(index=False).encode(), codes={"months": [-9, -8, -7, 999]})


def test_no_threshold_is_true_of_a_code_and_each_test_of_the_cell_counts_once():
    rules = RuleSet.from_text(POLICY)
    assert rules.deciding_rules(MONTHS).tolist() == [1, 3, 4, 2, 3, 3, 2]
    assert rules.costs == (1, 2, 3, 3)
    assert rules.to_text().splitlines()[1:4:2] == [
        'IF months = -9 THEN "bad"',
        'ELSE IF (months > 60 OR CODE -8 OR MISSING) THEN "good"',
    ]


def test_reasons_name_the_code():
    rules = RuleSet.from_text(POLICY)
    reasons = [rulefront.explain(rules, row, MONTHS).reasons for _, row in MONTHS[:4].iterrows()]
    assert reasons == [("months is -9",), ("months is -8",), ("months is 999",), ("months is at most 6",)]


def test_the_smallest_change_takes_no_code_for_a_near_number():
    rules = RuleSet.from_text("CODES OF months ARE -9 IF months <= 6 THEN bad ELSE good")
    X = pd.DataFrame({"months": [-9, 0, 1, 2, 3, 4, 30]})
    assert rulefront.explain(rules, {"months": 0}, X).flip.changes == {"months": 30}


def test_a_column_may_be_called_code():
    assert RuleSet.from_text("IF x > 1 OR code = 3 THEN a ELSE b").columns == ("x", "code")


@pytest.mark.parametrize("text", ["CODES OF x ARE none IF x > 1", "CODES x -9 IF x > 1", "IF x = 1 OR CODE -9"])
def test_slips_name_their_line(text):
    with pytest.raises(InputError, match="Line 1"):
        RuleSet.from_text(f"{text} THEN a ELSE b")


def test_the_workbook_lists_the_codes_of_each_threshold():
    rows = sheets(RuleSet.from_text(POLICY))["Conditions"]
    assert [row[-2:] for row in rows[1:]] == [["", ""], ["", "-9, -8, 999"], ["-8", "-9, 999"]]


@pytest.mark.parametrize("make", [random_list, random_tree, *OTHER_KINDS])
def test_random_sets_read_back_and_do_not_depend_on_a_code_s_size(make):
    X = with_code_cells(mixed_table(rows=80)[0])
    for random in map(np.random.default_rng, range(10)):
        rules = with_random_codes(make(random), random)
        assert RuleSet.from_text(rules.file_content(".txt")) == RuleSet.from_json(rules.to_json()) == rules
        moved = RuleSet.from_text(rules.file_content(".txt").replace("999", "-777"))
        assert (moved.deciding_rules(X.replace({"age": {999: -777}})) == rules.deciding_rules(X)).all()


def test_regions_and_opposites_hold_the_same_rows():
    rows = RowSets(Features.of(with_code_cells(mixed_table(rows=80)[0])))
    for random in map(np.random.default_rng, range(40)):
        tree = with_random_codes(random_tree(random), random)
        assert all(rows.meeting(c) ^ rows.meeting(~c) == rows.everyone for c in tree.conditions)
        for rule in tree.rules:
            if matched := rows.meeting_all(rule.premises):
                assert rows.meeting_all(conditions_of(box_of(rule.premises))) == matched


@pytest.mark.parametrize("make", [random_list, random_tree])
def test_simplifying_changes_no_row(make):
    rows = RowSets(Features.of(with_code_cells(mixed_table(rows=80)[0])).with_codes(CODES))
    simplify = Simplifier(rows)
    for random in map(np.random.default_rng, range(100)):
        rules = with_random_codes(make(random), random)
        alone = RuleSet.from_text(simplify(rules).to_text())
        assert (alone.predict(rows.features.codes_as_numbers) == rules.predict(rows.features)).all()


def test_rejoined_rules_match_the_rows_that_they_did():
    features = Features.of(with_code_cells(mixed_table(rows=80)[0])).with_codes(CODES)
    kinds, rejoin = next(iter(features.code_columns)), Rejoiner(features)
    tests = [Threshold("age", "<", 30), Threshold("age", "<=", 60), Missing("age"), Missing(kinds)]
    tests += [OneOf(kinds, frozenset(values)) for values in (["-9"], ["number"], ["number", "999"], ["40", "999"])]
    tests += [OneOf("age", frozenset(["30", "31"]))]
    tests += [replace(test, or_missing=True) for test in tests if not isinstance(test, Missing)]
    tests += [~test for test in tests]
    random, apart, whole = np.random.default_rng(0), RowSets(features.codes_apart), RowSets(features)
    for _ in range(500):
        rule = Rule(tuple(tests[at] for at in random.integers(len(tests), size=random.integers(1, 4))), "a")
        first = rejoin(RuleSet("list", (rule, Rule((), "b")))).rules[0]
        assert (whole.meeting_all(first.premises) if first.premises else 0) == apart.meeting_all(rule.premises)
        assert first.length <= rule.length


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("method", CLASS_NAMES)
def test_every_method_keeps_codes_from_its_thresholds(table, method):
    rules, new = rulefront.learner(method).fit(table.X, table.y).ruleset_, loans(seed=1)
    assert set(rules.columns) <= {"months", "noise"}
    assert all(c.codes == {-9, -8, -7, 999} for c in rules.conditions if c.column == "months")
    loaded = RuleSet.from_text(rules.to_text())
    assert (loaded.predict(loans()) == rules.predict(table.X)).all()
    assert (loaded.predict(new) == new["risk"]).mean() > 0.95
    assert rules.kind != "tree" or method == "fbt" or branches_of(rules)


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_a_model_that_took_codes_for_numbers_is_explained_through_a_stand_in(table):
    model = RandomForestClassifier(5, random_state=0).fit(table.X, table.y)
    fitted = rulefront.learner("intrees", ensemble=model).fit(table.X, table.y)
    assert 'special codes of "months"' in fitted.notes_[0]
    assert (fitted.predict(loans()) == model.predict(table.X)).mean() > 0.95


def test_a_comparison_its_test_rows_and_its_typed_rules(table):
    stored = Table.from_bytes(table.to_bytes())
    result = rulefront.compare(stored, methods=["cart", "intrees"], trials=4, test=loans(seed=2), careful=False)
    assert max(solution.test.accuracy for solution in result.solutions) > 0.97
    assert all(s.ruleset.codes for s in result.solutions if "months" in s.ruleset.columns)
    typed = result.context.own_solution("IF months < 20 OR months IN {-9, 999} THEN bad ELSE good")
    assert (typed.test.accuracy, typed.ruleset.codes.keys()) == (1, {"months"})


def test_supporting_and_suggested_conditions_know_the_codes_on_a_raw_frame():
    rules = RuleSet.from_text("CODES OF months ARE -9, -8, 999 IF months >= 20 THEN good ELSE bad")
    X, y = loans().drop(columns="risk"), loans()["risk"]
    best = rulefront.suggest(rules, 2, X, y)[0]
    assert (best.condition.values, best.condition.negated, best.precision) == ({"-8"}, True, 1)
    tree = RuleSet.from_text("CODES OF months ARE -9, -8, 999 IF months >= 20 THEN good IF months < 20 THEN bad")
    rows = RowSets(Features.of(X))
    for rule in rulefront.make_characteristic(tree, X, y).rules:
        assert rows.meeting_all(rule.premises) == rows.meeting_all(rule.own_premises)


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_monitoring_counts_each_code_apart(table):
    rules = RuleSet.from_text(rulefront.learner("cart").fit(table.X, table.y).ruleset_.file_content(".txt"))
    assert not rulefront.monitor(rules, loans(seed=1)).alert
    months = rulefront.monitor(rules, loans(seed=1).replace({"months": {-8: -7}})).columns[0]
    assert (months.name, months.new_rows, len(months.findings)) == ("months", 0, 1)
    assert "the code -7 is" in months.findings[0]
    assert "shifted" not in months.findings[0]
