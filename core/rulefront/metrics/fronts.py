"""Pareto fronts of score against complexity, and the alpha rule that picks from them."""

import math
from collections.abc import Iterable, Sequence
from typing import TypeVar

from rulefront.metrics.axes import Axes, Contender
from rulefront.metrics.evaluation import Metrics

DEFAULT_ALPHA = 0.25
# A class with fewer training rows than this need not be predicted for a set to be picked.
_CLASS_ROWS_TO_COUNT = 10
_LEAST_ROWS_PER_RULE = 10
_ROUNDING_NOISE = 1e-12

M = TypeVar("M", bound=Contender)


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
    train = candidate.train
    return sum(cost is not None for cost in train.class_costs) < 2 if train.classes else not train.conditions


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
    return candidate.train.micro_crep, candidate.train.conditions, -candidate.train.plain_score
