"""Which number, if any, an XGBoost model took for a missing value. Neither it nor its file records a sparse matrix.

Each node does record its cover, the summed hessian of the training rows that reached it. The table's rows fill
the nodes in the same proportions only if they are sent the way that the training rows went.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

# Zero is what a sparse matrix leaves out. The others are usual values of `missing=`.
_CANDIDATES = (0.0, -1.0, -9.0, -99.0, -999.0, -9999.0, 999.0, 9999.0)
_MOST_ROUNDS, _MOST_TREES, _MOST_LEVELS = 20, 100, 30
# How many times better than plain numbers a missing number must fit, by what else speaks for it.
_IF_EXPECTED, _IF_POSSIBLE, _IF_UNLIKELY = 0.9, 1.25, 2.0
# The training rows themselves fit this closely, and then nothing can fit better.
_ROUNDING = 1e-10


class _Fit(NamedTuple):
    """The squared Hellinger distance between the leaves' covers and the rows', and the cover that no row reaches."""

    distance: float
    unreached: float


def missing_number(
    trees: Sequence[dict[str, Any]], labels: Sequence[int], base: np.ndarray, cells: np.ndarray, *, from_frame: bool
) -> float | None:
    """`labels` has each tree's class, `base` the first margins, and `cells` is (rows, inputs)."""
    present = [number for number in _CANDIDATES if (cells == number).any()]
    if not present:
        return None
    early = list(zip(trees, labels[: min(_MOST_ROUNDS * len(set(labels)), _MOST_TREES)], strict=False))
    plain = _fit(early, base, cells)
    if plain.distance < _ROUNDING:
        return None
    fits = {number: _fit(early, base, np.where(cells == number, np.nan, cells)) for number in present}
    number = min(fits, key=fits.__getitem__)
    best = fits[number]
    # A model that met no gaps sends them the same way at every split.
    ways = {
        way for tree in trees for way, left in zip(tree["default_left"], tree["left_children"], strict=True) if left > 0
    }
    if from_frame or len(ways) < 2:
        found = best.distance * _IF_UNLIKELY < plain.distance and best.unreached <= plain.unreached
    else:
        margin = _IF_EXPECTED if number == 0 and not np.isnan(cells).any() else _IF_POSSIBLE
        found = best != plain and best.distance * margin < plain.distance
    return number if found else None


def _fit(trees: list[tuple[dict[str, Any], int]], base: np.ndarray, cells: np.ndarray) -> _Fit:
    margins, last = np.tile(base, (len(cells), 1)), len(base)
    distance = unreached = 0.0
    for tree, label in trees:
        # The trees of one round share their hessians.
        if label <= last:
            odds = np.exp(margins - margins.max(axis=1, keepdims=True))
            shares = odds / odds.sum(axis=1, keepdims=True)
        last, leaves = label, _leaves(tree, cells)
        children = np.array([tree["left_children"], tree["right_children"]], dtype=np.intp)
        # Pruning leaves nodes behind that have no parent.
        ends = (children[0] < 0) & (np.bincount(children.clip(0).ravel(), minlength=children.shape[1]) > 0)
        hessians = shares[:, label] * (1 - shares[:, label]) + 1e-16
        ours = np.bincount(leaves, hessians, len(ends))[ends]
        theirs = np.array(tree["sum_hessian"], dtype=float)[ends] + 1e-16
        distance += ((np.sqrt(ours / hessians.sum()) - np.sqrt(theirs / theirs.sum())) ** 2).sum()
        unreached += theirs[ours == 0].sum() / theirs.sum()
        margins[:, label] += np.array(tree["split_conditions"])[leaves]
    return _Fit(distance, unreached)


def _leaves(tree: dict[str, Any], cells: np.ndarray) -> np.ndarray:
    left, right, source, gaps_left = (
        np.array(tree[field], dtype=np.intp)
        for field in ("left_children", "right_children", "split_indices", "default_left")
    )
    cuts, nodes = np.array(tree["split_conditions"], dtype=np.float32), np.zeros(len(cells), dtype=np.intp)
    for _ in range(_MOST_LEVELS):
        if not len(rows := np.flatnonzero(left[nodes] >= 0)):
            break
        at = nodes[rows]
        numbers = cells[rows, source[at]]
        nodes[rows] = np.where(np.where(np.isnan(numbers), gaps_left[at], numbers < cuts[at]), left[at], right[at])
    return nodes
