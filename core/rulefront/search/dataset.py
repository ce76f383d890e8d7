"""All rows of a table as numbers, and the way in which they may be divided."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from rulefront.data.features import Features
from rulefront.data.labels import Label, encode_labels
from rulefront.metrics.rows import LabelledRows
from rulefront.validation.partition import Splitter
from rulefront.validation.stratified import Stratified


@dataclass(frozen=True, eq=False)
class Dataset:
    """`y` holds positions in `classes`."""

    features: Features
    y: np.ndarray
    classes: tuple[Label, ...]

    @staticmethod
    def of(X: Any, y: Any) -> "Dataset":
        classes, positions = encode_labels(y)
        return Dataset(Features.of(X), positions, classes)

    def __len__(self) -> int:
        return len(self.y)

    @property
    def splitter(self) -> Splitter:
        return Stratified(self.y)

    def rows(self, numbers: np.ndarray) -> LabelledRows:
        return LabelledRows(self.features.take(numbers), self.y[numbers], self.classes)
