"""One row through a rule set: what is read, what decides, and the smallest change that would decide otherwise."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from rulefront.analysis.flips import Flip as Flip
from rulefront.analysis.flips import FlipSearch, rows_of_options
from rulefront.analysis.flips import Value as Value
from rulefront.data.features import Column, Features
from rulefront.data.labels import Label, as_text
from rulefront.rules import deciding
from rulefront.rules.bitsets import RowSets
from rulefront.rules.conditions import Condition
from rulefront.rules.ruleset import RuleSet


@dataclass(frozen=True)
class Reading:
    """One rule as the row meets it: each condition, in order, with whether it holds.

    `adds` is what a term of an additive set adds to each scored class. `score` is a graded tree's score or,
    for a row that matches no rule, the share of the rule that it meets or its distance to the rule's box.
    """

    number: int
    checks: tuple[tuple[Condition, bool], ...]
    matched: bool
    adds: tuple[float, ...] = ()
    score: float | None = None


@dataclass(frozen=True)
class Explanation:
    """`rule` 0 is a tree's fallback. `flip` is None if no change was found. `cost` is the conditions read.

    `totals` are an additive set's log odds, by scored class. A set that abstains has not `answered`; `label`
    is then the class that it leans to.
    """

    values: dict[str, Value]
    readings: tuple[Reading, ...]
    rule: int
    label: Label
    flip: Flip | None
    cost: int = 0
    totals: tuple[float, ...] = ()
    answered: bool = True


def explain(rules: RuleSet, row: Mapping[str, Any] | pd.Series, X: Any) -> Explanation:
    """Follow one row through the rules.

    The smallest change alters the fewest columns, and among those moves numbers least, as shares of the rows
    passed. It uses only values that occur in `X`, the training rows or others like them.
    """
    known = Features.of(X, rules.columns)
    given = Features.of(pd.DataFrame([dict(row)], dtype=object), rules.columns)
    values = {name: _value(*given.column(name), known.column(name)[0]) for name in rules.columns}
    options = [[value] for value in values.values()]
    start = RowSets(rows_of_options(known, options, list(values), np.zeros((len(values), 1), dtype=np.intp)))
    decision = rules.decide(start)
    number, label = int(decision.rule[0]), rules.classes[decision.label[0]]
    return Explanation(
        values,
        _readings(rules, start, number),
        number,
        label,
        FlipSearch(rules, values, known, label).smallest(),
        cost=int(decision.cost[0]),
        totals=tuple(deciding.totals(rules.rules, rules.sums, start)[:, 0].tolist()) if rules.sums else (),
        answered=decision.answered is None or bool(decision.answered[0]),
    )


def _readings(rules: RuleSet, row: RowSets, deciding_rule: int) -> tuple[Reading, ...]:
    scores = _scores(rules, row)
    readings = []
    for number in range(1, len(rules) + 1) if scores else rules.rules_read(deciding_rule):
        rule = rules.rules[number - 1]
        if scores and not rule.premises and number != deciding_rule:
            continue
        checks = tuple((condition, bool(row.meeting(condition))) for condition in rule.conditions)
        matched = number == deciding_rule if rules.first_match else bool(row.meeting_all(rule.premises))
        times = float(deciding.term_values(rule, row)[0])
        adds = tuple(times * weight for weight in rule.weights)
        readings.append(Reading(number, checks, matched, adds, scores.get(number)))
    return tuple(readings)


def _scores(rules: RuleSet, row: RowSets) -> dict[int, float]:
    """By rule number. Empty where matching is all that counts for this row."""
    found: list[float] = []
    if rules.kind == "graded":
        found = [float(deciding.grade(rule, row)[0]) for rule in rules.rules]
    elif rules.nearest and (shares := deciding.shares_met(rules, row)).max() < 1:
        by_box = rules.nearest.by == "box"
        found = (deciding.box_distances(rules, rules.nearest, row.features) if by_box else shares)[:, 0].tolist()
    return dict(enumerate(found, start=1))


def _value(column: Column, cells: np.ndarray, like: Column) -> Value:
    if math.isnan(cells[0]):
        return None
    value = float(cells[0]) if column.values is None else column.values[0]
    return as_text(value) if like.categorical else value
