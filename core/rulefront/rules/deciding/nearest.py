"""Unordered sets in which a row that matches no rule goes to the nearest one, or stays undecided."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from rulefront.data.features import Features
from rulefront.rules.bitsets import RowSets
from rulefront.rules.coding import among, codes_in
from rulefront.rules.conditions import AllOf, Condition, Threshold, numbers_of
from rulefront.rules.deciding.first_match import FirstMatch
from rulefront.rules.deciding.procedure import (
    AtLeast,
    CellNumber,
    Clause,
    Formula,
    Guard,
    IfElse,
    Procedure,
    added,
    times,
)
from rulefront.rules.deciding.reasons import Reason, Slot, facts_in, opposite, slots_by_column
from rulefront.rules.deciding.records import Decisions, Outcome, Trace
from rulefront.rules.deciding.way import BAD_GAPS, BAD_NEAREST, Way
from rulefront.rules.readings import TIE, Nearest
from rulefront.rules.rule import Rule
from rulefront.rules.statement import Statement
from rulefront.rules.text_writer import column_text, number_text


class ByNearest(FirstMatch):
    nearest: Nearest
    alike_by_rule = False
    can_abstain = True
    format_version = 2
    # A rule also decides rows that it does not match.
    outcomes = Way.outcomes

    def faults(self) -> dict[str, object]:
        return super().faults() | {BAD_NEAREST: len(self) < 2 or any(r.premises != r.conditions for r in self.rules)}

    def rule_faults(self, rule: Rule) -> dict[str, object]:
        fit = all(self.measures_distance and gap >= 0 for _, gap in rule.gaps)
        return super().rule_faults(rule) | {BAD_GAPS: not fit}

    def cautions(self, outcomes: Sequence[Outcome]) -> list[str]:
        numeric = (c.column for rule in self.rules for c in rule.conditions if isinstance(c, Threshold))
        return [
            f'"{column}" has no COLUMN ... SPANS line, so its distances count in its own units.'
            for column in dict.fromkeys(numeric)
            if self.measures_distance and column not in dict(self.nearest.ranges)
        ]

    def top_and_lead(self, shares: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each row's best share, and how far the next class's best is behind it."""
        labels = self.class_table[1:-1]
        best = np.sort([shares[labels == label].max(axis=0) for label in np.unique(labels)], axis=0)
        return best[-1], best[-1] - (best[-2] if len(best) > 1 else 0)

    def decide(self, rows: RowSets) -> Decisions:
        nearest, shares = self.nearest, shares_met(self, rows)
        top, lead = self.top_and_lead(shares)
        deciding = np.where(top > 0, shares.argmax(axis=0) + 1, len(self))
        if self.measures_distance:
            squares = box_distances(self, nearest, rows.features) ** 2
            deciding = np.where(top == 1, deciding, (squares <= squares.min(axis=0) * (1 + TIE)).argmax(axis=0) + 1)
        cost = np.where(top == 1, np.array(self.costs)[deciding - 1], self.length)
        answered = (top >= nearest.floor - TIE) & (lead >= nearest.margin - TIE) if nearest.abstains else None
        return Decisions(deciding, self.class_table[deciding], cost, answered=answered)

    def answers_by_floor(self, rows: RowSets) -> dict[float, np.ndarray]:
        top, lead = self.top_and_lead(shares_met(self, rows))
        clear = lead >= self.nearest.margin - TIE
        return {float(floor): clear & (top >= floor - TIE) for floor in np.unique(top[clear])}

    def varies_along(self, column: str) -> bool:
        return self.measures_distance

    @property
    def measures_distance(self) -> bool:
        return self.nearest.by == "box"

    def tallies(self, rows: RowSets, outcomes: Sequence[Outcome], class_bits: Sequence[int]) -> dict[str, Any]:
        return {"rows_nearest": [(outcome.decided & ~outcome.matched).bit_count() for outcome in outcomes]}

    @property
    def title(self) -> str:
        return f"nearest-{self.nearest.by} set"

    @property
    def footnote(self) -> str:
        nearest, by_box = self.nearest, self.measures_distance
        where = "whose box it is nearest to" if by_box else "of whose conditions it meets the greatest share"
        doubts = {
            f"no rule is at least {nearest.floor:.0%} met": nearest.floor,
            f"the best class leads by under {nearest.margin:.0%} of a rule": nearest.margin,
        }
        abstaining = " or ".join(doubt for doubt, applies in doubts.items() if applies)
        sentence = f"A row that matches no rule goes to the rule {where}."
        return f"{sentence} It stays undecided if {abstaining}." if abstaining else sentence

    def lines(self, whole: bool = False) -> Iterator[str]:
        nearest = self.nearest
        for line, rule in zip(super().lines(whole), self.rules, strict=True):
            yield line
            yield from (f"    MISSING {column_text(column)} COUNTS {number_text(gap)}" for column, gap in rule.gaps)
        yield f"UNMATCHED BY NEAREST {nearest.by.upper()}"
        yield from (f"    COLUMN {column_text(column)} SPANS {number_text(width)}" for column, width in nearest.ranges)
        if nearest.abstains:
            margin = f" MARGIN {number_text(nearest.margin)}" * bool(nearest.margin)
            yield f"ABSTAIN BELOW {number_text(nearest.floor)}{margin}"

    def scores(self, row: RowSets) -> list[float]:
        if (shares := shares_met(self, row)).max() == 1:
            return []
        return (box_distances(self, self.nearest, row.features) if self.measures_distance else shares)[:, 0].tolist()

    def score_text(self, score: float, best: bool) -> str:
        return (f"is {score:.2f} away" if self.measures_distance else f"is {score:.0%} met") + ", the nearest" * best

    def workings(self, found: Trace) -> list[str]:
        scored = super().workings(found)
        return scored and ["The row matches no rule.", *scored]

    def slots(self, case: int) -> list[Slot]:
        rule = self.rules[case - 1]
        if not rule.premises:
            return super().slots(case)
        partly = Reason(f"no rule is met in full, and rule {case} is the nearest", (opposite(AllOf(rule.premises)),))
        return [*slots_by_column(facts_in(rule.premises, 0)).values(), (partly,)]

    def procedure(self) -> Procedure:
        plan, nearest, shares = super().procedure(), self.nearest, []
        otherwise, numbered = plan.clauses.pop(), list(enumerate(self.rules[:-1], start=1))
        if not self.measures_distance or nearest.abstains:
            shares = [
                plan.named(added(*(IfElse(c, 1 / rule.length, 0.0) for c in rule.conditions)), f"share_{number}")
                for number, rule in numbered
            ]
        nearer: list[tuple[Guard, ...]]
        if self.measures_distance:
            squares = [plan.named(self._squared_distance(plan, rule), f"squared_distance_{n}") for n, rule in numbered]
            least = times(1 + TIE, plan.extreme("min", squares, "least"))
            nearer = [*((AtLeast(least, square),) for square in squares[:-1]), ()]
        else:
            nearer = plan.level_with_best(shares)
            plan.clauses.append(Clause((AtLeast(TIE, added(*shares)),), otherwise.label, otherwise.number))
        plan.clauses += [Clause(guards, rule.label, n) for guards, (n, rule) in zip(nearer, numbered, strict=True)]
        if nearest.abstains:
            labels = dict.fromkeys(rule.label for _, rule in numbered)
            best = [plan.extreme("max", (shares[n - 1] for n, r in numbered if r.label == label)) for label in labels]
            first = plan.extreme("max", best, "first")
            # The second best is the least that is left on top when any one class is taken out.
            without_one = (plan.extreme("max", best[:at] + best[at + 1 :] or [0.0]) for at in range(len(best)))
            second = plan.extreme("min", without_one, "second")
            room = (added(first, -nearest.floor), added(first, times(-1.0, second), -nearest.margin))
            plan.answers = AtLeast(plan.extreme("min", room, "room"), -TIE)
        return plan

    def _squared_distance(self, plan: Procedure, rule: Rule) -> Formula:
        codes = codes_in([rule])

        def gap(condition: Condition) -> Formula:
            column = condition.column
            outside: Formula = 1.0
            if isinstance(condition, Threshold):
                scale = (1 if condition.op[0] == "<" else -1) / dict(self.nearest.ranges).get(column, 1)
                outside = times(scale, added(CellNumber(column), -condition.value))
            unknown = among(column, codes.get(column, ()), or_missing=True)
            return IfElse(condition, 0.0, IfElse(unknown, dict(rule.gaps).get(column, 1.0), outside))

        gaps = [plan.extreme("max", (gap(c) for c in rule.conditions if c.column == column)) for column in rule.columns]
        return added(*(times(name, name) for name in gaps))


