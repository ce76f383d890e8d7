"""Tests in other columns that part the rows nearly as a given test does: the surrogate splits of CART."""

from collections.abc import Callable, Sequence

import numpy as np

from rulefront.data.features import Column, Features
from rulefront.ensembles.inputs import values_test
from rulefront.rules.conditions import Condition, Threshold

_MOST_ROWS = 2000
_FOR_EACH_TEST = 3
# Of the rows on a test's smaller side, the share that a stand-in may send the other way.
_MOST_UNLIKE = 0.4
# A column with fewer rows for each of its categories can mimic any test.
_ROWS_PER_VALUE = 8

_Mimics = tuple[np.ndarray, Callable[[int], Condition]]


def stand_ins(tests: Sequence[Condition], features: Features) -> list[Condition]:
    """A search's own candidates lack them, since it counts tests that part the rows alike as one."""
    if not tests:
        return []
    rows = Features(features.columns, features.matrix[:, :: 1 + len(features) // _MOST_ROWS])
    signs = np.array([np.where(test.holds(rows), 1, -1) for test in tests])
    mimics = [
        (_by_categories if column.categorical else _by_numbers)(column, cells, signs)
        for column, cells in zip(rows.columns, rows.matrix, strict=True)
    ]
    unlike = (len(rows) - np.array([agreement for agreement, _ in mimics])) / 2
    found = []
    for place, test in enumerate(tests):
        most = _MOST_UNLIKE * (len(rows) - abs(signs[place].sum())) / 2
        nearest = [at for at in unlike[:, place].argsort(kind="stable") if rows.columns[at].name != test.column]
        found += [mimics[at][1](place) for at in nearest[:_FOR_EACH_TEST] if unlike[at, place] < most]
    return found


def _by_numbers(column: Column, cells: np.ndarray, signs: np.ndarray) -> _Mimics:
    """By test, the rows that the best cut parts alike less the others; and a function that words that cut."""
    gaps = np.isnan(cells)
    order = np.argsort(cells)[: np.count_nonzero(~gaps)]
    values, sums, of_gaps = cells[order], signs[:, order].cumsum(axis=1), signs[:, gaps].sum(axis=1)
    cuts = np.flatnonzero(np.diff(values))
    leads = 2 * sums[:, cuts] - sums[:, -1:] if len(cuts) else np.zeros((len(signs), 1))

    def condition(test: int) -> Condition:
        best = np.abs(leads[test]).argmax()
        value = float(values[cuts[best]] / 2 + values[cuts[best] + 1] / 2)
        return Threshold(column.name, "<=", value, or_missing=bool(leads[test, best] * of_gaps[test] > 0))

    return (np.abs(leads).max(axis=1) + np.abs(of_gaps)) * bool(len(cuts)), condition


def _by_categories(column: Column, cells: np.ndarray, signs: np.ndarray) -> _Mimics:
    names = [*(column.values or ()), None]
    codes, levels = np.unique(np.nan_to_num(cells, nan=len(names) - 1).astype(np.intp), return_inverse=True)
    leads = np.array([np.bincount(levels, each) for each in signs])

    def condition(test: int) -> Condition:
        inside, outside = ([names[code] for code in codes[side]] for side in (leads[test] > 0, leads[test] <= 0))
        return values_test(column.name, inside, outside)

    return np.abs(leads).sum(axis=1) * (_ROWS_PER_VALUE * len(codes) <= len(cells)), condition
