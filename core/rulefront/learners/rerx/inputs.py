"""A table's columns as the inputs of a network."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from rulefront.data.features import Features


class Inputs(NamedTuple):
    """Both are (rows, columns): the standardised `numbers`, which are the first inputs, and the positions of the
    one-hot inputs that are on. A gap is the mean of a number, and -1, no input, for a category.
    """

    numbers: np.ndarray
    hot: np.ndarray


class Encoder:
    """Encodes the training rows, or other rows with the same columns, by the training rows' scales and values."""

    def __init__(self, features: Features) -> None:
        self._columns = features.columns
        self._scales = {
            position: _scale(cells)
            for position, (column, cells) in enumerate(zip(features.columns, features.matrix, strict=True))
            if not column.categorical
        }
        # For the training rows and the judging ones.
        self._standardised = lru_cache(2)(self._standardise)

    def owners(self, columns: Sequence[int]) -> np.ndarray:
        """The column of each input."""
        numeric, categorical = self._by_kind(columns)
        arities = [len(self._columns[position].values or ()) for position in categorical]
        return np.repeat(numeric + categorical, [1] * len(numeric) + arities)

    def encode(self, features: Features, rows: np.ndarray, columns: Sequence[int]) -> Inputs:
        numeric, categorical = self._by_kind(columns)
        numbers = self._standardised(features).take(rows, axis=0)
        hot = np.empty((len(rows), len(categorical)), np.int32)
        if len(numeric) < len(self._scales):
            numbers = numbers.take(np.searchsorted(list(self._scales), numeric), axis=1)
        first = len(numeric)
        for place, position in enumerate(categorical):
            column = self._columns[position]
            codes = map(column.code, features.columns[position].values or ())
            inputs = np.array([*(-1 if code is None else first + code for code in codes), -1])
            hot[:, place] = inputs[np.fmax(features.matrix[position, rows], -1).astype(np.intp)]
            first += len(column.values or ())
        return Inputs(numbers, hot)

    def _standardise(self, features: Features) -> np.ndarray:
        numbers = np.empty((len(features), len(self._scales)))
        for place, (position, (unit, mean, deviation)) in enumerate(self._scales.items()):
            numbers[:, place] = (features.matrix[position] / unit - mean) / deviation
        numbers[np.isnan(numbers)] = 0
        return numbers

    def _by_kind(self, columns: Sequence[int]) -> tuple[list[int], list[int]]:
        return [c for c in columns if c in self._scales], [c for c in columns if c not in self._scales]


def _scale(cells: np.ndarray) -> tuple[float, float, float]:
    """The largest magnitude, and in that unit, so that no square overflows, the mean and the deviation."""
    known = cells[~np.isnan(cells)]
    if not known.any():
        return 1.0, 0.0, 1.0
    unit = np.abs(known).max()
    known /= unit
    return unit, known.mean(), known.std() or 1.0
