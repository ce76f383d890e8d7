"""Row by row, how the sets decide in which the first match does not settle it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from rulefront.data.features import Features
from rulefront.data.labels import Label
from rulefront.rules.bitsets import RowSets
from rulefront.rules.conditions import AllOf, AnyOf, Premise, Threshold, numbers_of
from rulefront.rules.readings import TIE, Nearest, Sums
from rulefront.rules.rule import Rule

if TYPE_CHECKING:
    from rulefront.rules.ruleset import RuleSet


@dataclass(frozen=True)
class Decisions:
    """By row: the deciding rule's number, the class's position in the set's `classes`, and the conditions read.

    `probabilities` is None where they are the deciding rule's. `answered` is None unless the set abstains;
    `label` is then the answer that it would give if it had to.
    """

    rule: np.ndarray
    label: np.ndarray
    cost: np.ndarray
    probabilities: np.ndarray | None = None
    answered: np.ndarray | None = None


def term_values(rule: Rule, rows: RowSets) -> np.ndarray:
    """What a rule's weights are multiplied by: whether it matches, or a linear term's number."""
    return rule.linear.values(rows.features) if rule.linear else rows.mask(rule.premises)


def points(rules: Sequence[Rule], sums: Sums, rows: RowSets) -> np.ndarray:
    """What the terms add up to without the intercepts, of shape (scored classes, rows)."""
    found = np.zeros((len(sums.scored), len(rows)))
    for rule in rules[:-1]:
        values = term_values(rule, rows)
        for total, weight in zip(found, rule.weights, strict=True):
            if weight:
                total += weight * values
    return found


def totals(rules: Sequence[Rule], sums: Sums, rows: RowSets) -> np.ndarray:
    """Log odds, of shape (scored classes, rows)."""
    per_point = np.array(sums.per_point or 1.0).reshape(-1, 1)
    return points(rules, sums, rows) * per_point + np.array(rules[-1].weights)[:, None]


def reasons(rules: Sequence[Rule], sums: Sums, label: Label) -> list[int]:
    """Numbers of the rules that speak for a class, strongest first. The first that a row matches is its main reason."""
    pull = {number: sums.toward(label, rule.weights) for number, rule in enumerate(rules, start=1) if rule.premises}
    return sorted((number for number in pull if pull[number] > 0), key=lambda number: -pull[number])


def by_sums(ruleset: "RuleSet", sums: Sums, rows: RowSets) -> Decisions:
    odds = totals(ruleset.rules, sums, rows)
    if sums.against is None:
        winner = _first_best(odds)
    else:
        winner, odds = (odds[0] <= TIE).astype(np.intp), np.vstack([odds, -odds])
    deciding = np.full(len(rows), len(ruleset))
    for position, label in enumerate(sums.classes):
        given = winner == position
        for number in reversed(reasons(ruleset.rules, sums, label)):
            deciding[given & rows.mask(ruleset.rules[number - 1].premises)] = number
    return _all_read(ruleset, deciding, sums.classes, winner, 1 / (1 + np.exp(-odds.clip(-500, 500))))


def grade(rule: Rule, rows: RowSets) -> np.ndarray:
    """A pattern tree's score: AND is the mean of its parts' mean and least, and OR of their mean and greatest."""

    def worth(premise: Premise, grades: Iterator[tuple[float, float]]) -> np.ndarray:
        if not isinstance(premise, AllOf | AnyOf):
            return np.where(rows.mask([premise]), *next(grades))
        parts = np.array([worth(part, grades) for part in premise.parts])
        return (parts.mean(axis=0) + (parts.min(axis=0) if isinstance(premise, AllOf) else parts.max(axis=0))) / 2

    return worth(AllOf(rule.premises), iter(rule.grades))


def by_grades(ruleset: "RuleSet", rows: RowSets) -> Decisions:
    scores = np.array([grade(rule, rows) for rule in ruleset.rules])
    winner = _first_best(scores)
    return _all_read(ruleset, winner + 1, [rule.label for rule in ruleset.rules], winner, scores)


def shares_met(ruleset: "RuleSet", rows: RowSets) -> np.ndarray:
    """Of each rule but Else, the share of the conditions that each row meets. Shape (rules, rows)."""
    return np.array([np.mean([rows.mask([c]) for c in rule.conditions], axis=0) for rule in ruleset.rules[:-1]])


def top_and_lead(ruleset: "RuleSet", shares: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each row's best share, and how far the next class's best is behind it."""
    labels = ruleset.class_table[1:-1]
    best = np.sort([shares[labels == label].max(axis=0) for label in np.unique(labels)], axis=0)
    return best[-1], best[-1] - (best[-2] if len(best) > 1 else 0)


def column_gap(rule: Rule, column: str, nearest: Nearest, features: Features) -> np.ndarray:
    """How far each row is outside the rule's box along one column; NaN for a missing value that fails it."""
    gap, missing = np.zeros(len(features)), np.isnan(features.column(column)[1])
    for condition in rule.conditions:
        if condition.column == column:
            distance = np.ones(len(features))
            if isinstance(condition, Threshold):
                distance = abs(numbers_of(features, column) - condition.value) / dict(nearest.ranges).get(column, 1)
            gap = np.maximum(gap, np.where(condition.holds(features), 0, np.where(missing, np.nan, distance)))
    return gap


@np.errstate(over="ignore")
def box_distances(ruleset: "RuleSet", nearest: Nearest, features: Features) -> np.ndarray:
    """From each row to each rule but Else. Shape (rules, rows)."""
    squares = np.zeros((len(ruleset) - 1, len(features)))
    for total, rule in zip(squares, ruleset.rules, strict=False):
        for column in rule.columns:
            total += np.nan_to_num(column_gap(rule, column, nearest, features), nan=dict(rule.gaps).get(column, 1)) ** 2
    return np.sqrt(squares)


def by_nearest(ruleset: "RuleSet", nearest: Nearest, rows: RowSets) -> Decisions:
    shares = shares_met(ruleset, rows)
    top, lead = top_and_lead(ruleset, shares)
    deciding = np.where(top > 0, shares.argmax(axis=0) + 1, len(ruleset))
    if nearest.by == "box":
        squares = box_distances(ruleset, nearest, rows.features) ** 2
        deciding = np.where(top == 1, deciding, (squares <= squares.min(axis=0) * (1 + TIE)).argmax(axis=0) + 1)
    cost = np.where(top == 1, np.array(ruleset.costs)[deciding - 1], ruleset.length)
    answered = (top >= nearest.floor - TIE) & (lead >= nearest.margin - TIE) if nearest.abstains else None
    return Decisions(deciding, ruleset.class_table[deciding], cost, answered=answered)


def _first_best(scores: np.ndarray) -> np.ndarray:
    return (scores >= scores.max(axis=0) - TIE).argmax(axis=0)


def _all_read(
    ruleset: "RuleSet", deciding: np.ndarray, labels: Sequence[Label], winner: np.ndarray, scores: np.ndarray
) -> Decisions:
    """`scores` has a line for each of `labels`, and `winner` picks among them."""
    positions = np.array([ruleset.classes.index(label) for label in labels])
    by_class = np.zeros((len(ruleset.classes), len(winner)))
    for position, line in zip(positions, scores, strict=True):
        by_class[position] = np.maximum(by_class[position], line)
    # The class that wins a tie must come out as the likeliest.
    by_class[positions[winner], np.arange(len(winner))] = by_class.max(axis=0) + 1e-12
    cost = np.full(len(winner), ruleset.length)
    return Decisions(deciding, positions[winner], cost, (by_class / by_class.sum(axis=0)).T)
