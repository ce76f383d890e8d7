"""An order of the classes that owes nothing to their names, since methods settle ties by a class's position."""

from collections.abc import Sequence
from copy import copy
from dataclasses import replace
from functools import cached_property
from typing import TypeVar

import numpy as np

from rulefront.data.features import Features
from rulefront.data.labels import Label
from rulefront.ensembles.matching import reordered
from rulefront.learners.training import Training
from rulefront.metrics.rows import LabelledRows
from rulefront.rules.ruleset import RuleSet

Rows = TypeVar("Rows", bound=LabelledRows)


def commonest_first(
    features: Features, y: np.ndarray, classes: Sequence[Label]
) -> tuple[np.ndarray, tuple[Label, ...]]:
    """Each row's new position, and the classes in that order. Those of one size go by their cells, then by row."""
    sizes = np.bincount(y)
    keys = [-sizes]
    if len(set(sizes.tolist())) < len(sizes):
        # Unlike a sum, the least and the greatest cell are the same in any order of the rows.
        by_class = np.split(features.matrix[:, np.argsort(y, kind="stable")], sizes.cumsum()[:-1], axis=1)
        for extreme in (np.fmin, np.fmax):
            keys += list(np.column_stack([extreme.reduce(cells, axis=1) for cells in by_class]))
        keys.append(np.unique(y, return_index=True)[1])
    order = np.lexsort(keys[::-1])
    return np.argsort(order)[y], tuple(classes[position] for position in order)


def in_own_order(training: Training) -> Training:
    """The same rows and ensemble with the commonest class first, so that a trial learns as a single fit does."""

    def build() -> Training | None:
        classes = commonest_first(training.features, training.y, training.classes)[1]
        if classes == training.classes:
            return None
        order = [training.classes.index(label) for label in classes]
        other = _relabelled(training, order)
        other.class_sizes, other.stands_for, other._shared = training.class_sizes[order], training.stands_for[order], {}
        other.validation = training.validation and _relabelled(training.validation, order)
        if training.has_forest:
            other.attach(reordered(training.forest, order))
        return other

    return training if training.as_published else training.shared("own order", build) or training


def _relabelled(rows: Rows, order: list[int]) -> Rows:
    other = copy(rows)
    for name in vars(rows):
        if isinstance(getattr(type(rows), name, None), cached_property):
            delattr(other, name)
    other.y, other.classes = np.argsort(order)[rows.y], tuple(rows.classes[position] for position in order)
    other.class_bits = [rows.class_bits[position] for position in order]
    return other


def with_class_order(ruleset: RuleSet, classes: Sequence[Label]) -> RuleSet:
    """The same decisions and probabilities, with the classes listed in this order."""
    if ruleset.classes == tuple(classes):
        return ruleset
    places = [ruleset.classes.index(label) for label in classes]

    def moved(shares: tuple[float, ...] | None) -> tuple[float, ...] | None:
        return None if shares is None else tuple(shares[place] for place in places)

    rules = tuple(replace(rule, probabilities=moved(rule.probabilities)) for rule in ruleset.rules)
    fallback = moved(ruleset.fallback_probabilities)
    return replace(ruleset, rules=rules, classes=tuple(classes), fallback_probabilities=fallback)
