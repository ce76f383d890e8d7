import json
from dataclasses import replace
from itertools import product

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import r2_score

from rulefront import Axes, Costs, InputError, Limits, Table, compare, evaluate
from rulefront.data.codes import with_codes
from rulefront.rules.conditions import Threshold
from tests.tables import CODES, priced_table, with_code_cells

X, Y = priced_table()
FRAME, (NEW_X, NEW_Y) = X.assign(price=Y), priced_table(1, 4000)


@pytest.fixture(scope="module")
def result():
    return compare(FRAME, trials=6)


def test_a_continuous_target_is_compared_by_r2(result):
    assert ([method for method, found in result.by_method.items() if found], result.failures) == (
        ["cart", "frontier", "intrees", "rulefit"],
        {},
    )
    best, estimate, rows = result.recommended, result.estimate, result.context.problem.split.test
    assert best.test.r2 == pytest.approx(r2_score(Y.iloc[rows], best.ruleset.predict(X.iloc[rows])))
    assert estimate.low < evaluate(best.ruleset, NEW_X, NEW_Y).r2 < estimate.high < estimate.low + 0.15
    assert json.dumps([result.to_data(), result.headline_data()], allow_nan=False)


@pytest.mark.parametrize(("score", "complexity"), list(product(("rmse", "mae"), ("rules", "micro_crep"))))
def test_an_error_falls_along_a_front(result, score, complexity):
    errors = [getattr(each.validation, score) for each in result.front("cart", Axes(score, complexity))]
    assert len(errors) > 1 and errors == sorted(errors, reverse=True)


def test_a_score_of_classes_is_refused(result):
    with pytest.raises(InputError, match="accuracy"):
        result.front("cart", Axes("accuracy"))


def test_alternatives_do_without_a_column(result):
    found = result.alternatives(without=["age"])
    assert found and all("age" not in each.ruleset.columns and each.ruleset.task == "regression" for each in found)


def test_typed_rules_keep_their_amounts_and_get_their_ranges(result):
    own = result.with_rules("IF age > 50 THEN 200000 ELSE 140000").own[0]
    assert [rule.label for rule in own.ruleset.rules] == [200_000, 140_000]
    assert own.train.within_range == pytest.approx(0.8, abs=0.03)
    assert result.with_rules(result.recommended.text).own[0].text == result.recommended.text
    with pytest.raises(InputError, match="no number"):
        result.with_rules("IF age > 50 THEN dear ELSE cheap")


def test_test_rows_have_no_say(result):
    rows, altered = result.context.problem.split.test, FRAME.copy()
    altered.loc[rows, "price"] = np.random.default_rng(0).permutation(Y.iloc[rows]) + 30_000
    again = compare(altered, trials=6)
    assert [(s.id, s.validation.r2) for s in again.solutions] == [(s.id, s.validation.r2) for s in result.solutions]
    assert again.recommended.id == result.recommended.id
    assert again.estimate.parts == ("test",) and "ranges hold only" in " ".join(again.cautions)


@pytest.mark.parametrize("row", range(3))
def test_one_extreme_amount_wrecks_neither_the_set_nor_its_figure(row):
    found = compare(FRAME.assign(price=Y.mask(Y.index == row, 99_999_999)), methods=["cart"], trials=6)
    assert min(evaluate(found.recommended.ruleset, NEW_X, NEW_Y).r2, found.estimate.score) > 0.8
    assert 'Left out 1 row where "price" is 99999999' in " ".join(found.notices)


def test_an_extreme_amount_in_a_small_test_file_is_named_too():
    later = NEW_X[:40].assign(price=NEW_Y[:40].mask(NEW_Y[:40].index == 3, 700_000))
    found = compare(FRAME, methods=["cart"], trials=6, test=later)
    assert found.recommended.test.r2 > 0.7 and 'Test file: Left out 1 row where "price" is 700000' in found.notices[-1]


def test_a_typed_rule_of_few_rows_gets_the_range_of_those(result):
    learned = X.iloc[result.context.problem.partition.final.kept]
    richest = learned["net income"].nlargest(2)
    rule = result.with_rules(f"IF `net income` >= {richest.min()} THEN 9000000 ELSE 170000").own[0].ruleset.rules[0]
    assert rule.span[0] < Y[richest.index].mean() < rule.span[1] < 400_000


