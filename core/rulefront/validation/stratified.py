"""Rows divided at random, each class in the same proportions."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from rulefront.errors import InputError
from rulefront.validation.partition import Fold


@dataclass(frozen=True, eq=False)
class Stratified:
    """`y` has the class position of every row of the table."""

    y: np.ndarray

    def parts(self, rows: np.ndarray, shares: Sequence[float], seed: int) -> list[np.ndarray]:
        """A rare class fills the parts in order, a row each, so even a class of one row reaches the first part."""
        y, random = self.y[rows], np.random.default_rng(seed)
        part_of_row = np.empty(len(y), dtype=np.intp)
        for label in np.unique(y):
            members = random.permutation(np.flatnonzero(y == label))
            sizes = (np.arange(len(shares)) < len(members)).astype(int)
            owed = np.asarray(shares) * len(members)
            sizes = np.maximum(sizes, np.floor(owed).astype(int))
            while sizes.sum() > len(members):
                sizes[np.argmax(sizes)] -= 1
            while sizes.sum() < len(members):
                sizes[np.argmax(owed - sizes)] += 1
            part_of_row[members] = np.repeat(np.arange(len(shares)), sizes)
        return [rows[part_of_row == part] for part in range(len(shares))]

    def folds(self, rows: np.ndarray, count: int, seed: int) -> list[Fold]:
        """A class's only row is never held out."""
        y, order = self.y[rows], np.random.default_rng(seed).permutation(len(rows))
        order = order[np.argsort(y[order], kind="stable")]
        order = order[np.bincount(y)[y[order]] > 1]
        if len(order) < count:
            raise InputError(f"There are too few rows for {count} folds.")
        fold_of_row = np.full(len(y), -1)
        fold_of_row[order] = np.arange(len(order)) % count
        return [Fold(rows[fold_of_row != fold], rows[fold_of_row == fold]) for fold in range(count)]


def stratified_sample(y: np.ndarray, most: int, seed: int, least: int = 1) -> np.ndarray:
    """All rows, or about `most` of them, ascending. Classes keep their proportions, or else `least` rows."""
    if len(y) <= most:
        return np.arange(len(y))
    random, sizes = np.random.default_rng(seed), np.bincount(y)
    kept = np.maximum(np.rint(sizes * most / len(y)).astype(int), np.minimum(sizes, max(least, 1)))
    drawn = [random.choice(np.flatnonzero(y == label), size, replace=False) for label, size in enumerate(kept)]
    return np.sort(np.concatenate(drawn))
