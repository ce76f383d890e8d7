"""Which values of a large category rules may name. A value of a few rows fits them by chance, and is then memorised."""

from itertools import accumulate
from typing import NamedTuple

import numpy as np
from scipy.special import rel_entr

from rulefront.data.features import Features

# So few values, or rare values, offer chance too little to matter.
FEW_VALUES = 12
# A common value has this share of the rows, held within these numbers of rows.
_COMMON_SHARE, _COMMON_ROWS = 0.02, (20, 100)
# A link between values and classes must be this many standard errors above none.
_CLEAR = 3.0
# The chance that any value of a column of noise is taken to stand out.
_FALSE_ALARMS = 0.01
# The part of a value's class rates that must be real. What is not crowds out other columns, so less is asked of a
# column that says more than all of them.
_REAL_PART, _REAL_PART_IF_LEADING = 2 / 3, 1 / 3
_BINS = 10


class ValueGroups(NamedTuple):
    """By a value's code. A `common` one has the rows to stand alone.

    Values whose class rates can be believed have a `band`: twice the class that they lean to, plus 1 if they do so
    strongly. The others have -1. Rules do not tell apart the values that are neither common nor in a band.
    """

    common: np.ndarray
    band: np.ndarray

    @property
    def pooled(self) -> np.ndarray:
        return ~self.common & (self.band < 0)


def value_groups(features: Features, y: np.ndarray) -> dict[str, ValueGroups]:
    """For each categorical column of more than a few values."""
    return {
        column.name: _groups(features, position, y)
        for position, column in enumerate(features.columns)
        if len(column.values or ()) > FEW_VALUES
    }


def _groups(features: Features, position: int, y: np.ndarray) -> ValueGroups:
    counts = _counts(features.matrix[position], len(features.columns[position].values or ()), y)[:-1]
    sizes, overall = counts.sum(axis=1), np.bincount(y) / len(y)
    common = sizes >= np.clip(_COMMON_SHARE * len(y), *_COMMON_ROWS)
    if np.count_nonzero(~common) <= FEW_VALUES:
        common[:] = True
    # Apart, so that a few large values that matter do not vouch for a long tail.
    real = np.empty(len(sizes))
    for among in (common, ~common):
        real[among] = _real_parts(counts[among])
    believed = (real >= _REAL_PART) | _stand_out(counts, overall)
    doubtful = ~believed & (real >= _REAL_PART_IF_LEADING)
    if doubtful.any():
        others = (other for other in range(len(features.columns)) if other != position)
        own, rivals = _foretold(counts), accumulate(_foretold(_binned(features, other, y)) for other in others)
        if all(own >= total for total in rivals):
            believed |= doubtful
    lifts = counts / overall.clip(min=1e-12)
    strong = lifts.max(axis=1) > (1 + 1 / len(overall)) / 2 * lifts.sum(axis=1)
    return ValueGroups(common, np.where(believed & (sizes > 0), 2 * lifts.argmax(axis=1) + strong, -1))


def _counts(codes: np.ndarray, values: int, y: np.ndarray) -> np.ndarray:
    """Shape (values + 1, classes), with the gaps last."""
    classes, levels = y.max() + 1, np.nan_to_num(codes, nan=values).astype(np.intp)
    return np.bincount(levels * classes + y, minlength=(values + 1) * classes).reshape(-1, classes)


def _binned(features: Features, position: int, y: np.ndarray) -> np.ndarray:
    cells, values = features.matrix[position], features.columns[position].values
    if values is not None:
        return _counts(cells, len(values), y)
    ordered = np.sort(cells[~np.isnan(cells)])
    edges = ordered[np.arange(1, _BINS) * len(ordered) // _BINS] if len(ordered) else ordered
    return _counts(np.where(np.isnan(cells), np.nan, edges.searchsorted(cells)), _BINS, y)


def _agreement(counts: np.ndarray) -> float:
    """The correlation between the classes of two rows that share a value, or 0 if chance could explain it."""
    counts = counts[counts.sum(axis=1) > 1]
    if np.count_nonzero(counts.sum(axis=0)) < 2:
        return 0.0
    sizes, rates = counts.sum(axis=1), counts.sum(axis=0) / counts.sum()
    covariance = np.diag(rates) - np.outer(rates, rates)
    # Over a value's pairs of different rows, the products of their departures from the rates.
    with_itself = counts @ (1 - 2 * rates + rates @ rates)
    products = (((counts - np.outer(sizes, rates)) ** 2).sum(axis=1) - with_itself) / (sizes - 1)
    error = np.sqrt(2 * (sizes / (sizes - 1)).sum() * (covariance**2).sum())
    return min(products.sum() / sizes.sum() / covariance.trace(), 1) if products.sum() > _CLEAR * error else 0.0


def _real_parts(counts: np.ndarray) -> np.ndarray:
    """By value, the part of what sets its class rates apart that would be seen again in new rows (Spearman-Brown)."""
    agreement, sizes = _agreement(counts), counts.sum(axis=1).clip(min=1)
    return sizes * agreement / (1 + (sizes - 1) * agreement)


def _foretold(counts: np.ndarray) -> float:
    """The share of the classes' variance that the values' rates would explain in new rows."""
    return _agreement(counts) * float(_real_parts(counts) @ counts.sum(axis=1) / max(counts.sum(), 1))


def _stand_out(counts: np.ndarray, overall: np.ndarray) -> np.ndarray:
    """By Chernoff's bound, the values with more rows of some class than chance gives to any."""
    sizes = counts.sum(axis=1, keepdims=True)
    rates = counts / sizes.clip(min=1)
    surprise = sizes * (rel_entr(rates, overall) + rel_entr(1 - rates, 1 - overall))
    return ((rates > overall) & (surprise > np.log(counts.size / _FALSE_ALARMS))).any(axis=1)
