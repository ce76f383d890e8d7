from functools import cache

import numpy as np
import pytest

from rulefront import InputError, RuleSet, learner
from rulefront.learners.characteristic import characteristic_on, why_not
from rulefront.learners.covering import CoveringClassifier
from rulefront.rules.conditions import Threshold
from rulefront.rules.deciding.nearest import box_distances, shares_met
from tests.learners.countries import COUNTRIES, TEST, TRAIN, training_of, wrong
from tests.rules.other_kinds import TEXTS
from tests.tables import mixed_table

SIZE_RULES = RuleSet.from_text('IF size <= 184 THEN "E"\nIF size > 184 THEN "SA"\nELSE "SA"')
CARD = ["age < 40", "age < 36", "age < 28", "size >= 20", "size >= 140", "size >= 1100"]
NEW = mixed_table(seed=9, rows=80, gaps=0.3)[0].replace({"green": "never seen"})

every_set = pytest.mark.parametrize(
    ("method", "classes"),
    [(method, 3) for method in ("cart", "c45", "j48graft", "one_r", "frontier", "fbt", "covering")]
    + [("cart", 2), ("covering", 2)],
)


@cache
def fitted(method, classes):
    X, y = mixed_table(seed=classes, rows=200, classes=classes, noise=0.15)
    # A column that echoes another gives the rules something to be supported by.
    X["pension"] = X["age"] * 10 + np.random.default_rng(0).normal(0, 40, len(X))
    model = CoveringClassifier() if method == "covering" else learner(method)
    return model.fit(X, y).ruleset_, training_of(X, y, "balanced")


def new_rows():
    return NEW.assign(pension=np.linspace(100, 900, len(NEW)))


@pytest.mark.parametrize(
    ("text", "missed"),
    [
        ('IF size < 184 THEN "E"\nELSE "SA"', ["Germany", "Uruguay"]),
        ('IF age >= 36.7 THEN "E"\nELSE "SA"', ["Kosovo"]),
        ('IF CO2 >= 4.2 THEN "E"\nELSE "SA"', ["Albania"]),
        ('IF age >= 36.7 THEN "E"\nIF CO2 >= 4.2 THEN "E"\nELSE "SA"', []),
        ('IF age < 36 THEN "SA"\nELSE "E"', ["Kosovo"]),
        ('IF age < 36 AND size > 140 THEN "SA"\nELSE "E"', []),
        (
            'SCORE "E" AGAINST "SA"\nPER age FROM 0 TO 99 MISSING 0 ADD 1\n'
            "PER digits FROM 0 TO 9 MISSING 0 ADD -10\nALWAYS ADD -15",
            [],
        ),
        (
            'POINTS FOR "SA" AGAINST "E"\n'
            + "".join(f"IF {condition} THEN ADD 1\n" for condition in CARD)
            + "NEEDS 4\nLOG ODDS -3.5 PLUS 1 PER POINT",
            [],
        ),
    ],
)
def test_ten_countries_under_the_short_models(text, missed):
    assert wrong(RuleSet.from_text(text), COUNTRIES.assign(digits=np.log10(COUNTRIES["size"]))) == missed


def test_ten_countries_by_the_nearest_rule():
    rules = characteristic_on(SIZE_RULES, training_of(TRAIN))
    met = 3 * shares_met(rules, training_of(COUNTRIES).rows)
    assert met[0] == pytest.approx([3, 0, 0, 3, 0, 3, 2, 2, 2, 1])
    assert met.sum(axis=0) == pytest.approx(3)
    assert wrong(rules, COUNTRIES) == []
    assert list(characteristic_on(SIZE_RULES, training_of(TRAIN), floor=1).predict(TEST)) == [None] * 4


def test_ten_countries_by_the_nearest_box():
    rules = characteristic_on(SIZE_RULES, training_of(TRAIN), unmatched="box")
    assert dict(rules.nearest.ranges) == {"size": 8466, "age": 18.9, "CO2": 7.5}
    expected = np.array([[0.3333, 0.0204, 0.328, 0.2655], [0.0366, 0.667, 0.0826, 0.0009]])
    assert box_distances(rules, rules.nearest, training_of(TEST).features) == pytest.approx(expected, abs=5e-5)
    assert wrong(rules, COUNTRIES) == ["Albania", "Kosovo"]


@every_set
@pytest.mark.parametrize("unmatched", ["rule", "box"])
def test_no_training_row_that_a_rule_decided_changes_class(method, classes, unmatched):
    short, training = fitted(method, classes)
    long = characteristic_on(short, training, unmatched=unmatched, least_excluded=0.05)
    matches = [
        sorted((training.rows.meeting_all(rule.premises), rule.label) for rule in rules.rules if rule.premises)
        for rules in (short, long)
    ]
    assert matches[0] == matches[1]
    by_rule = short.deciding_rules(training.rows) <= len(matches[0])
    assert list(short.predict(training.rows)[by_rule]) == list(long.predict(training.rows)[by_rule])
    assert characteristic_on(long, training, unmatched=unmatched, least_excluded=0.05) == long