def test_amounts_that_belong_to_customers_are_not_memorised():
    random = np.random.default_rng(0)
    customers = pd.DataFrame({"customer_id": range(60), "income": random.random(60), "spent": random.normal(size=60)})
    frame = customers.loc[customers.index.repeat(10)]
    found = compare(frame.assign(spent=frame["spent"] + random.normal(0, 0.05, 600)), methods=["cart"], trials=6)
    assert found.estimate.score < 0.1 and "no better than giving every row the mean" in " ".join(found.cautions)


def test_time_weights_and_a_test_file():
    frame = FRAME.assign(day=range(len(Y)), share=np.linspace(0.5, 2, len(Y)))
    later = NEW_X[:200].assign(price=NEW_Y[:200], day=999, share=np.linspace(1, 3, 200))
    found = compare(frame, "price", ["cart"], 4, time="day", weight="share", test=later)
    assert all(fold.kept.max() < fold.held_out.min() for fold in found.context.problem.partition.folds)
    given = found.recommended.ruleset.predict(later)
    assert found.recommended.test.r2 == pytest.approx(r2_score(later["price"], given, sample_weight=later["share"]))


def test_special_codes_and_forbidden_columns():
    table = with_codes(Table.from_frame(with_code_cells(X).assign(price=Y)), CODES)
    found = compare(table, trials=3, careful=False, forbid=["colour"], limits=Limits(max_rules=6))
    conditions = [condition for solution in found.solutions for condition in solution.ruleset.conditions]
    assert not found.failures and "colour" not in {condition.column for condition in conditions}
    assert {c.codes for c in conditions if isinstance(c, Threshold) and c.column == "age"} == {frozenset(CODES["age"])}
    assert found.recommended.train.rules <= 6


@pytest.mark.parametrize("gaps", [0, 0.1])
def test_no_set_goes_against_a_monotone_column(gaps):
    """The prices rise with the age, but in waves, and the income's direction is the wrong one."""
    table, y = priced_table(2, gaps=gaps)
    frame = table.assign(price=y + 20_000 * np.sin(table["age"].fillna(0) / 4))
    found = compare(frame, trials=6, careful=False, monotone={"age": "up", "net income": "down"})
    assert all(found.by_method[method] for method in ("cart", "frontier", "rulefit"))
    assert max(each.test.r2 for each in found.by_method["frontier"]) > 0.6
    random = np.random.default_rng(0)
    rows = NEW_X[:60].astype({"region": object}).apply(lambda column: column.mask(random.random(60) < 0.15))
    rows.loc[:5, "colour"] = "never seen"
    for solution, (name, sign) in product(found.solutions, (("age", 1), ("net income", -1))):
        cuts = sorted(
            {0, *(c.value + 0.001 for c in solution.ruleset.conditions if c.column == name and hasattr(c, "op"))}
        )
        grid = pd.concat([rows.assign(**{name: cut}) for cut in cuts])
        assert (sign * np.diff(solution.ruleset.predict(grid).reshape(len(cuts), -1), axis=0) >= 0).all()


def test_typed_rules_that_break_a_direction_are_shown_up():
    found = compare(FRAME, methods=["cart"], trials=1, monotone={"age": "up"})
    for text, told in (
        ("IF age > 50 THEN 100 ELSE 200", "50 gets 200 and 51 gets 100"),
        ("SUM IF age <= 50 THEN ADD 5", "lowers what rule 1 adds"),
    ):
        assert told in found.with_rules(text).own[0].notes[0]
    assert "constraints" not in found.with_rules("IF age > 50 THEN 300 ELSE 200").own[0].notes[0]


@pytest.mark.parametrize(
    "choice",
    [
        {"costs": Costs("dear", 5)},
        {"limits": Limits("dear", max_flagged=0.1)},
        {"positive": "dear"},
        {"preset": "paper"},
        {"first": "IF age > 70 THEN 5"},
        {"methods": ["cart", "ripper"]},
    ],
)
def test_what_is_for_classes_is_refused(choice):
    with pytest.raises(InputError, match=r"target of classes|no form for amounts"):
        compare(FRAME, **choice)


def test_a_table_keeps_its_task(result):
    with pytest.raises(InputError, match="read_table"):
        compare(result.context.table, task="classification")
    assert replace(result.settings.axes, score="fidelity").format(0.5) == "0.500"
