"""Pessimistic pruning: a subtree gives way to a leaf, or to its own heaviest branch."""

import math
from statistics import NormalDist

import numpy as np

from rulefront.kernels import kernel
from rulefront.learners.c45.sample import Part, TreeRows
from rulefront.learners.c45.tree import EPSILON, Subtree

# The smaller tree wins unless it is charged this many more errors.
_MARGIN = 0.1 + EPSILON


def prune(sample: TreeRows, grown: Subtree, confidence: float) -> Subtree:
    """A new tree; `grown` is left as it is."""
    pruner = _Pruner(sample, confidence)
    return pruner.prune(grown, sample.root, pruner.charges(sample.root.totals[None])[0], sample.everyone)[0]


class _Pruner:
    def __init__(self, sample: TreeRows, confidence: float) -> None:
        self._sample = sample
        self._confidence = float(confidence)
        self._z = -NormalDist().inv_cdf(confidence)

    def charges(self, totals: np.ndarray) -> list[float]:
        return _charges(totals, self._confidence, self._z).tolist()

    def prune(self, shape: Subtree, leaf: Subtree, as_leaf: float, part: Part) -> tuple[Subtree, float]:
        """Prune the tests of `shape` on the rows of `part`, which as one `leaf` are charged `as_leaf`.

        Returns the subtree and its charge. Counts are taken afresh, as a raised subtree gets other rows.
        """
        while shape.question is not None:
            division = self._sample.divide(shape.question, part)
            children, charges = division.leaves(), self.charges(division.totals)
            for branch, below in shape.children.items():
                if below.question is not None and branch in children:
                    pruned = self.prune(below, children[branch], charges[branch], division.part(branch))
                    children[branch], charges[branch] = pruned
            kept, as_kept = Subtree(leaf.size, leaf.totals, shape.question, children), sum(charges)
            shape = children.get(kept.heaviest_branch, leaf)
            as_raised = as_leaf if shape.question is None else self._price(shape, part)
            if as_leaf < min(as_kept, as_raised) + _MARGIN:
                break
            if as_raised >= as_kept + _MARGIN:
                return kept, as_kept
        return leaf, as_leaf

    def _price(self, shape: Subtree, part: Part) -> float:
        """The charge for sending these rows through the tests of `shape`."""
        assert shape.question is not None
        division = self._sample.divide(shape.question, part)
        charges = self.charges(division.totals)
        for branch, below in shape.children.items():
            if below.question is not None:
                charges[branch] = self._price(below, division.part(branch))
        return sum(charges)


@kernel
def _upper_errors(weight: float, errors: float, z: float) -> float:
    """The upper confidence limit for at least one error, by the normal approximation."""
    if errors + 0.5 >= weight:
        return max(weight, errors)
    rate, spread = (errors + 0.5) / weight, z * z / weight
    root = math.sqrt(rate * (1 - rate) / weight + spread / (4 * weight))
    return weight * (rate + spread / 2 + z * root) / (1 + spread)


@kernel
def _charges(totals: np.ndarray, confidence: float, z: float) -> np.ndarray:
    """The pessimistic errors of each leaf, given its weights: `totals` is (leaves, classes)."""
    charges = np.zeros(len(totals))
    for leaf in range(len(totals)):
        weight = majority = 0.0
        for label in range(totals.shape[1]):
            weight += totals[leaf, label]
            majority = max(majority, totals[leaf, label])
        errors = weight - majority
        if errors >= 1:
            charges[leaf] = _upper_errors(weight, errors, z)
        elif weight >= EPSILON:
            flawless = weight * (1 - confidence ** (1 / weight))
            charges[leaf] = flawless + errors * (_upper_errors(weight, 1.0, z) - flawless)
    return charges
