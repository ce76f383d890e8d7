"""Rule sets as cards that stand side by side: first a record of what a card says, then its HTML."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from rulefront.analysis.explanation import Explanation
from rulefront.data.labels import as_text
from rulefront.metrics.axes import Axes
from rulefront.metrics.evaluation import Metrics
from rulefront.rules.concepts import Concept
from rulefront.rules.conditions import AllOf, AnyOf, Missing, OneOf, Premise, Threshold
from rulefront.rules.deciding.way import Way
from rulefront.rules.text_writer import codes_text, concept_text, operator_and_values, premises_text, signed
from rulefront.search.comparison import Comparison
from rulefront.search.records import OWN_RULES, Solution
from rulefront.search.settings import Settings
from rulefront.views.markup import render
from rulefront.views.palette import PIN_LETTERS, class_colour, method_colour
from rulefront.views.readings import abstention_line
from rulefront.views.rule_lines import RuleLine, rule_lines
from rulefront.views.wording import (
    CREP_HELP,
    PART_TITLES,
    flip_line,
    is_outside_limits,
    judged_phrase,
    method_title,
    one_answer_line,
    value_text,
)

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
class RuleSetCard:
    """`shown` has the figures on the chosen `part`. Only a card with a pin's `letter` tells its test score."""

    solution: Solution
    letter: str
    part: str
    shown: Metrics
    open_rules: list[RuleLine]
    folded_rules: list[RuleLine]
    fallback: RuleLine | None

    @property
    def way(self) -> Way:
        return self.solution.ruleset.way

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


def card(solution: Solution, part: str = "train", letter: str = "", *, fold: bool = True) -> RuleSetCard:
    shown, ruleset, way = getattr(solution, part), solution.ruleset, solution.ruleset.way
    lines = rule_lines(ruleset, shown, solution.train)
    rules, fallback = lines[: len(ruleset)], next(iter(lines[len(ruleset) :]), None)
    # Else always stays in view: a list cannot be read without it. Terms come in the order of their importance.
    commonest = sorted(rules, key=lambda line: (bool(line.rule.length), -line.training_rows * way.rules_compete))
    fill_in_card = way.shown_whole and len(rules) <= _MOST_FOLDED_RULES
    most = _MOST_OPEN_RULES if fold and not fill_in_card and len(rules) > _MOST_OPEN_RULES + 1 else len(rules)
    in_view = {line.number for line in commonest[:most]}
    open_rules = [line for line in rules if line.number in in_view]
    folded_rules = [line for line in rules if line.number not in in_view]
    return RuleSetCard(solution, letter, part, shown, open_rules, folded_rules, fallback)


def cards_html(
    cards: Sequence[RuleSetCard],
    settings: Settings,
    among: Comparison | None = None,
    *,
    opened: bool = False,
    brief: bool = False,
    chosen: Axes | None = None,
) -> str:
    """A learned set that is recommended or pinned `among` others is headed by what to expect of it.

    If `opened`, notes and confusion matrices start unfolded, for printing. If `brief`, folded rules are left out.
    A `chosen` score that is not the run's own leads the card.
    """
    axes = settings.axes

    def span(*bounds: float) -> str:
        return "–".join(map(axes.format, bounds) if settings.costs else (f"{100 * bound:.0f}" for bound in bounds))

    def foreseen(each: RuleSetCard) -> bool:
        # Beside the recommended set's estimate, another's luckier test score would look like a lead.
        if among is None or each.solution.method == OWN_RULES:
            return False
        return bool(each.letter or (among.recommended and among.recommended.id == each.solution.id))

    def expected(solution: Solution) -> tuple[str, str]:
        assert among is not None
        found = among.estimate_of(solution)
        return axes.format(found.score), span(found.low, found.high)

    scoring = {
        "chosen": chosen if chosen and chosen.score != axes.score else None,
        "costs": settings.costs,
        "name": "cost a row" if settings.costs else axes.title.lower(),
        "brief": "cost a row" if settings.costs else axes.title.lower() if settings.goal else "score",
        "positive": axes.positive,
        "rates": lambda metrics: metrics.to_data(positive=axes.positive),
        "outside": lambda solution: is_outside_limits(solution, settings),
        "figure": lambda metrics: axes.format(axes.shown(metrics)),
        "interval": lambda test: span(*axes.interval(test)),
        "recommended": among and among.recommended and among.recommended.id,
        "expected": expected,
        "foreseen": foreseen,
        "judged": lambda solution: judged_phrase(settings, solution),
        "unbeaten": lambda solution: one_answer_line(solution.test, axes),
    }
    return render(
        "cards",
        "cards",
        cards,
        scoring,
        HELPERS | {"opened": opened, "most_folded": 0 if brief else _MOST_FOLDED_RULES},
    )


def explanations_html(pins: Sequence[Solution], explanations: Sequence[Explanation]) -> str:
    return render("explanation", "explanations", list(zip(PIN_LETTERS, pins, explanations, strict=False)), HELPERS)


def legend_html(classes: Sequence[str]) -> str:
    return render("cards", "legend", classes, HELPERS)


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
        "or_codes": codes_text(premise.or_codes) if isinstance(premise, Threshold) else "",
        "or_missing": or_missing,
    }


HELPERS = {
    "chip": _chip,
    "class_colour": class_colour,
    "method_colour": method_colour,
    "method_title": method_title,
    "concept_text": concept_text,
    "signed": signed,
    "crep_help": CREP_HELP,
    "premises_text": premises_text,
    "as_text": as_text,
    "value_text": value_text,
    "flip_line": flip_line,
}
