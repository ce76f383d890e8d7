"""Pareto fronts of score against complexity, and the alpha rule that picks from them."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Protocol, TypeVar

import numpy as np

from rulefront.data.labels import Label
from rulefront.errors import InputError, unknown_name
from rulefront.metrics.costs import Costs, position_of, rates
from rulefront.metrics.evaluation import Metrics
from rulefront.metrics.scores import FROM_CONFUSION, weighted_recall_interval

DEFAULT_ALPHA = 0.25
# A class with fewer training rows than this need not be predicted for a set to be picked.
_CLASS_ROWS_TO_COUNT = 10
_LEAST_ROWS_PER_RULE = 10
_ROUNDING_NOISE = 1e-12

COST = "cost"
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


class Contender(Protocol):
    @property
    def train(self) -> Metrics: ...

    @property
    def validation(self) -> Metrics: ...


M = TypeVar("M", bound=Contender)


@dataclass(frozen=True)
class Axes:
    """What a front trades off: a score on the validation rows, and a complexity on the training rows.

    The score "cost" needs `costs`.

    >>> Axes("accuracy", "micro_crep").format(0.875)
    '87.5%'
    """

    score: str = "balanced_accuracy"
    complexity: str = "rules"
    costs: Costs | None = None

    def __post_init__(self) -> None:
        scores = [*SCORES, *([COST] if self.costs else [])]
        for what, name, valid in (("score", self.score, scores), ("complexity", self.complexity, COMPLEXITIES)):
            if name not in valid:
                raise InputError(unknown_name(what, name, valid))

    @property
    def title(self) -> str:
        return SCORES.get(self.score, "Cost per row")

    def shown(self, metrics: Metrics) -> float:
        """The figure as the user sees it: a share, or a cost per row."""
        if self.costs and self.score == COST:
            return self.costs.per_row(metrics.confusion, metrics.classes)
        return float(getattr(metrics, self.score) or 0.0)

    def shown_for(self, confusion: Sequence[Sequence[int]], classes: Sequence[str]) -> float | None:
        """The same for a model of which only the confusion matrix is known, if that is enough."""
        if self.costs and self.score == COST:
            return self.costs.per_row(confusion, classes)
        return FROM_CONFUSION[self.score](np.array(confusion)) if self.score in FROM_CONFUSION else None

    def stakes(self, metrics: Metrics) -> np.ndarray:
        """By class, what getting all its rows wrong takes off the balanced accuracy, or adds to the cost per row."""
        sizes = np.sum(metrics.confusion, axis=1)
        if self.costs and self.score == COST:
            return self.costs.by_class(metrics.classes) * sizes / sizes.sum()
        return (sizes > 0) / np.count_nonzero(sizes)

    def shown_from_score(self, score: float, metrics: Metrics) -> float:
        """The figure that a `score_of` stands for, on rows with the same classes."""
        return float((1 - score) * self.stakes(metrics).sum() if self.score == COST else score)

    def interval(self, metrics: Metrics) -> tuple[float, float]:
        """A 95% interval for the balanced accuracy or the cost per row."""
        stakes, confusion = self.stakes(metrics), np.array(metrics.confusion) / (metrics.design_effect or 1)
        bounds = [
            self.shown_from_score(end, metrics) for end in weighted_recall_interval(confusion, stakes / stakes.sum())
        ]
        return min(bounds), max(bounds)

    def same_answer_figures(self, metrics: Metrics) -> dict[str, float]:
        """By class, what giving it to every row would reach."""
        sizes, found = np.sum(metrics.confusion, axis=1), {}
        for label, column in zip(metrics.classes, np.eye(len(sizes), dtype=int), strict=True):
            if (figure := self.shown_for(np.outer(sizes, column).tolist(), metrics.classes)) is not None:
                found[label] = figure
        return found

    def unbeaten_answer(self, figure: float, metrics: Metrics) -> str | None:
        """Words for the best single answer to all these rows, if `figure` is no better than its."""
        sign, sizes = (
            -1 if self.score == COST else 1,
            dict(zip(metrics.classes, map(sum, metrics.confusion), strict=True)),
        )
        figures = self.same_answer_figures(metrics)
        if np.count_nonzero(list(sizes.values())) < 2:
            return None
        label = max(figures, key=lambda label: (round(sign * figures[label], 9), sizes[label]))
        unbeaten = sign * figures[label] >= sign * figure - _ROUNDING_NOISE
        return f'answering "{label}" for every row ({self.format(figures[label])})' if unbeaten else None

    def format(self, value: float) -> str:
        if self.score != COST:
            return f"{value:.1%}"
        return f"{value:,.0f}" if abs(value) >= 1000 else f"{value:.2f}" if abs(value) >= 10 else f"{value:.3f}"

    def score_of(self, candidate: Contender) -> float:
        """From 0 to 1, and higher is better, costs included."""
        if self.costs and self.score == COST:
            return self.costs.avoided(candidate.validation.confusion, candidate.validation.classes)
        return self.shown(candidate.validation)

    def complexity_of(self, candidate: Contender) -> float:
        return float(getattr(candidate.train, self.complexity))


@dataclass(frozen=True)
class Limits:
    """What a set must meet to be considered. The shares concern the class `positive`, on the validation rows.

    >>> from rulefront import RuleSet, evaluate
    >>> found = evaluate(RuleSet.from_text("IF x0 > 2 THEN bad ELSE good"), [[1], [2], [3]], ["good", "bad", "bad"])
    >>> Limits("bad", min_recall=0.5).admit(found), Limits("bad", min_recall=0.8).admit(found)
    (True, False)
    """

    positive: Label | None = None
    min_recall: float = 0.0
    min_precision: float = 0.0
    max_flagged: float = 1.0
    max_rules: int | None = None

    def __post_init__(self) -> None:
        shares = (self.min_recall, self.min_precision, self.max_flagged)
        if not all(0 <= share <= 1 for share in shares):
            raise InputError("Limits on recall, precision and the share flagged are shares from 0 to 1.")
        if shares != (0, 0, 1) and self.positive is None:
            raise InputError("A limit on recall, precision or the share flagged needs a class of interest.")

    def admit(self, metrics: Metrics) -> bool:
        if self.max_rules is not None and metrics.rules > self.max_rules:
            return False
        if self.positive is None:
            return True
        found = rates(metrics.confusion, position_of(self.positive, metrics.classes))
        enough = (found.recall or 0) >= self.min_recall and (found.precision or 0) >= self.min_precision
        return enough and found.flagged <= self.max_flagged


def pareto_front(candidates: Sequence[M], axes: Axes) -> list[M]:
    """The candidates that no other beats, simplest first. Of several on one spot, the easiest to read.

    Only those that predict the most classes compete: a set that ignores a class appears only where it is simpler
    and poorer than all of those, and one that gives every row the same class only if there is nothing else.
    """
    useful = [candidate for candidate in candidates if not is_constant(candidate)] or candidates
    widest = max(map(classes_predicted, useful), default=0)
    front = _undominated([candidate for candidate in useful if classes_predicted(candidate) == widest], axes)
    if not front:
        return []
    size, score = axes.complexity_of(front[0]), axes.score_of(front[0]) - _ROUNDING_NOISE
    return _undominated([c for c in useful if axes.complexity_of(c) < size and axes.score_of(c) < score], axes) + front


def _undominated(candidates: Sequence[M], axes: Axes) -> list[M]:
    scored = sorted(
        ((axes.score_of(c), c) for c in candidates),
        key=lambda pair: (axes.complexity_of(pair[1]), -pair[0], *_tie_break(pair[1])),
    )
    front: list[M] = []
    best = -math.inf
    for score, candidate in scored:
        if score > best + _ROUNDING_NOISE:
            front.append(candidate)
            best = score
    return front


def is_constant(candidate: Contender) -> bool:
    return sum(cost is not None for cost in candidate.train.class_costs) < 2


def merit(candidate: Contender, axes: Axes, alpha: float = DEFAULT_ALPHA) -> float:
    """The alpha rule: 1 / alpha points of score are worth a doubling of complexity."""
    size = axes.complexity_of(candidate)
    if axes.complexity == "rules":
        size -= max(len(sizeable_classes(candidate.train)), 2) - 2
    elif axes.complexity == "macro_crep":
        # Macro-CREP is micro-CREP over a constant, and would otherwise hide under the floor of 1.
        size = candidate.train.micro_crep
    return alpha * 100 * axes.score_of(candidate) - math.log2(max(size, 1))


def standing(candidate: Contender, axes: Axes, alpha: float = DEFAULT_ALPHA) -> tuple[bool, int, float]:
    """Greater is better: first by the number of sizeable classes that are predicted, then by merit."""
    return not is_constant(candidate), classes_predicted(candidate), round(merit(candidate, axes, alpha), 9)


def pick(candidates: Sequence[M], axes: Axes, alpha: float = DEFAULT_ALPHA) -> M | None:
    """The front's member of highest standing; the simplest on ties. None if there are no candidates."""
    return max(pareto_front(candidates, axes), key=lambda candidate: standing(candidate, axes, alpha), default=None)


def least_rows(class_sizes: Iterable[int]) -> int:
    """The training rows on which each rule should rest: more than a handful, unless a class has hardly more."""
    return max(min(_LEAST_ROWS_PER_RULE, int(min(class_sizes)) // 2), 1)


def classes_predicted(candidate: Contender) -> int:
    return sum(candidate.train.class_costs[label] is not None for label in sizeable_classes(candidate.train))


def sizeable_classes(train: Metrics) -> list[int]:
    return [label for label, row in enumerate(train.confusion) if sum(row) >= _CLASS_ROWS_TO_COUNT]


def _tie_break(candidate: Contender) -> tuple[float, ...]:
    return candidate.train.micro_crep, candidate.train.conditions, -candidate.train.balanced_accuracy
