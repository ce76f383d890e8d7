"""Which number, if any, an XGBoost model took for a missing value. Neither it nor its file records a sparse matrix.

Each node does record its cover, the summed hessian of the training rows that reached it. The table's rows fill
the nodes in the same proportions only if they are sent the way that the training rows went.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from rulefront.kernels import kernel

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


class _CoveredTrees(NamedTuple):
    """Tree i adds to class `labels[i]`, and has the nodes from `starts[i]`, from which its children count.

    `numbers` has a split's cut or a leaf's value.
    """

    starts: np.ndarray
    labels: np.ndarray
    left: np.ndarray
    right: np.ndarray
    source: np.ndarray
    gaps_left: np.ndarray
    numbers: np.ndarray
    covers: np.ndarray


def missing_number(
    trees: Sequence[dict[str, Any]], labels: Sequence[int], base: np.ndarray, cells: np.ndarray, *, from_frame: bool
) -> float | None:
    """`labels` has each tree's class, `base` the first margins, and `cells` is (rows, inputs).

    A regressor has one margin, which gives all rows the same hessian, as squared error does.
    """
    cells = np.ascontiguousarray(cells.T)
    if not any((cells == number).any() for number in _CANDIDATES):
        return None
    early = _nodes_of(trees[: min(_MOST_ROUNDS * len(set(labels)), _MOST_TREES, len(labels))], labels)
    plain = _Fit(*_misfit(early, base, cells))
    if plain.distance < _ROUNDING:
        return None
    present = [number for number in _CANDIDATES if (cells == number).any()]
    fits = {number: _Fit(*_misfit(early, base, np.where(cells == number, np.nan, cells))) for number in present}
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


def _nodes_of(trees: Sequence[dict[str, Any]], labels: Sequence[int]) -> _CoveredTrees:
    sizes = [len(tree["left_children"]) for tree in trees]

    def joined(field: str, dtype: type) -> np.ndarray:
        if [len(tree[field]) for tree in trees] != sizes:
            raise ValueError("a tree's fields differ in length")
        # A list in place of a number is refused here. The kernel would fail to compile for it.
        return np.fromiter((entry for tree in trees for entry in tree[field]), dtype)

    whole = (joined(field, np.int64) for field in ("left_children", "right_children", "split_indices", "default_left"))
    fractions = (joined(field, float) for field in ("split_conditions", "sum_hessian"))
    return _CoveredTrees(np.cumsum([0, *sizes]), np.fromiter(labels[: len(trees)], np.int64), *whole, *fractions)


@kernel
def _misfit(nodes: _CoveredTrees, base: np.ndarray, cells: np.ndarray) -> tuple[float, float]:
    """The parts of a `_Fit`, given the first margins `base` (classes,) and `cells` (inputs, rows)."""
    rows, classes = cells.shape[1], len(base)
    margins, shares = np.empty((rows, classes)), np.empty((rows, classes))
    for row in range(rows):
        for label in range(classes):
            margins[row, label] = base[label]
    distance, unreached, last = 0.0, 0.0, classes
    for tree, label in enumerate(nodes.labels):
        if not 0 <= label < classes:
            raise IndexError("a tree belongs to no class")
        # The trees of one round share their hessians.
        if label <= last:
            _softmax(margins, shares)
        first, size, last = nodes.starts[tree], nodes.starts[tree + 1] - nodes.starts[tree], label
        ours, whole = np.zeros(size), 0.0
        for row, leaf in enumerate(_leaves(nodes, first, size, cells)):
            hessian = shares[row, label] * (1 - shares[row, label]) + 1e-16
            ours[leaf] += hessian
            whole += hessian
            margins[row, label] += nodes.numbers[first + leaf]
        # Pruning leaves nodes behind that have no parent.
        theirs, covered = np.zeros(size), 0.0
        for node in range(first, first + size):
            for child in (max(nodes.left[node], 0), max(nodes.right[node], 0)):
                if nodes.left[first + child] < 0 and not theirs[child]:
                    theirs[child] = nodes.covers[first + child] + 1e-16
                    covered += theirs[child]
        for leaf in range(size):
            if theirs[leaf]:
                distance += (np.sqrt(ours[leaf] / whole) - np.sqrt(theirs[leaf] / covered)) ** 2
                unreached += theirs[leaf] / covered * (ours[leaf] == 0)
    return distance, unreached


@kernel
def _softmax(margins: np.ndarray, shares: np.ndarray) -> None:
    """Fill `shares` from `margins`. Both are (rows, classes)."""
    for row in range(len(margins)):
        if margins.shape[1] == 2:
            shares[row, 1] = 1 / (1 + np.exp(margins[row, 0] - margins[row, 1]))
            shares[row, 0] = 1 - shares[row, 1]
            continue
        top, total = margins[row].max(), 0.0
        for label in range(margins.shape[1]):
            shares[row, label] = np.exp(margins[row, label] - top)
            total += shares[row, label]
        for label in range(margins.shape[1]):
            shares[row, label] /= total


@kernel
def _leaves(nodes: _CoveredTrees, first: int, size: int, cells: np.ndarray) -> np.ndarray:
    """The leaf of one tree that each row of `cells` (inputs, rows) reaches. A model file may point anywhere."""
    source, cuts = np.zeros(size, np.uint32), np.zeros(size, np.float32)
    # By node: where a row goes if it is below the cut, if it is not, and if it has a gap. A leaf leads to itself.
    onward = np.empty((size, 3), np.uint32)
    for node in range(size):
        left, right = nodes.left[first + node], nodes.right[first + node]
        if max(left, right) >= size or (left >= 0 and (right < 0 or not 0 <= nodes.source[first + node] < len(cells))):
            raise IndexError("a node points outside the model")
        if left < 0:
            left = right = node
        else:
            source[node], cuts[node] = nodes.source[first + node], nodes.numbers[first + node]
        onward[node, 0], onward[node, 1], onward[node, 2] = (
            left,
            right,
            left if nodes.gaps_left[first + node] else right,
        )
    if not size:
        raise IndexError("a tree has no nodes")
    reached = np.zeros(cells.shape[1], np.uint32)
    for _ in range(_MOST_LEVELS):
        moved = np.uint32(0)
        for row in range(len(reached)):
            at = reached[row]
            cell = cells[source[at], row]
            reached[row] = onward[at, np.uint32(not cell < cuts[at]) + np.uint32(np.isnan(cell))]
            moved |= reached[row] ^ at
        if not moved:
            break
    return reached
