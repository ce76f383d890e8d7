"""Columns that nearly give the target away, which usually means that they were written down after the outcome."""

import numpy as np
import pandas as pd

from rulefront.errors import listing

_GIVEAWAY_SCORE = 0.9
_FEWEST_ROWS_JUDGED, _FEWEST_OF_A_CLASS, _MOST_OF_A_CLASS = 10, 3, 5_000
_MOST_BINS_PER_CLASS, _ROWS_PER_BIN = 32, 5
# Being filled in gives a class away if so many of its rows are, and hardly any others.
_SHARE_OF_CLASS, _TIMES_LIKELIER = 0.3, 30
_CHANCE = 1e-4


def leak_warnings(X: pd.DataFrame, y: np.ndarray, target: str) -> list[str]:
    """`y` holds class positions."""
    rows = np.random.default_rng(0).permutation(len(y))
    rows = rows[pd.Series(y[rows]).groupby(y[rows]).cumcount().to_numpy() < _MOST_OF_A_CLASS]
    rows = rows[np.bincount(y)[y[rows]] >= _FEWEST_OF_A_CLASS]
    y = np.unique(y[rows], return_inverse=True)[1]
    if len(rows) < _FEWEST_ROWS_JUDGED or y.max() == 0:
        return []
    by_gaps = [name for name, values in X.iloc[rows].items() if _is_told_by_gaps(values.isna().to_numpy(), y)]
    by_values = [name for name, values in X.iloc[rows].items() if _score_alone(values, y) >= _GIVEAWAY_SCORE]
    faults = {
        f'alone predicts "{target}" almost perfectly': [name for name in by_values if name not in by_gaps],
        f'nearly gives "{target}" away by whether it is filled in': by_gaps,
    }
    return [
        f"{'Each of ' * (len(names) > 1)}{listing(names, 20)} {fault}. "
        "If it is not known before the outcome is, leave it out."
        for fault, names in faults.items()
        if names
    ]


def _is_told_by_gaps(missing: np.ndarray, y: np.ndarray) -> bool:
    sizes = np.bincount(y)
    for side in (missing, ~missing):
        counts = np.bincount(y, side)
        own, others = counts / sizes, (counts.sum() - counts) / (len(y) - sizes)
        # How likely the other classes were to stay clear of this side, had they the same share in it.
        by_chance = (1 - side.mean()) ** (len(y) - sizes)
        if ((own >= _SHARE_OF_CLASS) & (own >= _TIMES_LIKELIER * others) & (by_chance < _CHANCE)).any():
            return True
    return False


def _score_alone(values: pd.Series, y: np.ndarray) -> float:
    """The balanced accuracy of giving each row the class that is commonest, for its size, in the row's bin.

    No row vouches for itself, so a column does not score by being unique.
    """
    numeric = values.dtype.kind in "iuf"
    bins = values.factorize(sort=numeric)[0] + 1
    sizes = np.bincount(y)
    most = len(sizes) * int(np.clip(sizes.min() // _ROWS_PER_BIN, 1, _MOST_BINS_PER_CLASS))
    if numeric and bins.max() > most:
        # Each class fills as many bins, so that a rare one is not lost among the others.
        weight = np.bincount(bins, 1 / sizes[y])[1:]
        bins = np.r_[0, 1 + ((weight.cumsum() - weight / 2) / weight.sum() * most).astype(int)][bins]
    counts = np.zeros((bins.max() + 1, len(sizes)))
    np.add.at(counts, (bins, y), 1)
    bin_of, label = counts.nonzero()
    rivals = counts[bin_of] / sizes
    rivals[np.arange(len(label)), label] = 0
    right = (counts[bin_of, label] - 1) / (sizes[label] - 1) > rivals.max(axis=1)
    return float((np.bincount(label, right * counts[bin_of, label]) / sizes).mean())
