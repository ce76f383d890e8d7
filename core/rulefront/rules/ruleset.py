"""The one immutable rule set that every learner returns, and how it decides."""

import html
import os
from collections import Counter
from dataclasses import dataclass, field
from functools import cached_property
from itertools import accumulate
from typing import Any, Literal, TypeAlias

import numpy as np

from rulefront.data.features import Features
from rulefront.data.labels import Label
from rulefront.errors import InputError
from rulefront.rules.bitsets import RowSets, to_mask
from rulefront.rules.conditions import Condition, Premise, conditions_in

Kind: TypeAlias = Literal["tree", "list", "unordered"]

KIND_TITLES: dict[Kind, str] = {"tree": "tree", "list": "decision list", "unordered": "unordered set"}


@dataclass(frozen=True)
class Rule:
    """If all the premises hold, the class is `label`. Else is a rule without premises.

    `probabilities` follow the set's `classes`. A rule without them is certain of its class.
    """

    premises: tuple[Premise, ...]
    label: Label
    probabilities: tuple[float, ...] | None = field(default=None, compare=False)

    @cached_property
    def conditions(self) -> tuple[Condition, ...]:
        return tuple(conditions_in(self.premises))


@dataclass(frozen=True)
class Outcome:
    """One way for a row to be decided: by a rule, or (number 0) by a tree's fallback."""

    number: int
    label: Label
    cost: int
    matched: int
    decided: int


