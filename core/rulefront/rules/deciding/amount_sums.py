"""A sum of amounts: every rule that a row matches adds its own."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from rulefront.data.labels import Label
from rulefront.rules.amount_text import RANGE_SHARE, Span, amount_text, ranged_text, signed_text
from rulefront.rules.bitsets import RowSets
from rulefront.rules.conditions import Condition
from rulefront.rules.deciding.amounts import LARGEST_AMOUNT, GivesAmounts, amount_of
from rulefront.rules.deciding.procedure import Clause, Formula, IfElse, Operation, Procedure, added
from rulefront.rules.deciding.reasons import Slot
from rulefront.rules.deciding.records import Decisions, Trace
from rulefront.rules.deciding.sums import BySums, Contribution
from rulefront.rules.deciding.term_reasons import slot_of_term
from rulefront.rules.deciding.way import BAD_LEAST
from rulefront.rules.rule import Rule

_MOST_DECIMALS, _LARGEST_EXACT = 9, 2**52


class AmountSum(GivesAmounts):
    """A rule's label is what it adds. The last always counts, and its span says how far the range reaches from a total.

    A row's rule is the matched one that moves its total most, or else the last.
    """

    title = "sum"
    rules_compete = False
    words = BySums.words._replace(what_counts="The amount that is always added counts as a rule.")

    def faults(self) -> dict[str, object]:
        ranged = any(rule.span for rule in self.rules[:-1]) or not self.rules[-1].span
        return super().faults() | {
            BAD_LEAST: not abs(self.least or 0) <= LARGEST_AMOUNT,
            "A sum has one range, which is that of its last rule.": ranged,
        }

    def new_rule(self, condition: Condition, label: Label) -> Rule:
        return Rule((condition,), label)

    @cached_property
    def additions(self) -> list[float]:
        return [amount_of(rule.label) for rule in self.rules]

    @property
    def reach(self) -> Span:
        return self.rules[-1].span or (0.0, 0.0)

    @cached_property
    def _per_unit(self) -> float:
        """Totals are added up in whole steps of the last decimal. They then come out round, and alike in any order."""
        numbers = [*self.additions, *self.reach]
        exact = (d for d in range(_MOST_DECIMALS + 1) if all(round(number, d) == number for number in numbers))
        steps = 10.0 ** next(exact, 0)
        return steps if steps * sum(map(abs, numbers)) < _LARGEST_EXACT else 1.0

    def _in_steps(self, amount: float) -> float:
        return amount if self._per_unit == 1 else float(round(amount * self._per_unit))

    @cached_property
    def _strongest_first(self) -> list[int]:
        return sorted(range(1, len(self)), key=lambda number: -abs(self.additions[number - 1]))

    def decide(self, rows: RowSets) -> Decisions:
        totals, deciding = np.zeros(len(rows)), np.full(len(rows), len(self))
        for rule, addition in zip(self.rules, self.additions, strict=True):
            totals += self._in_steps(addition) * rows.mask(rule.premises)
        for number in reversed(self._strongest_first):
            deciding[self.rows_behind(number, rows)] = number
        amounts = np.add.outer([0.0, *map(self._in_steps, self.reach)], totals) / self._per_unit
        amounts = amounts.clip(min=-np.inf if self.least is None else self.least)
        return Decisions(deciding, np.zeros_like(deciding), np.full(len(rows), self.length), amounts=amounts)

    def rows_behind(self, number: int, rows: RowSets) -> np.ndarray:
        return rows.mask(self.rules[number - 1].premises)

    @property
    def reading_line(self) -> str:
        floor = "" if self.least is None else f" Nothing goes below {amount_text(self.least)}."
        return (
            f"Add up the amounts of all the rules that a row meets. The range for {RANGE_SHARE:.0%} of rows goes from "
            f"{signed_text(self.reach[0])} to {signed_text(self.reach[1])} around the total.{floor}"
        )

    def lines(self, whole: bool = False) -> Iterator[str]:
        yield "SUM"
        for index, rule in enumerate(self.rules):
            yield f"{self.opening(index)}{' THEN' * bool(rule.premises)} ADD {amount_text(self.additions[index])}"
        yield f"RANGE {signed_text(self.reach[0])} TO {signed_text(self.reach[1])}"
        if self.least is not None:
            yield f"AT LEAST {amount_text(self.least)}"

    def lead_word(self, index: int) -> str:
        return "IF" if self.rules[index].premises else "ALWAYS"

    def outcome_text(self, index: int) -> str:
        return signed_text(self.additions[index])

    def slots(self, case: int) -> list[Slot]:
        return [slot_of_term(self.rules[n - 1], f" ({self.outcome_text(n - 1)})") for n in self._strongest_first]

    def trace(self, row: RowSets) -> Trace:
        found = super().trace(row)
        readings = (replace(r, adds=(self.additions[r.number - 1] * r.matched,)) for r in found.readings)
        return replace(found, readings=tuple(readings), totals=(amount_of(found.label),))

    def contributions(self, found: Trace) -> list[Contribution]:
        """The rules that the row meets, strongest first."""
        met = sorted((reading for reading in found.readings if reading.matched), key=lambda r: -abs(r.adds[0]))
        greatest = abs(met[0].adds[0]) or 1
        return [Contribution(r, r.adds[0] / greatest, "", signed_text(r.adds[0])) for r in met]

    def total_line(self, found: Trace) -> str:
        assert found.span is not None
        is_held = self.least is not None and sum(reading.adds[0] for reading in found.readings) < self.least
        return f"Total {ranged_text(found.totals[0], found.span)}{', which is the least that is given' * is_held}."

    def workings(self, found: Trace) -> list[str]:
        names = [f"Rule {number} adds" for number in range(1, len(self))] + ["Every row starts with"]
        parts = [f"{names[part.reading.number - 1]} {part.text}." for part in self.contributions(found)]
        return [*parts, self.total_line(found)]

    @property
    def export_comment(self) -> str:
        scaled = f" It is added up times {self._per_unit:.0f}, in whole numbers." * (self._per_unit != 1)
        return f"Their total is a row's amount, and its rule is the one that moves the total most.{scaled}"

    def procedure(self) -> Procedure:
        plan, (*steps, start) = Procedure(), map(self._in_steps, self.additions)
        tests = (rule.whole_premise for rule in self.rules[:-1])
        total = plan.named(added(*(IfElse(t, step, 0.0) for t, step in zip(tests, steps, strict=True)), start), "total")

        def amount(offset: float, name: str) -> str:
            found: Formula = added(total, self._in_steps(offset))
            found = found if self._per_unit == 1 else Operation("quotient", (found, self._per_unit))
            return plan.named(found, name) if self.least is None else plan.extreme("max", (found, self.least), name)

        amounts = tuple(map(amount, (0.0, *self.reach), ("amount", "amount_low", "amount_high")))
        for number in (*self._strongest_first, len(self)):
            rule = self.rules[number - 1]
            plan.clauses.append(Clause(rule.premises, rule.label, number, amounts=amounts))
        return plan

    def table(self) -> tuple[list[tuple[str, int]], list[list[Any]]]:
        rows = [[*row[:-1], addition] for row, addition in zip(super().table()[1], self.additions, strict=True)]
        return [("Adds", 14)], rows
