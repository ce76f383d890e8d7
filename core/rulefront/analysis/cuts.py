"""Every way to part some rows by one condition, with the sums that each leaves on its left."""

from collections.abc import Callable, Iterator
from typing import NamedTuple, Protocol

import numpy as np

from rulefront.data.features import Column, Features
from rulefront.ensembles.inputs import values_test
from rulefront.rules.conditions import Condition, Missing, Threshold, without_needless_gaps
from rulefront.rules.rejoining import Rejoiner
from rulefront.rules.rounding import roundest


class Addends(Protocol):
    """What is added up over the rows that are to be parted."""

    def sums(self, levels: np.ndarray, among: np.ndarray | slice) -> np.ndarray:
        """Shape (levels, sums). `levels` has one for each of the rows `among`."""

    def order(self, levels: np.ndarray) -> np.ndarray:
        """A category's levels, such that the best cut is likely a prefix."""


class ColumnCuts(NamedTuple):
    """`lefts` is (cuts, sums). `condition_at` takes a cut's position, and whether its right side is wanted."""

    lefts: np.ndarray
    condition_at: Callable[[int, bool], Condition]


def cuts_by_column(features: Features, rows: np.ndarray, addends: Addends) -> Iterator[ColumnCuts]:
    """A column with special codes comes twice: with its thresholds, and with its choices of codes."""
    apart, rejoiner = features.codes_apart, Rejoiner(features)

    def as_shown(cuts: ColumnCuts) -> ColumnCuts:
        def condition_at(cut: int, right: bool) -> Condition:
            return rejoiner.condition(without_needless_gaps(cuts.condition_at(cut, right), apart.with_gaps))

        return ColumnCuts(cuts.lefts, condition_at)

    for column, cells in zip(apart.columns, apart.matrix[:, rows], strict=True):
        yield as_shown((_category_cuts if column.categorical else _number_cuts)(column, cells, addends))


def _number_cuts(column: Column, cells: np.ndarray, addends: Addends) -> ColumnCuts:
    known = ~np.isnan(cells)
    values, levels = np.unique(cells[known], return_inverse=True)
    below = addends.sums(levels, known).cumsum(axis=0)[:-1]
    gaps = addends.sums(np.zeros(len(cells) - len(levels), dtype=np.intp), ~known).sum(axis=0)

    def condition_at(cut: int, right: bool) -> Condition:
        if cut == 2 * len(below):
            return Missing(column.name, negated=right)
        low, high = values[cut % len(below) :][:2].tolist()
        left = Threshold(column.name, "<=", roundest(low, high), or_missing=bool(cut >= len(below)))
        return ~left if right else left

    return ColumnCuts(np.concatenate([below, below + gaps, gaps[None]]), condition_at)


def _category_cuts(column: Column, cells: np.ndarray, addends: Addends) -> ColumnCuts:
    names = [*(column.values or ()), None]
    codes, levels = np.unique(np.nan_to_num(cells, nan=len(names) - 1).astype(np.intp), return_inverse=True)
    order = addends.order(levels)
    sums = addends.sums(levels, slice(None))[order]
    ordered = [names[code] for code in codes[order]]

    def condition_at(cut: int, right: bool) -> Condition:
        left = [ordered[cut]] if cut < len(ordered) else ordered[: cut - len(ordered) + 1]
        rest = [name for name in ordered if name not in left]
        # Worded from the side that is kept, so that one of two values is named and not the other denied.
        return values_test(column.name, rest, left) if right else values_test(column.name, left, rest)

    return ColumnCuts(np.concatenate([sums, sums.cumsum(axis=0)]), condition_at)
