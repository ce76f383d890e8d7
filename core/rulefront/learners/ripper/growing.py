"""Growing a rule, one condition of highest gain at a time."""

import math

import numpy as np

from rulefront.kernels import kernel
from rulefront.learners.ripper.table import AT_LEAST, AT_MOST, EQUALS, RankTable, RankTest
from rulefront.learners.weights import WEIGHT_UNIT


def grow(table: RankTable, rows: np.ndarray, label: int, least_positives: int) -> tuple[RankTest, ...]:
    """The conditions that single out the class among `rows`, each keeping `least_positives` of it."""
    of_class = table.y[rows] == label
    positives, negatives = rows[of_class], rows[~of_class]
    tests = []
    while len(negatives) and len(positives) >= least_positives:
        test = RankTest(*best_test(table.ranks, table.sizes, table.categorical, table.weights, positives, negatives))
        if test.column < 0:
            break
        positives, negatives = positives[table.holds(test, positives)], negatives[table.holds(test, negatives)]
        if len(positives) >= least_positives:
            tests.append(test)
    return tuple(tests)


@kernel
def best_test(
    ranks: np.ndarray,
    sizes: np.ndarray,
    categorical: np.ndarray,
    weights: np.ndarray,
    positives: np.ndarray,
    negatives: np.ndarray,
) -> tuple[int, int, int]:
    """The fields of the first `RankTest` of highest gain; its column is -1 if none gains.

    `positives` and `negatives` list rows. The other arrays are those of `RankTable`.
    """
    all_right = all_wrong = largest = 0
    for row in positives:
        all_right += weights[row]
    for row in negatives:
        all_wrong += weights[row]
    for size in sizes:
        largest = max(largest, size)
    purity = (all_right + WEIGHT_UNIT) / (all_right + all_wrong + WEIGHT_UNIT)
    # Weight by rank. Gaps, at rank -1, land in the spare last place.
    right, wrong = np.zeros(largest + 1, dtype=np.int64), np.zeros(largest + 1, dtype=np.int64)
    best, most = (-1, EQUALS, 0), 0.0
    for column in range(len(ranks)):
        for row in positives:
            right[ranks[column, row]] += weights[row]
        for row in negatives:
            wrong[ranks[column, row]] += weights[row]
        known_right, known_wrong = all_right - right[-1], all_wrong - wrong[-1]
        right[-1] = wrong[-1] = right_below = wrong_below = 0
        for rank in range(sizes[column]):
            right_here, wrong_here = right[rank], wrong[rank]
            if right_here + wrong_here == 0:
                continue
            right[rank] = wrong[rank] = 0
            if categorical[column]:
                gain = _gain(right_here, wrong_here, purity, most)
                if gain > most:
                    best, most = (column, EQUALS, rank), gain
                continue
            gain = _gain(known_right - right_below, known_wrong - wrong_below, purity, most)
            if gain > most:
                best, most = (column, AT_LEAST, rank), gain
            right_below += right_here
            wrong_below += wrong_here
            gain = _gain(right_below, wrong_below, purity, most)
            if gain > most:
                best, most = (column, AT_MOST, rank), gain
    return best


@kernel
def _gain(right: int, wrong: int, purity: float, to_beat: float) -> float:
    """In nats, or 0 if it cannot exceed `to_beat`: log x <= x - 1 spares most of the logarithms."""
    lift = (right + WEIGHT_UNIT) / (right + wrong + WEIGHT_UNIT) / purity
    return right * math.log(lift) if right * (lift - 1) > to_beat else 0.0
