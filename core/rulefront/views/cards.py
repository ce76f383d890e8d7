"""Rule sets as cards that stand side by side: first a record of what a card says, then its HTML."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar

from rulefront.analysis.explanation import Explanation
from rulefront.data.labels import as_text
from rulefront.data.task import CLASSIFICATION, REGRESSION, Task
from rulefront.metrics.axes import AmountAxes, Axes
from rulefront.metrics.evaluation import Metrics
from rulefront.rules.amount_text import RANGE_SHARE, amount_text, span_text
from rulefront.rules.concepts import Concept
from rulefront.rules.conditions import AllOf, AnyOf, Missing, OneOf, Premise, Threshold
from rulefront.rules.deciding.way import Way
from rulefront.rules.text_writer import codes_text, concept_text, operator_and_values, premises_text, signed
from rulefront.search.comparison import Comparison
from rulefront.search.records import OWN_RULES, Solution
from rulefront.search.settings import Settings
from rulefront.views.amount_words import ERROR_HELP
from rulefront.views.markup import render
from rulefront.views.palette import PIN_LETTERS, class_colour, method_colour, term_colour
from rulefront.views.readings import abstention_line
from rulefront.views.rule_lines import AmountLine, RuleLine, rule_lines
from rulefront.views.spread_scale import SpreadScale
from rulefront.views.wording import (
    CREP_HELP,
    PART_TITLES,
    flip_line,
    is_outside_limits,
    judged_phrase,
    method_title,
    one_answer_line,
    percent,
    score_name,
    score_text,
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

    # It has the macros for all that differs between classes and amounts.
    template: ClassVar[str] = "classes.html"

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


class AmountCard(RuleSetCard):
    template = "amounts.html"

    @property
    def lines_up(self) -> bool:
        return self.way.rules_compete

    @property
    def backs_a_minority(self) -> bool:
        return False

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


_CARD_FOR: dict[Task, type[RuleSetCard]] = {CLASSIFICATION: RuleSetCard, REGRESSION: AmountCard}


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
    return _CARD_FOR[way.task](solution, letter, part, shown, open_rules, folded_rules, fallback)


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
        if axes.task == REGRESSION:
            # A dash could be taken for the sign of an R² below zero.
            return " to ".join(map(axes.format, bounds))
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
        "name": "cost a row" if settings.costs else score_name(axes),
        "brief": "cost a row" if settings.costs else "score" if axes.score == "balanced_accuracy" else score_name(axes),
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
        HELPERS | _scales(cards) | {"opened": opened, "most_folded": 0 if brief else _MOST_FOLDED_RULES},
    )


def explanations_html(pins: Sequence[Solution], explanations: Sequence[Explanation]) -> str:
    helpers = HELPERS | {"amount_text": amount_text, "span_text": span_text, "range_share": RANGE_SHARE}
    return render("explanation", "explanations", list(zip(PIN_LETTERS, pins, explanations, strict=False)), helpers)


def legend_html(solutions: Sequence[Solution]) -> str:
    return render("cards", "legend", _CARD_FOR[solutions[0].train.task].template, solutions, HELPERS)


def _scales(cards: Sequence[RuleSetCard]) -> dict[str, Any]:
    """What the rules for amounts on all these cards are drawn against."""
    deciding, terms = list[AmountLine](), list[AmountLine]()
    for each in cards:
        for line in (*each.open_rules, *each.folded_rules, each.fallback):
            if isinstance(line, AmountLine) and (line.number or line.decided):
                (deciding if each.way.rules_compete else terms).append(line)
    greatest = max((abs(line.amount) for line in terms if line.rule.length), default=0)
    return {"spread_scale": SpreadScale.of(deciding), "greatest_term": greatest or 1}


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
    "term_colour": term_colour,
    "error_help": ERROR_HELP,
    "score_name": score_name,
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
