"""The training rows as ranks and bitsets, which all trials share."""

from typing import NamedTuple

import numpy as np

from rulefront.learners.training import Training
from rulefront.learners.weights import Strata, sample_by_class, whole_weights
from rulefront.rules.bitsets import to_bits
from rulefront.rules.conditions import Condition, OneOf, Threshold

# Beyond this, rules are learned on a sample: their number grows with the rows, and so does the cost of each.
MOST_ROWS = 30_000

EQUALS, AT_LEAST, AT_MOST = range(3)


class RankTest(NamedTuple):
    """A condition on a column's ranks."""

    column: int
    comparison: int
    rank: int


class RankTable:
    """`ranks[column, row]` is the value's place among the column's `sizes[column]` distinct ones, or -1 at a gap.

    `categorical` is by column, and the whole `weights` by row. Sets of rows are integers, as in `rules.bitsets`.
    """

    def __init__(self, training: Training) -> None:
        rows = np.arange(len(training))
        if len(rows) > MOST_ROWS:
            quotas = np.rint(training.class_sizes * MOST_ROWS / len(rows)).astype(int).clip(min=1).tolist()
            rows = np.sort(sample_by_class(training.y, quotas, np.random.default_rng(training.seed))[0])
        self._columns = training.features.columns
        self._values = []
        self.ranks = np.full((len(self._columns), len(rows)), -1, dtype=np.int32)
        for ranks, cells in zip(self.ranks, training.features.matrix[:, rows], strict=True):
            known = ~np.isnan(cells)
            values, ranks[known] = np.unique(cells[known], return_inverse=True)
            self._values.append(values)
        self.sizes = np.array([len(values) for values in self._values], dtype=np.int64)
        self.categorical = np.array([column.categorical for column in self._columns])
        self.possible_tests = int(np.where(self.categorical, self.sizes, 2 * self.sizes).sum())

        self.y = training.y[rows]
        self.everyone = (1 << len(rows)) - 1
        self.class_bits = training.bits_by_class(self.y)
        self.weights = whole_weights(training.weights[rows])
        self.strata = Strata(self.y, self.weights, len(training.classes))
        self._by_weight = [(weight, to_bits(self.weights == weight)) for weight in set(self.strata.weights.tolist())]

    def __len__(self) -> int:
        return len(self.y)

    def weigh(self, rows: int) -> int:
        return sum(weight * (rows & members).bit_count() for weight, members in self._by_weight)

    def holds(self, test: RankTest, rows: np.ndarray | slice = slice(None)) -> np.ndarray:
        ranks = self.ranks[test.column][rows]
        if test.comparison == AT_MOST:
            return (ranks <= test.rank) & (ranks >= 0)
        return ranks == test.rank if test.comparison == EQUALS else ranks >= test.rank

    def condition(self, test: RankTest) -> Condition:
        column, value = self._columns[test.column], float(self._values[test.column][test.rank])
        if column.values is not None:
            return OneOf(column.name, frozenset([column.values[int(value)]]))
        return Threshold(column.name, ">=" if test.comparison == AT_LEAST else "<=", value)