@pytest.mark.parametrize("method", ["cart", "c45", "covering"])
def test_supporting_conditions_speak_for_the_class_and_repeat_no_bound(method):
    short, training = fitted(method, 3)
    long = characteristic_on(short, training, supporting=2, least_excluded=0.3)
    assert 0 < max(rule.supporting for rule in long.rules) <= 2
    assert long.length == short.length + sum(rule.supporting for rule in long.rules)
    for rule in long.rules:
        own = training.y == training.classes.index(rule.label)
        for place in range(rule.length - rule.supporting, rule.length):
            added = rule.conditions[place]
            met = added.holds(training.features)
            inside, outside = (np.average(met[rows], weights=training.weights[rows]) for rows in (own, ~own))
            assert outside < inside and outside <= 0.7 + 1e-9
            earlier = [c for c in rule.conditions[:place] if c.column == added.column]
            assert not any(isinstance(c, Threshold) and c.op == added.op for c in earlier)


@every_set
@pytest.mark.parametrize("params", [{}, {"unmatched": "box"}, {"floor": 0.75, "margin": 0.1}], ids=str)
def test_text_and_json_give_the_same_decisions(method, classes, params):
    rules = characteristic_on(*fitted(method, classes), **params)
    for copy in (RuleSet.from_text(rules.to_text()), RuleSet.from_json(rules.to_json())):
        assert copy == rules
        assert list(copy.predict(new_rows())) == list(rules.predict(new_rows()))


@every_set
def test_nearest_rule_and_abstaining_row_by_row(method, classes):
    rules = characteristic_on(*fitted(method, classes))
    wary = characteristic_on(*fitted(method, classes), floor=0.6, margin=0.15)
    features = training_of(new_rows(), [0] * len(NEW)).features
    met = [np.array([condition.holds(features) for condition in rule.conditions]) for rule in rules.rules[:-1]]
    for row, (answer, wary_answer) in enumerate(zip(rules.predict(features), wary.predict(features), strict=True)):
        shares = [(own[:, row].mean(), rule.label) for own, rule in zip(met, rules.rules, strict=False)]
        top, label = max(shares, key=lambda pair: pair[0])
        lead = top - max(share for share, other in shares if other != label)
        assert answer == (label if top else rules.rules[-1].label)
        assert wary_answer == (answer if top >= 0.6 and lead > 0.15 - 1e-9 else None)


@pytest.mark.parametrize("method", ["cart", "c45", "covering"])
def test_nearest_box_row_by_row(method):
    short, training = fitted(method, 3)
    rules = characteristic_on(short, training, unmatched="box")
    new, spans = new_rows(), dict(rules.nearest.ranges)
    features = training_of(new, [0] * len(new)).features
    met = {condition: condition.holds(features) for condition in rules.conditions}

    def gap(rule, condition, row):
        cell = new[condition.column].iloc[row]
        if cell is None or cell != cell:
            return dict(rule.gaps)[condition.column]
        return abs(cell - condition.value) / spans[condition.column] if isinstance(condition, Threshold) else 1

    unmatched = 0
    for row, number in enumerate(rules.deciding_rules(new)):
        failed = [
            {c.column: gap(rule, c, row) for c in rule.conditions if not met[c][row]} for rule in rules.rules[:-1]
        ]
        distances = [np.hypot.reduce([0, *gaps.values()]) for gaps in failed]
        unmatched += all(failed)
        assert distances[number - 1] == pytest.approx(min(distances))
    assert unmatched


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ('ELSE "low"', "same class"),
        (TEXTS["additive"], "adds up"),
        (TEXTS["scorecard"], "adds up"),
        (TEXTS["patterns"], "method of its own"),
        (TEXTS["graded"], "method of its own"),
        ('IF age > 50 OR colour = "red" THEN "high"\nIF age <= 30 THEN "low"\nELSE "low"', "has an OR"),
        ('IF age > 50 THEN "high"\nELSE IF age > 30 THEN "low"\nELSE "high"', "decision list"),
        ('IF age > 50 THEN "high"\nELSE "low"', '"low" is reached only by Else'),
        ('IF age > 50 THEN "high"\nIF colour = "red" THEN "high"\nELSE "low"', '"low" is reached only by Else'),
    ],
)
def test_a_set_that_does_not_allow_it_says_why(text, reason):
    rules = RuleSet.from_text(text)
    assert reason in why_not(rules)
    with pytest.raises(InputError, match=reason):
        characteristic_on(rules, training_of(*mixed_table()))


@pytest.mark.parametrize("method", ["ripper", "rulecosi"])
def test_the_list_learners_sets_do_not_allow_it(method):
    assert "decision list" in why_not(fitted(method, 3)[0])


@pytest.mark.parametrize(
    ("params", "named"),
    [
        ({"supporting": -1}, "supporting"),
        ({"least_excluded": 20}, "least_excluded"),
        ({"floor": "high"}, "floor"),
        ({"unmatched": "row"}, '"rule" or "box"'),
    ],
)
def test_a_bad_setting_is_named(params, named):
    with pytest.raises(InputError, match=named):
        characteristic_on(SIZE_RULES, training_of(TRAIN), **params)


def test_rules_for_another_table_are_refused():
    with pytest.raises(InputError, match='class "E"'):
        characteristic_on(SIZE_RULES, training_of(*mixed_table()))
    with pytest.raises(InputError, match="size"):
        characteristic_on(SIZE_RULES, training_of(TRAIN.drop(columns="size")))
