"""Rows divided by time, so that rules learn on the past and are checked on the future."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from rulefront.errors import InputError
from rulefront.validation.partition import Fold

# The earliest rows are only learned from, so that even the first fold has enough.
_SHARE_NEVER_HELD_OUT = 0.4


@dataclass(frozen=True, eq=False)
class Chronological:
    """`times` has a number for every row of the table. Rows of one time stay together, and one with NaN is left out.

    A group that spans several parts keeps its rows in only one of them.
    """

    y: np.ndarray
    times: np.ndarray
    groups: np.ndarray | None = None

    def parts(self, rows: np.ndarray, shares: Sequence[float], seed: int) -> list[np.ndarray]:
        rows = rows[~np.isnan(self.times[rows])]
        _, moment, sizes = np.unique(self.times[rows], return_inverse=True, return_counts=True)
        if len(sizes) < len(shares):
            raise InputError(
                f"The time column has too few different times ({len(sizes)}) to learn on the past and check on the "
                f"future: {len(shares)} are needed."
            )
        ends, last = sizes.cumsum() / len(rows), [-1]
        for later, share in zip(range(len(shares) - 1, 0, -1), np.cumsum(shares), strict=False):
            last.append(int(np.clip(abs(ends - share).argmin(), last[-1] + 1, len(sizes) - 1 - later)))
        part_of_row = np.searchsorted(last[1:], moment)
        if self.groups is not None:
            # The part of one of its rows, drawn at random, so that no period takes all the long-lived groups.
            order = np.random.default_rng(seed).permutation(len(rows))
            part_of_group = np.empty(self.groups.max() + 1, dtype=np.intp)
            part_of_group[self.groups[rows[order]]] = part_of_row[order]
            part_of_row[part_of_row != part_of_group[self.groups[rows]]] = -1
        return [rows[part_of_row == part] for part in range(len(shares))]

    def folds(self, rows: np.ndarray, count: int, seed: int) -> list[Fold]:
        """Each fold learns on everything before the period that it holds out."""
        count = min(count, len(np.unique(self.times[rows])) - 1)
        periods = self.parts(rows, [_SHARE_NEVER_HELD_OUT, *[(1 - _SHARE_NEVER_HELD_OUT) / count] * count], seed)
        folds = [Fold(np.sort(np.concatenate(periods[:number])), periods[number]) for number in range(1, count + 1)]
        classes = len(np.unique(self.y[rows]))
        return [fold for fold in folds if len(fold.held_out) and len(np.unique(self.y[fold.kept])) == classes]
