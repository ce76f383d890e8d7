"""What a card says of a rule set, before it becomes HTML."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar, NamedTuple

from rulefront.data.task import CLASSIFICATION, REGRESSION, Task
from rulefront.metrics.axes import AmountAxes
from rulefront.metrics.evaluation import Metrics
from rulefront.rules.concepts import Concept
from rulefront.rules.conditions import AllOf, AnyOf, Missing, OneOf, Premise, Threshold
from rulefront.rules.deciding.way import Way
from rulefront.rules.text_writer import codes_text, in_order, operator_and_values
from rulefront.search.records import OWN_RULES, Solution
from rulefront.views.readings import abstention_line
from rulefront.views.rule_lines import RuleLine, rule_lines
from rulefront.views.wording import (
    PART_TITLES,
    percent,
    score_text,
)

_MOST_OPEN_RULES = 8
_MOST_VALUES, _MOST_VALUES_REPEATED = 8, 4
MOST_FOLDED_RULES = 150
_SIGNS = {
    "<=": "≤",
    ">=": "≥",
    "!=": "≠",
    "IN": "is one of",
    "NOT IN": "is none of",
    "IS MISSING": "is missing",
    "IS PRESENT": "is present",
}


@dataclass(frozen=True)
class RuleSetCard:
    """`shown` has the figures on the chosen `part`. Only a card with a pin's `letter` tells its test score."""

    solution: Solution
    letter: str
    part: str
    shown: Metrics
    open_rules: list[RuleLine]
    folded_rules: list[RuleLine]
    fallback: RuleLine | None

    # It has the macros for all that differs between classes and amounts.
    template: ClassVar[str] = "classes.html"

    @staticmethod
    def prominence(line: RuleLine, solution: Solution) -> float:
        """The rules with the least are folded away. Terms come in the order of their importance."""
        return line.training_rows * solution.ruleset.way.rules_compete

    @property
    def way(self) -> Way:
        return self.solution.ruleset.way

    @property
    def lines_up(self) -> bool:
        """Whether its rules are of about one height, so that they can stand in rows across the cards."""
        return self.solution.ruleset.format_version == 1

    @cached_property
    def concepts(self) -> dict[int, dict[str | None, Concept]]:
        """Of pattern trees: by rule number, its sub-concepts by name and, under None, its own."""
        return {n: {concept.name: concept for concept in found} for n, found in enumerate(self.way.outline(), start=1)}

    @property
    def rows_name(self) -> str:
        return f"{PART_TITLES[self.part].lower()} rows"

    @property
    def how_to_read(self) -> str:
        notes = self.way.footnote, abstention_line(self.shown), self.solution.ruleset.codes_note
        return " ".join(filter(None, notes))

    @property
    def backs_a_minority(self) -> bool:
        train = self.solution.train
        weighted = self.solution.method != OWN_RULES and self.way.rules_compete
        return weighted and any(
            train.rows_decided[line.number - 1] and (train.precisions[line.number - 1] or 0) < 0.5
            for line in self.open_rules
        )


class ValueGroup(NamedTuple):
    name: str
    column: str
    values: list[str]


class AmountCard(RuleSetCard):
    template = "amounts.html"

    @staticmethod
    def prominence(line: RuleLine, solution: Solution) -> float:
        """Of a sum's rule, it grows with the variance of what the rule adds."""
        if solution.ruleset.way.rules_compete:
            return line.training_rows
        return float(line.rule.label) ** 2 * line.training_rows * (solution.train.rows - line.training_rows)

    @property
    def lines_up(self) -> bool:
        return self.way.rules_compete

    @property
    def backs_a_minority(self) -> bool:
        return False

    @property
    def how_to_read(self) -> str:
        """A sum says how it is read with its total."""
        return super().how_to_read if self.way.rules_compete else self.solution.ruleset.codes_note

    @cached_property
    def groups(self) -> dict[tuple[str, frozenset[str]], ValueGroup]:
        """By column and values: the sets that would bury their rules, for being very long, or long and repeated."""
        listed = [c for line in self.open_rules for c in line.rule.conditions if isinstance(c, OneOf)]
        uses, groups = Counter((c.column, c.values) for c in listed), dict[tuple[str, frozenset[str]], ValueGroup]()
        for condition in listed:
            key = condition.column, condition.values
            if key not in groups and len(condition.values) > (_MOST_VALUES_REPEATED if uses[key] > 1 else _MOST_VALUES):
                groups[key] = ValueGroup(f"{self.letter}{len(groups) + 1}", condition.column, in_order(condition))
        return groups

    def chip(self, premise: Premise) -> dict[str, Any]:
        if not isinstance(premise, OneOf) or not (group := self.groups.get((premise.column, premise.values))):
            return chip(premise)
        return chip(premise) | {"sign": "is not in" if premise.negated else "is in", "items": [f"group {group.name}"]}

    @property
    def errors(self) -> dict[str, list[str]]:
        """By the title of their rows: R², RMSE, MAE and the share within range."""
        parts = ["train", *["validation"] * (self.solution.method != OWN_RULES), *["test"] * bool(self.letter)]
        figures = {part: getattr(self.solution, part) for part in PART_TITLES if part in (*parts, self.part)}
        return {
            PART_TITLES[part]: [
                *(score_text(AmountAxes(), name, each) for name in ("r2", "rmse", "mae")),
                percent(each.within_range, 0),
            ]
            for part, each in figures.items()
        }


CARD_FOR: dict[Task, type[RuleSetCard]] = {CLASSIFICATION: RuleSetCard, REGRESSION: AmountCard}


def card(solution: Solution, part: str = "train", letter: str = "", *, fold: bool = True) -> RuleSetCard:
    shown, ruleset, way = getattr(solution, part), solution.ruleset, solution.ruleset.way
    lines = rule_lines(ruleset, shown, solution.train)
    rules, fallback = lines[: len(ruleset)], next(iter(lines[len(ruleset) :]), None)
    kind = CARD_FOR[way.task]
    # Else always stays in view: a list cannot be read without it.
    commonest = sorted(rules, key=lambda line: (bool(line.rule.length), -kind.prominence(line, solution)))
    fill_in_card = way.shown_whole and len(rules) <= MOST_FOLDED_RULES
    most = _MOST_OPEN_RULES if fold and not fill_in_card and len(rules) > _MOST_OPEN_RULES + 1 else len(rules)
    in_view = {line.number for line in commonest[:most]}
    open_rules = [line for line in rules if line.number in in_view]
    folded_rules = [line for line in rules if line.number not in in_view]
    return kind(solution, letter, part, shown, open_rules, folded_rules, fallback)


def chip(premise: Premise) -> dict[str, Any]:
    if isinstance(premise, AllOf | AnyOf):
        return {"joint": "AND" if isinstance(premise, AllOf) else "OR", "parts": premise.parts}
    op, values = operator_and_values(premise)
    kind = "gap" if isinstance(premise, Missing) else "category" if isinstance(premise, OneOf) else "number"
    or_missing = not isinstance(premise, Missing) and premise.or_missing
    return {
        "joint": None,
        "kind": kind,
        "column": premise.column,
        "sign": _SIGNS.get(op, op),
        "items": values,
        "or_codes": codes_text(premise.or_codes) if isinstance(premise, Threshold) else "",
        "or_missing": or_missing,
    }
