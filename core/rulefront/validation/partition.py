"""Row numbers by what they are for, and the contract of whatever divides them. Each part is ascending."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np

PARTS = ("train", "validation", "test")


@dataclass(frozen=True, eq=False)
class Fold:
    """Rows to learn from, and rows to check on."""

    kept: np.ndarray
    held_out: np.ndarray


@dataclass(frozen=True, eq=False)
class Split:
    """The rows of three parts; a few may be in none. A run stores this, so that no later change can move a row."""

    train: np.ndarray
    validation: np.ndarray
    test: np.ndarray


@dataclass(frozen=True, eq=False)
class Partition:
    """The sets that are shown learn on `final`, and the base models are tuned on `tuning`.

    If there are `folds`, trials are scored by learning them again on each. `measured` has, by part, the rows on
    which a shown set's figures are taken.
    """

    final: Fold
    tuning: Fold
    folds: Sequence[Fold]
    measured: dict[str, np.ndarray]

    @property
    def judged(self) -> np.ndarray:
        """The rows that judge the trials, fold after fold."""
        return np.concatenate([fold.held_out for fold in self.folds or [self.tuning]])


class Splitter(Protocol):
    """One way to divide some rows of a table. The same seed gives the same division."""

    @property
    def y(self) -> np.ndarray:
        """The class position of every row of the table."""

    def parts(self, rows: np.ndarray, shares: Sequence[float], seed: int) -> list[np.ndarray]:
        """Each row in at most one part. The first part has every class, unless time forbids it."""

    def folds(self, rows: np.ndarray, count: int, seed: int) -> list[Fold]:
        """Up to `count` folds. No row is held out twice, and every fold keeps every class."""
