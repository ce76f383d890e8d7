"""The tree of one level: on the categorical columns if they will do, and otherwise on the numeric ones."""

from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np

from rulefront.data.features import Features
from rulefront.learners.c45.growing import grow
from rulefront.learners.c45.paths import LeafRule, leaves_of
from rulefront.learners.c45.pruning import prune
from rulefront.learners.c45.sample import TreeRows, filtered, order_of
from rulefront.learners.j48graft.grafting import grafted_leaves
from rulefront.learners.training import Training
from rulefront.learners.weights import Strata

_GROWN_TREES_KEPT = 8


class TreeSettings(NamedTuple):
    """`min_leaf`, if given, replaces `min_leaf_share`."""

    min_leaf: int | None
    min_leaf_share: float
    confidence: float

    def finer(self, divisor: int) -> "TreeSettings":
        min_leaf = self.min_leaf and max(self.min_leaf // divisor, 1)
        return TreeSettings(min_leaf, self.min_leaf_share / divisor, self.confidence)


class Survivors:
    """The training rows and the columns that a level's tree is built on, both in ascending order."""

    def __init__(self, training: Training, rows: np.ndarray, columns: tuple[int, ...]) -> None:
        self.columns = columns
        self._training, self._rows = training, rows
        sizes = np.bincount(training.y[rows])
        self._classes = np.flatnonzero(sizes)
        self._smallest_class = int(sizes[self._classes].min())
        self._grow = lru_cache(_GROWN_TREES_KEPT)(grow)

    def rules(self, settings: TreeSettings) -> tuple[list[LeafRule], bool]:
        """The leaves of the tree, and whether they may be refined."""
        if self._categorical is None:
            return self._leaves(self._numeric, settings), False
        by_category = self._leaves(self._categorical, settings)
        if self._numeric is None or self._complete(by_category):
            return by_category, True
        by_number = self._leaves(self._numeric, settings)
        return by_number if self._complete(by_number) else by_category, False

    def plain_rules(self, settings: TreeSettings) -> list[LeafRule]:
        """The leaves of one tree without grafts, whatever the columns' kinds."""
        return self._leaves(self._whole, settings, grafted=False)

    @cached_property
    def _whole(self) -> TreeRows | None:
        return self._sample(True, False)

    @cached_property
    def _categorical(self) -> TreeRows | None:
        return self._sample(True)

    @cached_property
    def _numeric(self) -> TreeRows | None:
        return self._sample(False)

    def _sample(self, *categorical: bool) -> TreeRows | None:
        training, whole = self._training, self._training.features
        positions = [position for position in self.columns if whole.columns[position].categorical in categorical]
        if not positions:
            return None
        columns = tuple(whole.columns[position] for position in positions)
        features = Features(columns, whole.matrix[positions]).take(self._rows)
        unseen = {
            column.name: set(column.values or ()) - set(seen.values or ())
            for column, seen in zip(columns, features.columns, strict=True)
        }
        y, order = self._classes.searchsorted(training.y[self._rows]), self._order(positions)
        return TreeRows(features, Strata(y, training.weights[self._rows], len(self._classes)), unseen, order)

    def _order(self, positions: list[int]) -> np.ndarray:
        """Picking these rows from the order of all is quicker than sorting them."""
        training = self._training
        numeric = np.flatnonzero([not column.categorical for column in training.features.columns])
        whole = training.shared("rerx order", lambda: order_of(training.features.matrix, numeric))
        presence = np.zeros(len(training))
        presence[self._rows] = 1
        own = filtered(whole[np.isin(numeric, positions)], presence, len(self._rows))
        return (presence.cumsum() - 1).astype(np.int32).take(own)

    def _leaves(self, sample: TreeRows | None, settings: TreeSettings, grafted: bool = True) -> list[LeafRule]:
        if sample is None:
            return []
        least = max(min(settings.min_leaf or int(settings.min_leaf_share * len(sample)), self._smallest_class), 1)
        grown = self._grow(sample, least, 0 if settings.min_leaf else least)
        leaves = (grafted_leaves if grafted else leaves_of)(sample, prune(sample, grown, settings.confidence))
        return [(path, int(self._classes[label])) for path, label in leaves]

    def _complete(self, leaves: list[LeafRule]) -> bool:
        return len({label for _, label in leaves}) == len(self._classes)
