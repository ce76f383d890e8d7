"""Rows through all the trees of a forest, compiled."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from rulefront.data.features import Features
from rulefront.kernels import kernel
from rulefront.rules.conditions import Condition, Threshold, numbers_of

if TYPE_CHECKING:
    from rulefront.ensembles.forest import Forest

_CELLS_AT_ONCE = 2**22
# So many rows take each step together, which lets the processor overlap their reads.
_ROWS_ABREAST = 128


class _Nodes(NamedTuple):
    """A row goes to `children[node, 0]` if its cell of `line` is at most `limit`. A leaf leads to itself."""

    line: np.ndarray
    limit: np.ndarray
    children: np.ndarray
    roots: np.ndarray


def leaves_reached(forest: "Forest", features: Features) -> np.ndarray:
    nodes, lines = _nodes_and_lines(forest)
    found = np.empty((len(forest.roots), len(features)), np.uint32)
    for block, cells in _blocks(lines, features):
        for root, reached in zip(forest.roots.tolist(), found[:, block], strict=True):
            _walk(nodes, root, cells, reached)
    return found


def leaf_totals(forest: "Forest", features: Features) -> np.ndarray:
    """The sum of the values of the leaves that each row reaches, of shape (rows, classes)."""
    nodes, lines = _nodes_and_lines(forest)
    values, tree_class = np.ascontiguousarray(forest.value, float), forest.tree_class.astype(np.int64)
    totals = np.zeros((len(features), forest.classes))
    for block, cells in _blocks(lines, features):
        _add_leaves(nodes, values, tree_class, cells, totals[block])
    return totals


def _nodes_and_lines(forest: "Forest") -> tuple[_Nodes, list[tuple[str, bool] | Condition]]:
    """A line is a column's numbers, with the gaps lowest or highest; or, for any other test, 0 where it is met."""
    lines: dict[tuple[str, bool] | Condition, int] = {}
    line_of, limit_of = [], []
    for test in forest.tests:
        if isinstance(test, Threshold) and test.op == "<=" and np.isfinite(test.value):
            line_of.append(lines.setdefault((test.column, test.or_missing), len(lines)))
            limit_of.append(test.value)
        else:
            line_of.append(lines.setdefault(test, len(lines)))
            limit_of.append(0.5)
    itself = np.arange(len(forest.test))[:, None]
    children = np.where(forest.test[:, None] < 0, itself, np.column_stack([forest.left, forest.right]))
    # A leaf's test is -1, which picks the entry added last.
    line, limit = np.array([*line_of, 0], np.uint32)[forest.test], np.array([*limit_of, 0.0])[forest.test]
    return _Nodes(line, limit, children.astype(np.uint32), forest.roots.astype(np.int64)), list(lines)


def _blocks(lines: list[tuple[str, bool] | Condition], features: Features) -> Iterator[tuple[slice, np.ndarray]]:
    size = max(_CELLS_AT_ONCE // max(len(lines), 1), _ROWS_ABREAST)
    for start in range(0, len(features), size):
        part = Features(features.columns, features.matrix[:, start : start + size])
        cells = np.zeros((max(len(lines), 1), len(part)))
        for line, source in zip(cells, lines, strict=False):
            if isinstance(source, tuple):
                numbers = numbers_of(part, source[0])
                line[:] = np.where(np.isnan(numbers), -np.inf if source[1] else np.inf, numbers)
            else:
                line[:] = ~source.holds(part)
        yield slice(start, start + size), np.ascontiguousarray(cells.T)


@kernel
def _walk(nodes: _Nodes, root: int, cells: np.ndarray, reached: np.ndarray) -> None:
    line, limit, children = nodes.line, nodes.limit, nodes.children
    reached[:] = root
    moved = np.uint32(1)
    while moved:
        moved = np.uint32(0)
        for row in range(len(reached)):
            node = reached[row]
            below = children[node, np.uint32(cells[row, line[node]] > limit[node])]
            reached[row] = below
            moved |= below ^ node


@kernel
def _add_leaves(
    nodes: _Nodes, values: np.ndarray, tree_class: np.ndarray, cells: np.ndarray, totals: np.ndarray
) -> None:
    scratch = np.empty(_ROWS_ABREAST, np.uint32)
    for start in range(0, len(cells), _ROWS_ABREAST):
        abreast = cells[start : start + _ROWS_ABREAST]
        reached = scratch[: len(abreast)]
        for tree, own in enumerate(tree_class):
            _walk(nodes, nodes.roots[tree], abreast, reached)
            for label in range(max(own, 0), own + 1 if own >= 0 else values.shape[1]):
                for row in range(len(reached)):
                    totals[start + row, label] += values[reached[row], label]
