"""An order of the classes that owes nothing to their names, since methods settle ties by a class's position."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from rulefront.data.features import Features
from rulefront.data.labels import Label
from rulefront.rules.ruleset import RuleSet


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
