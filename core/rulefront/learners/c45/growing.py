"""Growing a tree by gain ratio, and collapsing the subtrees that save no training errors."""

import math
from typing import Any

import numpy as np

from rulefront.learners.c45.offers import ENOUGH_PER_SIDE, GAIN, MIDDLE, RATIO, offer_categories, offer_numbers
from rulefront.learners.c45.sample import NodeKey, Part, TreeRows
from rulefront.learners.c45.tree import EPSILON, Question, Subtree

# Far beyond any readable rule, and within Python's limit on recursion.
MAX_DEPTH = 200

_SLACK = 1e-3


def grow(sample: TreeRows, min_leaf: int, floor: int = 0) -> Subtree:
    """Two branches of each test get `min_leaf` rows, a limit that large nodes relax but never below `floor`."""
    return _Grower(sample, max(min_leaf, floor), floor).tree()


class _Grower:
    def __init__(self, sample: TreeRows, min_leaf: int, floor: int) -> None:
        self._sample = sample
        self._min_leaf, self._floor = float(min_leaf), float(floor)
        # The gain of a column with a value for every few rows would raise the average out of the others' reach.
        many_valued = (sample.arities > 0) & (0.3 * len(sample) - sample.arities < EPSILON)
        self._averaged = (~many_valued | many_valued.all()).tolist()
        self._offers = np.empty((len(sample.columns), 3))
        self._presence = np.zeros(len(sample))
        self._table = np.zeros((sample.arities.max(), len(sample.class_means) + 1))

    def tree(self) -> Subtree:
        sample = self._sample
        return self._grow(sample.root, sample.everyone, sample.order, ())[0] if self._open(sample.root) else sample.root

    def _open(self, leaf: Subtree) -> bool:
        return 2 * self._min_leaf - leaf.size <= EPSILON <= leaf.errors

    def _grow(self, leaf: Subtree, part: Part, order: np.ndarray, key: NodeKey) -> tuple[Subtree, float]:
        """The subtree, and the training errors that it made before any collapsing."""
        order = self._collect_offers(leaf, part, order, key)
        question = self._best_question()
        if question is None or len(key) == MAX_DEPTH:
            return leaf, leaf.errors
        division = self._sample.divide(question, part)
        children, errors = division.leaves(), 0.0
        threshold = None if math.isnan(question.threshold) else question.threshold
        for branch, child in children.items():
            if self._open(child):
                own = (*key, (question.column, threshold, branch))
                children[branch], below = self._grow(child, division.part(branch), order, own)
                errors += below
            else:
                errors += child.errors
        return leaf if errors >= leaf.errors - _SLACK else Subtree(leaf.size, leaf.totals, question, children), errors

    def _collect_offers(self, leaf: Subtree, part: Part, order: np.ndarray, key: NodeKey) -> np.ndarray:
        """Fill in the offers, and return an order for the nodes below."""
        sample = self._sample
        if len(sample.numeric):
            self._presence[part.rows] = part.fractions
            if self._min_leaf == self._floor >= ENOUGH_PER_SIDE:
                order = self._offer_unless_barren(leaf, part, order, key)
            else:
                order = self._offer_numbers(leaf, part, order, ...)[0]
            self._presence[part.rows] = 0
        if len(self._table):
            offer_categories(self._offers, sample.cases, part, leaf.totals.sum(), self._min_leaf, self._table)
        return order

    def _offer_unless_barren(self, leaf: Subtree, part: Part, order: np.ndarray, key: NodeKey) -> np.ndarray:
        """Most columns of a wide table offer nothing, and earlier trees that reached this node have shown which."""
        sample, least = self._sample, self._floor
        low, high = sample.barren.setdefault(key, np.full((2, len(sample.numeric)), np.inf))
        lines = np.flatnonzero((least < low) | (least > high))
        self._offers[sample.numeric, GAIN] = np.nan
        own, spare = self._offer_numbers(leaf, part, order, ... if len(lines) == len(low) else lines)
        # One more row a side bars two cuts at most, and further ones only where rows are there in part.
        reach = (spare - 2) / 2 - np.maximum(1 - part.fractions, 0).sum()
        lower = least < low[lines]
        low[lines[lower]], high[lines[lower]] = least, least + reach[lower]
        return own if len(lines) == len(low) else order

    def _offer_numbers(self, leaf: Subtree, part: Part, order: np.ndarray, lines: Any) -> tuple[np.ndarray, np.ndarray]:
        sample, presence, limits = self._sample, self._presence, (self._min_leaf, self._floor)
        own, columns = sample.narrow(order, part.rows, presence, lines), sample.numeric[lines]
        return own, offer_numbers(
            self._offers, sample.cases, columns, own, presence, len(part.rows), leaf.totals, *limits
        )

    def _best_question(self) -> Question | None:
        """The best gain ratio among the tests of at least average gain."""
        gains, ratios = self._offers[:, GAIN].tolist(), self._offers[:, RATIO].tolist()
        valid = [column for column, gain in enumerate(gains) if not math.isnan(gain)]
        averaged = [gains[column] for column in valid if self._averaged[column]]
        if not averaged:
            return None
        least_gain = sum(averaged) / len(averaged) - _SLACK
        best, record = None, 0.0
        for column in valid:
            if gains[column] >= least_gain and ratios[column] - record > EPSILON:
                best, record = column, ratios[column]
        if best is None:
            return None
        middle = float(self._offers[best, MIDDLE])
        return Question(best, middle if math.isnan(middle) else self._sample.scale(best).threshold_below(middle))
