"""Rule sets as cards that stand side by side: first a record of what a card says, then its HTML."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from rulefront.data.labels import as_text
from rulefront.metrics.evaluation import Metrics
from rulefront.metrics.scores import balanced_accuracy_interval
from rulefront.rules.conditions import AllOf, AnyOf, Missing, OneOf, Premise
from rulefront.rules.ruleset import KIND_TITLES, RuleSet
from rulefront.rules.text_writer import lead_word, operator_and_values, premises_text
from rulefront.search.records import OWN_RULES, Solution
from rulefront.views.markup import render
from rulefront.views.palette import class_colour, method_colour
from rulefront.views.wording import CREP_HELP, method_title

_MOST_OPEN_RULES = 8
_MOST_FOLDED_RULES = 150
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
class RuleLine:
    """Counts are on the rows on view; `contribution` is to CREP, and so on the training rows."""

    number: int
    lead: str
    premises: tuple[Premise, ...]
    label: str
    colour: str
    counts: list[int]
    decided: int
    matched: int
    precision: float | None
    cost: int
    contribution: float
    ruled_out: range


@dataclass(frozen=True)
class Card:
    """`shown` has the figures on the chosen rows. Only a card with a pin's `letter` tells its test score."""

    solution: Solution
    letter: str
    shown: Metrics
    open_rules: list[RuleLine]
    folded_rules: list[RuleLine]
    fallback: RuleLine | None

    @property
    def backs_a_minority(self) -> bool:
        train = self.solution.train
        weighted = self.solution.method != OWN_RULES
        return weighted and any(
            train.rows_decided[line.number - 1] and (train.precisions[line.number - 1] or 0) < 0.5
            for line in self.open_rules
        )


def rule_lines(ruleset: RuleSet, shown: Metrics, train: Metrics) -> list[RuleLine]:
    """A line for each rule, and last, as number 0, a tree's fallback."""
    lines = []
    for index, rule in enumerate(ruleset.rules):
        label = as_text(rule.label)
        cost = ruleset.costs[index]
        lines.append(
            RuleLine(
                number=index + 1,
                lead=lead_word(ruleset, index),
                premises=rule.premises,
                label=label,
                colour=class_colour(shown.classes.index(label)),
                counts=shown.class_counts[index],
                decided=shown.rows_decided[index],
                matched=shown.rows_matched[index],
                precision=shown.precisions[index],
                cost=cost,
                contribution=cost * train.rows_decided[index] / train.rows,
                ruled_out=ruleset.ruled_out_before(index + 1),
            )
        )
    if ruleset.fallback is not None:
        label, left, cost = as_text(ruleset.fallback), shown.rows_uncovered, len(ruleset.conditions)
        position = shown.classes.index(label)
        precision = shown.uncovered_counts[position] / left if left else None
        share = train.rows_uncovered / train.rows
        lines.append(
            RuleLine(
                0,
                "OTHERWISE",
                (),
                label,
                class_colour(position),
                shown.uncovered_counts,
                left,
                left,
                precision,
                cost,
                cost * share,
                ruleset.ruled_out_before(0),
            )
        )
    return lines


def card(solution: Solution, part: str = "train", letter: str = "") -> Card:
    shown, ruleset = getattr(solution, part), solution.ruleset
    lines = rule_lines(ruleset, shown, solution.train)
    rules, fallback = lines[: len(ruleset)], next(iter(lines[len(ruleset) :]), None)
    # Else always stays in view: a list cannot be read without it.
    commonest = sorted(rules, key=lambda line: (bool(line.premises), -solution.train.rows_decided[line.number - 1]))
    in_view = {line.number for line in commonest[: _MOST_OPEN_RULES + (len(rules) == _MOST_OPEN_RULES + 1)]}
    open_rules = [line for line in rules if line.number in in_view]
    return Card(solution, letter, shown, open_rules, [line for line in rules if line.number not in in_view], fallback)


def cards_html(cards: Sequence[Card], judged_on: str = "validation rows") -> str:
    return render("cards", "cards", cards, judged_on, _HELPERS)


def example_html(ruleset: RuleSet, metrics: Metrics) -> str:
    """The sum behind a set's CREP, rule by rule."""
    return render("cards", "example", rule_lines(ruleset, metrics, metrics)[: len(ruleset)], metrics, _HELPERS)


def legend_html(classes: Sequence[str]) -> str:
    return render("cards", "legend", classes, _HELPERS)


def _chip(premise: Premise) -> dict[str, Any]:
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
        "or_missing": or_missing,
    }


_HELPERS = {
    "chip": _chip,
    "class_colour": class_colour,
    "method_colour": method_colour,
    "method_title": method_title,
    "kind_titles": KIND_TITLES,
    "crep_help": CREP_HELP,
    "premises_text": premises_text,
    "interval": lambda metrics: balanced_accuracy_interval(np.array(metrics.confusion)),
    "most_folded": _MOST_FOLDED_RULES,
}
