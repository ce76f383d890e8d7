"""Rule sets as cards that stand side by side, in HTML."""

from collections.abc import Sequence
from typing import Any

from rulefront.analysis.explanation import Explanation
from rulefront.data.labels import as_text
from rulefront.data.task import REGRESSION
from rulefront.metrics.axes import Axes
from rulefront.rules.amount_text import RANGE_SHARE, amount_text, span_text
from rulefront.rules.text_writer import concept_text, premises_text, signed
from rulefront.search.comparison import Comparison
from rulefront.search.records import OWN_RULES, Solution
from rulefront.search.settings import Settings
from rulefront.views.amount_figures import ERROR_HELP, pooled_figure
from rulefront.views.card_records import CARD_FOR, MOST_FOLDED_RULES, RuleSetCard, chip
from rulefront.views.card_records import card as card
from rulefront.views.markup import render
from rulefront.views.palette import PIN_LETTERS, class_colour, method_colour, term_colour
from rulefront.views.rule_lines import AmountLine
from rulefront.views.spread_scale import SpreadScale
from rulefront.views.wording import (
    CREP_HELP,
    flip_line,
    is_outside_limits,
    judged_phrase,
    method_title,
    one_answer_line,
    score_name,
    value_text,
)


def cards_html(
    cards: Sequence[RuleSetCard],
    settings: Settings,
    among: Comparison | None = None,
    *,
    opened: bool = False,
    brief: bool = False,
    elsewhere: str = "Pin the set, and the Rules page has them all.",
    chosen: Axes | None = None,
) -> str:
    """A learned set that is recommended or pinned `among` others is headed by what to expect of it.

    If `opened`, notes and confusion matrices start unfolded, for printing.
    If `brief`, folded rules are left out, and `elsewhere` says where to find them.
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
        alone = ", by the test rows alone" * (found.parts == ("test",))
        return axes.format(found.score), span(found.low, found.high) + alone

    def misses(each: RuleSetCard) -> tuple[float, float, str]:
        """The mean absolute error and the share within range, on the rows of the leading figure, and their name."""
        solution = each.solution
        if among is not None and foreseen(each):
            parts, where = among.estimate_of(solution).parts, "on held-out rows"
        elif each.letter:
            parts, where = ("test",), "on the test rows"
        else:
            parts, where = ("validation",), judged_phrase(settings, solution)
        figures = [getattr(solution, part) for part in parts]
        return pooled_figure(figures, "mae"), pooled_figure(figures, "within_range"), where

    scoring = {
        "misses": misses,
        "chosen": chosen if chosen and chosen.score != axes.score else None,
        "costs": settings.costs,
        "name": "cost a row" if settings.costs else score_name(axes),
        "brief": "cost a row" if settings.costs else "score" if axes.score == "balanced_accuracy" else score_name(axes),
        "positive": axes.positive,
        "rates": lambda metrics: metrics.to_data(positive=axes.positive),
        "outside": lambda solution: is_outside_limits(solution, settings),
        "figure": axes.text,
        "interval": lambda test: span(*axes.interval(test)) if axes.is_defined(test) else "all amounts alike",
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
        HELPERS
        | _scales(cards)
        | {"opened": opened, "most_folded": 0 if brief else MOST_FOLDED_RULES, "elsewhere": elsewhere},
    )


def explanations_html(pins: Sequence[Solution], explanations: Sequence[Explanation]) -> str:
    helpers = HELPERS | {"amount_text": amount_text, "span_text": span_text, "range_share": RANGE_SHARE}
    return render("explanation", "explanations", list(zip(PIN_LETTERS, pins, explanations, strict=False)), helpers)


def legend_html(solutions: Sequence[Solution]) -> str:
    return render("cards", "legend", CARD_FOR[solutions[0].train.task].template, solutions, HELPERS)


def _scales(cards: Sequence[RuleSetCard]) -> dict[str, Any]:
    """What the rules for amounts on all these cards are drawn against."""
    deciding, terms = list[AmountLine](), list[AmountLine]()
    for each in cards:
        for line in (*each.open_rules, *each.folded_rules, each.fallback):
            if isinstance(line, AmountLine) and (line.number or line.decided):
                (deciding if each.way.rules_compete else terms).append(line)
    greatest = max((abs(line.amount) for line in terms if line.rule.length), default=0)
    return {"spread_scale": SpreadScale.of(deciding), "greatest_term": greatest or 1}


HELPERS = {
    "chip": chip,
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
