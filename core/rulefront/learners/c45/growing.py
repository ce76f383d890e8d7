"""Growing a tree by gain ratio, and collapsing the subtrees that save no training errors."""

import math

import numpy as np

from rulefront.learners.c45.offers import GAIN, MIDDLE, RATIO, offer_categories, offer_numbers
from rulefront.learners.c45.sample import Part, TreeRows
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
        return self._grow(sample.root, sample.everyone, sample.order, 0)[0] if self._open(sample.root) else sample.root

    def _open(self, leaf: Subtree) -> bool:
        return 2 * self._min_leaf - leaf.size <= EPSILON <= leaf.errors

    def _grow(self, leaf: Subtree, part: Part, order: np.ndarray, depth: int) -> tuple[Subtree, float]:
        """The subtree, and the training errors that it made before any collapsing."""
        order = self._collect_offers(leaf, part, order)
        question = self._best_question()
        if question is None or depth == MAX_DEPTH:
            return leaf, leaf.errors
        division = self._sample.divide(question, part)
        children, errors = division.leaves(), 0.0
        for branch, child in children.items():
            if self._open(child):
                children[branch], below = self._grow(child, division.part(branch), order, depth + 1)
                errors += below
            else:
                errors += child.errors
        return leaf if errors >= leaf.errors - _SLACK else Subtree(leaf.size, leaf.totals, question, children), errors

    def _collect_offers(self, leaf: Subtree, part: Part, order: np.ndarray) -> np.ndarray:
        """Fill in the offers, and return the order narrowed to this node."""
        sample, offers, presence, least = self._sample, self._offers, self._presence, self._min_leaf
        if len(sample.numeric):
            presence[part.rows] = part.fractions
            order = sample.narrow(order, part.rows, presence)
            offer_numbers(offers, sample.cases, order, presence, len(part.rows), leaf.totals, least, self._floor)
            presence[part.rows] = 0
        if len(self._table):
            offer_categories(offers, sample.cases, part, leaf.totals.sum(), least, self._table)
        return order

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
