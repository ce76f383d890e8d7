"""Trees grown on Gini impurity, best split first. Each node is searched once, for all the trees that reach it."""

import heapq
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import count
from typing import NamedTuple, TypeVar

import numpy as np

from rulefront.ensembles.builder import float32_cuts
from rulefront.ensembles.inputs import Input, encode
from rulefront.kernels import kernel
from rulefront.learners.c45.sample import filtered, order_of
from rulefront.learners.training import Training
from rulefront.rules.conditions import Condition, Threshold

T = TypeVar("T")

# Under extreme class weights, rows that weigh next to nothing get no leaf of their own. A row weighs 1 on average.
LEAST_WEIGHT = 1e-3
# Gains that differ by less than this share of a node's weight are tied.
_TIE = 1e-10

Path = tuple[Condition, ...]


class _Split(NamedTuple):
    """`smaller` counts the rows of the smaller side. A row goes left if its cell of `line` is at most `cut`."""

    smaller: int
    gain: float
    line: int
    cut: float
    gaps_left: bool


@dataclass(eq=False)
class _Node:
    """`splits` has, from the most lopsided on, each split that gains more than all that are more even."""

    rows: np.ndarray
    totals: np.ndarray
    depth: int
    splits: list[_Split] | None = None
    children: dict[_Split, tuple["_Node", "_Node"]] = field(default_factory=dict)


class GiniTrees:
    """They are scikit-learn's trees, except that ties go to the more even split and then to the earlier input."""

    def __init__(self, training: Training, inputs: Sequence[Input]) -> None:
        self._inputs, self._cells = inputs, encode(inputs, training.features).T
        self._order = order_of(self._cells, np.arange(len(inputs)))
        self._y, self._weights = training.y.astype(np.int32), training.weights.astype(float)
        self._classes = len(training.classes)
        self._root = self._node(np.arange(len(training), dtype=np.int32), 0)

    def leaves(self, max_depth: float, max_leaves: float, min_leaf: int, min_split: int) -> list[tuple[Path, int]]:
        """Each leaf's conditions and class position."""
        chosen: dict[_Node, _Split] = {}
        pending: list[tuple[float, int, _Node, _Split, np.ndarray]] = []
        turns = count()

        def offer(node: _Node, order: np.ndarray) -> None:
            if node.depth >= max_depth or len(node.rows) < max(min_split, 2 * min_leaf):
                return
            if node.splits is None:
                order = self._search(node, order)
            if split := next((each for each in node.splits or () if each.smaller >= min_leaf), None):
                heapq.heappush(pending, (-round(split.gain, 6), next(turns), node, split, order))

        offer(self._root, self._order)
        while pending:
            *_, node, split, order = heapq.heappop(pending)
            chosen[node], children = split, self._children(node, split)
            if len(chosen) + 1 >= max_leaves:
                break
            for child in children:
                offer(child, order)
        return list(self._paths(chosen))

    def _node(self, rows: np.ndarray, depth: int) -> _Node:
        totals = np.bincount(self._y[rows], self._weights[rows], self._classes)
        return _Node(rows, totals, depth, splits=None if np.count_nonzero(totals) > 1 else [])

    def _search(self, node: _Node, order: np.ndarray) -> np.ndarray:
        """Fill in the node's splits. `order` may list further rows; the node's own is returned."""
        if order.shape[1] > len(node.rows):
            presence = np.zeros(len(self._y))
            presence[node.rows] = 1
            order = filtered(order, presence, len(node.rows))
        best = np.full((len(node.rows) // 2 + 1, 4), -1.0)
        _best_by_smaller_side(self._cells, order, self._y, self._weights, node.totals, best)
        more_even = np.append(np.maximum.accumulate(best[:0:-1, 0])[::-1], -1)
        records = np.flatnonzero(best[:, 0] > more_even + _TIE * node.totals.sum())
        node.splits = [
            _Split(smaller, gain, int(line), cut, bool(gaps_left))
            for smaller, (gain, line, cut, gaps_left) in zip(records.tolist(), best[records].tolist(), strict=True)
        ]
        return order

    def _children(self, node: _Node, split: _Split) -> tuple[_Node, _Node]:
        if split not in node.children:
            cells = self._cells[split.line, node.rows].astype(float)
            left = np.where(np.isnan(cells), split.gaps_left, cells <= split.cut)
            below, above = (self._node(node.rows[side], node.depth + 1) for side in (left, ~left))
            node.children[split] = below, above
        return node.children[split]

    def _paths(self, chosen: dict[_Node, _Split]) -> Iterator[tuple[Path, int]]:
        cuts = np.array([split.cut for split in chosen.values()])
        exact = dict(
            zip(chosen, np.where(np.isinf(cuts), cuts, float32_cuts(cuts, strict=False)).tolist(), strict=True)
        )
        pending: list[tuple[_Node, Path]] = [(self._root, ())]
        while pending:
            node, path = pending.pop()
            if node not in chosen:
                yield path, int(node.totals.round(9).argmax())
                continue
            split = chosen[node]
            test = self._inputs[split.line].at_most(exact[node], split.gaps_left)
            pending += sides_to_visit(node.children[split], path, test)


def sides_to_visit(children: Sequence[T], path: Path, test: Condition | bool) -> list[tuple[T, Path]]:
    """A split's children with their paths, for a stack: the side that is to be read first comes last."""
    assert not isinstance(test, bool), "a split has rows on both sides"
    sides = [(child, (*path, way)) for child, way in zip(children, (test, ~test), strict=True)]
    return sides if isinstance(test, Threshold) and test.op != "<=" else sides[::-1]


@kernel
def _best_by_smaller_side(
    cells: np.ndarray, order: np.ndarray, y: np.ndarray, weights: np.ndarray, totals: np.ndarray, best: np.ndarray
) -> None:
    """Row n of `best` gets the gain, line, cut and side of the gaps of the best split that parts off n rows."""
    rows, whole, all_squares = order.shape[1], 0.0, 0.0
    for label in range(len(totals)):
        whole += totals[label]
        all_squares += totals[label] * totals[label]
    unsplit, left = all_squares / whole, np.empty(len(totals))
    for line in range(len(order)):
        known = rows
        while known and np.isnan(cells[line, order[line, known - 1]]):
            known -= 1
        gaps = rows - known
        if not known or (not gaps and cells[line, order[line, 0]] == cells[line, order[line, known - 1]]):
            continue
        # The gaps go right, and then left. They are last in the order, so a start before zero takes them first.
        for first in range(0, -gaps - 1, -gaps if gaps else -1):
            for label in range(len(totals)):
                left[label] = 0
            weight, left_squares, right_squares, previous = 0.0, 0.0, all_squares, np.nan
            for place in range(first, known + (gaps > 0 and first == 0)):
                row = order[line, place]
                value = np.float64(cells[line, row]) if place < known else np.inf
                if value > previous and min(weight, whole - weight) >= LEAST_WEIGHT:
                    gain = left_squares / weight + right_squares / (whole - weight) - unsplit
                    size = place - first
                    smaller = min(size, rows - size)
                    if gain > best[smaller, 0] + _TIE * whole:
                        best[smaller, 0], best[smaller, 1], best[smaller, 2] = gain, line, previous / 2 + value / 2
                        # Gaps that only new rows have go with the greater number.
                        best[smaller, 3] = first < 0 if gaps else size > rows - size
                label, added = y[row], weights[row]
                left_squares += added * (2 * left[label] + added)
                right_squares -= added * (2 * (totals[label] - left[label]) - added)
                left[label] += added
                weight += added
                previous = value
