"""The boxes that describe an ensemble: each is the intersection of one leaf from every chosen tree."""

from typing import NamedTuple

import numpy as np

from rulefront.kernels import kernel
from rulefront.learners.fbt.grid import LEFT, RIGHT, TEST, Mesh, distinct_rows, narrow, rows_within, sides

_SMALLEST_SHARE = 1e-5
# Logarithms are summed as whole numbers, so that equally likely boxes tie whatever the order of the sum.
_LOG_UNIT = 2.0**36


class Boxes(NamedTuple):
    """`bounds` is (boxes, slots), as in `grid`; `scores` is (boxes, classes), the sum of the leaves' values."""

    bounds: np.ndarray
    scores: np.ndarray
    weights: np.ndarray


def likely_boxes(grid: Mesh, trees: np.ndarray, budget: int) -> Boxes:
    """Intersect tree after tree, keeping the `budget` boxes that are likeliest if columns are independent."""
    forest, rows = grid.forest, grid.cells.shape[1]
    log_share = (np.log(np.arange(rows + 1) / rows + _SMALLEST_SHARE) * _LOG_UNIT).round().astype(np.int64)
    bounds, scores, likelihood = grid.whole[None], np.zeros((1, forest.classes)), np.zeros(1, dtype=np.int64)
    for tree in trees:
        nodes = grid.nodes(tree)
        arrays = grid.splits, grid.rows_below, log_share, grid.links
        found = _meetings(bounds, likelihood, *arrays, nodes.start, (nodes.stop - nodes.start + 1) // 2)
        sources, leaves, likelihood = found[_greatest(found[:, 2], budget)].T.copy()
        bounds, scores = bounds.take(sources, axis=0), scores.take(sources, axis=0) + forest.value.take(leaves, axis=0)
        grid.intersect(bounds, leaves)
    return Boxes(bounds, scores, np.ones(len(bounds)))


def row_boxes(grid: Mesh, trees: np.ndarray, weights: np.ndarray) -> Boxes:
    """The box of each row, with the row's weight."""
    rows = np.arange(len(weights))
    bounds, scores = np.tile(grid.whole, (len(rows), 1)), np.zeros((len(rows), grid.forest.classes))
    for tree in trees:
        leaves = grid.leaves(tree, rows)
        grid.intersect(bounds, leaves)
        labels = grid.forest.scored_by(tree)
        scores[:, labels] += grid.forest.value[leaves, labels]
    return Boxes(bounds, scores, weights)


def without_repeats(boxes: Boxes) -> Boxes:
    """Each box once, with the mean weight of its copies."""
    examples, copy_of = distinct_rows(boxes.bounds)
    weights = np.bincount(copy_of, boxes.weights) / np.bincount(copy_of)
    return Boxes(boxes.bounds[examples], boxes.scores[examples], weights)


def joined(first: Boxes, second: Boxes) -> Boxes:
    return Boxes(*map(np.concatenate, zip(first, second, strict=True)))


def _greatest(values: np.ndarray, count: int) -> np.ndarray:
    """The positions, in order, of the `count` greatest values; of equal ones, the earliest."""
    if len(values) <= count:
        return np.arange(len(values))
    least = np.partition(values, -count)[-count]
    kept = values > least
    kept[np.flatnonzero(values == least)[: count - np.count_nonzero(kept)]] = True
    return np.flatnonzero(kept)


@kernel
def _meetings(
    boxes: np.ndarray,
    likelihood: np.ndarray,
    splits: np.ndarray,
    rows_below: np.ndarray,
    log_share: np.ndarray,
    links: np.ndarray,
    root: int,
    leaves: int,
) -> np.ndarray:
    """A row (box, leaf, likelihood) for each non-empty intersection with a leaf, by box and then by leaf.

    `likelihood` is (boxes,), and `log_share` (rows + 1,) is by number of rows. Other arrays are as in `grid`.
    """
    found = np.empty((2 * len(boxes) + leaves, 3), np.int64)
    count = 0
    # A stack of the pieces of one box that are still on their way down.
    pieces = np.empty((leaves, boxes.shape[1]), np.int32)
    piece_node, piece_likelihood = np.empty(leaves, np.int64), np.empty(leaves, np.int64)
    for box in range(len(boxes)):
        if count + leaves > len(found):
            found = _doubled(found)
        for slot in range(boxes.shape[1]):
            pieces[0, slot] = boxes[box, slot]
        piece_node[0], piece_likelihood[0] = root, likelihood[box]
        top = 0
        while top >= 0:
            node = piece_node[top]
            split = links[node, TEST]
            if split < 0:
                found[count, 0], found[count, 1], found[count, 2] = box, node, piece_likelihood[top]
                count += 1
                top -= 1
                continue
            on_left, on_right = sides(pieces, top, splits, split)
            if not (on_left and on_right):
                piece_node[top] = links[node, LEFT if on_left else RIGHT]
                continue
            other_columns = piece_likelihood[top] - log_share[rows_within(pieces, top, splits, split, rows_below)]
            for slot in range(boxes.shape[1]):
                pieces[top + 1, slot] = pieces[top, slot]
            for piece in range(top, top + 2):
                narrow(pieces, piece, splits, split, piece > top)
                piece_node[piece] = links[node, LEFT if piece > top else RIGHT]
                within = rows_within(pieces, piece, splits, split, rows_below)
                piece_likelihood[piece] = other_columns + log_share[within]
            top += 1
    return found[:count]


@kernel
def _doubled(table: np.ndarray) -> np.ndarray:
    """A copy of `table` (lines, fields) with room for as many lines again."""
    larger = np.empty((2 * len(table), table.shape[1]), np.int64)
    for row in range(len(table)):
        for field in range(table.shape[1]):
            larger[row, field] = table[row, field]
    return larger
