"""Rows through all the trees of a forest, compiled."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from rulefront.data.features import Features
from rulefront.kernels import kernel
from rulefront.rules.conditions import Condition, Threshold, numbers_of

_CELLS_AT_ONCE = 1_000_000
# So many rows take each step together, which lets the processor overlap their reads.
_ROWS_ABREAST = 128
# A column's numbers, with the gaps lowest or highest; or, for any other test, 0 where it is met.
_CellLine = tuple[str, bool] | Condition


class _Nodes(NamedTuple):
    """A row goes to `children[node, 0]` if its cell of `line` is at most `limit`. A leaf leads to itself."""

    line: np.ndarray
    limit: np.ndarray
    children: np.ndarray
    roots: np.ndarray


class Walker:
    """Takes a `Forest`'s arrays, with `left` and `right` side by side in `children` (nodes, 2)."""

    def __init__(self, tests: Sequence[Condition], test: np.ndarray, children: np.ndarray, roots: np.ndarray) -> None:
        lines: dict[_CellLine, int] = {}
        line_of, limit_of = [], []
        for each in tests:
            if isinstance(each, Threshold) and each.op == "<=" and np.isfinite(each.value):
                line_of.append(lines.setdefault((each.column, each.or_missing), len(lines)))
                limit_of.append(each.value)
            else:
                line_of.append(lines.setdefault(each, len(lines)))
                limit_of.append(0.5)
        children = np.where(test[:, None] < 0, np.arange(len(test))[:, None], children)
        # A leaf's test is -1, which picks the entry added last.
        line, limit = np.array([*line_of, 0], np.uint32)[test], np.array([*limit_of, 0.0])[test]
        self._nodes, self._lines = _Nodes(line, limit, children.astype(np.uint32), roots.astype(np.int64)), list(lines)

    def totals(self, values: np.ndarray, tree_class: np.ndarray, features: Features) -> np.ndarray:
        """The sum of the values of the leaves that each row reaches, of shape (rows, classes)."""
        values, totals = np.ascontiguousarray(values, float), np.zeros((len(features), values.shape[1]))
        for block, cells in _blocks(self._lines, features):
            _add_leaves(self._nodes, values, tree_class.astype(np.int64), cells, totals[block])
        return totals


def _blocks(lines: list[_CellLine], features: Features) -> Iterator[tuple[slice, np.ndarray]]:
    features = features.codes_apart
    size = max(_CELLS_AT_ONCE // max(len(lines), 1), _ROWS_ABREAST)
    for start in range(0, len(features), size):
        part = Features(features.columns, features.matrix[:, start : start + size])
        cells = np.zeros((max(len(lines), 1), len(part)))
        for line, source in zip(cells, lines, strict=False):
            if isinstance(source, tuple):
                line[:] = numbers_of(part, source[0])
                line[np.isnan(line)] = -np.inf if source[1] else np.inf
            else:
                line[:] = ~source.holds(part)
        yield slice(start, start + size), cells


@kernel
def _add_leaves(
    nodes: _Nodes, values: np.ndarray, tree_class: np.ndarray, cells: np.ndarray, totals: np.ndarray
) -> None:
    """Add the leaves' `values` (nodes, classes) to `totals` (rows, classes), given `cells` (lines, rows)."""
    line, limit, children, roots = nodes
    reached = np.empty(_ROWS_ABREAST, np.uint32)
    for start in range(0, len(totals), _ROWS_ABREAST):
        abreast = min(len(totals) - start, _ROWS_ABREAST)
        for tree in range(len(roots)):
            for row in range(abreast):
                reached[row] = roots[tree]
            moved = np.uint32(1)
            while moved:
                moved = np.uint32(0)
                for row in range(abreast):
                    node = reached[row]
                    below = children[node, np.uint32(cells[line[node], np.uint64(start + row)] > limit[node])]
                    reached[row] = below
                    moved |= below ^ node
            own = tree_class[tree]
            for label in range(max(own, 0), own + 1 if own >= 0 else values.shape[1]):
                for row in range(abreast):
                    totals[start + row, label] += values[reached[row], label]
