"""Columns that nearly give the target away, which usually means that they were written down after the outcome."""

import numpy as np
import pandas as pd

from rulefront.data.extremes import bands
from rulefront.data.features import Features
from rulefront.errors import listing

_GIVEAWAY_SCORE = 0.9
_FEWEST_ROWS_JUDGED, _FEWEST_OF_A_CLASS, _MOST_OF_A_CLASS = 10, 3, 5_000
_MOST_BINS_PER_CLASS, _ROWS_PER_BIN = 32, 5
# Being filled in gives a class away if so many of its rows are, and hardly any others.
_SHARE_OF_CLASS, _TIMES_LIKELIER = 0.3, 30
_CHANCE = 1e-4
AMOUNT_BANDS = 4
# Of the variance of the amounts' ranks, the share that a column must explain to be giving them away.
_GIVEAWAY_SHARE, _MOST_BINS = 0.95, 50


def rows_to_judge(y: np.ndarray) -> np.ndarray:
    """A sample that is enough to find leaks in, class after class. `y` holds class positions."""
    random = np.random.default_rng(0)
    classes = (np.flatnonzero(y == label) for label in np.flatnonzero(np.bincount(y) >= _FEWEST_OF_A_CLASS))
    return np.concatenate([y[:0], *(random.choice(rows, min(len(rows), _MOST_OF_A_CLASS), False) for rows in classes)])


def leak_warnings(features: Features, y: np.ndarray, target: str) -> list[str]:
    rows = rows_to_judge(y)
    y = np.unique(y[rows], return_inverse=True)[1]
    if len(rows) < _FEWEST_ROWS_JUDGED or y.max() == 0:
        return []
    by_gaps, by_values = [], []
    matrix = features.matrix.take(rows, axis=1)
    for column, cells, ceiling in zip(features.columns, matrix, _ceilings(matrix, y), strict=True):
        if column.name in features.with_gaps and _is_told_by_gaps(np.isnan(cells), y):
            by_gaps.append(column.name)
        elif ceiling > _GIVEAWAY_SCORE - 1e-9 and _score_alone(cells, column.categorical, y) >= _GIVEAWAY_SCORE:
            by_values.append(column.name)
    return _warnings(by_values, by_gaps, target)


def amount_leak_warnings(features: Features, amounts: np.ndarray, target: str) -> list[str]:
    y = bands(amounts, AMOUNT_BANDS)
    rows = rows_to_judge(y)
    if len(rows) < _FEWEST_ROWS_JUDGED or len(np.unique(y[rows])) == 1:
        return []
    ranks, y = pd.Series(amounts[rows]).rank().to_numpy(), np.unique(y[rows], return_inverse=True)[1]
    by_gaps, by_values = [], []
    for column, cells in zip(features.columns, features.matrix.take(rows, axis=1), strict=True):
        if column.name in features.with_gaps and _is_told_by_gaps(np.isnan(cells), y):
            by_gaps.append(column.name)
        elif _share_explained(cells, column.categorical, ranks) >= _GIVEAWAY_SHARE:
            by_values.append(column.name)
    return _warnings(by_values, by_gaps, target)


def _share_explained(cells: np.ndarray, categorical: bool, ranks: np.ndarray) -> float:
    """By giving each row the mean of the other rows in its bin."""
    cells = np.where(np.isnan(cells), -np.inf, cells)
    most = int(np.clip(len(cells) // _ROWS_PER_BIN, 1, _MOST_BINS))
    bins = np.unique(cells, return_inverse=True)[1] if categorical else bands(cells, most)
    others, offsets = np.bincount(bins)[bins] - 1, ranks - ranks.mean()
    guesses = (np.bincount(bins, offsets)[bins] - offsets) / others.clip(min=1)
    return float(1 - ((offsets - guesses) ** 2).sum() / (offsets**2).sum())


def _warnings(by_values: list[str], by_gaps: list[str], target: str) -> list[str]:
    faults = {
        f'alone predicts "{target}" almost perfectly': by_values,
        f'nearly gives "{target}" away by whether it is filled in': by_gaps,
    }
    return [
        f"{'Each of ' * (len(names) > 1)}{listing(names, 20)} {fault}. "
        "If it is not known before the outcome is, leave it out."
        for fault, names in faults.items()
        if names
    ]


def _ceilings(matrix: np.ndarray, y: np.ndarray) -> np.ndarray:
    """What no column's `_score_alone` can exceed. It spares most flags and counts that are mostly 0 the sorting.

    The rows that share a column's least value are all given one class, and so are those that share its greatest.
    `y` is in rising order.
    """
    sizes = np.bincount(y)
    least, greatest = np.fmin.reduce(matrix, axis=1, keepdims=True), np.fmax.reduce(matrix, axis=1, keepdims=True)
    lost = np.zeros(len(matrix))
    for end in (least, np.where(greatest > least, greatest, np.nan)):
        shares = np.add.reduceat(matrix == end, sizes.cumsum() - sizes, axis=1, dtype=np.int32) / sizes
        lost += shares.sum(axis=1) - shares.max(axis=1)
    return 1 - lost / len(sizes)


def _is_told_by_gaps(missing: np.ndarray, y: np.ndarray) -> bool:
    sizes = np.bincount(y)
    gaps = np.bincount(y[missing], minlength=len(sizes))
    for counts in (gaps, sizes - gaps):
        own, others = counts / sizes, (counts.sum() - counts) / (len(y) - sizes)
        # How likely the other classes were to stay clear of this side, had they the same share in it.
        by_chance = (1 - counts.sum() / len(y)) ** (len(y) - sizes)
        if ((own >= _SHARE_OF_CLASS) & (own >= _TIMES_LIKELIER * others) & (by_chance < _CHANCE)).any():
            return True
    return False


def _score_alone(cells: np.ndarray, categorical: bool, y: np.ndarray) -> float:
    """The balanced accuracy of giving each row the class that is commonest, for its size, in the row's bin.

    No row vouches for itself, so a column does not score by being unique.
    """
    # Gaps are bin 0. numpy sorts several times as fast without NaN.
    gaps = np.isnan(cells)
    bins = np.unique(np.where(gaps, -np.inf, cells), return_inverse=True)[1] + (not gaps.any())
    sizes = np.bincount(y)
    most = len(sizes) * int(np.clip(sizes.min() // _ROWS_PER_BIN, 1, _MOST_BINS_PER_CLASS))
    if not categorical and bins.max() > most:
        # Each class fills as many bins, so that a rare one is not lost among the others.
        weight = np.bincount(bins, 1 / sizes[y])[1:]
        bins = np.r_[0, 1 + ((weight.cumsum() - weight / 2) / weight.sum() * most).astype(int)][bins]
    counts = np.bincount(bins * len(sizes) + y, minlength=(bins.max() + 1) * len(sizes)).reshape(-1, len(sizes))
    bin_of, label = counts.nonzero()
    rivals = counts[bin_of] / sizes
    rivals[np.arange(len(label)), label] = 0
    right = (counts[bin_of, label] - 1) / (sizes[label] - 1) > rivals.max(axis=1)
    return float((np.bincount(label, right * counts[bin_of, label]) / sizes).mean())
