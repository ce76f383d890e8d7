"""The candidate rules: the ensemble's paths, each with the class of its rows, and then shortened."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from rulefront.ensembles.forest import Forest
from rulefront.learners.intrees.rows import BLANK, BodyRows
from rulefront.learners.weights import heaviest
from rulefront.rules.conditions import Condition, Threshold, without_needless_gaps
from rulefront.rules.regions import box_of, conditions_of, is_empty

# Errors are compared to this many decimals, so that rounding in the weights breaks no tie.
DECIMALS = 12
_LEAST_BASELINE = 1e-6


class Candidates(NamedTuple):
    """`bodies` has each rule's condition numbers, the deepest last."""

    bodies: np.ndarray
    labels: np.ndarray

    def take(self, which: np.ndarray) -> "Candidates":
        return Candidates(self.bodies[which], self.labels[which])

    @property
    def lengths(self) -> np.ndarray:
        return (self.bodies != BLANK).sum(axis=1)


def errors(weights: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """For rules that match these weights by class, the share that is not of the rule's class."""
    return (1 - weights[np.arange(len(labels)), labels] / weights.sum(axis=1)).round(DECIMALS)


def from_paths(forest: Forest, rows: BodyRows, trees: int, depth: int, gaps: frozenset[str]) -> Candidates:
    bodies: dict[frozenset[Condition], tuple[Condition, ...]] = {}
    for root in forest.roots[:trees].tolist():
        for path in _paths(forest, root, (), depth, gaps):
            bodies.setdefault(frozenset(path), path)
    table = rows.numbered([body for body in bodies.values() if body])
    weights = rows.weights(table, rows.everyone)
    return Candidates(table, heaviest(weights)).take(weights.sum(axis=1) > 0)


def shortened(candidates: Candidates, rows: BodyRows, tolerance: float, relative: bool) -> Candidates:
    """Drop conditions, deepest first, while a rule's error stays within `tolerance` of what it was at first."""
    short = Candidates(candidates.bodies.copy(), candidates.labels)
    baseline = errors(rows.weights(short.bodies, rows.everyone), short.labels)
    allowed = (baseline + tolerance * (np.maximum(baseline, _LEAST_BASELINE) if relative else 1)).round(DECIMALS)
    for place in reversed(range(short.bodies.shape[1])):
        tried = np.flatnonzero((short.bodies[:, place] != BLANK) & (short.lengths > 1))
        without = short.take(tried)
        without.bodies[:, place] = BLANK
        harmless = errors(rows.weights(without.bodies, rows.everyone), without.labels) <= allowed[tried]
        short.bodies[tried[harmless], place] = BLANK
    identity = np.column_stack([np.sort(short.bodies, axis=1), short.labels])
    return short.take(np.sort(np.unique(identity, axis=0, return_index=True)[1]))


def _paths(
    forest: Forest, node: int, path: tuple[Condition, ...], depth: int, gaps: frozenset[str]
) -> Iterator[tuple[Condition, ...]]:
    if forest.test[node] < 0 or not depth:
        yield path
        return
    test = forest.tests[forest.test[node]]
    for child, condition in ((forest.left[node], test), (forest.right[node], ~test)):
        if (longer := _extended(path, without_needless_gaps(condition, gaps))) is not None:
            yield from _paths(forest, child, longer, depth - 1, gaps)


def _extended(path: tuple[Condition, ...], condition: Condition) -> tuple[Condition, ...] | None:
    """A second bound on one side of a column, or a second value set, absorbs the first. None if nothing meets both."""
    for place, earlier in enumerate(path):
        if earlier.column == condition.column and _side(earlier) == _side(condition):
            box = box_of([earlier, condition])
            assert box is not None
            return None if is_empty(box[condition.column]) else (*path[:place], *path[place + 1 :], *conditions_of(box))
    return (*path, condition)


def _side(condition: Condition) -> object:
    return condition.op if isinstance(condition, Threshold) else type(condition)
