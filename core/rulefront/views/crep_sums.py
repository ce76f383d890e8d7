"""A set's CREP worked out in whole numbers, so that the sums add up exactly as they are printed."""

from dataclasses import dataclass
from itertools import count

import numpy as np

from rulefront.search.records import Solution
from rulefront.views.card_records import RuleSetCard, card
from rulefront.views.cards import HELPERS
from rulefront.views.markup import render
from rulefront.views.rule_lines import RuleLine

_MOST_PARTS = 4


@dataclass(frozen=True)
class Charge:
    """So many `rows` read `cost` conditions each, and `total` in all. The cost is None where it varies.

    `what` names the rows, unless they are those of a rule's `line`. `parts` are the rules' lengths that make the cost.
    """

    line: RuleLine | None
    what: str
    cost: int | None
    rows: int
    total: int
    parts: tuple[int, ...] = ()


def sums_html(solution: Solution) -> str:
    shown, metrics = card(solution), solution.train
    decided = [sum(column) for column in zip(*metrics.confusion, strict=True)]
    costs = {label: cost for label, cost in zip(metrics.classes, metrics.class_costs, strict=True) if cost is not None}
    digits = _digits_for(list(costs.values()), metrics.balanced_crep) if costs else 0
    by_class = [
        (label, round(cost * rows), rows, f"{cost:.{digits}f}")
        for label, rows in zip(metrics.classes, decided, strict=True)
        if (cost := costs.get(label)) is not None
    ]
    return render("crep", "sums", shown, charges(shown), by_class, HELPERS)


def charges(shown: RuleSetCard) -> list[Charge]:
    """Their totals add up to micro-CREP times the rows."""
    way, everyone = shown.way, shown.shown.rows

    def charge(line: RuleLine) -> Charge:
        if not way.rules_compete:
            return Charge(line, "", line.rule.length, everyone, line.rule.length * everyone)
        rows = line.decided - line.nearest
        parts = tuple(filter(None, (way.rules[number - 1].length for number in way.rules_read(line.number))))
        return Charge(line, "", line.cost, rows, line.cost * rows, parts if 1 < len(parts) <= _MOST_PARTS else ())

    found = [charge(line) for line in shown.open_rules if way.rules_compete or line.rule.length]
    if rest := list(map(charge, shown.folded_rules)):
        rows = sum(each.rows for each in rest) if way.rules_compete else everyone
        total = sum(each.total for each in rest)
        what = f"{len(rest)} further {'rules' if way.rules_compete else 'terms'}"
        found.append(Charge(None, what, None if way.rules_compete else total // everyone, rows, total))
    if nearest := sum(shown.shown.rows_nearest or ()):
        found.append(Charge(None, "Rows that go to the nearest rule", way.length, nearest, way.length * nearest))
    if shown.fallback and shown.fallback.decided:
        found.append(charge(shown.fallback))
    return found


def _digits_for(costs: list[float], mean: float) -> int:
    """As many as it takes for the mean of the printed costs to print as their true mean does."""

    def agrees(digits: int) -> bool:
        return f"{np.mean([float(f'{cost:.{digits}f}') for cost in costs]):.2f}" == f"{mean:.2f}"

    return next(digits for digits in count(2) if agrees(digits) or digits == 6)
