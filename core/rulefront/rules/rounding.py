"""The roundest threshold that splits a table's rows as a given one does, in single precision as in double."""

import math
from collections.abc import Iterator
from contextlib import suppress
from ctypes import c_float
from dataclasses import replace

import numpy as np

from rulefront.data.features import Features
from rulefront.rules.conditions import Threshold

# In a column with no more decimals than this, a new row may well have a round threshold's very value.
_FEW_DECIMALS = 3


class Rounder:
    """Rounds thresholds against one table, sorting each column once."""

    def __init__(self, features: Features) -> None:
        self._features = features
        self._columns: dict[str, tuple[np.ndarray, int | None]] = {}
        self._rounded: dict[Threshold, Threshold] = {}

    def __call__(self, threshold: Threshold) -> Threshold:
        if threshold not in self._rounded:
            self._rounded[threshold] = self._round(threshold)
        return self._rounded[threshold]

    def cleared(self, threshold: Threshold) -> Threshold:
        """As it is, unless single precision cannot tell it from a value in a column of fractions."""
        return self(threshold) if self._sits_on_a_value(threshold) else threshold

    def _sits_on_a_value(self, threshold: Threshold) -> bool:
        values, decimals = self._distinct(threshold.column)
        place = int(values.searchsorted(threshold.value))
        return decimals != 0 and _single(threshold.value) in map(_single, values[max(place - 1, 0) : place + 1])

    def _distinct(self, name: str) -> tuple[np.ndarray, int | None]:
        """A numeric column's values, and their decimals if those are few."""
        if name not in self._columns:
            column, cells = self._features.codes_apart.column(name)
            values = np.empty(0) if column.categorical else np.unique(cells[~np.isnan(cells)])
            self._columns[name] = values, _decimals(values)
        return self._columns[name]

    def _round(self, threshold: Threshold) -> Threshold:
        values, decimals = self._distinct(threshold.column)
        below = int(values.searchsorted(threshold.value, "right" if threshold.op in ("<=", ">") else "left"))
        if 0 < below < len(values):
            low, high = values[below - 1 : below + 1].tolist()
        elif self._sits_on_a_value(threshold):
            step = float(np.ptp(values)) / len(values) or 1.0
            low, high = (float(values[-1]), float(values[-1]) + step) if below else (values[0] - step, values[0])
        else:
            return threshold
        value = roundest(low, high) if decimals == 0 else clear_between(float(low), float(high), decimals)
        return replace(threshold, op="<=" if "<" in threshold.op else ">", value=value)


def roundest(low: float, high: float) -> float:
    """The number in [low, high) with the fewest significant digits; of several, the most central."""
    if low <= 0 < high:
        return 0.0
    middle = low / 2 + high / 2
    coarsest = math.floor(math.log10(max(abs(low), abs(high))))
    for exponent in range(coarsest, coarsest - 17, -1):
        for near in (middle, low):
            # Beside the largest float, a rounder number may be too large to exist.
            with suppress(OverflowError):
                if low <= (candidate := round(near, -exponent)) < high:
                    return candidate
    return low


def clear_between(low: float, high: float, decimals: int | None = None) -> float:
    """The roundest number that single precision keeps apart from both, or if there is none, `roundest`.

    Nor is it a number of these `decimals` that single precision rounds up: a cell holding it would change sides.

    >>> clear_between(0.3, 0.4), clear_between(0.2, 0.4), clear_between(0.2, 0.4, decimals=1)
    (0.35, 0.3, 0.31)
    """
    for candidate in _round_numbers(low, high):
        single = _single(candidate)
        may_cross = decimals is not None and single > candidate and round(candidate, decimals) == candidate
        if _single(low) < single < _single(high) and not may_cross:
            return candidate + 0.0
    return roundest(low, high)


def _round_numbers(low: float, high: float) -> Iterator[float]:
    """Those near the middle, with ever more digits."""
    yield 0.0
    middle, coarsest = low / 2 + high / 2, math.floor(math.log10(max(abs(low), abs(high))))
    for exponent in range(min(coarsest, 38), coarsest - 10, -1):
        yield from (round(middle + steps * 10.0**exponent, -exponent) for steps in (0, 1, -1))


def _single(number: float) -> float:
    return c_float(number).value


@np.errstate(over="ignore")
def _decimals(values: np.ndarray) -> int | None:
    if not (values % 1).any():
        return 0
    singles = values.astype(np.float32)
    return next((d for d in range(1, _FEW_DECIMALS + 1) if (values.round(d).astype(np.float32) == singles).all()), None)
