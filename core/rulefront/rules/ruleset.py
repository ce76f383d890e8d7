"""The one immutable rule set that every learner returns, and how it decides."""

import html
import os
from collections import Counter
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import accumulate
from typing import Any, Literal, TypeAlias

import numpy as np

from rulefront.data.features import Features
from rulefront.data.labels import Label
from rulefront.errors import InputError
from rulefront.rules.bitsets import RowSets, to_bits, to_mask
from rulefront.rules.concepts import concepts_of
from rulefront.rules.conditions import Condition
from rulefront.rules.deciding import Decisions, by_grades, by_nearest, by_sums
from rulefront.rules.large_trees import first_matches
from rulefront.rules.readings import Nearest, Sums
from rulefront.rules.rule import Rule as Rule
from rulefront.rules.validity import check_rules

Kind: TypeAlias = Literal["tree", "list", "unordered", "additive", "patterns", "graded"]

KIND_TITLES: dict[Kind, str] = {
    "tree": "tree",
    "list": "decision list",
    "unordered": "unordered set",
    "additive": "additive set",
    "patterns": "set of pattern trees",
    "graded": "set of graded pattern trees",
}
_LEAVES_OF_A_LARGE_TREE = 500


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
    """Rules, and how they combine. Sets are equal if their text is: `classes` and probabilities do not count.

    In a tree, a list, an unordered set and pattern trees, the first rule that a row matches decides it. A tree
    has no Else, and gives rows that no rule covers its `fallback`; an unordered set may leave them to the
    `nearest` rule. An additive set adds up its rules' weights, as `sums` says. Of graded pattern trees, which
    have no Else, the one with the highest score decides.
    """

    kind: Kind
    rules: tuple[Rule, ...]
    fallback: Label | None = None
    classes: tuple[Label, ...] = field(default=(), compare=False)
    sums: Sums | None = None
    nearest: Nearest | None = None

    def __post_init__(self) -> None:
        rules, kind = tuple(self.rules), self.kind
        if kind not in KIND_TITLES or not rules:
            raise InputError(f"A rule set has at least one rule, and its kind is one of {', '.join(KIND_TITLES)}.")
        # Sets that read alike get one kind, so that text and JSON give back an equal set.
        short = kind == "unordered" and len(rules) <= 2 and not self.nearest
        if short or (len(rules) == 1 and not rules[0].premises and kind != "additive"):
            kind = "list"
        check_rules(kind, rules, self.sums, self.nearest)
        if self.sums:
            rules = tuple(replace(rule, label=self.sums.concerned(rule.weights)) for rule in rules)
        labels = list(self.sums.classes) if self.sums else [rule.label for rule in rules]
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

    @property
    def title(self) -> str:
        """What kind of set this is, in a few words."""
        if self.nearest:
            return f"nearest-{self.nearest.by} set"
        return "scorecard" if self.sums and self.sums.per_point else KIND_TITLES[self.kind]

    @property
    def reads_all(self) -> bool:
        """Whether every decision takes every rule."""
        return self.kind in ("additive", "graded")

    @property
    def first_match(self) -> bool:
        """Whether the first rule that a row matches is all there is to its decision."""
        return not self.reads_all and not self.nearest

    @property
    def is_large_tree(self) -> bool:
        """Whether `decide` is cheaper than `outcomes`, which grow with rules times rows."""
        return self.kind == "tree" and len(self) > _LEAVES_OF_A_LARGE_TREE

    @cached_property
    def format_version(self) -> int:
        """The oldest version of the text and JSON formats that can hold this set."""
        plain = self.first_match and self.kind != "patterns" and not any(rule.supporting for rule in self.rules)
        return 1 if plain else 2

    @cached_property
    def size(self) -> int:
        """The number of rules. A pattern tree counts as the rules that define it and its sub-concepts."""
        if self.kind not in ("patterns", "graded"):
            return len(self)
        return sum(len(concept.bodies) for concepts in concepts_of(self.rules) for concept in concepts)

    @cached_property
    def length(self) -> int:
        """The number of conditions, where a linear term counts as one."""
        return sum(rule.length for rule in self.rules)

    @cached_property
    def conditions(self) -> tuple[Condition, ...]:
        """Every condition as shown, repeats included."""
        return tuple(condition for rule in self.rules for condition in rule.conditions)

    @cached_property
    def columns(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(column for rule in self.rules for column in rule.columns))

    @cached_property
    def costs(self) -> tuple[int, ...]:
        """For each rule, the conditions that a reader checks before it decides a row that it matches."""
        own = [rule.length for rule in self.rules]
        if self.reads_all:
            return (self.length,) * len(self)
        if self.kind in ("list", "patterns"):
            return tuple(accumulate(own))
        return tuple(own) if self.kind == "tree" else (*own[:-1], sum(own))

    def rules_read(self, number: int) -> range:
        """Numbers of the rules whose conditions make up the cost of rule `number` (0: the fallback)."""
        if number == 0 or self.reads_all or not self.rules[number - 1].premises:
            return range(1, len(self) + 1)
        return range(1 if self.kind in ("list", "patterns") else number, number + 1)

    def ruled_out_before(self, number: int) -> range:
        """Numbers of the rules that a row must have failed for rule `number` (0: the fallback) to decide it."""
        if number == 0:
            return range(1, len(self) + 1)
        return range(0) if self.kind == "tree" or self.reads_all else range(1, number)

    def outcomes(self, rows: RowSets) -> list[Outcome]:
        """The rows that each rule matches and decides, as bitsets. A tree's fallback comes last."""
        deciding = None if self.first_match else self.decide(rows).rule
        undecided = rows.everyone
        outcomes = []
        for number, (rule, cost) in enumerate(zip(self.rules, self.costs, strict=True), start=1):
            matched = rows.meeting_all(rule.premises)
            decided = matched & undecided if deciding is None else to_bits(deciding == number)
            undecided ^= decided
            outcomes.append(
                Outcome(number, rule.label, cost, matched if rule.premises or self.sums else decided, decided)
            )
        if self.fallback is not None:
            outcomes.append(Outcome(0, self.fallback, self.length, undecided, undecided))
        return outcomes

    def decide(self, X: Any) -> Decisions:
        """How each row of a frame is decided."""
        rows = X if isinstance(X, RowSets) else RowSets(Features.of(X, self.columns))
        if self.sums:
            return by_sums(self, self.sums, rows)
        if self.nearest:
            return by_nearest(self, self.nearest, rows)
        if self.kind == "graded":
            return by_grades(self, rows)
        if self.is_large_tree:
            numbers = first_matches(self.rules, rows.features)
        else:
            numbers = np.zeros(len(rows), dtype=np.intp)
            for outcome in self.outcomes(rows):
                numbers[to_mask(outcome.decided, len(rows))] = outcome.number
        return Decisions(numbers, self.class_table[numbers], np.array((self.length, *self.costs))[numbers])

    def deciding_rules(self, X: Any) -> np.ndarray:
        """For each row, the number of the rule that decides it, from 1; 0 is a tree's fallback.

        In an additive set it is the main reason: the matched rule that speaks most for the class, or the last.
        """
        return self.decide(X).rule

    def predict(self, X: Any) -> np.ndarray:
        """The class of each row of a frame, or None where the set abstains. Columns are found by name."""
        one_type = len({type(label) for label in self.classes}) == 1 and not isinstance(self.classes[0], str)
        decisions = self.decide(X)
        labels = np.array(self.classes, dtype=None if one_type else object)[decisions.label]
        return labels if decisions.answered is None else np.where(decisions.answered, labels, np.array(None))

    def predict_proba(self, X: Any) -> np.ndarray:
        """Shape (rows, classes), in the order of `classes`."""
        return self.probabilities_of(self.decide(X))

    def probabilities_of(self, decisions: Decisions) -> np.ndarray:
        return self.probability_table[decisions.rule] if decisions.probabilities is None else decisions.probabilities

    @cached_property
    def class_table(self) -> np.ndarray:
        """Position in `classes` of each rule's own class, by its number."""
        fallback = self.rules[-1].label if self.fallback is None else self.fallback
        return np.array([self.classes.index(label) for label in (fallback, *(r.label for r in self.rules))])

    @cached_property
    def probability_table(self) -> np.ndarray:
        """Each rule's own class probabilities, by its number. The fallback leans only slightly to its class."""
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
        title = f"{self.title.capitalize()}; rules: {self.size}, conditions: {self.length}"
        return f"<b>{title}</b><pre style='white-space: pre-wrap'>{html.escape(self.to_text())}</pre>"
