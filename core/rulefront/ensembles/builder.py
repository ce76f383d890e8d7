"""Assembles a neutral forest from a library's node arrays."""

from collections.abc import Callable, Sequence
from typing import Literal

import numpy as np

from rulefront.ensembles.forest import Forest
from rulefront.rules.conditions import Condition, Threshold


class ForestBuilder:
    def __init__(self, kind: Literal["boosting", "bagging"], base: np.ndarray) -> None:
        self._kind = kind
        self._binary = kind == "boosting" and len(base) == 2
        self._base = base - base[0] if self._binary else base
        self._tests: dict[Condition, int] = {}
        self._nodes: list[list[int]] = []
        self._values: list[np.ndarray] = []
        self._gains: list[float] = []
        self._trees: list[tuple[int, int, int]] = []

    def add_tree(
        self,
        *,
        left: Sequence[int],
        right: Sequence[int],
        test_at: Callable[[int], Condition | bool],
        values: np.ndarray,
        gains: Sequence[float],
        tree_class: int = -1,
        tree_round: int,
    ) -> None:
        """Copy the nodes that the root reaches. `left` is -1 at a leaf.

        `test_at(node)` is the condition for going left, or True or False if every row goes one way.
        `values` has a score per node for `tree_class`, or a row of class proportions per node.
        Nodes that do not form a tree raise a ValueError.
        """
        if tree_class not in (range(len(self._base)) if self._kind == "boosting" else (-1,)):
            raise ValueError("a tree belongs to no class")
        if self._binary and tree_class == 0:
            values, tree_class = -values, 1
        self._trees.append((len(self._nodes), tree_class, tree_round))
        sources = []
        seen = set()
        pending = [(0, [0, 0, 0], 0)]
        while pending:
            source, parent, side = pending.pop()
            if source < 0 or source in seen:
                raise ValueError("the nodes do not form a tree")
            seen.add(source)
            test = None if left[source] < 0 else test_at(source)
            if isinstance(test, bool):
                pending.append((left[source] if test else right[source], parent, side))
                continue
            below, above = left[source], right[source]
            if isinstance(test, Threshold) and test.op != "<=":
                test, below, above = ~test, above, below
            parent[side] = len(self._nodes)
            node = [-1 if test is None else self._tests.setdefault(test, len(self._tests)), -1, -1]
            self._nodes.append(node)
            self._gains.append(0.0 if test is None else gains[source])
            sources.append(source)
            if test is not None:
                pending += [(above, node, 2), (below, node, 1)]
        block = np.zeros((len(sources), len(self._base)))
        block[:, slice(None) if tree_class < 0 else tree_class] = values[sources]
        self._values.append(block)

    def forest(self) -> Forest:
        test, left, right = np.array(self._nodes, dtype=np.int64).T.copy()
        roots, classes, rounds = np.array(self._trees, dtype=np.int64).T.copy()
        value = np.concatenate(self._values) * (test < 0)[:, None]
        gain, base = np.array(self._gains, dtype=float), self._base
        return Forest(self._kind, tuple(self._tests), test, left, right, value, gain, roots, classes, rounds, base)


def set_bits(words: Sequence[int]) -> set[int]:
    """The members of a bitset of 32-bit words."""
    packed = np.array(words, dtype="<u4").view(np.uint8)
    places = np.flatnonzero(packed)
    rows, bits = np.nonzero(np.unpackbits(packed[places, None], axis=1, bitorder="little"))
    return set((8 * places[rows] + bits).tolist())


def float32_cuts(thresholds: np.ndarray, *, strict: bool) -> np.ndarray:
    """For each t, the c for which `x <= c` in float64 equals `float32(x) <= t` (if strict, `< t`)."""
    with np.errstate(over="ignore", invalid="ignore"):
        last = thresholds.astype(np.float32)
        too_high = last >= thresholds if strict else last > thresholds
        last = np.where(too_high, np.nextafter(last, np.float32(-np.inf)), last)
        middle = (last.astype(float) + np.nextafter(last, np.float32(np.inf))) / 2
        return np.where(middle.astype(np.float32) == last, middle, np.nextafter(middle, -np.inf))
