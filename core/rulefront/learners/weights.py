"""One weight for each row: how it is made, summed by class, laid out for counting bits, and kept in a sample."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from numbers import Real
from typing import Any, TypeAlias

import numpy as np

from rulefront.data.labels import Label, find_label, plain
from rulefront.data.limits import MAX_ROWS
from rulefront.errors import InputError, listing
from rulefront.rules.bitsets import to_bits

ClassWeight: TypeAlias = str | Mapping[Any, float] | None
# Kernels in other files compile this in: clear `__pycache__` after a change.
WEIGHT_UNIT = 2**24
# Against the mean of a class: the least weight, where the steps start, and the factor from each to the next.
_LIGHTEST, _LOWEST_STEP, _STEP = 1e-4, 1 / 16, 1.4
_MOST_LEVELS = 32
_MOST_REPEATS = 50


def weights_by_class(class_weight: ClassWeight, classes: Sequence[Label], sizes: np.ndarray) -> np.ndarray:
    weights = np.ones(len(classes))
    if isinstance(class_weight, Mapping):
        for label, weight in class_weight.items():
            position = find_label(plain(label), classes)
            if position is None or not isinstance(weight, Real) or not 0 < float(weight) < np.inf:
                raise InputError(f"class_weight needs positive weights for classes among {listing(classes)}.")
            weights[position] = weight
    elif class_weight == "balanced":
        weights = sizes.sum() / (len(classes) * sizes)
    elif class_weight is not None:
        raise InputError(f'class_weight must be "balanced", none or a weight by class, not {class_weight!r}.')
    return weights * sizes.sum() / (weights * sizes).sum()


def levelled(weights: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Each class's weights in a few steps, so that there are few strata. A step keeps the sum of its rows' weights."""
    means = np.bincount(y, weights) / np.bincount(y).clip(min=1)
    relative = np.maximum(weights / np.where(means > 0, means, 1)[y], _LIGHTEST)
    if len(np.unique(relative)) > _MOST_LEVELS:
        steps = np.floor(np.log(np.maximum(relative / _LOWEST_STEP, 1)) / np.log(_STEP)).astype(np.intp)
        level = np.unique(steps * len(means) + y, return_inverse=True)[1]
        relative = (np.bincount(level, relative) / np.bincount(level))[level]
    return relative * np.where(means > 0, means, _LIGHTEST * means.max())[y]


def repeats(weights: np.ndarray) -> np.ndarray | None:
    """The rows that whole weights stand for. Large whole numbers are amounts, and no count of cases."""
    counts = not (weights % 1).any() and weights.sum() <= min(_MOST_REPEATS * len(weights), MAX_ROWS)
    return np.arange(len(weights)).repeat(weights.astype(np.intp)) if counts else None


def whole_weights(weights: np.ndarray, unit: int = WEIGHT_UNIT) -> np.ndarray:
    """As positive multiples of 1 / `unit`, whose sums are exact in any order, so that ties stay ties."""
    return np.maximum(np.rint(weights * unit), 1).astype(np.int64)


def heaviest(weights: np.ndarray) -> np.ndarray:
    """The majority class along the last axis: the first of those that are level but for rounding."""
    return (weights >= weights.max(axis=-1, keepdims=True) * (1 - 1e-12)).argmax(axis=-1)


class Strata:
    """A stratum is the rows of one class and one weight, so that counting them weighs them.

    `of_row` has each row's stratum. `labels`, `weights` and `sizes` are by stratum, in order of class. For learners
    that count rows in fractions, a stratum's weight is also its class's `class_means` times its own `relative`.
    """

    def __init__(self, y: np.ndarray, weights: np.ndarray, classes: int) -> None:
        # Asked for counts, NumPy sorts, which is quicker than its hashing.
        distinct = np.unique(weights, return_counts=True)[0]
        keys = y.astype(np.int64) * len(distinct) + distinct.searchsorted(weights)
        present = np.flatnonzero(sizes := np.bincount(keys))
        self.y, self.classes, self.sizes = y, classes, sizes[present]
        self.of_row = (np.cumsum(sizes > 0) - 1).take(keys)
        self.labels, self.weights = present // len(distinct), distinct[present % len(distinct)]
        shares = self.sizes / np.bincount(self.labels, self.sizes)[self.labels]
        self.class_means = np.bincount(self.labels, self.weights * shares, classes)
        self.relative = self.weights / self.class_means[self.labels]
        self._are_classes = self.labels.tolist() == list(range(classes))
        self.class_totals = self.weigh(self.sizes)

    def count(self, rows: int) -> list[int]:
        """How many rows of a bitset each stratum has."""
        return [(rows & members).bit_count() for own in self._bits_by_class for members, _ in own]

    def weigh(self, counts: np.ndarray | Sequence[Any]) -> np.ndarray:
        """From counts of shape (..., strata) to weights of shape (..., classes)."""
        return self.by_class(self.weights * counts)

    def by_class(self, figures: np.ndarray) -> np.ndarray:
        return figures if self._are_classes else figures @ np.eye(self.classes)[self.labels]

    def weight_in(self, label: int, rows: int) -> Any:
        """The weight that one class has in a bitset of rows: an int if the weights are whole."""
        total = 0
        for members, weight in self._bits_by_class[label]:
            total += weight * (rows & members).bit_count()
        return total

    @cached_property
    def _bits_by_class(self) -> list[list[tuple[int, Any]]]:
        own = (np.flatnonzero(self.labels == label) for label in range(self.classes))
        return [[(to_bits(self.of_row == each), self.weights[each].item()) for each in strata] for strata in own]


class WordLayout:
    """Rows as bits, with whole 64-bit words for each stratum: from `starts[stratum]` to the next start.

    `row_at` has the row behind each bit, or -1 for padding. A set of rows is uint64 (words,), like `everyone`.
    """

    def __init__(self, strata: Strata) -> None:
        self.starts = np.append(0, np.cumsum((strata.sizes + 63) // 64))
        self.row_at = np.full(64 * self.starts[-1], -1)
        filled = np.arange(len(self.row_at)) < (64 * self.starts[:-1] + strata.sizes).repeat(64 * np.diff(self.starts))
        # NumPy sorts narrow integers in linear time.
        self.row_at[filled] = strata.of_row.astype(np.min_scalar_type(len(strata.sizes))).argsort(kind="stable")
        self.everyone = np.packbits(filled, bitorder="little").view("<u8")

    def pack(self, mask: np.ndarray, *, arranged: bool = False) -> np.ndarray:
        """The set of a mask over the rows or, if `arranged`, over `row_at`."""
        return np.packbits(mask if arranged else mask.take(self.row_at), bitorder="little").view("<u8") & self.everyone


def sample_by_class(
    y: np.ndarray, quotas: Sequence[int | None], random: np.random.Generator, *, by_shuffling: bool = False
) -> tuple[np.ndarray, np.ndarray]:
    """Rows class by class, and for each the factor on its weight that makes up for the rows left out.

    A quota of None takes a class whole. `by_shuffling` is just as random, but draws other rows from the same seed.
    """
    drawn = []
    for label, quota in enumerate(quotas):
        rows = np.flatnonzero(y == label)
        if quota is not None:
            rows = random.permutation(rows)[:quota] if by_shuffling else random.choice(rows, quota, replace=False)
        drawn.append(np.sort(rows))
    rows = np.concatenate(drawn)
    return rows, np.bincount(y)[y[rows]] / np.bincount(y[rows])[y[rows]]
