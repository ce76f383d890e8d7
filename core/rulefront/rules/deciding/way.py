"""The contract that every way to decide meets. `tests/rules/test_ways.py` holds each of them to it."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import chain
from typing import Any, ClassVar

import numpy as np
import pandas as pd

from rulefront.data.features import Features
from rulefront.data.labels import Label, as_text
from rulefront.data.task import CLASSIFICATION, Task
from rulefront.errors import InputError
from rulefront.rules.bitsets import RowSets, to_bits
from rulefront.rules.concepts import Concept
from rulefront.rules.conditions import Condition
from rulefront.rules.deciding.procedure import Procedure
from rulefront.rules.deciding.reasons import UNDECIDED, Reason, Slot, true_reasons
from rulefront.rules.deciding.records import Decisions, Grounds, Outcome, Reading, Trace, Words
from rulefront.rules.readings import TIE, WIDEST_ODDS
from rulefront.rules.rule import Rule
from rulefront.rules.statement import Statement
from rulefront.rules.text_writer import label_text, probabilities_text, rule_premises_text

# Every way refuses these parts, except the one that uses the part and so overrules the entry.
BAD_SUMS = "An additive set, and no other, says which classes it scores."
BAD_NEAREST = "Only an unordered set without OR can leave unmatched rows to the nearest rule."
BAD_ODDS = "Only graded pattern trees have log odds by lead, and then for each of their classes, once."
BAD_WEIGHTS = "A term of an additive set has a weight for each scored class; other rules have none."
BAD_GRADES = "In graded pattern trees every condition has its WORTH, and in other sets none has."
BAD_SUPPORT = "Supporting conditions follow a rule's own, in a tree, a list or an unordered set."
BAD_LEAST = "Only a sum of amounts has a least amount."
BAD_GAPS = "The distance of a missing value is zero or more, and needs the nearest-box reading."


class Way(Statement, ABC):
    """A statement, with the answers to all that depends on how its rules combine.

    A way must give `title`, `reading_line`, `decide`, `slots` and `procedure`. The other answers start as those of a
    set that ends in Else, reads every rule for every row, and lets one rule win. An `index` counts rules from 0
    and a `number` from 1. Words are plain text, which whoever shows them escapes.
    """

    task: ClassVar[Task] = CLASSIFICATION
    ends_in_else = True
    # Whether every decision takes every rule. If not, the probabilities are those of the deciding rule.
    reads_all = True
    # Whether one rule wins each row. If not, the rules are terms, and each counts for all rows that it matches.
    rules_compete = True
    # Whether all the rows that a rule decides get the same answer at the same cost.
    alike_by_rule = False
    can_abstain = False
    words = Words()

    # Validity

    def check(self) -> None:
        for faults in chain([self.faults()], map(self.rule_faults, self.rules)):
            if any(faults.values()):
                raise InputError(next(message for message, found in faults.items() if found))

    def faults(self) -> dict[str, object]:
        """By its message, whether the set has each fault."""
        conditional = self.rules[:-1] if self.ends_in_else else self.rules
        misplaced = not all(rule.length for rule in conditional) or (self.ends_in_else and self.rules[-1].length)
        bad_else = "A list or an unordered set ends in Else, and all other rules need conditions."
        parts = {BAD_SUMS: self.sums, BAD_NEAREST: self.nearest, BAD_ODDS: self.odds, BAD_LEAST: self.least is not None}
        return {bad_else: misplaced, **parts}

    def rule_faults(self, rule: Rule) -> dict[str, object]:
        """The same for one rule. It is asked only of a set without faults."""
        weighted = rule.weights or rule.linear
        return {BAD_WEIGHTS: weighted, BAD_GRADES: rule.grades, BAD_SUPPORT: rule.supporting, BAD_GAPS: rule.gaps}

    def completed(self) -> "Way":
        """With what a statement may leave out filled in. It is called once, after `check`."""
        return self.with_classes([rule.label for rule in self.rules])

    def with_classes(self, named: Sequence[Label], fallback: Label | None = None) -> "Way":
        classes = tuple(dict.fromkeys([*self.classes, *in_class_order(named)]))
        of_fallback = None if fallback is None else self.fallback_probabilities
        stated = (of_fallback, *(rule.probabilities for rule in self.rules))
        if any(shares is not None and len(shares) != len(classes) for shares in stated):
            raise InputError("A rule's probabilities must have one entry for each class.")
        return replace(self, classes=classes, fallback=fallback, fallback_probabilities=of_fallback)

    def named_classes(self) -> Sequence[Label]:
        return [self.classes[position] for position in self.class_table]

    def cautions(self, outcomes: Sequence[Outcome]) -> list[str]:
        """Sentences on what is valid, but likely a slip."""
        return []

    def why_rules_describe_no_class(self) -> str | None:
        """None if each rule can be read alone as a description of its class."""
        return "This set weighs its rules against each other, so no single rule describes a class."

    def new_rule(self, condition: Condition, label: Label) -> Rule:
        return Rule((condition,), label)

    # Deciding

    @abstractmethod
    def decide(self, rows: RowSets) -> Decisions:
        """A row's decision depends on no other row. Under class weights, its class may not be its likeliest."""

    def probabilities_of(self, decisions: Decisions) -> np.ndarray:
        """Shape (rows, classes)."""
        return self.rule_probabilities[decisions.rule] if decisions.probabilities is None else decisions.probabilities

    @cached_property
    def rule_probabilities(self) -> np.ndarray:
        """By a rule's number. Where none are stated, a rule is certain, and the fallback barely leans to its class."""
        table = np.eye(len(self.classes))[self.class_table]
        table[0] = self.fallback_probabilities or (table[0] + 100) / (1 + 100 * len(self.classes))
        for number, rule in enumerate(self.rules, start=1):
            if rule.probabilities is not None:
                table[number] = rule.probabilities
        return table

    def outcomes(self, rows: RowSets) -> list[Outcome]:
        """One for each rule, and last for a fallback. Each row is decided in exactly one."""
        deciding, outcomes = self.decide(rows).rule, []
        for number, (rule, cost) in enumerate(zip(self.rules, self.costs, strict=True), start=1):
            decided = to_bits(deciding == number)
            is_else = self.rules_compete and not rule.premises
            outcomes.append(Outcome(number, cost, decided if is_else else rows.meeting_all(rule.premises), decided))
        return outcomes

    def rows_behind(self, number: int, rows: RowSets) -> np.ndarray:
        """A mask of the rows that a rule acts on."""
        return self.decide(rows).rule == number

    def answers_by_floor(self, rows: RowSets) -> dict[float, np.ndarray]:
        """For each floor of certainty that makes a difference, a mask of the rows that the set would answer."""
        return {0.0: np.ones(len(rows), dtype=bool)}

    def varies_along(self, column: str) -> bool:
        """Whether a decision can change between two thresholds of a column."""
        return False

    @property
    def measures_distance(self) -> bool:
        """Whether a decision can change and change back between two thresholds."""
        return False

    def tallies(self, rows: RowSets, outcomes: Sequence[Outcome], class_bits: Sequence[int]) -> dict[str, Any]:
        """The counts that only this way has, by their names in `Metrics`. `class_bits` are the rows of each class."""
        return {}

    def best_by_class(self, labels: Sequence[Label], scores: np.ndarray) -> np.ndarray:
        """From a line of `scores` for each of `labels` to one for each class, which is 0 for a class without any."""
        by_class = np.zeros((len(self.classes), scores.shape[1]))
        for position, line in zip(map(self.classes.index, labels), scores, strict=True):
            by_class[position] = np.maximum(by_class[position], line)
        return by_class

    def by_scores(self, deciding: np.ndarray, given: np.ndarray, by_class: np.ndarray) -> Decisions:
        """For a way that reads all: `given` are class positions, and the probabilities are the shares of `by_class`."""
        own, top = (given, np.arange(len(given))), by_class.max(axis=0)
        # The class that wins a tie comes out as the likeliest.
        by_class[own] = np.where(by_class[own] >= top * (1 - 1e-7), top + 1e-12, by_class[own])
        return Decisions(deciding, given, np.full(len(given), self.length), (by_class / by_class.sum(axis=0)).T)

    # Reading cost

    @cached_property
    def size(self) -> int:
        """The number of rules that a reader meets."""
        return len(self)

    @cached_property
    def costs(self) -> tuple[int, ...]:
        """For each rule, the conditions that a reader checks before it decides a row that it matches."""
        return (self.length,) * len(self)

    def rules_read(self, number: int) -> range:
        """Numbers of the rules whose conditions make up the cost of a rule."""
        return range(1, len(self) + 1)

    def ruled_out_before(self, number: int) -> range:
        """Numbers of the rules that a row must have failed for this one to decide it."""
        return range(0)

    # Wording

    @property
    @abstractmethod
    def title(self) -> str:
        """What kind of set this is, in a few words."""

    @property
    @abstractmethod
    def reading_line(self) -> str:
        """How the set decides, in a sentence or two."""

    @property
    def footnote(self) -> str:
        """What a reader must be told below the rules."""
        return self.reading_line

    @property
    def format_version(self) -> int:
        """The oldest version of the text and JSON formats that can hold this set."""
        return 2

    @property
    def shown_whole(self) -> bool:
        """Whether the set is of no use with some of its rules folded away."""
        return False

    def outline(self) -> list[list[Concept]]:
        """For each rule that is shown as named sub-concepts: those, and then its own."""
        return []

    def lines(self, whole: bool = False) -> Iterator[str]:
        """The rule text, which must read back as an equal set and, if `whole`, with the same probabilities."""
        return (self.line(index, rule_premises_text(rule), whole) for index, rule in enumerate(self.rules))

    def line(self, index: int, premises: str, whole: bool) -> str:
        label = label_text(self.rules[index].label) + probabilities_text(whole and self.rules[index].probabilities)
        return f"{self.lead_word(index)} {premises} THEN {label}" if premises else f"ELSE {label}"

    def lead_word(self, index: int) -> str:
        return "IF" if self.rules[index].premises else "ELSE"

    def opening(self, index: int) -> str:
        """A rule up to its outcome, on one line, for lists and labels."""
        return f"{self.lead_word(index)} {rule_premises_text(self.rules[index])}".strip()

    def outcome_text(self, index: int) -> str:
        return as_text(self.rules[index].label)

    # Giving reasons

    @abstractmethod
    def slots(self, case: int) -> list[Slot]:
        """What may be said for a decision, strongest first.

        Where rules compete, `case` is the deciding rule's number, and otherwise the position of the class.
        """

    def chances(self, decisions: Decisions) -> np.ndarray:
        """The probability of each row's class."""
        return self.probabilities_of(decisions)[np.arange(len(decisions.label)), decisions.label]

    def beside_prediction(self, decisions: Decisions, grounds: Grounds) -> dict[str, np.ndarray]:
        """How sure each decision is, by the columns' names in a scored file."""
        return {"probability": grounds.probability}

    def grounds(self, rows: RowSets, decisions: Decisions) -> Grounds:
        """The probability and the reasons of the decisions that these rows got."""
        probability = self.chances(decisions)
        cases = decisions.rule if self.rules_compete else decisions.label
        if decisions.answered is not None:
            probability, cases = (
                np.where(decisions.answered, probability, np.nan),
                np.where(decisions.answered, cases, -1),
            )
        features = rows.features.only(dict.fromkeys(column for rule in self.rules for column in rule.columns))
        position, lists = np.zeros(len(rows), dtype=np.intp), list[tuple[str, ...]]()
        for case, own in pd.Series(cases).groupby(cases).indices.items():
            slots = [(Reason(UNDECIDED),)] if case < 0 else self.slots(int(case))
            among, found = true_reasons(slots, RowSets(Features(features.columns, features.matrix.take(own, axis=1))))
            position[own] = len(lists) + among
            lists += found
        return Grounds(probability, position, lists)

    # Explaining one row

    def trace(self, row: RowSets) -> Trace:
        decision, scores, readings = self.decide(row), dict(enumerate(self.scores(row), start=1)), []
        deciding = int(decision.rule[0])
        for number in sorted({*scores, deciding}) if scores else self.rules_read(deciding):
            rule = self.rules[number - 1]
            checks = tuple((condition, bool(row.meeting(condition))) for condition in rule.conditions)
            readings.append(Reading(number, checks, bool(row.meeting_all(rule.premises)), score=scores.get(number)))
        answered = decision.answered is None or bool(decision.answered[0])
        grounds, label = self.grounds(row, decision), self.classes[decision.label[0]]
        probability = float(grounds.probability[0]) if answered else None
        return Trace(
            tuple(readings), deciding, label, int(decision.cost[0]), (), answered, probability, grounds.lists[0]
        )

    def scores(self, row: RowSets) -> list[float]:
        """What the rules are compared by. Empty where matching is all that counts for this row."""
        return []

    def score_text(self, score: float, best: bool) -> str:
        return f"scores {score:.2f}" + ", the highest" * best

    def verdict(self, reading: Reading, found: Trace) -> str:
        """What is said after a rule's number."""
        decides = reading.number == found.rule
        if reading.score is None:
            return ("decides" if decides else "does not apply") + ": it is the Else" * (not reading.checks)
        return f"for “{self.outcome_text(reading.number - 1)}” {self.score_text(reading.score, decides)}"

    def workings(self, found: Trace) -> list[str]:
        """Sentences on the sums or scores behind a decision."""
        return [f"Rule {r.number} {self.verdict(r, found)}." for r in found.readings if r.score is not None]

    # Exporting

    @abstractmethod
    def procedure(self) -> Procedure:
        """Gives each row the class and the rule that `decide` does."""

    def explained_procedure(self) -> Procedure:
        """Also gives each row the probability and the reasons that `grounds` does."""
        plan, places = self.procedure(), dict[int, int]()
        by_class = self.probability_quantities(plan)
        for at, clause in enumerate(plan.clauses):
            position = self.classes.index(clause.label)
            probability = by_class.get(clause.label) or float(self.rule_probabilities[clause.number, position])
            place = places.setdefault(clause.number if self.rules_compete else position, len(places))
            plan.clauses[at] = replace(clause, probability=probability, reasons=place)
        plan.reasons = list(map(self.slots, places))
        return plan

    def probability_quantities(self, plan: Procedure) -> dict[Label, str]:
        """Adds each class's probability to this way's procedure. Empty where they are the deciding rule's."""
        return {}

    @property
    def export_comment(self) -> str:
        """How the set decides, in none of the user's text, so that it is safe in any comment."""
        return self.reading_line

    def table(self) -> tuple[list[tuple[str, int]], list[list[Any]]]:
        """The headings of the outcome, with their widths. By rule: its number, lead word, premises and outcome."""
        return [("Class", 18)], [
            [index + 1, self.lead_word(index), rule_premises_text(rule) or None, as_text(rule.label)]
            for index, rule in enumerate(self.rules)
        ]


def in_class_order(labels: Sequence[Label]) -> list[Label]:
    """Sorted, as the classes of a table are, so that a learned set has the same order when it is read from text."""
    return sorted(dict.fromkeys(labels), key=lambda label: (isinstance(label, str), label))


def chance_of(odds: np.ndarray) -> np.ndarray:
    return 1 / (1 + np.exp(-odds.clip(-WIDEST_ODDS, WIDEST_ODDS)))


def first_best(scores: np.ndarray) -> np.ndarray:
    """For each row, the first line of `scores` that is level with the greatest."""
    return (scores >= scores.max(axis=0) - TIE).argmax(axis=0)
