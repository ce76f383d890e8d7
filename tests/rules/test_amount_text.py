import numpy as np
import pandas as pd
import pytest

from rulefront import InputError, RuleSet, evaluate
from rulefront.rules.amount_text import amount_text

HOUSES = pd.DataFrame({"area": [2000, 900, None], "quality": [8, 3, 7]})


def test_a_rule_reads_as_a_person_writes_it():
    text = "IF area > 1700 AND quality >= 7 THEN 265,000 (210,000 to 340,000)\nELSE 150,000 (90,000 to 200,000)"
    rules = RuleSet.from_text(text)
    assert rules.to_text() == text
    assert rules.predict(HOUSES).tolist() == [265_000, 150_000, 150_000]
    assert rules.predict_range(HOUSES)[0].tolist() == [210_000, 340_000]
    assert RuleSet.from_text(text.replace(",", "").lower()) == rules


def test_any_number_reads_back_exactly():
    random = np.random.default_rng(0)
    for number in (*(random.normal(size=300) * 10.0 ** random.integers(-30, 30, 300)), 0.0, 10_000.5, -12_345.0):
        rules = RuleSet.from_text(f"ELSE {amount_text(number)} ({amount_text(number)} to {amount_text(number)})")
        assert rules.rules[0].label == number
        assert RuleSet.from_text(rules.file_content(".txt")) == RuleSet.from_json(rules.to_json()) == rules


def test_a_sum_comes_out_round_and_keeps_its_floor():
    rules = RuleSet.from_text("SUM IF area > 0 THEN ADD 0.1 IF quality > 5 THEN ADD 0.2 RANGE -0.2 TO 0.4 AT LEAST 0")
    assert rules.predict(HOUSES).tolist() == [0.3, 0.1, 0.2]
    assert rules.predict_range(HOUSES).tolist() == [[0.1, 0.7], [0, 0.5], [0, 0.6]]
    assert rules.deciding_rules(HOUSES).tolist() == [2, 1, 2]


def test_a_tree_without_a_fallback_covers_every_row():
    rules = RuleSet.from_text("IF area > 1000 THEN 30 (20 to 40) IF area <= 1000 THEN 10 (5 to 15)")
    assert rules.predict_range(HOUSES).tolist() == [[20, 40], [5, 15], [5, 40]]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("ELSE 1,5 (1 to 2)", "decimals with a point"),
        ("ELSE 5 (9 to 2)", "low end to its high end"),
        ("ELSE 5 (1 to 9", "closing bracket"),
        ("IF area > 1 THEN 5 (1 to 9) ELSE cheap", '"cheap", which is no number'),
        ("ELSE 1e200 (1 to 2)", "at most"),
        ("SUM IF area > 1 THEN 5", "ADD"),
        ("PATTERN TREES IF area > 1 THEN 5 (1 to 9) ELSE 3", "can give amounts"),
    ],
)
def test_a_slip_is_named(text, cause):
    with pytest.raises(InputError, match=cause):
        RuleSet.from_text(text)


def test_each_task_refuses_the_question_of_the_other():
    with pytest.raises(InputError, match="no probabilities"):
        RuleSet.from_text("ELSE 5 (1 to 9)").predict_proba(HOUSES)
    with pytest.raises(InputError, match="no range"):
        RuleSet.from_text("ELSE cheap").predict_range(HOUSES)


def test_bare_numbers_are_what_the_target_holds():
    rules, X = RuleSet.from_text("IF x0 > 29 THEN 45 ELSE 15"), np.arange(60.0)[:, None]
    assert evaluate(rules, X, X.ravel() + 0.5).mae == pytest.approx(7.5)
    assert evaluate(rules, X, [15] * 30 + [45] * 30).accuracy == 1
