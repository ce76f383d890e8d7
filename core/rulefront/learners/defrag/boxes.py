"""From a mixture's components to boxes, their classes and their order, judged on all training rows."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from rulefront.learners.training import Training
from rulefront.learners.weights import heaviest
from rulefront.rules.bitsets import RowSets
from rulefront.rules.conditions import Condition, OneOf, without_needless_gaps
from rulefront.rules.regions import box_of, conditions_of


class ProfileBox(NamedTuple):
    conditions: tuple[Condition, ...]
    matched: int
    label: int
    purity: float


def boxes_of(rates: np.ndarray, tests: Sequence[Condition], tolerance: float, training: Training) -> list[ProfileBox]:
    """A test bounds a component if all but `tolerance` of its members take one side. The purest box comes first."""
    boxes: dict[int, ProfileBox] = {}
    for line in rates[:, : len(tests)]:
        sides = [
            tests[number] if line[number] > 0.5 else ~tests[number]
            for number in np.flatnonzero((line > 1 - tolerance) | (line < tolerance)).tolist()
        ]
        bounds = [without_needless_gaps(side, training.features.with_gaps) for side in sides]
        matched = training.rows.meeting_all(bounds)
        if matched not in (0, training.rows.everyone) and matched not in boxes:
            weights = training.weigh(matched)
            label = int(heaviest(weights))
            purity = round((weights[label] + 1) / (weights.sum() + len(weights)), 12)
            boxes[matched] = ProfileBox(_needed(_tightest(bounds), training.rows), matched, label, purity)
    return sorted(boxes.values(), key=lambda box: -box.purity)


def judged(boxes: Sequence[ProfileBox], training: Training) -> tuple[float, int]:
    """The weight of the training rows that these boxes and Else get right, and the class of Else."""
    unmatched, right = training.rows.everyone, 0.0
    for box in boxes:
        decided = box.matched & unmatched
        right += training.strata.weight_in(box.label, decided)
        unmatched ^= decided
    left = training.weigh(unmatched)
    default = heaviest(left if unmatched else training.strata.class_totals)
    return round(right + left.max(), 6), int(default)


def thinned(boxes: list[ProfileBox], most: int, training: Training) -> list[ProfileBox]:
    """Drop the box that is missed least, until `most` are left. Of equals, the last goes."""
    while len(boxes) > most:
        rests = (boxes[:place] + boxes[place + 1 :] for place in reversed(range(len(boxes))))
        boxes = max(rests, key=lambda rest: judged(rest, training)[0])
    return boxes


def _tightest(bounds: Sequence[Condition]) -> list[Condition]:
    # Apart, because someone else's model may test one column both for its values and against thresholds.
    value_sets = box_of(bound for bound in bounds if isinstance(bound, OneOf))
    ranges = box_of(bound for bound in bounds if not isinstance(bound, OneOf))
    assert value_sets is not None
    assert ranges is not None
    return [*conditions_of(value_sets), *conditions_of(ranges)]


def _needed(conditions: list[Condition], rows: RowSets) -> tuple[Condition, ...]:
    """Without the conditions that keep out no further row. Those that keep out the fewest rows are tried first."""
    matched, kept = rows.meeting_all(conditions), conditions
    for condition in sorted(conditions, key=lambda condition: -rows.meeting(condition).bit_count()):
        others = [other for other in kept if other is not condition]
        if rows.meeting_all(others) == matched:
            kept = others
    return tuple(kept)
