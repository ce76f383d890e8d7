import numpy as np
import pandas as pd
import pytest

from rulefront import RuleSet
from rulefront.learners.covering import CoveringClassifier
from rulefront.learners.covering.heuristics import MEASURES, Heuristic
from rulefront.learners.yes_no import yes_no_features
from tests.learners.countries import COUNTRIES, TRAIN, training_of, wrong
from tests.tables import mixed_table


def learned(training, **params):
    return CoveringClassifier(simplify=False, **params).fit_prepared(training).ruleset


@pytest.mark.parametrize(
    ("p", "n", "expected"),
    [(6, 1, [0.8571, 0.7778, 0.7119, 1, 0.75, 0.6939]), (5, 0, [1, 0.8571, 0.7273, 0.75, 0.6667, 0.6793])],
)
def test_heuristics_on_nine_countries(p, n, expected):
    found = [Heuristic(measure, inverted, 22.466)(p, n, 6, 3) for inverted in (False, True) for measure in MEASURES]
    assert found == pytest.approx(expected, abs=5e-5)


def test_a_zero_denominator_gives_zero():
    assert Heuristic("precision", False, 1)(0, 0, 6, 3) == Heuristic("precision", True, 1)(6, 3, 6, 3) == 0


def test_six_countries_give_the_size_rules_which_extend_to_the_characteristic_ones():
    training = training_of(TRAIN)
    short, long = learned(training), learned(training, supporting=5)
    assert short.to_text().splitlines()[:2] == ['IF size <= 184 THEN "E"', 'IF size > 184 THEN "SA"']
    assert long.to_text().splitlines()[:2] == [
        'IF size <= 184 SUPPORTED BY age > 36.7 AND CO2 > 4.2 THEN "E"',
        'IF size > 184 SUPPORTED BY age <= 36.7 AND CO2 <= 4.2 THEN "SA"',
    ]
    assert (wrong(short), wrong(long)) == (["Germany", "Uruguay"], [])


def test_without_brazil_the_inverted_heuristic_takes_two_conditions_and_the_regular_one():
    training = training_of(COUNTRIES.drop("Brazil"))
    regular, inverted = (
        next(rule for rule in learned(training, inverted=inverted).rules if rule.label == "E")
        for inverted in (False, True)
    )
    assert (regular.length, inverted.length) == (1, 2)
    assert training.count(training.rows.meeting(regular.premises[0])) == [5, 0]
    assert training.count(training.rows.meeting(inverted.premises[0])) == [6, 1]


def test_a_tie_inside_a_rule_goes_to_the_condition_that_is_best_alone():
    # Among the rows with `first`, both others do equally well. Elsewhere `poor` lets in more of the wrong class.
    rows = [(1, 1, 1, "yes")] * 6 + [(1, 0, 0, "no")] + [(0, 1, 1, "no")] * 3 + [(0, 1, 0, "no")] * 3
    frame = pd.DataFrame(rows, columns=["first", "poor", "good", "class"])
    assert [rule.columns for rule in learned(training_of(frame)).rules if rule.label == "yes"] == [("first", "good")]


def plainly(training, label, heuristic, least):
    """The rows that each of a class's rules matches, by the textbook's loop over masks."""
    met = [condition.holds(training.features) for condition in yes_no_features(training).conditions]
    own, weights = training.y == label, training.weights
    alone = [round(weights[rows & own].sum() - weights[rows & ~own].sum(), 6) for rows in met]
    still_open = own.copy()

    def judged(by, rows):
        return by(*(weights[part].sum() for part in (rows & still_open, rows & ~own, still_open, ~own)))

    while True:
        prefixes = [np.ones(len(own), dtype=bool)]
        while options := [
            (judged(heuristic, rows), (rows & still_open).sum(), alone[place], -place)
            for place, rows in enumerate(prefixes[-1] & met)
            if (rows & still_open).sum() >= least and (rows & ~own).sum() < (prefixes[-1] & ~own).sum()
        ]:
            prefixes.append(prefixes[-1] & met[-max(options)[-1]])
        selecting = Heuristic("m_estimate", False, heuristic.m)
        best = max(prefixes[1:], key=lambda rows: judged(selecting, rows), default=None)
        if best is None or weights[best & still_open].sum() - weights[best & ~own].sum() < 0.5:
            return
        yield best.tolist()
        still_open &= ~best


@pytest.mark.parametrize("measure", MEASURES)
@pytest.mark.parametrize(("inverted", "class_weight"), [(False, None), (True, "balanced")])
def test_rules_agree_with_the_plain_loop(measure, inverted, class_weight):
    training = training_of(*mixed_table(rows=90, classes=3, noise=0.2), class_weight)
    rules = learned(training, heuristic=measure, inverted=inverted, m=5, min_rows=3).rules[:-1]
    for label, name in enumerate(training.classes):
        ours = [training.rows.mask(rule.premises).tolist() for rule in rules if rule.label == name]
        assert ours and sorted(ours) == sorted(plainly(training, label, Heuristic(measure, inverted, 5), 3))


@pytest.mark.parametrize("unmatched", ["auto", "else", "rule", "box"])
@pytest.mark.parametrize("classes", [2, 4])
def test_printed_rules_are_the_model_and_keep_the_caps(unmatched, classes):
    X, y = mixed_table(classes=classes, noise=0.2)
    params = {"inverted": True, "supporting": 5, "max_rules": 3, "max_conditions": 4, "unmatched": unmatched}
    model, raw = (CoveringClassifier(simplify=simplify, **params).fit(X, y) for simplify in (True, False))
    rules, (new, _) = model.ruleset_, mixed_table(seed=1, gaps=0.3)
    assert (rules.nearest and rules.nearest.by) == {"auto": "rule", "else": None}.get(unmatched, unmatched)
    assert max(rule.length for rule in rules.rules) <= 4
    assert pd.Series([rule.label for rule in rules.rules[:-1]]).value_counts().max() <= 3
    assert list(model.predict(X)) == list(raw.predict(X))
    for copy in (RuleSet.from_text(rules.to_text()), RuleSet.from_json(rules.to_json())):
        assert copy == rules
        assert list(copy.predict(new)) == list(model.predict(new))


def test_the_nearest_rule_is_not_used_when_only_else_reaches_a_class():
    X = pd.DataFrame({"x": ["a"] * 5 + [None] * 9})
    model = CoveringClassifier(supporting=3, class_weight=None, simplify=False).fit(X, X["x"].isna())
    assert model.ruleset_.nearest is None
    assert list(model.predict(X)) == list(X["x"].isna())
    assert "reached only by Else" in model.notes_[0]
