"""The rows that a tree is built on: sorted once, and divided among branches with gaps shared out."""

from collections.abc import Collection, Mapping
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from rulefront.data.features import Features
from rulefront.kernels import kernel
from rulefront.learners.c45.thresholds import ValueOrder
from rulefront.learners.c45.tree import EPSILON, Question, Subtree
from rulefront.learners.weights import Strata

# The matrix, numeric, arities, y and class_means of `TreeRows`. Plain, because a named tuple slows every kernel call.
Cases: TypeAlias = tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray, np.ndarray]
# Each column, threshold and branch from the root to a node.
NodeKey: TypeAlias = tuple[tuple[int, float | None, int], ...]


class Part(NamedTuple):
    """The rows at a node, and how much of each: only a share below a test of a value that the row lacks."""

    rows: np.ndarray
    fractions: np.ndarray


class Division(NamedTuple):
    """A part divided by a question. `rows` are grouped by branch from `starts` on, those with a gap last."""

    rows: np.ndarray
    fractions: np.ndarray
    starts: np.ndarray  # (branches + 2,)
    shares: np.ndarray  # (branches,) of a row with a gap
    sizes: np.ndarray  # (branches,)
    totals: np.ndarray  # (branches, classes)

    def leaves(self) -> dict[int, Subtree]:
        """A leaf for each branch that is not empty."""
        sizes = self.sizes.tolist()
        return {branch: Subtree(size, self.totals[branch]) for branch, size in enumerate(sizes) if size >= EPSILON}

    def part(self, branch: int) -> Part:
        own, gaps = slice(self.starts[branch], self.starts[branch + 1]), self.starts[-2]
        if gaps == len(self.rows) or self.shares[branch] == 0:
            return Part(self.rows[own], self.fractions[own])
        return Part(
            np.concatenate((self.rows[own], self.rows[gaps:])),
            np.concatenate((self.fractions[own], self.fractions[gaps:] * self.shares[branch])),
        )


class TreeRows:
    """`matrix` is (columns, rows). `arities` has each column's number of categories, or 0 for those in `numeric`.

    A row weighs its class's `class_means` times its fraction, which starts as its relative weight in the class.
    `unseen` has, by column, categories that these rows lack but that the rules must cover.
    An order has a line for each numeric column, listing rows by rising value with the gaps last. That of
    a node may list other rows besides the node's own.
    """

    def __init__(
        self,
        features: Features,
        strata: Strata,
        unseen: Mapping[str, Collection[str]] | None = None,
        order: np.ndarray | None = None,
    ) -> None:
        self.unseen = unseen or {}
        self.columns = features.columns
        self.matrix = np.require(features.matrix, float, ["C", "W"])
        # A categorical column that is empty in these rows must not pass for a numeric one.
        arities = [max(len(column.values or ()), column.categorical) for column in self.columns]
        self.arities = np.array(arities, dtype=np.intp)
        self.numeric = np.flatnonzero(self.arities == 0)
        self.y, self.class_means = strata.y.astype(np.int32), strata.class_means
        self.cases: Cases = self.matrix, self.numeric, self.arities, self.y, self.class_means
        self.everyone = Part(np.arange(len(self)), strata.relative[strata.of_row])
        self.root = Subtree(len(self), strata.class_totals)
        self.order = order_of(self.matrix, self.numeric) if order is None else order
        # By node: for each numeric column, the range of least sizes in which it offers no test there.
        self.barren: dict[NodeKey, np.ndarray] = {}
        self._scales: dict[int, ValueOrder] = {}

    def __len__(self) -> int:
        return len(self.y)

    def scale(self, column: int) -> ValueOrder:
        if column not in self._scales:
            self._scales[column] = ValueOrder(self.matrix[column], self.order[self.numeric.searchsorted(column)])
        return self._scales[column]

    def branches(self, question: Question) -> int:
        return int(self.arities[question.column]) or 2

    def route(self, question: Question, rows: np.ndarray) -> np.ndarray:
        """The branch of each row. A gap gets the number after the last branch."""
        return _route(self.matrix[question.column], rows, question.threshold, self.branches(question))

    def divide(self, question: Question, part: Part) -> Division:
        routes = self.route(question, part.rows)
        return Division(*_divide(routes, self.branches(question), *part, self.y, self.class_means))

    def narrow(self, order: np.ndarray, rows: np.ndarray, presence: np.ndarray, lines: Any = ...) -> np.ndarray:
        """These `lines` of an order for `rows`, given one for more rows. `presence` is positive for exactly these."""
        order = order[lines]
        if len(rows) > 0.75 * order.shape[1]:
            # Skipping a few strangers is cheaper than a copy, and a deep tree holds few copies at a time.
            return order
        if len(rows) * 32 < order.shape[1]:
            return rows.astype(np.int32)[self.matrix[self.numeric[lines][:, None], rows].argsort(axis=1)].copy(
                order="C"
            )
        return filtered(order, presence, len(rows))


