"""The cells into which a forest's tests cut each column, and boxes as sets of those cells.

A box is a row of int32 slots. An ordered column takes three: the first cell, the last cell, and whether
a gap is admitted. Its cells count from 1, and a row with a gap is in cell 0. A column of categories takes
a bit per cell, where a cell is the values (or the gap) that no test tells apart.

Other files call these kernels, and numba's cache misses that: clear `__pycache__` after an edit here.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from rulefront.data.features import Column, Features
from rulefront.ensembles.forest import Forest
from rulefront.kernels import kernel
from rulefront.rules.conditions import Condition, Missing, OneOf, Threshold

# A split is a row of these fields. On an ordered column WORDS is 0, and the cells below CUT go left.
# On categories, the WORDS words from MASK on have the bits of the cells that go left.
COLUMN, SLOT, WORDS, CUT, GAP_LEFT, MASK = range(6)
FIRST, LAST, GAP = range(3)
WORD_BITS = 31  # The sign bit stays clear.


class _Axis(NamedTuple):
    """One column: the rows' cells, the slots of a box that admits all, and each test's fields from WORDS on."""

    cells: np.ndarray
    size: int
    whole: list[int]
    fields: list[list[int]]


@dataclass(frozen=True, eq=False)
class Grid:
    """`splits` has a row per test of the forest; `cells` is (columns, rows); `whole` is the unbounded box.

    `rows_below[column, cell]` counts the rows in earlier cells. `parent` is by node, and -1 at a root.
    """

    forest: Forest
    splits: np.ndarray
    cells: np.ndarray
    whole: np.ndarray
    rows_below: np.ndarray
    parent: np.ndarray

    @staticmethod
    def of(forest: Forest, features: Features, rows: np.ndarray) -> "Grid":
        """Cells are cut to fit all of `features`, and are looked up for `rows`."""
        by_column = defaultdict(list)
        for number, test in enumerate(forest.tests):
            by_column[features.positions[test.column]].append(number)
        axes: list[_Axis] = []
        whole: list[int] = []
        described = {}
        for position, numbers in sorted(by_column.items()):
            column, values = features.columns[position], features.matrix[position]
            tests = [forest.tests[number] for number in numbers]
            if column.categorical or any(isinstance(test, OneOf) for test in tests):
                axis = _categories(tests, column, values, rows)
            else:
                axis = _ordered(tests, values[rows], column.name in features.with_gaps)
            for number, fields in zip(numbers, axis.fields, strict=True):
                described[number] = [len(axes), len(whole), *fields]
            axes.append(axis)
            whole += axis.whole
        splits = np.zeros((len(described), max(map(len, described.values()), default=MASK)), dtype=np.int32)
        for number, fields in described.items():
            splits[number, : len(fields)] = fields
        cells = np.empty((len(axes), len(rows)), dtype=np.int32)
        rows_below = np.zeros((len(axes), max((axis.size for axis in axes), default=0) + 1), dtype=np.int32)
        for index, axis in enumerate(axes):
            cells[index] = axis.cells
            rows_below[index, 1:] = np.bincount(axis.cells, minlength=rows_below.shape[1] - 1).cumsum()
        parent = np.full(len(forest.test), -1)
        inner = np.flatnonzero(forest.test >= 0)
        parent[forest.left[inner]] = parent[forest.right[inner]] = inner
        return Grid(forest, splits, cells, np.array(whole, dtype=np.int32), rows_below, parent)

    def nodes(self, tree: int) -> slice:
        roots = self.forest.roots
        return slice(roots[tree], roots[tree + 1] if tree + 1 < len(roots) else len(self.parent))

    def leaves(self, tree: int, rows: np.ndarray) -> np.ndarray:
        """The leaf node that each of these rows reaches."""
        forest, leaves = self.forest, np.empty(len(rows), dtype=np.int64)
        _route(self.cells, rows, self.splits, forest.test, forest.left, forest.right, forest.roots[tree], leaves)
        return leaves

    def intersect(self, boxes: np.ndarray, leaves: np.ndarray) -> None:
        """Narrow each box, in place, to its leaf."""
        _intersect(boxes, leaves, self.splits, self.forest.test, self.forest.left, self.parent)


def _ordered(tests: Sequence[Condition], values: np.ndarray, has_gaps: bool) -> _Axis:
    thresholds = sorted({test.value for test in tests if isinstance(test, Threshold)})
    cut_at = {threshold: cut for cut, threshold in enumerate(thresholds, start=2)}
    size = len(thresholds) + 2
    fields = [
        [0, size if test.negated else 1, has_gaps and not test.negated]
        if isinstance(test, Missing)
        else [0, cut_at[test.value], has_gaps and test.or_missing]  # type: ignore[union-attr]
        for test in tests
    ]
    cells = np.where(np.isnan(values), 0, np.searchsorted(thresholds, values) + 1)
    return _Axis(cells, size, [1, size - 1, has_gaps], fields)


def _categories(tests: Sequence[Condition], column: Column, values: np.ndarray, rows: np.ndarray) -> _Axis:
    levels = np.unique(values)
    each_level = Features((column,), levels[None])
    goes_left = np.array([test.holds(each_level) for test in tests])
    examples, cell_of_level = distinct_rows(goes_left.T)
    masks = _words(goes_left[:, examples])
    fields = [[len(mask), 0, 0, *mask] for mask in masks]
    whole = _words(np.ones((1, len(examples)), dtype=bool))[0]
    return _Axis(cell_of_level[np.searchsorted(levels, values[rows])], len(examples), whole, fields)


def _words(bits: np.ndarray) -> list[list[int]]:
    padded = np.pad(bits, ((0, 0), (0, -bits.shape[1] % WORD_BITS))).reshape(len(bits), -1, WORD_BITS)
    return np.ascontiguousarray(np.packbits(padded, axis=2, bitorder="little")).view("<i4")[:, :, 0].tolist()


def distinct_rows(table: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The position of one example of each distinct row, and for every row the number of its example."""
    if not table.shape[1]:
        return np.zeros(1, dtype=np.intp), np.zeros(len(table), dtype=np.intp)
    as_bytes = np.ascontiguousarray(table).view(f"V{table.shape[1] * table.itemsize}").ravel()
    return np.unique(as_bytes, return_index=True, return_inverse=True)[1:]


