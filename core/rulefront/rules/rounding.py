"""The roundest threshold that splits a table's rows as a given one does."""

import math

import numpy as np

from rulefront.data.features import Features
from rulefront.rules.conditions import Threshold


class Rounder:
    """Rounds thresholds against one table, sorting each column once."""

    def __init__(self, features: Features) -> None:
        self._features = features
        self._distinct: dict[str, np.ndarray] = {}
        self._rounded: dict[Threshold, Threshold] = {}

    def __call__(self, threshold: Threshold) -> Threshold:
        if threshold not in self._rounded:
            self._rounded[threshold] = self._round(threshold)
        return self._rounded[threshold]

    def _round(self, threshold: Threshold) -> Threshold:
        column, cells = self._features.column(threshold.column)
        if column.categorical:
            return threshold
        if column.name not in self._distinct:
            self._distinct[column.name] = np.unique(cells[~np.isnan(cells)])
        values = self._distinct[column.name]
        below = int(values.searchsorted(threshold.value, "right" if threshold.op in ("<=", ">") else "left"))
        if not 0 < below < len(values):
            return threshold
        value = roundest(float(values[below - 1]), float(values[below]))
        return Threshold(column.name, "<=" if "<" in threshold.op else ">", value, threshold.or_missing)


def roundest(low: float, high: float) -> float:
    """The number in [low, high) with the fewest significant digits; of several, the most central."""
    if low <= 0 < high:
        return 0.0
    middle = low / 2 + high / 2
    coarsest = math.floor(math.log10(max(abs(low), abs(high))))
    for exponent in range(coarsest, coarsest - 17, -1):
        for candidate in (round(middle, -exponent), round(low, -exponent)):
            if low <= candidate < high:
                return candidate
    return low
