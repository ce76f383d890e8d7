"""The contract of `rules/deciding/way.py`, over every way to decide."""

import pkgutil
from dataclasses import replace
from functools import cache, reduce
from importlib import import_module
from operator import or_

import numpy as np
import pandas as pd
import pytest

from rulefront import InputError, RuleSet, abstention_curve, compare, evaluate, explain, export_rules
from rulefront.data.features import Features
from rulefront.export.formats import FORMATS
from rulefront.rules import deciding
from rulefront.rules.bitsets import RowSets, to_mask
from rulefront.rules.deciding.way import Way
from rulefront.views.cards import card, cards_html, explanations_html
from tests.export import databases
from tests.export.scorers import Python, differing_rows, in_product
from tests.rules.other_kinds import TEXTS
from tests.tables import mixed_table

X, Y = mixed_table(classes=3)
ROWS = RowSets(Features.of(X))
EXAMPLES = {
    "tree": 'IF age <= 40 THEN low IF age > 40 AND colour = "red" THEN high IF age > 40 AND colour != "red" THEN mid',
    "list": 'IF age > 60 AND noise < 1 THEN high ELSE IF colour = "red" THEN mid ELSE low',
    "unordered": 'IF age > 60 AND noise < 1 THEN high IF colour = "red" THEN mid ELSE low',
    **TEXTS,
}
OF_CLASSES = list(EXAMPLES)
EXAMPLES |= {
    "tree of amounts": 'IF age <= 40 THEN 9 (5 to 12) IF age > 40 AND colour = "red" THEN 30.5 '
    'IF age > 40 AND colour != "red" THEN 20',
    "list of amounts": 'IF age > 60 AND noise < 1 THEN 12,000 (0 to 15,000) ELSE IF colour = "red" THEN -2.5 ELSE 10',
    "set of amounts": 'IF age > 60 AND noise < 1 THEN 30 (25 to 40) IF colour = "red" THEN 20 ELSE 10 (8 to 12)',
    "sum of amounts": """SUM IF age > 60 AND noise < 1 THEN ADD 12.5 IF colour = "red" THEN ADD -11
        IF age > 30 THEN ADD 0.1 ALWAYS ADD 10 RANGE -2 TO +3 AT LEAST 0""",
}
TARGETS = {"classification": Y, "regression": Y.map({"low": 10, "mid": 20, "high": 30}) + X["net income"] / 10_000}
of_classes = pytest.mark.parametrize("rules", OF_CLASSES, indirect=True)
of_amounts = pytest.mark.parametrize("rules", [name for name in EXAMPLES if name not in OF_CLASSES], indirect=True)


@pytest.fixture(params=EXAMPLES)
def rules(request):
    return RuleSet.from_text(EXAMPLES[request.param])


@pytest.fixture
def y(rules):
    return TARGETS[rules.task]


@pytest.fixture(scope="module")
def contexts():
    return cache(lambda task: compare(X.assign(label=TARGETS[task]), "label", methods=["cart"], trials=1).context)


@pytest.fixture
def context(rules, contexts):
    return contexts(rules.task)


def test_no_way_is_left_out():
    found = pkgutil.iter_modules(deciding.__path__, f"{deciding.__name__}.")
    members = (member for module in found for member in vars(import_module(module.name)).values())
    ways = {way for way in members if isinstance(way, type) and issubclass(way, Way) and not way.__abstractmethods__}
    assert {type(RuleSet.from_text(text).way) for text in EXAMPLES.values()} == ways | set(deciding.WAYS.values())


def test_text_and_json_read_back(rules):
    assert RuleSet.from_text(rules.to_text()) == RuleSet.from_json(rules.to_json()) == replace(rules) == rules


@of_classes
def test_a_saved_text_keeps_the_classes_and_their_probabilities(rules, context, tmp_path):
    counted = context.own_solution(rules).ruleset
    counted.save(tmp_path / "rules.txt")
    again = RuleSet.load(tmp_path / "rules.txt")
    assert (again, again.classes) == (counted, counted.classes)
    assert (again.predict_proba(X) == counted.predict_proba(X)).all()
    backwards = replace(rules, classes=rules.classes[::-1])
    assert RuleSet.from_text(backwards.to_text()).classes == backwards.classes


@of_amounts
def test_a_saved_text_keeps_the_amounts_and_their_ranges(rules, context, tmp_path):
    counted = context.own_solution(rules).ruleset
    counted.save(tmp_path / "rules.txt")
    again = RuleSet.load(tmp_path / "rules.txt")
    assert again == counted and (again.decide(X).amounts == counted.decide(X).amounts).all()


def test_a_saved_text_that_is_cut_anywhere_is_refused(rules):
    whole = rules.file_content(".txt").rstrip()
    for length in range(len(whole)):
        with pytest.raises(InputError, match="cut short" if length > whole.index("\n") else "empty|cut short"):
            RuleSet.from_text(whole[:length])


def test_a_row_is_decided_alone(rules):
    assert len(set(rules.decide(X).rule)) > 1
    alone = pd.concat(in_product(rules, X[row : row + 1]) for row in range(30))
    assert not differing_rows(alone, in_product(rules, X)[:30]).any()