def shares_met(stated: Statement, rows: RowSets) -> np.ndarray:
    """Of each rule but Else, the share of the conditions that each row meets. Shape (rules, rows)."""
    return np.array([np.mean([rows.mask([c]) for c in rule.conditions], axis=0) for rule in stated.rules[:-1]])


def column_gap(rule: Rule, column: str, nearest: Nearest, features: Features) -> np.ndarray:
    """How far each row is outside the rule's box along one column; NaN for a gap or a code that fails it."""
    codes = codes_in([rule]).get(column, frozenset()).union(features.codes.get(column, ()))
    gap, missing = np.zeros(len(features)), among(column, codes, or_missing=True).holds(features)
    for condition in rule.conditions:
        if condition.column == column:
            distance = np.ones(len(features))
            if isinstance(condition, Threshold):
                distance = abs(numbers_of(features, column) - condition.value) / dict(nearest.ranges).get(column, 1)
            gap = np.maximum(gap, np.where(condition.holds(features), 0, np.where(missing, np.nan, distance)))
    return gap


@np.errstate(over="ignore")
def box_distances(stated: Statement, nearest: Nearest, features: Features) -> np.ndarray:
    """From each row to each rule but Else. Shape (rules, rows)."""
    squares = np.zeros((len(stated) - 1, len(features)))
    for total, rule in zip(squares, stated.rules, strict=False):
        for column in rule.columns:
            total += np.nan_to_num(column_gap(rule, column, nearest, features), nan=dict(rule.gaps).get(column, 1)) ** 2
    return np.sqrt(squares)
