"""CREP: the conditions that a reader checks to reach a decision (Onishi et al. 2024)."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Crep:
    """`by_class` is the cost per decision for each class, or None for a class that is never predicted."""

    micro: float
    macro: float
    balanced: float
    by_class: tuple[float | None, ...]


def crep(costs: np.ndarray, decided: np.ndarray, predicted: np.ndarray, classes: int) -> Crep:
    """The three figures, from each rule's reading cost, number of rows decided and class position."""
    read = np.bincount(predicted, costs * decided, minlength=classes)
    decisions = np.bincount(predicted, decided, minlength=classes)
    by_class = tuple(float(cost / count) if count else None for cost, count in zip(read, decisions, strict=True))
    micro = float(read.sum() / decided.sum())
    return Crep(micro, micro / classes, float(np.mean([cost for cost in by_class if cost is not None])), by_class)
