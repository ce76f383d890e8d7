"""The test that each column offers at a node. Gains go by weights, and size limits by the rows' fractions.

`offers` is (columns, 3). `counts`, `totals` and the mean `weights` are (classes,), and `cells`, `y` and `presence`
are (rows,). An `order` is (numeric columns, rows), as `TreeRows` describes.
"""

import math

import numpy as np

from rulefront.kernels import kernel
from rulefront.learners.c45.sample import Cases, Part
from rulefront.learners.c45.tree import EPSILON

# An offer is a line of these three. The gain is NaN if there is no valid test, and the middle for a category.
GAIN, RATIO, MIDDLE = range(3)

# What a scan keeps for each class: its rows left of the cut, the phis of both sides (NaN once a row has crossed since),
# and how a bound on the saving grows as its rows cross.
_LEFT, _PHIS, _SLOPE, _BEND = range(4)

_LEAST_STEP = 1e-5
ENOUGH_PER_SIDE = 25.0


@kernel
def _phi(weight: float) -> float:
    return weight * math.log2(weight) if weight >= EPSILON else 0.0


@kernel
def _total(counts: np.ndarray, weights: np.ndarray) -> float:
    """The weight of `counts` (classes,)."""
    total = 0.0
    for label in range(len(weights)):
        total += counts[label] * weights[label]
    return total


@kernel
def _bits(counts: np.ndarray, weights: np.ndarray) -> float:
    """The entropy of `counts` (classes,), times their weight."""
    bits = _phi(_total(counts, weights))
    for label in range(len(weights)):
        bits -= _phi(counts[label] * weights[label])
    return bits


@kernel
def _gain(saved_bits: float, known: float, total: float) -> float:
    return saved_bits / total if abs(saved_bits) * known / total >= EPSILON else 0.0


@kernel
def _ratio(gain: float, branch_phis: float, known: float, total: float) -> float:
    split_bits = _phi(total) - branch_phis - _phi(total - known)
    return gain * total / split_bits if abs(split_bits) >= EPSILON else 0.0


@kernel
def _least_side(size: float, classes: int, min_leaf: float) -> float:
    """Weka's rule, by which a large node asks for 25 rows a side even if `min_leaf` is more."""
    tenth = 0.1 * size / classes
    if tenth - min_leaf < EPSILON:
        return min_leaf
    return ENOUGH_PER_SIDE if tenth - ENOUGH_PER_SIDE > EPSILON else tenth


@kernel
def _weigh_class(by_class: np.ndarray, label: int, count: float, weight: float) -> None:
    left, right = by_class[label, _LEFT] * weight, (count - by_class[label, _LEFT]) * weight
    if min(left, right) < EPSILON:
        by_class[label, _PHIS], by_class[label, _SLOPE] = _phi(left) + _phi(right), np.inf
    else:
        log_left, log_right = math.log2(left), math.log2(right)
        by_class[label, _PHIS], by_class[label, _SLOPE] = left * log_left + right * log_right, log_left - log_right
        by_class[label, _BEND] = (1 / left + 1 / right) / math.log(2)


