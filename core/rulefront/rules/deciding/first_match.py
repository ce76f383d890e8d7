"""Trees, decision lists and unordered sets: the first rule that a row matches decides it."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import accumulate
from typing import Any

import numpy as np

from rulefront.data.labels import Label, as_text
from rulefront.rules.bitsets import RowSets, to_mask
from rulefront.rules.deciding.procedure import Clause, Procedure
from rulefront.rules.deciding.records import Decisions, Outcome
from rulefront.rules.deciding.way import BAD_SUPPORT, Way
from rulefront.rules.large_trees import first_matches
from rulefront.rules.rule import Rule
from rulefront.rules.text_writer import label_text, probabilities_text


class FirstMatch(Way):
    reads_all = False
    alike_by_rule = True

    def rule_faults(self, rule: Rule) -> dict[str, object]:
        misplaced = rule.supporting and not 0 < rule.supporting < len(rule.premises)
        return super().rule_faults(rule) | {BAD_SUPPORT: misplaced}

    def why_rules_describe_no_class(self) -> str | None:
        if any(rule.premises != rule.conditions for rule in self.rules):
            return "A rule of this set has an OR, so the share of its conditions that a row meets says little."
        # The last rule before Else is read together with others.
        if self.ends_in_else and len(self.rules_read(len(self) - 1)) > 1:
            return "The rules of a decision list lean on those above them, so none describes its class alone."
        default = self.rules[-1].label
        if self.ends_in_else and all(rule.label != default for rule in self.rules[:-1]):
            return f'The class "{default}" is reached only by Else, so no row could be nearest to a rule for it.'
        return None

    def decide(self, rows: RowSets) -> Decisions:
        numbers = self.first_matches(rows)
        return Decisions(numbers, self.class_table[numbers], np.array((self.length, *self.costs))[numbers])

    def first_matches(self, rows: RowSets) -> np.ndarray:
        numbers = np.zeros(len(rows), dtype=np.intp)
        for outcome in self.outcomes(rows):
            numbers[to_mask(outcome.decided, len(rows))] = outcome.number
        return numbers

    def outcomes(self, rows: RowSets) -> list[Outcome]:
        undecided, outcomes = rows.everyone, []
        for number, (rule, cost) in enumerate(zip(self.rules, self.costs, strict=True), start=1):
            matched = rows.meeting_all(rule.premises) if rule.premises else undecided
            decided = matched & undecided
            undecided ^= decided
            outcomes.append(Outcome(number, cost, matched, decided))
        return outcomes if self.ends_in_else else [*outcomes, Outcome(0, self.length, undecided, undecided)]

    @cached_property
    def costs(self) -> tuple[int, ...]:
        return tuple(rule.length or self.length for rule in self.rules)

    def rules_read(self, number: int) -> range:
        return range(number, number + 1) if number and self.rules[number - 1].premises else range(1, len(self) + 1)

    def ruled_out_before(self, number: int) -> range:
        return range(1, number)

    @property
    def reading_line(self) -> str:
        return f"The first rule that a row meets decides it. {self.footnote}".strip()

    @property
    def footnote(self) -> str:
        return ""

    @property
    def format_version(self) -> int:
        return 2 if any(rule.supporting for rule in self.rules) else 1

    def procedure(self) -> Procedure:
        return Procedure([Clause(rule.premises, rule.label, n) for n, rule in enumerate(self.rules, start=1)])


class UnorderedSet(FirstMatch):
    """A rule is read alone, and Else after all the others."""

    title = "unordered set"


class DecisionList(FirstMatch):
    """A rule is read after all those above it."""

    title = "decision list"

    @cached_property
    def costs(self) -> tuple[int, ...]:
        return tuple(accumulate(rule.length for rule in self.rules))

    def rules_read(self, number: int) -> range:
        return range(1, number + 1)

    def lead_word(self, index: int) -> str:
        return "ELSE IF" if index and self.rules[index].premises else super().lead_word(index)


class TreeOfRules(FirstMatch):
    """The rules are disjoint. Rows that none covers get the fallback, as rule 0."""

    fallback: Label
    title = "tree"
    ends_in_else = False

    def completed(self) -> Way:
        labels = [rule.label for rule in self.rules]
        fallback = Counter(labels).most_common(1)[0][0] if self.fallback is None else self.fallback
        return self.with_classes([*labels, fallback], fallback)

    def cautions(self, outcomes: Sequence[Outcome]) -> list[str]:
        return [
            "Some rows match several rules, so these are not a tree, and their CREP comes out too low. "
            "Write them as a decision list, with ELSE IF and a closing ELSE."
        ] * any(outcome.matched != outcome.decided for outcome in outcomes)

    def first_matches(self, rows: RowSets) -> np.ndarray:
        return first_matches(self.rules, rows.features) if self.is_large_tree else super().first_matches(rows)

    def ruled_out_before(self, number: int) -> range:
        return range(0) if number else range(1, len(self) + 1)

    def lines(self, whole: bool = False) -> Iterator[str]:
        yield from super().lines(whole)
        yield f"OTHERWISE {label_text(self.fallback)}{probabilities_text(whole and self.fallback_probabilities)}"

    def procedure(self) -> Procedure:
        return Procedure([*super().procedure().clauses, Clause((), self.fallback, 0)])

    def table(self) -> tuple[list[tuple[str, int]], list[list[Any]]]:
        headings, rows = super().table()
        return headings, [*rows, [0, "OTHERWISE", None, as_text(self.fallback)]]
