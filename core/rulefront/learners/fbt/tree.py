"""The decision tree that separates boxes of different classes."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from rulefront.kernels import kernel
from rulefront.learners.c45.paths import LeafRule
from rulefront.learners.fbt.boxes import Boxes
from rulefront.learners.fbt.grid import COLUMN, CUT, FIRST, GAP, GAP_LEFT, LAST, MASK, SLOT, WORDS, Mesh, narrow, sides
from rulefront.learners.weights import whole_weights
from rulefront.rules.conditions import Condition

# Costs closer than this differ by rounding alone.
_TOLERANCE = 1e-12
# Coarse, so that products of two sums of weights fit in 64 bits.
COARSE_UNIT = 256


class _Members(NamedTuple):
    """`slots` is (slots, boxes), and `weights` (boxes,). The k-th class present starts at `class_starts[k]`."""

    slots: np.ndarray
    class_starts: np.ndarray
    weights: np.ndarray


@dataclass(eq=False)
class _BoxNode:
    """`path` has a (split, left) pair per step from the root.

    `members` are its boxes in order of class, held only while the node may yet be split.
    """

    path: tuple[tuple[int, bool], ...]
    label: int
    members: np.ndarray | None
    children: tuple["_BoxNode", ...] = ()


class BoxTree:
    """Grows only as deep as it is asked to, and keeps what it has grown: a shallow tree is the top of a deep one."""

    def __init__(self, grid: Mesh, trees: np.ndarray, boxes: Boxes) -> None:
        forest, splits = grid.forest, grid.splits
        self._grid = grid
        self._bounds = boxes.bounds
        shares = boxes.scores + forest.base
        if forest.kind == "boosting":
            shares = np.exp(shares - shares.max(axis=1, keepdims=True))
        self._labels = shares.argmax(axis=1)
        self._weights = whole_weights(boxes.weights, COARSE_UNIT)
        self._votes = shares / shares.sum(axis=1, keepdims=True) * self._weights[:, None]
        used = np.unique(np.concatenate([forest.test[grid.nodes(tree)] for tree in trees]))
        used = used[used >= 0]
        self._candidates = used[np.lexsort((splits[used, CUT], splits[used, GAP_LEFT], splits[used, COLUMN]))]
        self._root = self._node((), np.argsort(self._labels, kind="stable"))

    def rules(self, depth: int) -> list[LeafRule]:
        """The leaves of the tree cut off at `depth`, after merging subtrees of one class."""
        return self._rules(self._root, (), depth)

    def _rules(self, node: _BoxNode, conditions: tuple[Condition, ...], depth: int) -> list[LeafRule]:
        if depth == 0 or not self._children(node):
            return [(conditions, node.label)]
        left, right = node.children
        test = self._grid.forest.tests[left.path[-1][0]]
        rules = self._rules(left, (*conditions, test), depth - 1) + self._rules(right, (*conditions, ~test), depth - 1)
        return [(conditions, rules[0][1])] if len(rules) == 2 and rules[0][1] == rules[1][1] else rules

    def _node(self, path: tuple[tuple[int, bool], ...], members: np.ndarray) -> _BoxNode:
        label = int(self._votes.take(members, axis=0).sum(axis=0).argmax())
        return _BoxNode(path, label, None if self._labels[members[0]] == self._labels[members[-1]] else members)

    def _children(self, node: _BoxNode) -> tuple[_BoxNode, ...]:
        if node.members is None:
            return node.children
        members, splits = node.members, self._grid.splits
        # Only the part of a box that lies within the node can go on to a child.
        boxes = self._bounds.take(members, axis=0)
        for split, left in node.path:
            _narrow_all(boxes, splits, split, left)
        labels, weights = self._labels[members], self._weights[members]
        class_starts = np.flatnonzero(np.diff(labels, prepend=-1, append=-1))
        cells = self._grid.rows_below.shape[1]
        split = _best_split(_Members(boxes.T.copy(), class_starts, weights), splits, self._candidates, cells)
        if split >= 0:
            reached = _sides_of_all(boxes, splits, split)
            node.children = (
                self._node((*node.path, (split, True)), members[reached[0]]),
                self._node((*node.path, (split, False)), members[reached[1]]),
            )
        node.members = None
        return node.children


@kernel
def _narrow_all(boxes: np.ndarray, splits: np.ndarray, split: int, left: bool) -> None:
    """`narrow` for all of `boxes` (boxes, slots)."""
    for box in range(len(boxes)):
        narrow(boxes, box, splits, split, left)


@kernel
def _sides_of_all(boxes: np.ndarray, splits: np.ndarray, split: int) -> np.ndarray:
    """`sides` for all of `boxes` (boxes, slots). Shape (2, boxes)."""
    reached = np.empty((2, len(boxes)), np.bool_)
    for box in range(len(boxes)):
        reached[0, box], reached[1, box] = sides(boxes, box, splits, split)
    return reached


@kernel
def _best_split(members: _Members, splits: np.ndarray, candidates: np.ndarray, cells: int) -> int:
    """The useful split of least cost, or -1. `candidates` are splits in order of column, side for gaps, and cut."""
    _, class_starts, weights = members
    classes = len(class_starts) - 1
    totals = np.zeros(classes, np.int64)
    for label in range(classes):
        totals[label] = _sum(weights[class_starts[label] : class_starts[label + 1]])
    left, right = np.zeros(classes, np.int64), np.zeros(classes, np.int64)
    starts, ends = np.zeros((cells, classes), np.int64), np.zeros((cells, classes), np.int64)
    best, least = -1, _cost(totals, totals)
    axis, cell, total = -1, 0, _sum(totals)
    last_sizes = (0, 0)
    for split in candidates:
        if splits[split, WORDS]:
            _count_sides(members, splits, split, left, right)
        else:
            if axis != 2 * splits[split, COLUMN] + splits[split, GAP_LEFT]:
                axis, cell, last_sizes = 2 * splits[split, COLUMN] + splits[split, GAP_LEFT], 0, (0, 0)
                _count_ends(members, splits[split, SLOT], splits[split, GAP_LEFT], starts, ends)
                for label in range(classes):
                    left[label], right[label] = 0, totals[label]
            while cell < splits[split, CUT]:
                for label in range(classes):
                    left[label] += starts[cell, label]
                    right[label] -= ends[cell, label]
                cell += 1
        sizes = _sum(left), _sum(right)
        # Deep in the tree, most cuts part the boxes just as the cut before them did.
        repeats = splits[split, WORDS] == 0 and sizes == last_sizes
        last_sizes = sizes
        if sizes[0] < total and sizes[1] < total and not repeats:
            cost = _cost(left, right)
            if cost < least - _TOLERANCE:
                best, least = split, cost
    return best


@kernel
def _count_ends(members: _Members, slot: int, gap_left: int, starts: np.ndarray, ends: np.ndarray) -> None:
    """Histograms (cells, classes) of the boxes' first and last cells, with a gap as the lowest cell or the highest."""
    slots, class_starts, weights = members
    starts.fill(0)
    ends.fill(0)
    gap_cell = 0 if gap_left else len(starts) - 1
    for label in range(len(class_starts) - 1):
        for box in range(class_starts[label], class_starts[label + 1]):
            first, last = slots[slot + FIRST, box], slots[slot + LAST, box]
            if first > last:
                first = last = gap_cell
            elif slots[slot + GAP, box]:
                first, last = min(first, gap_cell), max(last, gap_cell)
            starts[first, label] += weights[box]
            ends[last, label] += weights[box]


