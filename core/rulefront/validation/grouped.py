"""Rows divided at random, with those that belong together always on the same side."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from rulefront.errors import InputError
from rulefront.validation.partition import Fold
from rulefront.validation.stratified import Stratified

_FEWEST_GROUPS = 3
# Among many groups, one with this share of the rows (all guests under the number 0, say) would swamp a check.
_GIANT_SHARE, _MANY_GROUPS = 0.2, 20


@dataclass(frozen=True, eq=False)
class Grouped:
    """`y` has the class position of every row of the table, and `groups` a number for its group."""

    y: np.ndarray
    groups: np.ndarray

    def parts(self, rows: np.ndarray, shares: Sequence[float], seed: int) -> list[np.ndarray]:
        whole, group = self._as_rows(rows)
        part_of_group = np.empty(len(whole.y), dtype=np.intp)
        for part, members in enumerate(whole.parts(np.arange(len(whole.y)), shares, seed)):
            part_of_group[members] = part
        part_of_group[self._needed(rows, group, part_of_group == 0)] = 0
        return [rows[part_of_group[group] == part] for part in range(len(shares))]

    def folds(self, rows: np.ndarray, count: int, seed: int) -> list[Fold]:
        whole, group = self._as_rows(rows)
        everyone, folds = np.arange(len(whole.y)), []
        for fold in whole.folds(everyone, min(count, len(everyone)), seed):
            kept = np.isin(everyone, fold.kept)
            kept[self._needed(rows, group, kept)] = True
            folds.append(Fold(rows[kept[group]], rows[~kept[group]]))
        return [fold for fold in folds if len(fold.held_out)]

    def _as_rows(self, rows: np.ndarray) -> tuple[Stratified, np.ndarray]:
        """The groups as rows of their own, each of its rarest class; and each row's place among them."""
        _, group, sizes = np.unique(self.groups[rows], return_inverse=True, return_counts=True)
        if len(sizes) < _FEWEST_GROUPS:
            raise InputError(f"The rows form too few groups ({len(sizes)}) to learn from some and check on others.")
        rarity = np.bincount(self.y[rows]).argsort(kind="stable").argsort()
        strata = np.full(len(sizes), len(rarity))
        np.minimum.at(strata, group, rarity[self.y[rows]])
        # Alone in its stratum, a group is always learned from.
        giants = np.flatnonzero((sizes > _GIANT_SHARE * len(rows)) & (len(sizes) > _MANY_GROUPS))
        strata[giants] = len(rarity) + np.arange(len(giants))
        return Stratified(strata), group

    def _needed(self, rows: np.ndarray, group: np.ndarray, kept: np.ndarray) -> list[int]:
        """A group for each class that the kept groups lack."""
        y = self.y[rows]
        return [group[(y == label).argmax()] for label in np.setdiff1d(y, y[kept[group]])]
