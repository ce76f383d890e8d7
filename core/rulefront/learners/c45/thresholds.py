"""Where a threshold goes among a column's values, and how Weka's tolerant comparison is shown exactly."""

import math

import numpy as np

from rulefront.learners.c45.tree import EPSILON

# Of a run of values that are each within the tolerance of the next, only so many compete for a threshold.
_LONGEST_RUN = 64


class ValueOrder:
    """The distinct values of one numeric column, given its cells and the rows in their order."""

    def __init__(self, cells: np.ndarray, order: np.ndarray) -> None:
        ordered = cells[order[: np.count_nonzero(~np.isnan(cells))]]
        starts = np.flatnonzero(np.append(True, ordered[1:] != ordered[:-1]))
        self._values = ordered[starts]
        self._first_rows = np.minimum.reduceat(order[: len(ordered)], starts)
        self._dense = bool((self._values[1:] < self._values[:-1] + EPSILON).any())

    def threshold_below(self, middle: float) -> float:
        """The largest value not above `middle`. Of nearly equal values, the one in the earlier row wins."""
        values = self._values
        start = top = self._count_up_to(middle) - 1
        while start > max(top - _LONGEST_RUN, 0) and values[start] - values[start - 1] <= EPSILON:
            start -= 1
        threshold = -math.inf
        for place in sorted(range(start, top + 1), key=self._first_rows.__getitem__):
            if values[place] - threshold > EPSILON:
                threshold = float(values[place])
        return threshold

    def exact(self, threshold: float) -> float:
        """A bound for a plain `<=` that divides the rows as the tolerant comparison with `threshold` does."""
        count = self._count_up_to(threshold)
        last = float(self._values[count - 1]) if count else -math.inf
        following = float(self._values[count]) if count < len(self._values) else math.inf
        if self._dense:
            # Only in such a column are new values likely to fall within the tolerance.
            threshold += EPSILON
        elif threshold != last:
            threshold = round(threshold, 9)
        return min(max(threshold, last), math.nextafter(following, -math.inf))

    def _count_up_to(self, bound: float) -> int:
        count = int(self._values.searchsorted(bound + EPSILON, "right"))
        while count and self._values[count - 1] - bound >= EPSILON:
            count -= 1
        return count