def order_of(matrix: np.ndarray, lines: np.ndarray) -> np.ndarray:
    order = np.empty((len(lines), matrix.shape[1]), dtype=np.int32)
    for place, line in enumerate(lines):
        order[place] = matrix[line].argsort()
    return order


@kernel
def _route(cells: np.ndarray, rows: np.ndarray, threshold: float, branches: int) -> np.ndarray:
    """The branch of each of `rows`, given a column's `cells` (all rows,)."""
    routes = np.empty(len(rows), np.int64)
    for index in range(len(rows)):
        value = cells[rows[index]]
        if np.isnan(value):
            routes[index] = branches
        elif np.isnan(threshold):
            routes[index] = int(value)
        else:
            routes[index] = value - threshold >= EPSILON
    return routes


@kernel
def _divide(
    routes: np.ndarray, branches: int, rows: np.ndarray, fractions: np.ndarray, y: np.ndarray, weights: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """The fields of a `Division`. `routes` follows a `Part`'s arrays; `y` is (all rows,) and `weights` (classes,)."""
    # A counting sort. The counts sit two places up, so that placing the rows leaves each group's start behind.
    starts = np.zeros(branches + 3, np.int64)
    sizes, totals = np.zeros(branches + 1), np.zeros((branches + 1, len(weights)))
    for index in range(len(rows)):
        branch, label = routes[index], y[rows[index]]
        starts[branch + 2] += 1
        sizes[branch] += fractions[index]
        totals[branch, label] += fractions[index] * weights[label]
    known = 0.0
    for branch in range(branches):
        starts[branch + 2] += starts[branch + 1]
        known += sizes[branch]
    grouped_rows, grouped_fractions = np.empty(len(rows), np.int64), np.empty(len(rows))
    for index in range(len(rows)):
        place = starts[routes[index] + 1]
        grouped_rows[place], grouped_fractions[place] = rows[index], fractions[index]
        starts[routes[index] + 1] += 1
    shares = np.zeros(branches)
    for branch in range(branches):
        share = sizes[branch] / known if known >= EPSILON else 1 / branches
        if share > EPSILON:
            shares[branch] = share
            sizes[branch] += share * sizes[branches]
            for label in range(len(weights)):
                totals[branch, label] += share * totals[branches, label]
    return grouped_rows, grouped_fractions, starts[:-1], shares, sizes[:-1], totals[:-1]


@kernel
def filtered(order: np.ndarray, presence: np.ndarray, count: int) -> np.ndarray:
    """Of `order` (lines, rows), the `count` rows with some `presence` (all rows,)."""
    kept = np.empty((len(order), count), np.int32)
    for line in range(len(order)):
        place = 0
        for index in range(order.shape[1]):
            if place == count:
                break
            # Writing every row and stepping past the wanted ones avoids an unpredictable branch.
            kept[line, place] = order[line, index]
            place += presence[order[line, index]] > 0
    return kept
