"""What a card may ask. Its points are all positive, so it needs the opposite of each question as well."""

from collections.abc import Iterator

import numpy as np

from rulefront.data.features import Column
from rulefront.learners.training import Training
from rulefront.learners.yes_no import YesNo
from rulefront.rules.conditions import Condition, Missing, OneOf, Threshold, without_needless_gaps

# Sets of more values than this are left to the pooling of rare values, and would not fit on a line.
_MOST_VALUES_IN_SETS = 12
_IMAGINED_ROWS = 20


def questions_for(training: Training) -> YesNo:
    return training.shared("scorecard questions", lambda: Questions(training, gap_tests=True))


class Questions(YesNo):
    """Also `!=`, `OR MISSING` on columns with gaps, and a small category's values in sets by their class shares."""

    def _offers(
        self, column: Column, cells: np.ndarray, training: Training, gap_tests: bool
    ) -> Iterator[tuple[Condition, np.ndarray]]:
        usual = dict(super()._offers(column, cells, training, gap_tests))
        yield from usual.items()
        if training.as_published:
            return
        gaps = training.features.with_gaps
        further = [~each for each in usual if not isinstance(each, Missing)] + _value_sets(column, cells, training)
        for condition in dict.fromkeys(without_needless_gaps(each, gaps) for each in further):
            # Of two values, the opposite of one is the other.
            plain = isinstance(condition, Threshold) or len(column.values or ()) > 2 or column.name in gaps
            if plain and condition not in usual:
                yield condition, condition.holds(training.features)[self._layout.row_at]


def _value_sets(column: Column, cells: np.ndarray, training: Training) -> list[Condition]:
    """For each class, the values in order of its share, cut in two at each place. The shorter list is the one named."""
    values, known = column.values or (), ~np.isnan(cells)
    if not 4 <= len(values) <= _MOST_VALUES_IN_SETS:
        return []
    codes, sets = cells[known].astype(np.intp), list[Condition]()
    for label, size in enumerate(training.class_sizes):
        inside, rows = (np.bincount(codes, own, len(values)) for own in (training.y[known] == label, None))
        shares = (inside + _IMAGINED_ROWS * size / len(training)) / (rows + _IMAGINED_ROWS)
        ranked = [values[code] for code in shares.argsort(kind="stable")]
        for place in range(2, len(values) - 1):
            test = OneOf(column.name, frozenset(ranked[:place] if 2 * place <= len(values) else ranked[place:]))
            sets += [test, ~test]
    return sets
