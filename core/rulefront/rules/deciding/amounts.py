"""Trees, lists and unordered sets whose rules give an amount, with the range that most of their rows lie in."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from rulefront.data.labels import Label, as_text
from rulefront.data.task import REGRESSION
from rulefront.errors import InputError
from rulefront.rules.amount_text import RANGE_SHARE, Span, ranged_text
from rulefront.rules.bitsets import RowSets
from rulefront.rules.conditions import Condition, number_in
from rulefront.rules.deciding.first_match import DecisionList, FirstMatch, TreeOfRules, UnorderedSet
from rulefront.rules.deciding.procedure import Procedure
from rulefront.rules.deciding.reasons import MOST_REASONS, Slot, slots_of_match
from rulefront.rules.deciding.records import Decisions, Grounds, Trace
from rulefront.rules.deciding.way import Way
from rulefront.rules.rule import Rule
from rulefront.rules.text_writer import rule_premises_text

# Squares of amounts are summed, and must stay finite.
LARGEST_AMOUNT = 1e100


class GivesAmounts(Way):
    """What all ways for amounts share. A label is a number, and `classes` are merely the different ones."""

    task = REGRESSION
    format_version = 3

    def completed(self) -> Way:
        rules = tuple(replace(rule, label=amount_of(rule.label), probabilities=None) for rule in self.rules)
        return replace(self, rules=rules, classes=()).with_classes([rule.label for rule in rules])

    def rule_faults(self, rule: Rule) -> dict[str, object]:
        return super().rule_faults(rule) | span_faults(rule.span)

    def why_rules_describe_no_class(self) -> str:
        return "These rules give amounts, so there is no class to describe."

    def probabilities_of(self, decisions: Decisions) -> np.ndarray:
        raise InputError("These rules give amounts, which have no probabilities. predict_range gives their ranges.")

    def chances(self, decisions: Decisions) -> np.ndarray:
        return np.full(len(decisions.rule), np.nan)

    def beside_prediction(self, decisions: Decisions, grounds: Grounds) -> dict[str, np.ndarray]:
        assert decisions.amounts is not None
        return {"low": decisions.amounts[1], "high": decisions.amounts[2]}

    def trace(self, row: RowSets) -> Trace:
        amounts = self.decide(row).amounts
        assert amounts is not None
        amount, low, high = amounts[:, 0].tolist()
        return replace(super().trace(row), label=amount, probability=None, span=(low, high))

    def explained_procedure(self) -> Procedure:
        plan = self.procedure()
        if self.rules_compete:
            plan.reasons = [self.slots(clause.number) for clause in plan.clauses]
            plan.clauses = [replace(clause, reasons=at) for at, clause in enumerate(plan.clauses)]
        else:
            plan.reasons = [self.slots(0)]
        return plan


class ByRanges(GivesAmounts, FirstMatch):
    """A rule that states no range has its own amount for both ends."""

    def completed(self) -> Way:
        rules = tuple(replace(rule, span=rule.span or (amount_of(rule.label),) * 2) for rule in self.rules)
        return GivesAmounts.completed(replace(self, rules=rules, fallback_span=None))

    def new_rule(self, condition: Condition, label: Label) -> Rule:
        return Rule((condition,), label, span=(amount_of(label),) * 2)

    @cached_property
    def amount_table(self) -> np.ndarray:
        """Shape (3, rules + 1): the amount and the ends of its range, by a rule's number. Number 0 is the fallback."""
        stated = [(rule.label, *(rule.span or ())) for rule in self.rules]
        return np.array([(self.fallback, *self.fallback_span) if self.fallback_span else stated[-1], *stated]).T

    def decide(self, rows: RowSets) -> Decisions:
        decisions = super().decide(rows)
        return replace(decisions, amounts=self.amount_table[:, decisions.rule])

    @property
    def footnote(self) -> str:
        return f"In brackets is the range for {RANGE_SHARE:.0%} of a rule's rows."

    def line(self, index: int, premises: str, whole: bool) -> str:
        return f"{self.lead_word(index)} {f'{premises} THEN ' * bool(premises)}{self.outcome_text(index)}"

    def outcome_text(self, index: int) -> str:
        """The index -1 is the fallback."""
        amount, low, high = self.amount_table[:, index + 1].tolist()
        return ranged_text(amount, (low, high))

    @property
    def export_comment(self) -> str:
        return f"The first rule that a row meets gives its amount, and the range for {RANGE_SHARE:.0%} of such rows."

    def procedure(self) -> Procedure:
        amounts = self.amount_table.T.tolist()
        return Procedure([replace(each, amounts=tuple(amounts[each.number])) for each in super().procedure().clauses])

    def table(self) -> tuple[list[tuple[str, int]], list[list[Any]]]:
        amounts = self.amount_table.T.tolist()
        return [("Amount", 14), ("Low", 14), ("High", 14)], [[*row[:3], *amounts[row[0]]] for row in super().table()[1]]


class AmountSet(ByRanges, UnorderedSet):
    pass


class AmountList(ByRanges, DecisionList):
    pass


class AmountTree(ByRanges, TreeOfRules):
    def faults(self) -> dict[str, object]:
        return super().faults() | span_faults(self.fallback_span)

    def completed(self) -> Way:
        """Without a fallback, an uncovered row gets the middle rule's amount, in a range that spans all the rules'."""
        way = super().completed()
        amounts, spans = sorted(rule.label for rule in way.rules), [rule.span or (0.0, 0.0) for rule in way.rules]
        if self.fallback is None:
            fallback, span = amounts[len(amounts) // 2], (min(spans)[0], max(high for _, high in spans))
        else:
            fallback, span = amount_of(self.fallback), self.fallback_span or (amount_of(self.fallback),) * 2
        return replace(way, classes=(), fallback_span=span).with_classes([*amounts, fallback], fallback)

    def slots(self, case: int) -> list[Slot]:
        return list(slots_of_match(self.rules[case - 1]).values())[:MOST_REASONS] if case else super().slots(case)

    def lines(self, whole: bool = False) -> Iterator[str]:
        yield from (self.line(index, rule_premises_text(rule), whole) for index, rule in enumerate(self.rules))
        yield f"OTHERWISE {self.outcome_text(-1)}"


def amount_of(label: Label) -> float:
    amount = math.nan if isinstance(label, bool) else number_in(str(label))
    if not math.isfinite(amount):
        raise InputError(f'These rules must give amounts, but one gives "{as_text(label)}", which is no number.')
    if abs(amount) > LARGEST_AMOUNT:
        raise InputError(f"An amount may be at most {LARGEST_AMOUNT:g}.")
    return amount + 0.0


def span_faults(span: Span | Sequence[float] | None) -> dict[str, object]:
    sound = span is None or (len(span) == 2 and -LARGEST_AMOUNT <= span[0] <= span[1] <= LARGEST_AMOUNT)
    return {f"A range goes from its low end to its high end, and neither is beyond {LARGEST_AMOUNT:g}.": not sound}