@of_amounts
def test_an_amount_lies_in_its_range_and_has_no_probability(rules):
    low, high = rules.predict_range(X).T
    assert ((low <= rules.predict(X)) & (rules.predict(X) <= high)).all() and (low < high).any()
    with pytest.raises(InputError, match="no probabilities"):
        rules.predict_proba(X)


@of_classes
def test_without_a_cutoff_a_row_gets_its_likeliest_class(rules):
    decisions, probabilities = rules.decide(X), rules.predict_proba(X)
    assert probabilities.sum(axis=1) == pytest.approx(1)
    assert (probabilities.argmax(axis=1) == decisions.label).all() == (rules.format_version < 3)


def test_the_outcomes_are_the_decisions(rules):
    way, decisions, outcomes = rules.way, rules.decide(X), rules.outcomes(ROWS)
    assert reduce(or_, (outcome.decided for outcome in outcomes)) == ROWS.everyone
    for outcome in outcomes:
        decided = to_mask(outcome.decided, len(X))
        assert (decided == (decisions.rule == outcome.number)).all()
        behind = decided if way.rules_compete else to_mask(outcome.matched, len(X))
        assert (way.rows_behind(outcome.number, ROWS) == behind).all()
        assert (decisions.cost[to_mask(outcome.decided & outcome.matched, len(X))] == outcome.cost).all()
        assert outcome.cost == sum(rules.rules[number - 1].length for number in way.rules_read(outcome.number))
        assert not any(
            outcomes[number - 1].matched & outcome.decided for number in way.ruled_out_before(outcome.number)
        )


def test_what_a_way_declares_is_what_it_does(rules):
    way, decisions = rules.way, rules.decide(X)
    assert way.ends_in_else == (rules.rules[-1].length == 0)
    assert way.reads_all == all(len(way.rules_read(number)) == len(rules) for number in range(1, len(rules) + 1))
    if decisions.amounts is None:
        assert way.reads_all == (decisions.probabilities is not None)
        assert way.can_abstain == (len(abstention_curve(rules, X, Y)) > 1)
    else:
        assert not way.can_abstain and decisions.answered is None
    assert (way.task == "regression") == (decisions.amounts is not None)
    beside = rules.predict_proba(X).T if decisions.amounts is None else decisions.amounts
    answers = set(zip(decisions.rule, decisions.label, decisions.cost, *beside, strict=True))
    assert way.alike_by_rule == (len(answers) == len(set(decisions.rule)))


def test_a_part_that_a_way_does_not_use_is_refused(rules):
    first, *others = rules.rules
    parts = {"weights": (1.0,) * 5, "grades": ((1.0, 0.0),) * 9, "gaps": (("age", -1.0),), "supporting": 9}
    parts["span"] = (2.0, 1.0)
    for name, value in parts.items():
        with pytest.raises(InputError):
            replace(rules, rules=(replace(first, **{name: value}), *others))
    with pytest.raises(InputError, match="all other rules need conditions"):
        replace(rules, rules=(replace(first, premises=()), *others))


def test_the_figures_count_each_row_once(rules, y):
    metrics, decisions = evaluate(rules, X, y), rules.decide(X)
    assert [metrics.rows_uncovered, *metrics.rows_decided] == np.bincount(decisions.rule, None, len(rules) + 1).tolist()
    assert metrics.micro_crep == pytest.approx(decisions.cost.mean())
    if decisions.amounts is None:
        assert metrics.accuracy == pytest.approx((np.array(rules.classes)[decisions.label] == y).mean())
    else:
        assert metrics.mae == pytest.approx((decisions.amounts[0] - y).abs().mean())


def test_an_explanation_reads_what_the_decision_costs(rules):
    decisions = rules.decide(X)
    for row in np.unique([decisions.rule, decisions.cost], axis=1, return_index=True)[1]:
        found = explain(rules, X.iloc[row], X)
        decided = in_product(rules, X).iloc[row]
        assert (found.label if found.answered else None, found.rule) == (decided["prediction"], decided["rule"])
        assert found.cost == decisions.cost[row] == sum(rules.rules[r.number - 1].length for r in found.readings)
        assert bool(rules.way.workings(found)) == (rules.way.reads_all or found.readings[0].score is not None)


def test_it_is_exported(rules, y):
    with databases.sqlite() as database:
        for engine in (Python(), database):
            assert not differing_rows(engine.decide(rules, X), in_product(rules, X)).any()
    assert all(export_rules(rules, to, metrics=evaluate(rules, X, y)) for to in FORMATS)


def test_the_users_text_stays_text(rules, context):
    marked = RuleSet.from_text(rules.to_text().replace('"red"', '"<red>"'))
    solution = context.own_solution(marked)
    page = cards_html([card(solution)], context.problem.settings)
    page += explanations_html([solution], [explain(marked, X.iloc[0], X)])
    assert "&lt;red&gt;" in page and "<red>" not in page and marked.title in page
    renamed = RuleSet.from_text(marked.to_text().replace('"high"', '"<class>"').replace("age", "`<column>`"))
    assert "<" not in renamed.title + renamed.way.export_comment