@kernel
def _best_cut(
    cells: np.ndarray,
    ordered: np.ndarray,
    presence: np.ndarray,
    y: np.ndarray,
    weights: np.ndarray,
    counts: np.ndarray,
    size: float,
    total: float,
    least: float,
) -> tuple[float, float, float, float]:
    """`ordered`, `counts` and `size` are of the rows with a value; `total` is the weight of the whole node.

    Logarithms are costly, so a cut is weighed only if a bound on its saving reaches the bar that it must pass. The
    bound follows the rows that cross, from the last cut that was weighed, by ln(1 + t) <= t.

    After the offer comes the number of cuts that could be barred, with the price of the rest still above any saving.
    """
    known, bits = _total(counts, weights), _bits(counts, weights)
    by_class = np.zeros((len(weights), 4))
    for label in range(len(weights)):
        by_class[label, _PHIS] = np.nan
    left_size = left_weight = best_gain = best_weight = middle = bar = sides = 0.0
    cuts, previous, bound = 0, np.inf, np.inf
    for row in ordered:
        fraction = presence[row]
        if fraction == 0:
            continue
        value = cells[row]
        if previous + _LEAST_STEP < value and least - left_size < EPSILON:
            if least - (size - left_size) >= EPSILON:
                break
            cuts += 1
            if not bound < bar:
                saved = bits - _phi(left_weight) - _phi(known - left_weight)
                for label in range(len(weights)):
                    if np.isnan(by_class[label, _PHIS]):
                        _weigh_class(by_class, label, counts[label], weights[label])
                    saved += by_class[label, _PHIS]
                gain = _gain(saved, known, total)
                if gain - best_gain > EPSILON:
                    best_gain, best_weight, middle = gain, left_weight, previous / 2 + value / 2
                    if middle == value:  # Neighbouring floats have nothing between them.
                        middle = previous
                # A saving under the price of having tried so many cuts is no offer at all.
                bar = max(best_gain * total, math.log2(cuts) - 2)
                bound, sides = saved, np.log2((known - left_weight) / left_weight)
        label = y[row]
        weight = fraction * weights[label]
        bound += weight * (sides + by_class[label, _SLOPE] + weight * by_class[label, _BEND])
        by_class[label, _SLOPE] += 2 * weight * by_class[label, _BEND]
        by_class[label, _LEFT] += fraction
        by_class[label, _PHIS] = np.nan
        left_size += fraction
        left_weight += weight
        previous = value
    gain = best_gain - math.log2(max(cuts, 1)) / total
    if gain < EPSILON:
        return np.nan, 0.0, np.nan, cuts - 1.01 * 2 ** (bar + EPSILON * total)
    return gain, _ratio(gain, _phi(best_weight) + _phi(known - best_weight), known, total), middle, -np.inf


@kernel
def offer_numbers(
    offers: np.ndarray,
    cases: Cases,
    columns: np.ndarray,
    order: np.ndarray,
    presence: np.ndarray,
    row_count: int,
    totals: np.ndarray,
    min_leaf: float,
    floor: float,
) -> np.ndarray:
    """For the `columns` of `order`. Returns the cuts that each has to spare, as `_best_cut` does.

    `presence` has the fraction of every row that is at the node. No side may get less than `floor`.
    """
    matrix, _, _, y, weights = cases
    counts, spare = np.zeros(len(weights)), np.zeros(len(columns))
    for line in range(len(columns)):
        column, total, size = columns[line], 0.0, 0.0
        for label in range(len(weights)):
            counts[label] = totals[label] / weights[label]
            total += totals[label]
        end, known_rows = order.shape[1], row_count
        while end > 0 and np.isnan(matrix[column, order[line, end - 1]]):
            end -= 1
            row = order[line, end]
            counts[y[row]] -= presence[row]
            known_rows -= presence[row] > 0
        for count in counts:
            size += count
        least = max(_least_side(size, len(weights), min_leaf), floor)
        offers[column, GAIN], spare[line] = np.nan, np.inf
        if 2 * least - known_rows <= EPSILON:
            cut = _best_cut(matrix[column], order[line, :end], presence, y, weights, counts, size, total, least)
            offers[column, GAIN], offers[column, RATIO], offers[column, MIDDLE], spare[line] = cut
    return spare


@kernel
def offer_categories(
    offers: np.ndarray, cases: Cases, part: Part, total: float, min_leaf: float, table: np.ndarray
) -> None:
    """`table` (values, classes + 1) is zeroed room for rows by class and in all. Only values met cost time."""
    (matrix, _, arities, y, weights), (rows, fractions) = cases, part
    classes = len(weights)
    met = np.empty(len(rows), np.int64)
    for column in range(len(arities)):
        if arities[column] == 0:
            continue
        values = 0
        for index in range(len(rows)):
            cell = matrix[column, rows[index]]
            if not np.isnan(cell):
                value = int(cell)
                met[values] = value
                values += table[value, classes] == 0
                table[value, y[rows[index]]] += fractions[index]
                table[value, classes] += fractions[index]
        counts = np.zeros(classes)
        large_branches, branch_bits, branch_phis = 0, 0.0, 0.0
        for value in met[:values]:
            large_branches += min_leaf - table[value, classes] < EPSILON
            branch_bits += _bits(table[value], weights)
            branch_phis += _phi(_total(table[value], weights))
            table[value, classes] = 0
            for label in range(classes):
                counts[label] += table[value, label]
                table[value, label] = 0
        known = _total(counts, weights)
        gain = _gain(_bits(counts, weights) - branch_bits, known, total)
        offers[column, GAIN] = gain if large_branches >= 2 else np.nan
        offers[column, RATIO], offers[column, MIDDLE] = _ratio(gain, branch_phis, known, total), np.nan
