"""Which rows teach, judge and test. Other code reads the partition, or the few facts here, and no setting."""

from dataclasses import dataclass

import numpy as np

from rulefront.errors import InputError
from rulefront.validation.partition import Fold, Partition, Split, Splitter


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

    @property
    def held_out_parts(self) -> tuple[str, ...]:
        """The parts from which the sets that are shown have not learned."""
        return ("test",) if self.folds else ("validation", "test")

    @property
    def judged_on(self) -> str:
        return "cross-validated" if self.folds else "validation rows"

    def split(self, splitter: Splitter, rows: int) -> Split:
        own = np.arange(rows - self.given_test_rows)
        if self.given_test_rows:
            share = self.validation_share / (1 - self.test_share)
            parts = [*splitter.parts(own, (1 - share, share), self.seed), np.arange(len(own), rows)]
        else:
            shares = (1 - self.validation_share - self.test_share, self.validation_share, self.test_share)
            parts = splitter.parts(own, shares, self.seed)
        if not all(map(len, parts)):
            needs = "" if self.given_test_rows else " and testing: at least one class needs three"
            raise InputError(f"There are too few rows ({len(own)}) to set some aside for validation{needs}.")
        return Split(*parts)

    def partition(self, splitter: Splitter, split: Split) -> Partition:
        tuning = Fold(split.train, split.validation)
        if not self.folds:
            return Partition(tuning, tuning, (), vars(split))
        rows = np.union1d(split.train, split.validation)
        measured = {"train": rows, "validation": rows, "test": split.test}
        return Partition(Fold(rows, rows[:0]), tuning, splitter.folds(rows, self.folds, self.seed), measured)


def protocol_splits(splitter: Splitter, rows: int, seed: int, folds: int) -> list[Split]:
    """One seed of the benchmark protocol: a fifth of the rows for testing, and folds over the rest."""
    development, test = splitter.parts(np.arange(rows), (0.8, 0.2), seed)
    return [Split(fold.kept, fold.held_out, test) for fold in splitter.folds(development, folds, seed)]
