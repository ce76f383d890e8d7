"""The cells into which a forest's tests cut each column, and boxes as sets of those cells.

A box is a row of int32 slots. An ordered column takes three: the first cell, the last cell, and whether
a gap is admitted. Its cells count from 1, and a row with a gap is in cell 0. A column of categories takes
a bit per cell, where a cell is the values (or the gap) that no test tells apart.

In kernels, `boxes` is (boxes, slots) and `splits` is (tests, fields).
Other files call these kernels, and numba's cache misses that: clear `__pycache__` after an edit here.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from rulefront.data.features import Column, Features
from rulefront.ensembles.forest import Forest
from rulefront.kernels import kernel, lowest_bit
from rulefront.rules.conditions import Condition, Missing, OneOf, Threshold

# A split is a row of these fields. On an ordered column WORDS is 0, and the cells below CUT go left.
# On categories, the WORDS words from MASK on have the bits of the cells that go left.
COLUMN, SLOT, WORDS, CUT, GAP_LEFT, MASK = range(6)
FIRST, LAST, GAP = range(3)
# A node is a row of these fields, as in `Forest`. A root's PARENT is -1.
TEST, LEFT, RIGHT, PARENT = range(4)
WORD_BITS = 31  # The sign bit stays clear.


class _Axis(NamedTuple):
    """One column: the rows' cells, the slots of a box that admits all, and each test's fields from WORDS on."""

    cells: np.ndarray
    size: int
    whole: list[int]
    fields: list[list[int]]


@dataclass(frozen=True, eq=False)
class Mesh:
    """`splits` has a row per test of the forest; `cells` is (columns, rows); `whole` is the unbounded box.

    `rows_below[column, cell]` counts the rows in earlier cells. `links` is (nodes, 4).
    """

    forest: Forest
    splits: np.ndarray
    cells: np.ndarray
    whole: np.ndarray
    rows_below: np.ndarray
    links: np.ndarray

    @staticmethod
    def of(forest: Forest, features: Features, rows: np.ndarray) -> "Mesh":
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
        links = np.column_stack([forest.test, forest.left, forest.right, np.full(len(forest.test), -1)])
        inner = np.flatnonzero(forest.test >= 0)
        links[forest.left[inner], PARENT] = links[forest.right[inner], PARENT] = inner
        return Mesh(forest, splits, cells, np.array(whole, dtype=np.int32), rows_below, links)

    def nodes(self, tree: int) -> slice:
        roots = self.forest.roots
        return slice(roots[tree], roots[tree + 1] if tree + 1 < len(roots) else len(self.links))

    def leaves(self, tree: int, rows: np.ndarray) -> np.ndarray:
        """The leaf node that each of these rows reaches."""
        return _route(self.cells, rows, self.splits, self.links, self.forest.roots[tree])

    def intersect(self, boxes: np.ndarray, leaves: np.ndarray) -> None:
        _intersect(boxes, leaves, self.splits, self.links)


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
        # Without branches, since the side cannot be predicted.
        cut, first, last = splits[split, CUT], boxes[box, slot + FIRST], boxes[box, slot + LAST]
        first, last = max(first, cut * (1 - left)), min(last, left * (cut - 1) + (1 - left) * last)
        boxes[box, slot + GAP] &= splits[split, GAP_LEFT] == left
        # One form for "no number", so that equal boxes have equal slots.
        filled = first <= last
        boxes[box, slot + FIRST], boxes[box, slot + LAST] = max(first * filled, 1), last * filled


@kernel
def rows_within(boxes: np.ndarray, box: int, splits: np.ndarray, split: int, rows_below: np.ndarray) -> int:
    """The number of rows that the box admits on the split's column. `rows_below` is `Mesh`'s."""
    column, slot = splits[split, COLUMN], splits[split, SLOT]
    if splits[split, WORDS] == 0:
        numbers = rows_below[column, boxes[box, slot + LAST] + 1] - rows_below[column, boxes[box, slot + FIRST]]
        return numbers + boxes[box, slot + GAP] * rows_below[column, 1]
    rows = 0
    for word in range(splits[split, WORDS]):
        bits = boxes[box, slot + word]
        while bits:
            cell = word * WORD_BITS + lowest_bit(np.uint64(bits))
            rows += rows_below[column, cell + 1] - rows_below[column, cell]
            bits &= bits - 1
    return rows


@kernel
def _route(cells: np.ndarray, rows: np.ndarray, splits: np.ndarray, links: np.ndarray, root: int) -> np.ndarray:
    """The leaf of each of `rows` (rows,). The other arrays are `Mesh`'s."""
    leaves = np.empty(len(rows), dtype=np.int64)
    for index in range(len(rows)):
        node = root
        while links[node, TEST] >= 0:
            split = links[node, TEST]
            cell = cells[splits[split, COLUMN], rows[index]]
            if splits[split, WORDS]:
                goes_left = splits[split, MASK + cell // WORD_BITS] >> cell % WORD_BITS & 1 > 0
            else:
                goes_left = cell < splits[split, CUT] if cell else splits[split, GAP_LEFT] > 0
            node = links[node, LEFT if goes_left else RIGHT]
        leaves[index] = node
    return leaves


@kernel
def _intersect(boxes: np.ndarray, leaves: np.ndarray, splits: np.ndarray, links: np.ndarray) -> None:
    """Narrow each of `boxes` (boxes, slots), in place, to its node in `leaves` (boxes,)."""
    for box in range(len(boxes)):
        node = leaves[box]
        while links[node, PARENT] >= 0:
            above = links[node, PARENT]
            narrow(boxes, box, splits, links[above, TEST], links[above, LEFT] == node)
            node = above
