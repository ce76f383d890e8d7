"""Where in a numeric column the classes change abruptly: at a sharp threshold, or around a special code."""

import heapq
import math

import numpy as np
from scipy.special import xlogy

from rulefront.kernels import kernel

_MOST_CUTS, _MOST_CODES = 12, 4
# A value may be a code if it has this many times the rows of the usual value, and at least so many.
_TIMES_USUAL, _LEAST_CODE_ROWS = 3, 5


def sharp_steps(places: np.ndarray, y: np.ndarray) -> list[int]:
    """The distinct values that a cut should follow, given each row's place among them and its class.

    Ranges are cut in two, best first, for as long as a cut saves more bits than it takes to state (Fayyad and Irani
    1993). A code amid the range needs two cuts at once, and so is looked for apart.
    """
    values, classes = int(places.max()) + 1, int(y.max()) + 1
    counts = np.bincount(places * classes + y, minlength=values * classes).reshape(values, classes)
    steps = {step for code in _codes(counts) for step in (code - 1, code) if 0 <= step < values - 1}
    queue: list[tuple[float, int, int, int]] = []

    def offer(start: int, end: int) -> None:
        if end - start > 1:
            size, below, above = _purest_cut(counts[start:end])
            if (saved := _bits_saved(below, above, end - start - 1)) > 0:
                heapq.heappush(queue, (-saved, start, start + size, end))

    offer(0, values)
    for _ in range(_MOST_CUTS):
        if not queue:
            break
        _, start, middle, end = heapq.heappop(queue)
        steps.add(middle - 1)
        offer(start, middle)
        offer(middle, end)
    return sorted(steps)


def _codes(counts: np.ndarray) -> list[int]:
    """The values with many rows, whose classes differ from those of as many rows on either side."""
    sizes = counts @ np.ones(counts.shape[1], dtype=counts.dtype)
    if sizes.max() < _LEAST_CODE_ROWS:
        return []
    heaped = np.flatnonzero(sizes >= max(_TIMES_USUAL * np.median(sizes), _LEAST_CODE_ROWS))
    ends, codes = sizes.cumsum(), []
    for code in heaped[np.argsort(-sizes[heaped], kind="stable")[:_MOST_CODES]].tolist():
        first, last = ends.searchsorted([ends[code] - 2 * sizes[code], ends[code] + sizes[code]])
        sides = [side for side in (counts[first:code], counts[code + 1 : last + 1]) if len(side)]
        if all(_bits_saved(counts[code], side.sum(axis=0), len(heaped)) > 0 for side in sides):
            codes.append(code)
    return codes


def _bits_saved(below: np.ndarray, above: np.ndarray, choices: int) -> float:
    """By stating the classes of two parts apart, less the cost of the cut and of the parts' own rates."""
    counts = np.array([below + above, below, above])
    sizes, present = counts.sum(axis=1), (counts > 0).sum(axis=1)
    bits = (xlogy(sizes, sizes) - xlogy(counts, counts).sum(axis=1)) / math.log(2)
    rates = math.log2(3 ** int(present[0]) - 2) - (present * bits / sizes) @ (1, -1, -1)
    return float(bits @ (1, -1, -1) - math.log2(choices) - rates)


@kernel
def _purest_cut(counts: np.ndarray) -> tuple[int, np.ndarray, np.ndarray]:
    """Of `counts` (values, classes), how many lie below the cut of least Gini impurity, and each side's counts."""
    values, classes = counts.shape
    total, below, best_below = np.zeros(classes), np.zeros(classes), np.zeros(classes)
    rows = rows_below = record = 0.0
    for value in range(values):
        for label in range(classes):
            total[label] += counts[value, label]
            rows += counts[value, label]
    best = 1
    for value in range(values - 1):
        low = high = 0.0
        for label in range(classes):
            below[label] += counts[value, label]
            rows_below += counts[value, label]
            low += below[label] ** 2
            high += (total[label] - below[label]) ** 2
        purity = low / rows_below + high / (rows - rows_below)
        if purity > record:
            best, record = value + 1, purity
            for label in range(classes):
                best_below[label] = below[label]
    for label in range(classes):
        total[label] -= best_below[label]
    return best, best_below, total
