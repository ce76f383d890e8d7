"""Measured amounts and their errors in words."""

import math
from collections.abc import Sequence

import numpy as np

from rulefront.metrics.axes import AmountAxes
from rulefront.metrics.evaluation import Metrics
from rulefront.rules.amount_text import RANGE_SHARE, amount_text, rough_text

_ROUNDING_NOISE = 1e-12

ERROR_HELP = {
    "r2": "The share of the amounts' variance that the rules explain: 1 is exact, and 0 no better than the mean.",
    "rmse": "The root mean squared error, in the target's own units. Large misses count more.",
    "mae": "The mean absolute error: by how much an amount is off on average, in the target's own units.",
    "within_range": f"The share of rows whose true amount lies in the range given. The aim is {RANGE_SHARE:.0%}.",
}


def level_text(amount: float, spread: float | None) -> str:
    """A mean or a quantile, as finely as amounts with this `spread` need. Three digits would not tell years apart.

    >>> level_text(181234.56, 56000), level_text(1971.356, 24), level_text(42.034567, 0.015)
    ('181,200', '1971.4', '42.0346')

    One extreme amount can make the spread huge, and the others still keep three digits.

    >>> level_text(91.83, 1e7)
    '91.8'
    """
    if not spread:
        return rough_text(amount, 6)
    size = min(spread, abs(amount)) if abs(amount) > _ROUNDING_NOISE * spread else spread
    return amount_text(round(amount, 2 - math.floor(math.log10(size))))


def errors_line(metrics: Metrics) -> str:
    """All the scores of a set on some rows, to stand within a sentence."""
    scores = (f"{axes.name} {axes.text(metrics)}" for axes in map(AmountAxes, ("r2", "rmse", "mae")))
    return f"{', '.join(scores)}; {metrics.within_range:.0%} of rows within their range"


def spread_line(amounts: np.ndarray) -> str:
    """
    >>> spread_line(np.arange(1.0, 102))
    'from 1 to 101, with median 51; half lie from 26 to 76'
    """
    ends = np.quantile(amounts, [0, 0.25, 0.5, 0.75, 1], method="inverted_cdf").tolist()
    least, low, median, high, most = (level_text(end, ends[3] - ends[1]) for end in ends)
    return f"from {least} to {most}, with median {median}; half lie from {low} to {high}"


def pooled_figure(parts: Sequence[Metrics], name: str) -> float:
    """A figure that is a mean over rows, on all these parts together."""
    return float(np.average([getattr(part, name) for part in parts], weights=[part.rows for part in parts]))
