"""What cards and explanations say of every kind of set is what the set does."""

import re
from html import unescape

import numpy as np
import pytest

from rulefront import RuleSet, compare, explain
from rulefront.analysis.overlap import overlap
from rulefront.views.cards import card, cards_html, explanations_html
from rulefront.views.overlap import overlap_figure, pairs_html
from rulefront.views.rule_lines import rule_lines
from tests.rules.other_kinds import TEXTS
from tests.rules.random_rules import OTHER_KINDS, random_list
from tests.tables import mixed_table

X, Y = mixed_table(classes=3)


@pytest.fixture(scope="module")
def context():
    return compare(X.assign(label=Y), "label", methods=["cart"], trials=1).context


def words(html):
    return " ".join(unescape(re.sub("<[^>]*>", " ", html)).split())


@pytest.mark.parametrize(
    ("name", "said"),
    [
        ("additive", "the intercept -0.9 Add up the weights. A total above 0 means “high”; otherwise “low”."),
        ("additive", "held between 20 and 60 ; a gap counts as 33"),
        ("additive by class", "+2 high -1 low"),
        ("scorecard", "2 points or more means “high”; otherwise “low”. Total Decision Probability of high Rows"),
        ("scorecard by class", "Class Start at Add per point high -2.2 1.3"),
        ("patterns", "ALL OF age > 30 ANY OF c1 colour = red ALL OF age > 50 colour = blue → high"),
        ("patterns", 'c1 is colour = "red" OR (age > 50 AND colour = "blue")'),
        ("graded", "SCORE FOR low age ≤ 40 0.75 / 0.35"),
        ("nearest rule", "age > 50 SUPPORTED BY colour = red"),
        ("abstaining", "undecided if no rule is at least 50% met or the best class leads by under 20% of a rule"),
        ("nearest box", "whose box it is nearest to"),
    ],
)
def test_a_card_says_how_its_set_is_read(context, name, said):
    solution = context.own_solution(TEXTS[name])
    assert solution.text == TEXTS[name]
    assert said in words(cards_html([card(solution, letter="A")], context.problem.settings))


def test_m_of_n_is_said_as_such(context):
    solution = context.own_solution(TEXTS["scorecard"].replace("ADD 2", "ADD 1"))
    assert "At least 2 of these 3 means “high”" in words(cards_html([card(solution)], context.problem.settings))


def test_a_scorecard_counts_the_true_classes_of_each_total(context):
    rows = X.iloc[context.problem.row_numbers["train"]]
    points = 2 * (rows["colour"] == "red") + (rows["age"] > 40) + (rows["age"] > 55)
    train = context.own_solution(TEXTS["scorecard"]).train
    expected = [[p, [int((Y[points.index][points == p] == c).sum()) for c in train.classes]] for p in sorted({*points})]
    assert train.counts_by_points == expected


@pytest.mark.parametrize("make", [*OTHER_KINDS, random_list])
def test_the_rules_contributions_add_up_to_crep(context, make):
    for seed in range(10):
        solution = context.own_solution(make(np.random.default_rng(seed)))
        lines = rule_lines(solution.ruleset, solution.validation, solution.train)
        assert sum(line.contribution for line in lines) == pytest.approx(solution.train.micro_crep)


@pytest.mark.parametrize("make", OTHER_KINDS)
def test_an_explanation_agrees_with_the_set_and_its_change_flips_it(context, make):
    flips = 0
    for seed in range(12):
        solution = context.own_solution(make(np.random.default_rng(seed)))
        rules, row = solution.ruleset, X.iloc[[seed]]
        found = explain(rules, row.iloc[0], X)
        assert (found.label if found.answered else None) == rules.predict(row)[0]
        assert found.cost == sum(rules.rules[reading.number - 1].length for reading in found.readings)
        if rules.sums and not rules.sums.per_point:
            assert np.sum([reading.adds for reading in found.readings if reading.matched], axis=0) == pytest.approx(
                found.totals
            )
        if found.flip:
            changed = row.assign(**{name: np.nan if v is None else v for name, v in found.flip.changes.items()})
            assert rules.predict(changed)[0] == found.flip.label != rules.predict(row)[0]
            flips += 1
        assert f"after reading {found.cost} condition" in words(explanations_html([solution], [found]))
    assert flips > 6


def test_a_linear_term_is_flipped_by_its_number():
    rules = RuleSet.from_text('SCORE "high" AGAINST "low" PER age FROM 20 TO 70 MISSING 30 ADD 0.1 ALWAYS ADD -5')
    assert 50 < explain(rules, {"age": 30}, X).flip.changes["age"] < 54
    assert explain(rules, {"age": None}, X).flip.label == "high"


def test_a_flip_is_found_where_too_many_changes_are_needed_to_try_them_all():
    names = [f"x{n}" for n in range(40)]
    rules = RuleSet.from_text(f"POINTS FOR a AGAINST b {' '.join(f'IF {n} > 0 THEN ADD 1' for n in names)} NEEDS 12")
    rows = [dict.fromkeys(names, value) for value in (0, 1)]
    flip = explain(rules, rows[0], type(X)(rows)).flip
    assert (len(flip.changes), flip.label, flip.fewest) == (12, "a", False)


def test_overlap_names_the_shared_rows_and_their_decider(context):
    rules = RuleSet.from_text("IF age > 60 THEN high IF colour = red THEN low IF age > 40 THEN mid ELSE low")
    rows = X.iloc[context.problem.row_numbers["train"]]
    first, second, third = rows["age"] > 60, rows["colour"] == "red", rows["age"] > 40
    found = overlap(rules, context.problem.training)
    pairs = {(pair.first, pair.second): pair for pair in found.pairs}
    assert found.several == (first | (second & third)).sum()
    assert pairs[1, 3].deciders == {1: first.sum()}
    assert pairs[2, 3].deciders == {1: (first & second).sum(), 2: (second & third & ~first).sum()}
    figures = context.own_solution(rules).train
    assert f"1 → high 3 → mid {first.sum()} rule 1" in words(pairs_html(found, rules, figures))
    assert overlap_figure(found, rules).data[0].text[1][0] == str(first.sum())
