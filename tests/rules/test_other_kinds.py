"""Additive sets, scorecards, pattern trees and nearest-rule reading, against the worked examples of their sources."""

import numpy as np
import pandas as pd
import pytest

from rulefront import InputError, RuleSet, evaluate
from tests.rules.other_kinds import TEXTS, WITH_CUTOFFS

ZOO = pd.DataFrame(
    [(1, 0, 1), (1, 0, 0), (0, 0, 1), (0, 1, 0)], columns=["milk", "eggs", "hair"], dtype=bool
)  # fmt: skip


@pytest.mark.parametrize("name", TEXTS)
def test_text_and_json_read_back(name):
    rules = RuleSet.from_text(TEXTS[name])
    assert rules.to_text() == TEXTS[name]
    assert RuleSet.from_json(rules.to_json()) == rules
    assert rules.format_version == (3 if name in WITH_CUTOFFS else 2)


def test_additive_worked_example():
    rules = RuleSet.from_text(
        "score yes against no  if owner = yes then add 2  if age <= 30 and income <= 40 then add -1.8  always add -0.5"
    )
    X = pd.DataFrame({"owner": ["yes", "yes", "no"], "age": [25, 40, 40], "income": 30})
    assert list(rules.predict(X)) == ["no", "yes", "no"]
    assert rules.predict_proba(X)[:2, 1].round(3).tolist() == [0.426, 0.818]
    assert list(rules.deciding_rules(X)) == [2, 1, 3]
    metrics = evaluate(rules, X, ["no", "yes", "yes"])
    assert (metrics.rules, metrics.conditions, metrics.micro_crep, metrics.balanced_crep) == (3, 3, 3, 3)
    assert (metrics.rows_matched, metrics.precisions) == ([2, 1, 3], [1, 1, 0])


def test_a_linear_term_is_clipped_and_filled():
    rules = RuleSet.from_text("SCORE 1 AGAINST 0 PER x FROM 0 TO 4 MISSING 3 ADD 0.5 ALWAYS ADD -1")
    odds = np.array([-1, 0, 1, 0.5])
    X = pd.DataFrame({"x": [-9, 2, 9, None]})
    assert np.allclose(rules.predict_proba(X)[:, 1], 1 / (1 + np.exp(-odds)))
    assert list(rules.predict(X)) == [0, 0, 1, 1]


def test_the_order_of_adding_up_does_not_decide():
    rules = RuleSet.from_text("SCORE a AGAINST b IF x > 0 THEN ADD 0.1 IF x > 1 THEN ADD 0.2 ALWAYS ADD -0.3")
    assert list(rules.predict(pd.DataFrame({"x": [2]}))) == ["b"]


@pytest.mark.parametrize("odds", ["", "LOG ODDS -9 PLUS 1.5 PER POINT"])
def test_a_scorecard_goes_by_the_points_that_it_says_it_needs(odds):
    card = RuleSet.from_text(f"POINTS FOR a AGAINST b IF x > 0 THEN ADD 1 IF x > 1 THEN ADD 1 NEEDS 2 {odds}")
    assert list(card.predict(pd.DataFrame({"x": [0, 1, 2]}))) == ["b", "b", "a"]


def test_graded_worked_example():
    rules = RuleSet.from_text(
        "GRADED PATTERN TREES IF milk = true WORTH 0.9 ELSE 0.1 AND (eggs = false WORTH 0.8805 ELSE 0.1136 "
        "OR hair = true WORTH 0.8610 ELSE 0.1276) THEN mammal  IF milk = true WORTH 0.5 ELSE 0.5 THEN other"
    )
    mammal, other = rules.predict_proba(ZOO).T
    assert np.allclose(0.5 * mammal / other, [0.8817, 0.7442, 0.2939, 0.1060], atol=1e-4)
    assert list(rules.predict(ZOO)) == ["mammal", "mammal", "other", "other"]


def test_pattern_trees_count_as_their_named_rules():
    rules = RuleSet.from_text(
        "PATTERN TREES DEFINE young AS eggs = false OR hair = true  DEFINE other AS a = 1 OR b = 1 OR c = 1 "
        "IF milk = true AND young AND other AND d = 1 AND e = 1 THEN mammal ELSE rest"
    )
    assert (rules.size, rules.length, rules.costs) == (7, 8, (8, 8))


def test_unmatched_rows_go_to_the_nearest_rule_and_pay_for_all():
    text = "IF milk = true AND hair = true THEN a  IF eggs = true AND hair = true AND milk = false THEN b  ELSE c"
    X = pd.concat([ZOO, pd.DataFrame({"milk": [None]})], ignore_index=True)
    rules = RuleSet.from_text(f"{text} UNMATCHED BY NEAREST RULE")
    assert list(rules.predict(X)) == ["a", "a", "b", "b", "c"]
    assert evaluate(rules, X, list("aabbc")).micro_crep == (2 + 4 * 5) / 5
    wary = RuleSet.from_text(f"{text} UNMATCHED BY NEAREST RULE ABSTAIN BELOW 0.6 MARGIN 0.2")
    assert list(wary.predict(X)) == ["a", None, None, "b", None]
    metrics = evaluate(wary, X, list("aabac"))
    assert (metrics.accuracy, metrics.answered, metrics.accuracy_answered) == (0.8, 0.4, 0.5)


def test_the_new_words_remain_free_as_names_and_values():
    rules = RuleSet.from_text("IF score = add AND define > 1 AND worth = points THEN always ELSE unmatched")
    assert (rules.columns, rules.classes, rules.format_version) == (
        ("score", "define", "worth"),
        ("always", "unmatched"),
        1,
    )


DOUBLING = "DEFINE c0 AS x = 1 " + " ".join(f"DEFINE c{n + 1} AS c{n} OR c{n}" for n in range(40))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("SCORE a IF x > 1 THEN ADD 1", "expected AGAINST"),
        ("SCORE a, b IF x > 1 THEN ADD 1", "TO and a class"),
        ("SCORE a, b IF x > 1 THEN ADD 1 TO c", "scored class"),
        ("POINTS FOR a AGAINST b IF x > 1 THEN ADD 1.5 NEEDS 1", "whole points"),
        ("GRADED PATTERN TREES IF x > 1 THEN a", "WORTH"),
        ("IF x > 1 THEN a ELSE IF y > 1 THEN b ELSE c UNMATCHED BY NEAREST RULE", "unordered"),
        (DOUBLING, "stand for over"),
    ],
)
def test_bad_text_names_its_cause(text, cause):
    with pytest.raises(InputError, match=cause):
        RuleSet.from_text(text)
