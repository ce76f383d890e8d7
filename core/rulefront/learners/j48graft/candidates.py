"""Regions that hold none of a leaf's rows, and whose neighbouring rows speak clearly for one class.

A row has two fractions: `inside` the leaf, and `near` it, which is to fail at most one test on its path.
Outside an `Around`, both are (all rows,). `bounds` is (columns, 2). Other arrays are as in `c45.offers`.
"""

import math
from typing import NamedTuple, TypeAlias

import numpy as np

from rulefront.kernels import kernel
from rulefront.learners.c45.sample import Cases

LOW, HIGH = 0, 1
# Support, column, side or category, threshold (NaN for a category) and class: the greater tuple ranks higher.
Candidate: TypeAlias = tuple[float, int, int, float, int]

# A one-sided binomial test at about 5%.
_SIGNIFICANT_Z = 1.64


class Around(NamedTuple):
    """The rows that fail at most one test on a path: how much of each fails none, and how much at most one."""

    rows: np.ndarray
    inside: np.ndarray
    near: np.ndarray


@kernel
def _convincing(majority: float, total: float, leaf_support: float) -> bool:
    z = (majority - 0.5 - total * leaf_support) / math.sqrt(total * leaf_support * (1 - leaf_support))
    return (majority + 1) / (total + 2) > leaf_support and z > _SIGNIFICANT_Z


@kernel
def could_graft(cases: Cases, around: Around, leaf_label: int, leaf_support: float) -> bool:
    """Whether all the near rows of some other class, taken alone, would be convincing."""
    (_, _, _, y, weights), (rows, _, near) = cases, around
    totals = np.zeros(len(weights))
    for index in range(len(rows)):
        totals[y[rows[index]]] += near[index] * weights[y[rows[index]]]
    for label in range(len(weights)):
        if label != leaf_label and _convincing(totals[label], totals[label], leaf_support):
            return True
    return False


@kernel
def _best_tail(
    cells: np.ndarray,
    ordered: np.ndarray,
    side: int,
    bound: float,
    open_ended: bool,
    inside: np.ndarray,
    near: np.ndarray,
    y: np.ndarray,
    weights: np.ndarray,
) -> tuple[float, float, float, int]:
    """Walk from one end up to the leaf's first row. Of the best set: majority weight, weight, threshold and class.

    A set that reaches the far end has no threshold, NaN, unless `open_ended`.
    """
    totals = np.zeros(len(weights))
    total, label, previous = 0.0, 0, np.nan
    record, best = 0.0, (0.0, 0.0, np.nan, 0)
    for step in range(len(ordered) + 1):
        row, value = -1, np.nan
        if step < len(ordered):
            row = ordered[step if side == LOW else len(ordered) - 1 - step]
            if near[row] == 0:
                continue
            value = cells[row]
        if total > 0 and value != previous and (totals[label] + 1) / (total + 2) > record:
            record = (totals[label] + 1) / (total + 2)
            threshold = previous if row < 0 and open_ended else previous / 2 + value / 2
            best = (totals[label], total, threshold, label)
        if row < 0 or inside[row] > 0:
            break
        if value > bound if side == LOW else value <= bound:
            own = y[row]
            totals[own] += near[row] * weights[own]
            total += near[row] * weights[own]
            if totals[own] > totals[label] or (totals[own] == totals[label] and own < label):
                label = own
            previous = value
    return best


@kernel
def on_numbers(
    cases: Cases,
    order: np.ndarray,
    bounds: np.ndarray,
    inside: np.ndarray,
    near: np.ndarray,
    leaf_label: int,
    leaf_support: float,
) -> list[Candidate]:
    """`inside` and `near` are by row of the sample, and `bounds[column, side]` are those of the leaf's path."""
    matrix, numeric, _, y, weights = cases
    found = []
    for line in range(len(numeric)):
        column = numeric[line]
        cells, end = matrix[column], order.shape[1]
        gap_near = gap_inside = False
        while end > 0 and np.isnan(cells[order[line, end - 1]]):
            end -= 1
            row = order[line, end]
            gap_near |= near[row] > 0
            gap_inside |= inside[row] > 0 and y[row] == leaf_label
        start = 0
        while start < end and near[order[line, start]] == 0:
            start += 1
        if gap_inside or start == end:
            continue
        ordered = order[line, start:end]
        for side in range(2 if cells[ordered[0]] < bounds[column, HIGH] else 1):
            open_ended = side == HIGH or not gap_near
            tail = _best_tail(cells, ordered, side, bounds[column, side], open_ended, inside, near, y, weights)
            majority, total, threshold, label = tail
            if not np.isnan(threshold) and _convincing(majority, total, leaf_support):
                found.append(((majority + 1) / (total + 2), column, side, threshold, label))
    return found


@kernel
def on_values(
    cases: Cases, untested: np.ndarray, around: Around, leaf_support: float, table: np.ndarray
) -> list[Candidate]:
    """`table` (values, classes + 2) is zeroed room for weights by class, rows near the leaf, and rows inside."""
    (matrix, _, _, y, weights), (rows, inside, near) = cases, around
    found = []
    classes = len(weights)
    met = np.empty(len(rows), np.int64)
    for column in untested:
        values, gap_inside = 0, False
        for index in range(len(rows)):
            cell, label = matrix[column, rows[index]], y[rows[index]]
            if np.isnan(cell):
                gap_inside |= inside[index] > 0
                continue
            value = int(cell)
            met[values] = value
            values += table[value, classes] == 0
            table[value, label] += near[index] * weights[label]
            table[value, classes] += 1
            table[value, classes + 1] += inside[index]
        for value in met[:values]:
            best, total = 0, 0.0
            for label in range(classes):
                total += table[value, label]
                if table[value, label] > table[value, best]:
                    best = label
            majority = table[value, best]
            if not gap_inside and table[value, classes + 1] == 0 and _convincing(majority, total, leaf_support):
                found.append(((majority + 1) / (total + 2), column, value, np.nan, best))
            for place in range(classes + 2):
                table[value, place] = 0
    return found