@kernel
def _count_sides(members: _Members, splits: np.ndarray, split: int, left: np.ndarray, right: np.ndarray) -> None:
    """Fill in the weight (classes,) on each side of a split on categories: `sides`, in loops that vectorise."""
    slots, class_starts, weights = members
    on_left, on_right = np.zeros(len(weights), np.int32), np.zeros(len(weights), np.int32)
    for word in range(splits[split, WORDS]):
        bits, mask = slots[splits[split, SLOT] + word], splits[split, MASK + word]
        for box in range(len(bits)):
            on_left[box] |= bits[box] & mask
            on_right[box] |= bits[box] & ~mask
    for label in range(len(left)):
        start, stop = class_starts[label], class_starts[label + 1]
        left[label] = _sum_where(weights[start:stop], on_left[start:stop])
        right[label] = _sum_where(weights[start:stop], on_right[start:stop])


@kernel
def _sum_where(weights: np.ndarray, bits: np.ndarray) -> int:
    """The sum of `weights` (boxes,) where `bits` (boxes,) is not 0."""
    total = 0
    for box in range(len(weights)):
        total += weights[box] * (bits[box] != 0)
    return total


@kernel
def _cost(left: np.ndarray, right: np.ndarray) -> float:
    """The entropies of two sets of counts (classes,), averaged by size."""
    left_size, right_size = _sum(left), _sum(right)
    information = 0.0
    for label in range(len(left)):
        if left[label]:
            information -= left[label] * np.log(left[label] / left_size)
        if right[label]:
            information -= right[label] * np.log(right[label] / right_size)
    return information / (left_size + right_size)


@kernel
def _sum(counts: np.ndarray) -> int:
    """Of whole numbers, in one dimension."""
    total = 0
    for count in counts:
        total += count
    return total
