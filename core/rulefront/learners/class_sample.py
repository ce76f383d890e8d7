"""A bounded sample of the training rows that keeps rare classes whole, weighted to stand for all rows."""

from dataclasses import dataclass

import numpy as np

from rulefront.data.features import Features
from rulefront.learners.training import Training


@dataclass(frozen=True, eq=False)
class ClassSample:
    """Rows class by class. `class_weights` average 1 over them, and give each class its weight in the whole."""

    features: Features
    y: np.ndarray
    class_weights: np.ndarray

    def __len__(self) -> int:
        return len(self.y)


def class_sample(training: Training, most_rows: int) -> ClassSample:
    """All rows, or about `most_rows` of them, the largest classes giving up rows first."""
    sizes = training.class_sizes
    rising = np.sort(sizes)
    # The quota if the smallest 0, 1, 2, ... classes stay whole and the others share what is left.
    quotas = (most_rows - (np.cumsum(rising) - rising)) // np.arange(len(sizes), 0, -1)
    kept = np.minimum(sizes, max(quotas.max(), 1))
    random = np.random.default_rng(training.seed)
    rows = np.concatenate(
        [np.sort(random.permutation(np.flatnonzero(training.y == label))[:size]) for label, size in enumerate(kept)]
    )
    weights = training.class_weights * (sizes / kept) * (len(rows) / len(training))
    features = Features(training.features.columns, training.features.matrix.take(rows, axis=1))
    return ClassSample(features, training.y[rows], weights)


def heaviest(weights: np.ndarray) -> np.ndarray:
    """The majority class along the last axis: the first of those that are level but for rounding."""
    return (weights >= weights.max(axis=-1, keepdims=True) * (1 - 1e-12)).argmax(axis=-1)