@kernel
def sides(boxes: np.ndarray, box: int, splits: np.ndarray, split: int) -> tuple[bool, bool]:
    """Whether some of the box lies left of the split, and whether some lies right."""
    slot = splits[split, SLOT]
    if splits[split, WORDS] == 0:
        first, last, cut = boxes[box, slot + FIRST], boxes[box, slot + LAST], splits[split, CUT]
        gap, gap_left = boxes[box, slot + GAP], splits[split, GAP_LEFT]
        filled = first <= last
        return (filled & (first < cut)) | (gap & gap_left > 0), (filled & (last >= cut)) | (gap > gap_left)
    left = right = 0
    for word in range(splits[split, WORDS]):
        left |= boxes[box, slot + word] & splits[split, MASK + word]
        right |= boxes[box, slot + word] & ~splits[split, MASK + word]
    return left != 0, right != 0


@kernel
def narrow(boxes: np.ndarray, box: int, splits: np.ndarray, split: int, left: bool) -> None:
    """Cut the box down to one side of the split."""
    slot = splits[split, SLOT]
    for word in range(splits[split, WORDS]):
        boxes[box, slot + word] &= splits[split, MASK + word] if left else ~splits[split, MASK + word]
    if splits[split, WORDS] == 0:
        if left:
            boxes[box, slot + LAST] = min(boxes[box, slot + LAST], splits[split, CUT] - 1)
        else:
            boxes[box, slot + FIRST] = max(boxes[box, slot + FIRST], splits[split, CUT])
        boxes[box, slot + GAP] &= splits[split, GAP_LEFT] == left
        if boxes[box, slot + FIRST] > boxes[box, slot + LAST]:
            # One form for "no number", so that equal boxes have equal slots.
            boxes[box, slot + FIRST], boxes[box, slot + LAST] = 1, 0


@kernel
def _route(
    cells: np.ndarray,
    rows: np.ndarray,
    splits: np.ndarray,
    test: np.ndarray,
    left: np.ndarray,
    right: np.ndarray,
    root: int,
    leaves: np.ndarray,
) -> None:
    for index in range(len(rows)):
        node = root
        while test[node] >= 0:
            split = test[node]
            cell = cells[splits[split, COLUMN], rows[index]]
            if splits[split, WORDS]:
                goes_left = splits[split, MASK + cell // WORD_BITS] >> cell % WORD_BITS & 1 > 0
            else:
                goes_left = cell < splits[split, CUT] if cell else splits[split, GAP_LEFT] > 0
            node = left[node] if goes_left else right[node]
        leaves[index] = node


@kernel
def _intersect(
    boxes: np.ndarray, leaves: np.ndarray, splits: np.ndarray, test: np.ndarray, left: np.ndarray, parent: np.ndarray
) -> None:
    for box in range(len(boxes)):
        node = leaves[box]
        while parent[node] >= 0:
            above = parent[node]
            narrow(boxes, box, splits, test[above], left[above] == node)
            node = above
