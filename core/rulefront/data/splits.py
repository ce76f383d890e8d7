"""Stratified division of rows into training, validation and test parts."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from rulefront.errors import InputError

PARTS = ("train", "validation", "test")


@dataclass(frozen=True, eq=False)
class Split:
    """Row numbers of each part, ascending."""

    train: np.ndarray
    validation: np.ndarray
    test: np.ndarray


def stratified_parts(y: np.ndarray, shares: Sequence[float], seed: int) -> list[np.ndarray]:
    """Divide each class's rows by the shares.

    A rare class fills the parts in order, a row each, so even a class of one row reaches the first part.
    """
    random = np.random.default_rng(seed)
    part_of_row = np.empty(len(y), dtype=np.intp)
    for label in np.unique(y):
        rows = random.permutation(np.flatnonzero(y == label))
        sizes = (np.arange(len(shares)) < len(rows)).astype(int)
        owed = np.asarray(shares) * len(rows)
        sizes = np.maximum(sizes, np.floor(owed).astype(int))
        while sizes.sum() > len(rows):
            sizes[np.argmax(sizes)] -= 1
        while sizes.sum() < len(rows):
            sizes[np.argmax(owed - sizes)] += 1
        part_of_row[rows] = np.repeat(np.arange(len(shares)), sizes)
    return [np.flatnonzero(part_of_row == part) for part in range(len(shares))]


def stratified_sample(y: np.ndarray, most: int, seed: int, least: int = 1) -> np.ndarray:
    """All rows, or about `most` of them, ascending. Classes keep their proportions, or else `least` rows."""
    if len(y) <= most:
        return np.arange(len(y))
    random, sizes = np.random.default_rng(seed), np.bincount(y)
    kept = np.maximum(np.rint(sizes * most / len(y)).astype(int), np.minimum(sizes, max(least, 1)))
    drawn = [random.choice(np.flatnonzero(y == label), size, replace=False) for label, size in enumerate(kept)]
    return np.sort(np.concatenate(drawn))


def stratified_split(y: np.ndarray, seed: int, validation: float = 0.2, test: float = 0.2) -> Split:
    parts = stratified_parts(y, (1 - validation - test, validation, test), seed)
    if any(len(part) == 0 for part in parts):
        raise InputError(
            f"There are too few rows ({len(y)}) to set some aside for validation and testing: "
            "at least one class needs three."
        )
    return Split(*parts)


def stratified_folds(y: np.ndarray, folds: int, seed: int) -> list[tuple[np.ndarray, np.ndarray]]:
    """(training rows, held-out rows) for each fold. A class's only row is never held out."""
    order = np.random.default_rng(seed).permutation(len(y))
    order = order[np.argsort(y[order], kind="stable")]
    order = order[np.bincount(y)[y[order]] > 1]
    if len(order) < folds:
        raise InputError(f"There are too few rows for {folds} folds.")
    fold_of_row = np.full(len(y), -1)
    fold_of_row[order] = np.arange(len(order)) % folds
    return [(np.flatnonzero(fold_of_row != fold), np.flatnonzero(fold_of_row == fold)) for fold in range(folds)]


def protocol_splits(y: np.ndarray, seed: int, folds: int) -> list[Split]:
    """One seed of the benchmark protocol: a fifth of the rows for testing, and folds over the rest."""
    development, test = stratified_parts(y, (0.8, 0.2), seed)
    parts = stratified_folds(y[development], folds, seed)
    return [Split(development[train], development[held_out], test) for train, held_out in parts]
