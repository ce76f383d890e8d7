"""A table divided and prepared once, for all methods and trials of a search."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from rulefront.data.features import Features
from rulefront.data.labels import Label, encode_labels
from rulefront.data.splits import Split, stratified_folds, stratified_parts, stratified_sample, stratified_split
from rulefront.data.table import Table
from rulefront.errors import InputError
from rulefront.learners.training import ClassWeight, Training, weights_by_class
from rulefront.metrics.evaluation import LabelledRows
from rulefront.search.settings import CAREFUL_FOLDS, Settings

_SHARE_KEPT_FOR_RARE_CLASSES = 0.2


@dataclass(frozen=True, eq=False)
class Dataset:
    """All rows of a table; `y` holds positions in `classes`."""

    features: Features
    y: np.ndarray
    classes: tuple[Label, ...]

    @staticmethod
    def of(X: Any, y: Any) -> "Dataset":
        classes, positions = encode_labels(y)
        return Dataset(Features.of(X), positions, classes)

    def rows(self, numbers: np.ndarray) -> LabelledRows:
        return LabelledRows(self.features.take(numbers), self.y[numbers], self.classes)

    def split(self, settings: Settings) -> Split:
        if not settings.test_rows:
            return stratified_split(self.y, settings.seed, settings.validation_share, settings.test_share)
        own = len(self.y) - settings.test_rows
        share = settings.validation_share / (1 - settings.test_share)
        train, validation = stratified_parts(self.y[:own], (1 - share, share), settings.seed)
        if not len(validation):
            raise InputError(f"There are too few rows ({own}) to set some aside for validation.")
        return Split(train, validation, np.arange(own, len(self.y)))


class Problem:
    """`tuning` serves the base models; `learning` gives the rule sets, and `parts` measure them.

    `learning` is `training` itself or, of a large table, a sample. In a careful search `training` has the
    validation rows too, and `folds` score the trials.
    """

    def __init__(self, dataset: Dataset, split: Split, settings: Settings) -> None:
        self.dataset = dataset
        self.split = split
        self.settings = settings
        self.class_weight: ClassWeight = settings.class_weight
        if settings.costs is not None:
            self.class_weight = dict(zip(dataset.classes, settings.costs.by_class(dataset.classes), strict=True))

    @staticmethod
    def of(table: Table, settings: Settings, split: Split | None = None) -> "Problem":
        dataset = Dataset.of(table.X, table.y)
        return Problem(dataset, split or dataset.split(settings), settings)

    @cached_property
    def row_numbers(self) -> dict[str, np.ndarray]:
        """By part, the table's rows on which a solution's figures are measured."""
        if not self.settings.careful:
            return {"train": self.split.train, "validation": self.split.validation, "test": self.split.test}
        development = np.union1d(self.split.train, self.split.validation)
        return {"train": development, "validation": development, "test": self.split.test}

    @cached_property
    def tuning(self) -> Training:
        return self.learning_on(self.split.train, self.dataset.rows(self._sample(self.split.validation)))

    @cached_property
    def learning(self) -> Training:
        return self.learning_on(self.row_numbers["train"]) if self.settings.careful else self.tuning

    @cached_property
    def training(self) -> Training:
        rows = self.row_numbers["train"]
        if not self._is_large(rows):
            return self.learning
        return self._training_of(self.dataset.features.take(rows), self.dataset.y[rows], self.class_weight)

    @cached_property
    def parts(self) -> dict[str, LabelledRows]:
        validation = self.training if self.settings.careful else self.dataset.rows(self.split.validation)
        return {"train": self.training, "validation": validation, "test": self.dataset.rows(self.split.test)}

    @cached_property
    def folds(self) -> list[tuple[Training, LabelledRows]]:
        rows = self.row_numbers["train"]
        folds = stratified_folds(self.dataset.y[rows], CAREFUL_FOLDS, self.settings.seed)
        return [(self.learning_on(rows[kept]), self.dataset.rows(rows[held_out])) for kept, held_out in folds]

    def learning_on(
        self,
        rows: np.ndarray,
        validation: LabelledRows | None = None,
        altered: Callable[[Features], Features] = lambda features: features,
    ) -> Training:
        """These rows, or a sample of them in which each class weighs what it does in the whole."""
        sample, class_weight = self._sample(rows), self.class_weight
        y, classes = self.dataset.y, self.dataset.classes
        if len(sample) < len(rows):
            sizes, kept = (np.bincount(y[some], minlength=len(classes)) for some in (rows, sample))
            class_weight = dict(
                zip(classes, weights_by_class(class_weight, classes, sizes) * sizes / kept, strict=True)
            )
        return self._training_of(altered(self.dataset.features.take(sample)), y[sample], class_weight, validation)

    def _is_large(self, rows: np.ndarray) -> bool:
        return 0 < self.settings.sample_rows < len(rows)

    def _sample(self, rows: np.ndarray) -> np.ndarray:
        if not self._is_large(rows):
            return rows
        most = self.settings.sample_rows
        least = int(most * _SHARE_KEPT_FOR_RARE_CLASSES) // len(self.dataset.classes)
        return rows[stratified_sample(self.dataset.y[rows], most, self.settings.seed, least)]

    def _training_of(
        self, features: Features, y: np.ndarray, class_weight: ClassWeight, validation: LabelledRows | None = None
    ) -> Training:
        return Training(
            features,
            y,
            self.dataset.classes,
            class_weight=class_weight,
            seed=self.settings.seed,
            categories="one_hot" if self.settings.paper else "whole",
            validation=validation,
        )
