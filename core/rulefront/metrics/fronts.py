"""Pareto fronts of score against complexity, and the alpha rule that picks from them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol, TypeVar

from rulefront.errors import InputError, unknown_name
from rulefront.metrics.evaluation import Metrics

DEFAULT_ALPHA = 0.25
# A class with fewer training rows than this need not be predicted for a set to be picked.
_CLASS_ROWS_TO_COUNT = 10

SCORES = {
    "balanced_accuracy": "Balanced accuracy",
    "accuracy": "Accuracy",
    "roc_auc": "ROC AUC",
    "f1": "F1 (mean over classes)",
    "fidelity": "Fidelity to the ensemble",
}
COMPLEXITIES = {
    "rules": "Rules",
    "conditions": "Conditions",
    "micro_crep": "micro-CREP",
    "macro_crep": "macro-CREP",
    "balanced_crep": "Balanced CREP",
}


class Measured(Protocol):
    @property
    def train(self) -> Metrics: ...

    @property
    def validation(self) -> Metrics: ...


M = TypeVar("M", bound=Measured)


@dataclass(frozen=True)
class Axes:
    """What a front trades off: a score on the validation rows, and a complexity on the training rows."""

    score: str = "balanced_accuracy"
    complexity: str = "rules"

    def __post_init__(self) -> None:
        for what, name, valid in (
            ("score", self.score, SCORES),
            ("complexity", self.complexity, COMPLEXITIES),
        ):
            if name not in valid:
                raise InputError(unknown_name(what, name, valid))

    def score_of(self, candidate: Measured) -> float:
        return float(getattr(candidate.validation, self.score) or 0.0)

    def complexity_of(self, candidate: Measured) -> float:
        return float(getattr(candidate.train, self.complexity))


def pareto_front(candidates: Sequence[M], axes: Axes) -> list[M]:
    """The candidates that no other beats, simplest first. Of several on one spot, the easiest to read."""
    front: list[M] = []
    for candidate in sorted(candidates, key=lambda c: (axes.complexity_of(c), -axes.score_of(c), *_tie_break(c))):
        if not front or axes.score_of(candidate) > axes.score_of(front[-1]):
            front.append(candidate)
    return front


def eligible(candidates: Sequence[M]) -> list[M]:
    """Those that may be picked: not one class for all, and as many of the sizeable classes as any predicts."""

    def reach(candidate: M) -> tuple[bool, int]:
        predicted = [cost is not None for cost in candidate.train.class_costs]
        sizeable = _sizeable_classes(candidate.train)
        return sum(predicted) > 1, sum(predicted[label] for label in sizeable)

    reaches = [reach(candidate) for candidate in candidates]
    widest = max(reaches, default=None)
    return [candidate for candidate, own in zip(candidates, reaches, strict=True) if own == widest]


def merit(candidate: Measured, axes: Axes, alpha: float = DEFAULT_ALPHA) -> float:
    """The alpha rule: 1 / alpha points of score are worth a doubling of complexity."""
    size = axes.complexity_of(candidate)
    if axes.complexity == "rules":
        size -= max(len(_sizeable_classes(candidate.train)), 2) - 2
    elif axes.complexity == "macro_crep":
        # Macro-CREP is micro-CREP over a constant, and would otherwise hide under the floor of 1.
        size = candidate.train.micro_crep
    return alpha * 100 * axes.score_of(candidate) - math.log2(max(size, 1))


def pick(candidates: Sequence[M], axes: Axes, alpha: float = DEFAULT_ALPHA) -> M | None:
    """The eligible candidate of greatest merit; the simplest on ties. None if there are no candidates."""
    return max(pareto_front(eligible(candidates), axes), key=lambda c: merit(c, axes, alpha), default=None)


def _sizeable_classes(train: Metrics) -> list[int]:
    return [label for label, row in enumerate(train.confusion) if sum(row) >= _CLASS_ROWS_TO_COUNT]


def _tie_break(candidate: Measured) -> tuple[float, ...]:
    return candidate.train.micro_crep, candidate.train.conditions, -candidate.train.balanced_accuracy
