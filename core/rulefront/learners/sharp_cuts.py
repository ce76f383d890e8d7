"""Where in a numeric column the classes change abruptly: at a sharp threshold, or around a special code.

In kernels, `below` is (values + 1, classes): the rows of each class below each distinct value, and last those of all.
A range of values runs from `start` up to `end`, and a cut at `middle` lies just below that value.
"""

import math

import numpy as np

from rulefront.kernels import kernel

_MOST_CUTS, _MOST_CODES = 12, 4
# A value may be a code if it has this many times the rows of the usual value, and at least so many.
_TIMES_USUAL, _LEAST_CODE_ROWS = 3, 5


def sharp_steps(values: np.ndarray, cells: np.ndarray, y: np.ndarray) -> list[int]:
    """Which of a column's distinct `values`, in rising order, a cut should follow. `cells` and `y` are by row.

    Ranges are cut in two, best first, for as long as a cut saves more bits than it takes to state (Fayyad and Irani
    1993). A code amid the range needs two cuts at once, and so is looked for apart.
    """
    below, rows = np.zeros((len(values) + 1, y.max() + 1)), np.zeros(len(values) + 1, dtype=np.intp)
    for label in range(below.shape[1]):
        # Sorting values is several times quicker than ranking rows. Gaps sort last, and so are not counted.
        below[1:, label] = counts = np.sort(cells[y == label]).searchsorted(values, "right")
        rows[1:] += counts
    sizes = np.diff(rows)
    cuts = {*_cuts(below).tolist(), *(cut for code in _codes(below, sizes) for cut in (code, code + 1))}
    return sorted(cut - 1 for cut in cuts if 0 < cut < len(sizes))


def _codes(below: np.ndarray, sizes: np.ndarray) -> list[int]:
    """The values with many rows, whose classes differ from those of as many rows on either side."""
    usual = np.sort(sizes)[len(sizes) // 2]
    heaped = np.flatnonzero(sizes >= max(_TIMES_USUAL * usual, _LEAST_CODE_ROWS))
    ends, codes = sizes.cumsum(), []
    for code in heaped[np.argsort(-sizes[heaped], kind="stable")[:_MOST_CODES]].tolist():
        first, last = ends.searchsorted((ends[code] - 2 * sizes[code], ends[code] + sizes[code])).tolist()
        sides = (first, code, code + 1), (code, code + 1, min(last + 1, len(sizes)))
        if all(_saved(below, *side, len(heaped)) > 0 for side in sides if side[0] < side[1] < side[2]):
            codes.append(code)
    return codes


@kernel
def _cuts(below: np.ndarray) -> np.ndarray:
    """The start of each range that is left at the end."""
    starts, ends = np.zeros(_MOST_CUTS + 1, np.int64), np.zeros(_MOST_CUTS + 1, np.int64)
    middles, savings = np.zeros(_MOST_CUTS + 1, np.int64), np.zeros(_MOST_CUTS + 1)
    ends[0] = len(below) - 1
    middles[0], savings[0] = _offer(below, starts[0], ends[0])
    for new in range(1, _MOST_CUTS + 1):
        best = 0
        for other in range(new):
            best = other if savings[other] > savings[best] else best
        if savings[best] <= 0:
            return starts[:new]
        starts[new], ends[new], ends[best] = middles[best], ends[best], middles[best]
        middles[best], savings[best] = _offer(below, starts[best], ends[best])
        middles[new], savings[new] = _offer(below, starts[new], ends[new])
    return starts[:]


@kernel
def _offer(below: np.ndarray, start: int, end: int) -> tuple[int, float]:
    """A range's cut of least Gini impurity, which needs no logarithms, and the bits that it saves."""
    best, record = start, 0.0
    for middle in range(start + 1, end):
        low_rows = high_rows = low_squares = high_squares = 0.0
        for label in range(below.shape[1]):
            low, high = below[middle, label] - below[start, label], below[end, label] - below[middle, label]
            low_rows, low_squares = low_rows + low, low_squares + low * low
            high_rows, high_squares = high_rows + high, high_squares + high * high
        purity = low_squares / low_rows + high_squares / high_rows
        if purity > record:
            best, record = middle, purity
    return best, _saved(below, start, best, end, end - start - 1) if best > start else 0.0


@kernel
def _saved(below: np.ndarray, start: int, middle: int, end: int, choices: int) -> float:
    """The bits saved by stating the classes of two parts apart, less the cost of the cut and of the parts' rates."""
    whole, classes = _bits(below, start, end)
    parts = _bits(below, start, middle)[0] + _bits(below, middle, end)[0]
    return whole - parts - math.log2(choices * (3.0**classes - 2))


@kernel
def _bits(below: np.ndarray, start: int, end: int) -> tuple[float, int]:
    """The bits that state the classes of a range's rows and their rates, and how many classes occur there."""
    rows, bits, classes = 0.0, 0.0, 0
    for label in range(below.shape[1]):
        count = below[end, label] - below[start, label]
        if count:
            rows, bits, classes = rows + count, bits - count * math.log2(count), classes + 1
    return (bits + rows * math.log2(rows)) * (1 + classes / rows), classes
