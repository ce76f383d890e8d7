"""How far two samples' counts are apart, and whether chance alone would do that."""

from statistics import NormalDist

import numpy as np
from numpy.typing import ArrayLike

_ROWS_FOR_RANKS, _BINS_FOR_RANKS = 10, 4


def psi(before: np.ndarray, now: np.ndarray) -> float:
    """The population stability index. A bin that only one sample fills has half a row in the other.

    >>> round(psi(np.array([50, 50]), np.array([25, 75])), 4)
    0.2747
    """
    if not before.any() or not now.any():
        return 0.0
    used = (before > 0) | (now > 0)
    shares = before[used] / before.sum(), now[used] / now.sum()
    # Half a row of a small sample may be more than the other's whole share.
    old = np.where(shares[0] > 0, shares[0], np.minimum(0.5 / before.sum(), shares[1]))
    new = np.where(shares[1] > 0, shares[1], np.minimum(0.5 / now.sum(), shares[0]))
    return float(((new - old) * np.log(new / old)).sum())


def deviations(before: ArrayLike, rows_before: float, now: ArrayLike, rows_now: float) -> np.ndarray:
    """For each pair of counts, by how many standard deviations the share has risen.

    It is the signed root of the G statistic with Yates' correction, whose tails hold for small counts too.
    """
    before, now = np.atleast_1d(np.asarray(before, dtype=float)), np.atleast_1d(np.asarray(now, dtype=float))
    if not rows_before or not rows_now:
        return np.zeros(len(before))
    pooled = (before + now) / (rows_before + rows_now)
    excess = now - pooled * rows_now
    excess = np.sign(excess) * np.maximum(np.abs(excess) - 0.5, 0)
    expected = np.array([pooled * rows_now, (1 - pooled) * rows_before, (1 - pooled) * rows_now, pooled * rows_before])
    observed = expected + np.array([excess, excess, -excess, -excess])
    ratios = np.divide(observed, expected, out=np.ones_like(expected), where=(observed > 0) & (expected > 0))
    return np.sign(excess) * np.sqrt(np.maximum(2 * (observed * np.log(ratios)).sum(axis=0), 0))


def rank_deviation(before: np.ndarray, now: np.ndarray) -> float:
    """Mann and Whitney's test on ordered bins, or 0 where too few rows or bins leave it far from normal."""
    both, old, new = (before + now).astype(float), float(before.sum()), float(now.sum())
    if min(old, new) < _ROWS_FOR_RANKS or len(both) < _BINS_FOR_RANKS or before.max() > old / 2:
        return 0.0
    ranks = np.cumsum(both) - both / 2 - (old + new) / 2
    variance = old * new / (old + new) * (both @ ranks**2) / (old + new - 1)
    return float(now @ ranks / np.sqrt(variance))


def limit(chance: float) -> float:
    """The deviation, up or down, that is exceeded with this chance."""
    return -NormalDist().inv_cdf(chance / 2)