@dataclass(frozen=True, repr=False)
class RuleSet:
    """A tree, a decision list or an unordered set. The first rule that a row matches decides it.

    A list and an unordered set end in Else. A tree has no Else, and gives rows that no rule covers its
    `fallback`. Sets are equal if their text is: `classes` and probabilities do not count.
    """

    kind: Kind
    rules: tuple[Rule, ...]
    fallback: Label | None = None
    classes: tuple[Label, ...] = field(default=(), compare=False)

    def __post_init__(self) -> None:
        rules, kind = tuple(self.rules), self.kind
        if kind not in KIND_TITLES or not rules:
            raise InputError("A rule set is a tree, a list or an unordered set, and has at least one rule.")
        # Sets that read alike get one kind, so that text and JSON give back an equal set.
        if (kind == "unordered" and len(rules) <= 2) or (len(rules) == 1 and not rules[0].premises):
            kind = "list"
        conditional = rules if kind == "tree" else rules[:-1]
        if not all(rule.premises for rule in conditional) or (kind != "tree" and rules[-1].premises):
            raise InputError("A list or an unordered set ends in Else, and all other rules need conditions.")
        labels = [rule.label for rule in rules]
        fallback = None
        if kind == "tree":
            fallback = Counter(labels).most_common(1)[0][0] if self.fallback is None else self.fallback
            labels.append(fallback)
        classes = tuple(dict.fromkeys([*self.classes, *labels]))
        if any(rule.probabilities is not None and len(rule.probabilities) != len(classes) for rule in rules):
            raise InputError("A rule's probabilities must have one entry for each class.")
        for name, value in {"kind": kind, "rules": rules, "fallback": fallback, "classes": classes}.items():
            object.__setattr__(self, name, value)

    def __len__(self) -> int:
        return len(self.rules)

    @cached_property
    def conditions(self) -> tuple[Condition, ...]:
        """Every condition as shown, repeats included."""
        return tuple(condition for rule in self.rules for condition in rule.conditions)

    @cached_property
    def columns(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(condition.column for condition in self.conditions))

    @cached_property
    def costs(self) -> tuple[int, ...]:
        """For each rule, the conditions that a reader checks before it decides."""
        own = [len(rule.conditions) for rule in self.rules]
        if self.kind == "list":
            return tuple(accumulate(own))
        return tuple(own) if self.kind == "tree" else (*own[:-1], sum(own))

    def rules_read(self, number: int) -> range:
        """Numbers of the rules whose conditions make up the cost of rule `number` (0: the fallback)."""
        if number == 0 or not self.rules[number - 1].premises:
            return range(1, len(self) + 1)
        return range(1 if self.kind == "list" else number, number + 1)

    def ruled_out_before(self, number: int) -> range:
        """Numbers of the rules that a row must have failed for rule `number` (0: the fallback) to decide it."""
        if number == 0:
            return range(1, len(self) + 1)
        return range(0) if self.kind == "tree" else range(1, number)

    def outcomes(self, rows: RowSets) -> list[Outcome]:
        """The rows that each rule matches and decides, as bitsets. A tree's fallback comes last."""
        undecided = rows.everyone
        outcomes = []
        for number, (rule, cost) in enumerate(zip(self.rules, self.costs, strict=True), start=1):
            matched = rows.meeting_all(rule.premises)
            decided = matched & undecided
            undecided ^= decided
            outcomes.append(Outcome(number, rule.label, cost, matched if rule.premises else decided, decided))
        if self.fallback is not None:
            outcomes.append(Outcome(0, self.fallback, len(self.conditions), undecided, undecided))
        return outcomes

    def deciding_rules(self, X: Any) -> np.ndarray:
        """For each row, the number of the rule that decides it, from 1; 0 is a tree's fallback."""
        rows = X if isinstance(X, RowSets) else RowSets(Features.of(X, self.columns))
        numbers = np.zeros(len(rows), dtype=np.intp)
        for outcome in self.outcomes(rows):
            numbers[to_mask(outcome.decided, len(rows))] = outcome.number
        return numbers

    def predict(self, X: Any) -> np.ndarray:
        """The class of each row of a frame. Columns are found by name."""
        one_type = len({type(label) for label in self.classes}) == 1 and not isinstance(self.classes[0], str)
        labels = np.array(self.classes, dtype=None if one_type else object)
        return labels[self.class_table[self.deciding_rules(X)]]

    def predict_proba(self, X: Any) -> np.ndarray:
        """Shape (rows, classes), in the order of `classes`."""
        return self.probability_table[self.deciding_rules(X)]

    @cached_property
    def class_table(self) -> np.ndarray:
        """Position in `classes` by deciding rule's number."""
        fallback = self.rules[-1].label if self.fallback is None else self.fallback
        return np.array([self.classes.index(label) for label in (fallback, *(r.label for r in self.rules))])

    @cached_property
    def probability_table(self) -> np.ndarray:
        """Class probabilities by deciding rule's number. The fallback leans only slightly to its class."""
        table = np.eye(len(self.classes))[self.class_table]
        table[0] = (table[0] + 100) / (1 + 100 * len(self.classes))
        for number, rule in enumerate(self.rules, start=1):
            if rule.probabilities is not None:
                table[number] = rule.probabilities
        return table

    # The formats are imported late because they build on this class.

    def to_text(self) -> str:
        from rulefront.rules.text_writer import write_text

        return write_text(self)

    def to_json(self) -> str:
        from rulefront.rules.json_format import write_json

        return write_json(self)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write JSON or rule text, as the name ends in .json or .txt."""
        from rulefront.rules.files import save_rules

        save_rules(self, path)

    @staticmethod
    def from_text(text: str) -> "RuleSet":
        from rulefront.rules.text_parser import parse_text

        return parse_text(text)

    @staticmethod
    def from_json(text: str) -> "RuleSet":
        from rulefront.rules.json_format import parse_json

        return parse_json(text)

    @staticmethod
    def load(path: str | os.PathLike[str]) -> "RuleSet":
        """Read a file of JSON or rule text."""
        from rulefront.rules.files import load_rules

        return load_rules(path)

    def __repr__(self) -> str:
        return self.to_text()

    def _repr_html_(self) -> str:
        title = f"{KIND_TITLES[self.kind].capitalize()}; rules: {len(self)}, conditions: {len(self.conditions)}"
        return f"<b>{title}</b><pre style='white-space: pre-wrap'>{html.escape(self.to_text())}</pre>"
