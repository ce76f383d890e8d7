"""Searches among the ensemble's leading columns, which change less from sample to sample than a best tree's do."""

import math
from collections import Counter
from collections.abc import Sequence
from functools import cache

from rulefront.ensembles.forest import Forest
from rulefront.learners.frontier.search import TreeSearch
from rulefront.rules.conditions import Condition

_COUNTS = (1, 2, 3, 4, 6)
# The right to use any column costs as much as so many, however wide the table is.
_ANY_COLUMNS = 8
_NODES_PER_CLASS = 20


class LeadingColumns:
    """The `whole` search, and shorter ones that may test only the first few columns."""

    def __init__(self, whole: TreeSearch, forest: Forest) -> None:
        self._whole, self._columns = whole, columns_by_gain(whole.tests, forest)
        self._among_first = cache(self._search)

    def best(self, column_penalty: float, wanted: tuple[float, float, int | None]) -> TreeSearch:
        """The search whose tree for the `wanted` penalties and size costs least, once its columns are paid for."""
        best, least = self._whole, self._whole.cost(*wanted)
        lowest = least + column_penalty * math.log2(min(len(self._columns), _ANY_COLUMNS) or 1)
        for count in (count for count in _COUNTS if count < len(self._columns)):
            price = column_penalty * math.log2(count)
            if self._whole.timed_out or least + price >= lowest:
                break
            search = self._among_first(count)
            # One answer for all is no choice while the whole search has rules.
            if len(search.tree(*wanted)) > 1 and search.cost(*wanted) + price < lowest:
                best, lowest = search, search.cost(*wanted) + price
        return best

    def _search(self, count: int) -> TreeSearch:
        whole, allowed = self._whole, self._columns[:count]
        kept = [place for place, test in enumerate(whole.tests) if test.column in allowed]
        return whole.narrowed(kept, _NODES_PER_CLASS * whole.table.classes)


def columns_by_gain(tests: Sequence[Condition], forest: Forest) -> list[str]:
    """The columns of these tests, by the total gain of the ensemble's splits on them."""
    gains: Counter[str] = Counter()
    for test, gain in zip(forest.tests, forest.gains_by_test.tolist(), strict=True):
        gains[test.column] += gain
    return sorted(dict.fromkeys(test.column for test in tests), key=lambda column: -gains[column])
