"""How a table's target is spread: over its classes, or over bands of its amounts."""

import math
from collections.abc import Callable
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from rulefront.data.extremes import capped
from rulefront.data.summary import TableSummary
from rulefront.data.table import Table
from rulefront.data.task import CLASSIFICATION, REGRESSION, Task
from rulefront.rules.amount_text import amount_text, rough_text
from rulefront.views.amount_figures import level_text
from rulefront.views.palette import class_colour

_MOST_BANDS = 10
# The rows beyond these shares join the outer bands, so that a long tail does not put nearly all rows into one.
_BULK = (0.01, 0.99)


class TargetOverview(NamedTuple):
    """Each bar has a label, a count of rows and a colour. A bar of `full` rows fills its track."""

    lead: str
    tile: dict[str, str]
    title: str
    bars: list[tuple[str, int, str]]
    full: int
    caption: str


def target_overview(table: Table, summary: TableSummary) -> TargetOverview:
    return _OVERVIEWS[table.task](table, summary)


def _of_classes(table: Table, summary: TableSummary) -> TargetOverview:
    return TargetOverview(
        f'Rules will predict "{table.target}".',
        {"classes": str(len(summary.classes))},
        "Class balance",
        [(label, rows, class_colour(position)) for position, (label, rows) in enumerate(summary.classes.items())],
        summary.rows,
        "Unless you set another goal, every class counts equally in the score, however rare it is.",
    )


def _of_amounts(table: Table, summary: TableSummary) -> TargetOverview:
    amounts = table.y.to_numpy(dtype=float)
    bands = rows_by_band(amounts)
    low, high = (rough_text(end, 6 if end % 1 else 15) for end in (amounts.min(), amounts.max()))
    mean, median = (level_text(float(of(amounts)), float(capped(amounts).std())) for of in (np.mean, np.median))
    return TargetOverview(
        f'Rules will estimate "{table.target}".',
        {"median": median},
        "How the amounts are spread",
        [(label, rows, class_colour(1)) for label, rows in bands],
        max(rows for _, rows in bands),
        f"They go from {low} to {high}, with a mean of {mean}. Each rule will give one amount, and a range around it.",
    )


def rows_by_band(amounts: np.ndarray) -> list[tuple[str, int]]:
    """Bands between round numbers, each with its rows and its lower end. A few amounts have one each.

    >>> rows_by_band(np.arange(100.0))[:2]
    [('under 10', 10), ('10 to 20', 10)]
    """
    distinct, counts = np.unique(amounts, return_counts=True)
    if len(distinct) <= _MOST_BANDS:
        return [(rough_text(amount, 12), rows) for amount, rows in zip(distinct.tolist(), counts.tolist(), strict=True)]
    low, high = np.quantile(capped(amounts), _BULK).tolist()
    if low == high:
        low, high = distinct[[0, -1]].tolist()
    edges = _round_edges(low, high, whole=not (distinct % 1).any())
    texts = list(map(amount_text, edges))
    labels = [f"under {texts[0]}", *(f"{a} to {b}" for a, b in pairwise(texts)), f"{texts[-1]} or more"]
    rows = np.bincount(np.searchsorted(edges, amounts, side="right"), minlength=len(labels))
    return list(zip(labels, rows.tolist(), strict=True))


def _round_edges(low: float, high: float, whole: bool) -> list[float]:
    least = max((high - low) / _MOST_BANDS, float(whole))
    power = math.floor(math.log10(least))
    step = next(times * 10.0**power for times in (1, 2, 5, 10) if times * 10.0**power >= least)
    first = math.floor(low / step) + 1
    return [round(step * count, -power) for count in range(first, max(math.floor(high / step), first) + 1)]


_OVERVIEWS: dict[Task, Callable[[Table, TableSummary], TargetOverview]] = {
    CLASSIFICATION: _of_classes,
    REGRESSION: _of_amounts,
}
