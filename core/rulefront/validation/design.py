"""Which rows teach, judge and test. Other code reads the partition, or the few facts here, and no setting."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from rulefront.errors import InputError
from rulefront.validation.partition import Fold, Partition, Split, Splitter

# With fewer cases than these, in all or in the rarest class, luck would choose among the sets on one validation part.
_ENOUGH_CASES, _ENOUGH_OF_A_CLASS = 5000, 500
# Past this many rows, learning every trial five times more takes too long.
_MOST_ROWS_CROSS_VALIDATED = 30_000


@dataclass(frozen=True)
class Design:
    """Trials are judged on validation rows or, given `folds`, by cross-validation on those and the training rows.

    The last `given_test_rows` of the table came as a file of their own, and are then the only test rows.
    """

    validation_share: float = 0.2
    test_share: float = 0.2
    folds: int = 0
    given_test_rows: int = 0
    seed: int = 0
    same_classes: bool = True

    @property
    def held_out_parts(self) -> tuple[str, ...]:
        """The parts from which the sets that are shown have not learned."""
        return ("test",) if self.folds else ("validation", "test")

    @property
    def judged_on(self) -> str:
        return "cross-validated" if self.folds else "validation rows"

    def split(self, splitter: Splitter) -> Split:
        own = np.arange(len(splitter.y) - self.given_test_rows)
        if self.given_test_rows:
            share = self.validation_share / (1 - self.test_share)
            parts = [*splitter.parts(own, (1 - share, share), self.seed), np.arange(len(own), len(splitter.y))]
        else:
            shares = (1 - self.validation_share - self.test_share, self.validation_share, self.test_share)
            parts = splitter.parts(own, shares, self.seed)
        if not all(map(len, parts)):
            needs = "" if self.given_test_rows else " and testing: at least one class needs three"
            raise InputError(f"There are too few rows ({len(own)}) to set some aside for validation{needs}.")
        train, validation, test = parts
        judged = self.partition(splitter, Split(*parts)).judged
        return Split(
            train,
            validation if self.folds else self._of_classes_in(test, splitter, [validation])[0],
            self._of_classes_in(judged, splitter, [test])[0],
        )

    def partition(self, splitter: Splitter, split: Split) -> Partition:
        tuning = Fold(split.train, split.validation)
        if not self.folds:
            return Partition(tuning, tuning, (), vars(split))
        rows = np.union1d(split.train, split.validation)
        drawn = splitter.folds(rows, self.folds, self.seed)
        held_out = self._of_classes_in(split.test, splitter, [fold.held_out for fold in drawn])
        folds = [Fold(fold.kept, checked) for fold, checked in zip(drawn, held_out, strict=True) if len(checked)]
        if not folds:
            raise InputError("No fold of these rows has every class to learn from. Switch cross-validation off.")
        return Partition(Fold(rows, rows[:0]), tuning, folds, {"train": rows, "validation": rows, "test": split.test})

    def _of_classes_in(self, others: np.ndarray, splitter: Splitter, parts: Sequence[np.ndarray]) -> list[np.ndarray]:
        """Validation and test scores cover the same classes, if that leaves two. A test file has no say in that."""
        y = splitter.y
        shared = np.intersect1d(y[others], y[np.concatenate([others[:0], *parts])])
        matched = self.same_classes and not self.given_test_rows and len(shared) >= 2
        return [rows[np.isin(y[rows], shared)] if matched else rows for rows in parts]


def suits_cross_validation(y: np.ndarray, groups: np.ndarray | None) -> bool:
    cases = len(y) if groups is None else len(np.unique(groups))
    few = cases < _ENOUGH_CASES or np.bincount(y).min() < _ENOUGH_OF_A_CLASS
    # Of fewer rows, some fold would hold out none.
    return bool(few and cases >= 15 and len(y) <= _MOST_ROWS_CROSS_VALIDATED)


def protocol_splits(splitter: Splitter, seed: int, folds: int) -> list[Split]:
    """One seed of the benchmark protocol: a fifth of the rows for testing, and folds over the rest."""
    development, test = splitter.parts(np.arange(len(splitter.y)), (0.8, 0.2), seed)
    drawn = splitter.folds(development, folds, seed)
    if len(drawn) < folds or not len(test):
        raise InputError(f"There are too few rows or groups for {folds} folds and a test part.")
    return [Split(fold.kept, fold.held_out, test) for fold in drawn]
