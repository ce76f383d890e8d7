"""Trees, decision lists and unordered sets: the first rule that a row matches decides it."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property, reduce
from itertools import accumulate
from operator import or_
from typing import Any

import numpy as np

from rulefront.data.labels import Label, as_text
from rulefront.rules.bitsets import RowSets, to_mask
from rulefront.rules.conditions import Missing, OneOf
from rulefront.rules.deciding.contrasts import Contrasts
from rulefront.rules.deciding.procedure import Clause, Procedure
from rulefront.rules.deciding.reasons import MOST_REASONS, Fact, Reason, Slot, failings, slots_by_column, slots_of_match
from rulefront.rules.deciding.records import Decisions, Outcome
from rulefront.rules.deciding.way import BAD_SUPPORT, Way
from rulefront.rules.large_trees import first_matches
from rulefront.rules.regions import EVERYTHING, Region, ValueSet, comparable, hull, region_of
from rulefront.rules.rule import Rule
from rulefront.rules.text_writer import label_text, probabilities_text

# Exports spell out each rule's reasons, which would grow with the square of a long list.
_MOST_RIVALS = 8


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
        # By binary digit of the rules' numbers, since unpacking a set of rows costs far more than joining two.
        numbers, outcomes = np.zeros(len(rows), dtype=np.intp), self.outcomes(rows)
        for digit in (1 << place for place in range(len(self).bit_length())):
            numbers += digit * to_mask(reduce(or_, (o.decided for o in outcomes if o.number & digit), 0), len(rows))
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

    def slots(self, case: int) -> list[Slot]:
        """What the row meets of its rule, then why it failed the rules for other classes that were read before."""
        rule = self.rules[case - 1]
        read = (self.rules[number - 1] for number in self.rules_read(case) if number < case)
        rivals = [other for other in read if other.label != rule.label][: _MOST_RIVALS if rule.premises else None]
        own = slots_of_match(rule)
        failed = slots_by_column(fact for rival in rivals for fact in failings(rival))
        slots = [*own.values(), *(slot for column, slot in failed.items() if column not in own)]
        certain = [at for at, slot in enumerate(slots, start=1) if not slot[-1].guards]
        return slots[: certain[MOST_REASONS - 1]] if len(certain) >= MOST_REASONS else slots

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

    def slots(self, case: int) -> list[Slot]:
        if not case:
            return [(Reason("no rule covers this case"),), *slots_by_column(self._uncovered_values()).values()]
        own, position = slots_of_match(self.rules[case - 1]), self.class_table[case]
        # The class of a rule counts as much as its probability.
        chances = self.rule_probabilities[1:, position] + (self.class_table[1:] == position)
        pulls = self._contrasts.pulls(case - 1, chances)
        ranked = sorted((column for column in pulls if pulls[column] > 0), key=lambda column: -pulls[column])
        return [own[column] for column in ranked[:MOST_REASONS] or own]

    @cached_property
    def _contrasts(self) -> Contrasts:
        return Contrasts(self.rules)

    def _uncovered_values(self) -> Iterator[Fact]:
        """By column, the gaps and categories that none of its conditions admits."""
        covered: dict[str, Region] = {}
        for condition in dict.fromkeys(condition for rule in self.rules for condition in rule.conditions):
            region = region_of(condition)
            known = covered.get(condition.column, region)
            covered[condition.column] = hull(known, region) if comparable(known, region) else EVERYTHING
        for column, region in covered.items():
            codes = self.codes.get(column, frozenset())
            if isinstance(region, ValueSet):
                yield Fact(OneOf(column, region.values, not region.negated, codes=codes), 1)
            elif left_out := region.codes - region.or_codes:
                yield Fact(OneOf(column, left_out, codes=codes), 1)
            if not region.missing:
                yield Fact(Missing(column), 1)

    def lines(self, whole: bool = False) -> Iterator[str]:
        yield from super().lines(whole)
        yield f"OTHERWISE {label_text(self.fallback)}{probabilities_text(whole and self.fallback_probabilities)}"

    def procedure(self) -> Procedure:
        return Procedure([*super().procedure().clauses, Clause((), self.fallback, 0)])

    def table(self) -> tuple[list[tuple[str, int]], list[list[Any]]]:
        headings, rows = super().table()
        return headings, [*rows, [0, "OTHERWISE", None, as_text(self.fallback)]]
