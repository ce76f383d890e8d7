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
_ROUNDING_NOISE = 1e-12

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
    """The candidates that no other beats, simplest first. Of several on one spot, the easiest to read.

    Sets that give every row the same class are left out, unless there is nothing else.
    """
    useful = [candidate for candidate in candidates if not is_constant(candidate)] or candidates
    front: list[M] = []
    for candidate in sorted(useful, key=lambda c: (axes.complexity_of(c), -axes.score_of(c), *_tie_break(c))):
        if not front or axes.score_of(candidate) > axes.score_of(front[-1]) + _ROUNDING_NOISE:
            front.append(candidate)
    return front


def is_constant(candidate: Measured) -> bool:
    return sum(cost is not None for cost in candidate.train.class_costs) < 2


def merit(candidate: Measured, axes: Axes, alpha: float = DEFAULT_ALPHA) -> float:
    """The alpha rule: 1 / alpha points of score are worth a doubling of complexity."""
    size = axes.complexity_of(candidate)
    if axes.complexity == "rules":
        size -= max(len(_sizeable_classes(candidate.train)), 2) - 2
    elif axes.complexity == "macro_crep":
        # Macro-CREP is micro-CREP over a constant, and would otherwise hide under the floor of 1.
        size = candidate.train.micro_crep
    return alpha * 100 * axes.score_of(candidate) - math.log2(max(size, 1))


def standing(candidate: Measured, axes: Axes, alpha: float = DEFAULT_ALPHA) -> tuple[bool, int, float]:
    """Greater is better: first by the number of sizeable classes that are predicted, then by merit."""
    costs = candidate.train.class_costs
    predicted = sum(costs[label] is not None for label in _sizeable_classes(candidate.train))
    return not is_constant(candidate), predicted, round(merit(candidate, axes, alpha), 9)


def pick(candidates: Sequence[M], axes: Axes, alpha: float = DEFAULT_ALPHA) -> M | None:
    """The front's member of highest standing; the simplest on ties. None if there are no candidates."""
    return max(pareto_front(candidates, axes), key=lambda candidate: standing(candidate, axes, alpha), default=None)


def _sizeable_classes(train: Metrics) -> list[int]:
    return [label for label, row in enumerate(train.confusion) if sum(row) >= _CLASS_ROWS_TO_COUNT]


def _tie_break(candidate: Measured) -> tuple[float, ...]:
    return candidate.train.micro_crep, candidate.train.conditions, -candidate.train.balanced_accuracy
