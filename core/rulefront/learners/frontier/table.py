"""The examples and the candidate tests as bits. Branch 2t holds where test t does, and branch 2t + 1 elsewhere."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from rulefront.learners.frontier.examples import Examples
from rulefront.learners.weights import Strata, WordLayout
from rulefront.rules.conditions import Condition, Threshold


class BitTable(NamedTuple):
    """Examples in a `WordLayout`, with the class and weight of each stratum, and whether its examples are real."""

    branches: np.ndarray  # uint64 (branches, words)
    tests: np.ndarray  # uint64 (words, tests)
    everyone: np.ndarray  # uint64 (words,)
    stratum_starts: np.ndarray  # (strata + 1,) in words
    stratum_class: np.ndarray
    stratum_weight: np.ndarray
    stratum_real: np.ndarray
    # (branches,) Branches of one slot on a path simplify to a single condition.
    slots: np.ndarray
    # (tests, tests) Whether the second may stand anywhere below the first.
    may_follow: np.ndarray
    classes: int
    rows: int
    min_rows: int
    # (branches,) On a monotone column, 1 for the side toward the class `positive` and -1 for the other; else 0.
    lean: np.ndarray
    # Negative if no column is monotone.
    positive: int


def tabulate(
    examples: Examples,
    tests: Sequence[Condition],
    min_rows: int = 1,
    categories_first: bool = False,
    unmixed: bool = False,
    leans: Sequence[int] = (),
    positive: int = -1,
) -> BitTable:
    """`leans` has the lean of each test's first branch."""
    # Real and invented examples are kept apart, as if they were classes of their own.
    real = np.arange(len(examples.y)) < examples.real
    strata = Strata(2 * examples.y + real, examples.weights, 2 * examples.classes)
    layout = WordLayout(strata)
    branches = np.empty((2 * len(tests), len(layout.everyone)), dtype=np.uint64)
    for index, test in enumerate(tests):
        branches[2 * index] = layout.pack(test.holds(examples.features))
    branches[1::2] = layout.everyone & ~branches[::2]
    categorical = np.array([examples.features.column(test.column)[0].categorical for test in tests], dtype=bool)
    above, below = np.meshgrid(categorical, categorical, indexing="ij")
    may_follow = above == below if unmixed else above | ~below | (not categories_first)
    return BitTable(
        branches,
        branches[::2].T.copy(),
        layout.everyone,
        layout.starts,
        strata.labels // 2,
        strata.weights * examples.scale,
        strata.labels % 2,
        slots_of(tests),
        may_follow,
        examples.classes,
        examples.real,
        min_rows,
        np.outer(leans or [0] * len(tests), (1, -1)).ravel().astype(np.int64),
        positive,
    )


def with_tests(table: BitTable, tests: list[int]) -> BitTable:
    """With only the tests at these places."""
    branches = [2 * test + side for test in tests for side in (0, 1)]
    return table._replace(
        branches=table.branches[branches],
        tests=np.ascontiguousarray(table.tests[:, tests]),
        slots=np.unique(table.slots[branches], return_inverse=True)[1].astype(np.int64),
        may_follow=np.ascontiguousarray(table.may_follow[tests][:, tests]),
        lean=table.lean[branches],
    )


def slots_of(tests: Sequence[Condition]) -> np.ndarray:
    """A categorical column has one slot. A numeric one has an upper bound, a lower bound and a test for gaps."""
    numbers: dict[tuple[str, str], int] = {}
    slots = []
    for condition in (side for test in tests for side in (test, ~test)):
        bound = condition.op[0] if isinstance(condition, Threshold) else ""
        slots.append(numbers.setdefault((condition.column, bound), len(numbers)))
    return np.array(slots, dtype=np.int64)


def weights_at(table: BitTable, path: Sequence[int]) -> np.ndarray:
    """By class, the weight of the examples that take all these branches."""
    reached = table.everyone & np.bitwise_and.reduce(table.branches[list(path)], axis=0)
    counts = np.add.reduceat(np.bitwise_count(reached), table.stratum_starts[:-1], dtype=np.int64)
    return np.bincount(table.stratum_class, counts * table.stratum_weight, table.classes)
