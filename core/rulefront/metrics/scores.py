"""Scores from counts. A confusion matrix has true classes as rows and predicted ones as columns."""

import math
from typing import Any

import numpy as np

Z_95 = 1.959964


def balanced_accuracy(confusion: np.ndarray) -> float:
    """Mean recall over the classes that have rows."""
    sizes = confusion.sum(axis=1)
    return float((confusion.diagonal()[sizes > 0] / sizes[sizes > 0]).mean())


def accuracy(confusion: np.ndarray) -> float:
    return float(confusion.trace() / confusion.sum())


def macro_f1(confusion: np.ndarray) -> float:
    """Mean F1 over the classes that have rows or are predicted."""
    sizes = confusion.sum(axis=0) + confusion.sum(axis=1)
    return float((2 * confusion.diagonal()[sizes > 0] / sizes[sizes > 0]).mean())


def confusion_matrix(y: np.ndarray, predicted: np.ndarray, classes: int) -> np.ndarray:
    return np.bincount(y * classes + predicted, minlength=classes**2).reshape(classes, classes)


def roc_auc(probabilities: np.ndarray, counts: np.ndarray) -> float | None:
    """Mean one-against-rest ROC AUC, or None if the rows have one class.

    Both arrays are (groups, classes): a group's rows share their probabilities, and `counts` has their
    true classes. A group may be a rule or a single row.
    """
    present = np.flatnonzero(counts.sum(axis=0))
    if len(present) < 2:
        return None
    sizes = counts.sum(axis=1)
    areas = []
    for label in present:
        level = np.unique(probabilities[:, label], return_inverse=True)[1]
        positives = np.bincount(level, counts[:, label])
        negatives = np.bincount(level, sizes) - positives
        beaten = negatives.cumsum() - negatives / 2
        areas.append((positives * beaten).sum() / (positives.sum() * negatives.sum()))
    return float(np.mean(areas))


def weighted_recall_interval(confusion: np.ndarray, weights: np.ndarray) -> tuple[float, float]:
    """A 95% interval for a weighted sum of recalls: their Wilson intervals, combined as in Zou and Donner (2008)."""
    sizes = confusion.sum(axis=1)
    hits, weights, sizes = confusion.diagonal()[sizes > 0], weights[sizes > 0], sizes[sizes > 0]
    recalls = hits / sizes
    lows, highs = np.array([wilson_interval(*pair) for pair in zip(hits, sizes, strict=True)]).T
    total = float(weights @ recalls)
    return total - math.hypot(*weights * (recalls - lows)), total + math.hypot(*weights * (highs - recalls))


def wilson_interval(hits: float, total: float, design_effect: float = 1.0) -> tuple[float, float]:
    """A 95% interval for a share."""
    hits, total = hits / design_effect, total / design_effect
    centre = (hits + Z_95**2 / 2) / (total + Z_95**2)
    spread = Z_95 * math.sqrt(hits * (total - hits) / total + Z_95**2 / 4) / (total + Z_95**2)
    return max(centre - spread, 0.0), min(centre + spread, 1.0)


FROM_CONFUSION = {"balanced_accuracy": balanced_accuracy, "accuracy": accuracy, "f1": macro_f1}


def confusion_scores(confusion: np.ndarray) -> dict[str, Any]:
    """The matrix and the scores that follow from it, by their names in `Metrics`."""
    return {name: score(confusion) for name, score in FROM_CONFUSION.items()} | {"confusion": confusion.tolist()}


def probability_scores(probabilities: np.ndarray, y: np.ndarray) -> dict[str, Any]:
    """Those and the ROC AUC, for a model that predicts its likeliest class."""
    classes = probabilities.shape[1]
    confusion = confusion_matrix(y, probabilities.argmax(axis=1), classes)
    return confusion_scores(confusion) | {"roc_auc": roc_auc(probabilities, np.eye(classes)[y])}
