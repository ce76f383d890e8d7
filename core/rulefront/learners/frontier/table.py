"""The examples and the candidate tests as bits. Branch 2t holds where test t does, and branch 2t + 1 elsewhere."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from rulefront.learners.frontier.examples import Examples
from rulefront.rules.conditions import Condition, Threshold


class Table(NamedTuple):
    """Examples of one class and weight fill whole 64-bit words, so counting bits word by word weighs them."""

    branches: np.ndarray  # uint64 (branches, words)
    tests: np.ndarray  # uint64 (words, tests)
    everyone: np.ndarray  # uint64 (words,)
    group_starts: np.ndarray  # (groups + 1,) in words
    group_class: np.ndarray
    group_weight: np.ndarray
    group_real: np.ndarray
    # (branches,) Branches of one slot on a path simplify to a single condition.
    slots: np.ndarray
    # (tests, tests) Whether the second may stand anywhere below the first.
    may_follow: np.ndarray
    classes: int
    rows: int
    min_rows: int


def tabulate(
    examples: Examples,
    tests: Sequence[Condition],
    min_rows: int = 1,
    categories_first: bool = False,
    unmixed: bool = False,
) -> Table:
    group_of = 2 * examples.y + (np.arange(len(examples.y)) < examples.real)
    groups = np.unique(group_of)
    members = [np.flatnonzero(group_of == group) for group in groups]
    starts = np.cumsum([0, *((len(group) + 63) // 64 for group in members)])
    bit_of = np.empty(len(group_of), dtype=np.intp)
    for start, group in zip(starts, members, strict=False):
        bit_of[group] = 64 * start + np.arange(len(group))

    def words(met: np.ndarray | bool) -> np.ndarray:
        bits = np.zeros(64 * starts[-1], dtype=bool)
        bits[bit_of] = met
        return np.packbits(bits, bitorder="little").view("<u8")

    everyone = words(True)
    branches = np.empty((2 * len(tests), len(everyone)), dtype=np.uint64)
    for index, test in enumerate(tests):
        branches[2 * index] = words(test.holds(examples.features))
    branches[1::2] = everyone & ~branches[::2]
    categorical = np.array([examples.features.column(test.column)[0].categorical for test in tests], dtype=bool)
    above, below = np.meshgrid(categorical, categorical, indexing="ij")
    may_follow = above == below if unmixed else above | ~below | (not categories_first)
    return Table(
        branches,
        branches[::2].T.copy(),
        everyone,
        starts,
        groups // 2,
        examples.weights[[group[0] for group in members]],
        groups % 2,
        _slots(tests),
        may_follow,
        examples.classes,
        examples.real,
        min_rows,
    )


def _slots(tests: Sequence[Condition]) -> np.ndarray:
    """A categorical column has one slot. A numeric one has an upper bound, a lower bound and a test for gaps."""
    numbers: dict[tuple[str, str], int] = {}
    slots = []
    for condition in (side for test in tests for side in (test, ~test)):
        bound = condition.op[0] if isinstance(condition, Threshold) else ""
        slots.append(numbers.setdefault((condition.column, bound), len(numbers)))
    return np.array(slots, dtype=np.int64)


def class_weights_at(table: Table, path: Sequence[int]) -> np.ndarray:
    """By class, the weight of the examples that take all these branches."""
    reached = table.everyone & np.bitwise_and.reduce(table.branches[list(path)], axis=0)
    counts = np.add.reduceat(np.bitwise_count(reached), table.group_starts[:-1], dtype=np.int64)
    return np.bincount(table.group_class, counts * table.group_weight, table.classes)
