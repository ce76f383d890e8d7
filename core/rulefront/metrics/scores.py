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


def confusion_matrix(
    y: np.ndarray, predicted: np.ndarray, classes: int, weights: np.ndarray | None = None
) -> np.ndarray:
    return np.bincount(y * classes + predicted, weights, classes**2).reshape(classes, classes)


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


def r2(truth: np.ndarray, given: np.ndarray) -> float:
    """With every row counting once."""
    return explained(float(np.mean((given - truth) ** 2)), float(truth.var()) if np.ptp(truth) else 0.0)


def explained(squared_error: float, variance: float) -> float:
    """R². As in scikit-learn, amounts that do not vary are explained wholly or not at all."""
    return 1 - squared_error / variance if variance else float(squared_error == 0)


def mean_share_interval(shares: np.ndarray, sizes: np.ndarray, weights: np.ndarray) -> tuple[float, float]:
    """A 95% interval for a weighted sum of shares: their Wilson intervals, combined as in Zou and Donner (2008)."""
    shares, weights, sizes = shares[sizes > 0], weights[sizes > 0], sizes[sizes > 0]
    lows, highs = np.array([wilson_interval(*pair) for pair in zip(shares * sizes, sizes, strict=True)]).T
    total = float(weights @ shares)
    return total - math.hypot(*weights * (shares - lows)), total + math.hypot(*weights * (highs - shares))


def wilson_interval(hits: float, total: float, design_effect: float = 1.0) -> tuple[float, float]:
    """A 95% interval for a share."""
    low, high = wilson_bounds(hits / total, total / design_effect, Z_95) if total else (0.0, 1.0)
    return max(float(low), 0.0), min(float(high), 1.0)


def wilson_bounds(share: Any, rows: Any, z: float) -> tuple[Any, Any]:
    """`z` standard errors below and above a share of so many rows. Both may be arrays."""
    centre = (share * rows + z**2 / 2) / (rows + z**2)
    spread = z * np.sqrt(np.maximum(share * (1 - share), 0) * rows + z**2 / 4) / (rows + z**2)
    return centre - spread, centre + spread


FROM_CONFUSION = {"balanced_accuracy": balanced_accuracy, "accuracy": accuracy, "f1": macro_f1}
