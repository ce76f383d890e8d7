"""Amounts that lie so far from all the others that one of them could decide a squared error alone."""

import numpy as np
from numpy.typing import ArrayLike

from rulefront.data.labels import as_text
from rulefront.errors import listing

# Such an amount is this many times as far from the median as the furthest of the others on its side.
_TIMES_FURTHER = 3
# Losses have wide gaps by nature. One this many times what their tail leads one to expect comes once in 150 tables.
_TIMES_THE_TAIL, _MOST_OF_A_TAIL = 5, 20
_SHARE, _AT_LEAST = 0.005, 2
# With fewer others on its side of the median, nothing can be said of what is usual there.
_FEWEST_OTHERS = 5
# Half of what the test rows hold, being a fifth of the table.
_SHARE_OF_VARIANCE = 0.1


def extremes(amounts: np.ndarray) -> np.ndarray:
    """A mask of the few amounts that a wide gap parts from the rest. A long tail without such a gap has none.

    >>> extremes(np.array([*range(20), 5000.0])).nonzero()[0].tolist()
    [20]
    """
    offsets, found = amounts - np.median(amounts), np.zeros(len(amounts), dtype=bool)
    for distances in (offsets, -offsets):
        beyond = np.sort(distances[distances > 0])[::-1]
        most = max(min(max(int(_SHARE * len(amounts)), _AT_LEAST), len(beyond) - _FEWEST_OTHERS), 0)
        for last in np.flatnonzero(beyond[:most] > _TIMES_FURTHER * beyond[1 : most + 1]):
            if np.log(beyond[last] / beyond[last + 1]) > _TIMES_THE_TAIL * _tail_length(beyond[last + 1 :]):
                found |= distances >= beyond[last]
    # A short side, such as that of the least prices, has gaps that mean nothing beside the other side's reach.
    return found & (np.abs(offsets) > _TIMES_FURTHER * np.abs(offsets[~found]).max())


def _tail_length(falling: np.ndarray) -> float:
    """The usual logarithm of the ratio between the furthest and the next, in such a tail (Hill 1975)."""
    count = int(np.clip(len(falling) // 5, 3, _MOST_OF_A_TAIL))
    return float(np.log(falling[:count] / falling[count]).mean())


def overwhelming(amounts: np.ndarray, known: ArrayLike = ()) -> np.ndarray:
    """The extremes, if a score on a part of these rows would be much about them. `known` amounts show what is usual."""
    together = np.append(amounts, known)
    found, squares = extremes(together)[: len(amounts)], (amounts - np.median(together)) ** 2
    return found & (squares[found].sum() > _SHARE_OF_VARIANCE * squares[~found].sum())


def capped(amounts: np.ndarray) -> np.ndarray:
    """With each extreme brought in to the furthest of the others."""
    usual = amounts[~extremes(amounts)]
    return amounts.clip(usual.min(), usual.max())


def extreme_warnings(amounts: np.ndarray, target: str) -> list[str]:
    """Names each extreme, which is often a slip or a code."""
    if not (found := extremes(amounts)).any():
        return []
    usual = amounts[~found]
    return [
        f'"{target}" holds {named_amounts(amounts[found])}, though its other values lie from {as_text(usual.min())} to '
        f"{as_text(usual.max())}. Rules do not learn more from that than from the furthest of those. Correct any slips."
    ]


def named_amounts(amounts: np.ndarray) -> str:
    return listing(map(as_text, np.unique(amounts).tolist()), 5).replace('"', "")


def bands(amounts: np.ndarray, count: int) -> np.ndarray:
    """Each amount's band, counted from 0 without a gap. Bands are about equally full, and equal amounts share one."""
    _, level, sizes = np.unique(amounts, return_inverse=True, return_counts=True)
    middles = (sizes.cumsum() - sizes / 2) / len(amounts)
    return np.unique((middles * count).astype(np.intp), return_inverse=True)[1][level]
