"""The training rows of one split, with the costly work that trials and methods share."""

from collections.abc import Callable, Hashable, Sequence
from copy import copy
from functools import cached_property
from typing import Any, TypeVar, cast

import numpy as np

from rulefront.data.features import Features
from rulefront.data.labels import Label
from rulefront.ensembles.forest import Forest
from rulefront.learners.weights import ClassWeight, Strata, levelled, sample_by_class, weights_by_class
from rulefront.metrics.costs import Costs
from rulefront.metrics.rows import LabelledRows
from rulefront.metrics.worth import ALIKE, Worth
from rulefront.rules.bitsets import RowSets
from rulefront.rules.constraints.bound import BoundConstraints

T = TypeVar("T")


class Training(LabelledRows):
    """`y` holds positions in `classes`, every one of which occurs. `weights` are by row, and average 1.

    They are made from `class_weight` and the rows' `worth`, unless given. If the rows are a sample, `sampled_from` has
    the class sizes of the whole, and `stands_for` says by class how many of its rows one of these stands for.
    `categories` says how tree libraries see categorical columns: "whole" or "one_hot". `validation` is
    given by a search, for early stopping alone. `forest` is the ensemble that approximators explain.
    """

    # Set by a search.
    constraints = BoundConstraints()
    costs: Costs | None = None

    def __init__(
        self,
        features: Features,
        y: np.ndarray,
        classes: Sequence[Label],
        *,
        class_weight: ClassWeight = "balanced",
        seed: int = 0,
        categories: str = "whole",
        validation: LabelledRows | None = None,
        weights: np.ndarray | None = None,
        sampled_from: np.ndarray | None = None,
        worth: Worth = ALIKE,
        amounts: np.ndarray | None = None,
    ) -> None:
        super().__init__(features, y, classes, worth=worth, amounts=amounts)
        self.class_sizes = np.bincount(y, minlength=len(classes))
        self.weighs_classes = class_weight is not None
        self.stands_for = np.ones(len(classes))
        own = None if worth.scored_by is None else levelled(worth.scored_by, y)
        if sampled_from is not None or own is not None:
            whole = self.class_sizes if sampled_from is None else sampled_from
            totals = whole if own is None else whole * np.bincount(y, own) / self.class_sizes
            in_whole = weights_by_class(class_weight, classes, totals) * whole / self.class_sizes
            class_weight = dict(zip(classes, in_whole, strict=True))
        if sampled_from is not None:
            factors = dict(zip(classes, sampled_from / self.class_sizes, strict=True))
            self.stands_for = weights_by_class(factors, classes, self.class_sizes)
        self.weights = weights_by_class(class_weight, classes, self.class_sizes)[y] if weights is None else weights
        if own is not None:
            self.weights = self.weights * own / (self.weights * own).mean()
        self.seed = seed
        self.categories = categories
        # If so, methods leave out what we add to them: pooling rare values, tests for gaps, further cuts and the like.
        self.as_published = categories == "one_hot"
        self.validation = validation
        self._forest: Forest | None = None
        self._shared: dict[Hashable, Any] = {}

    @cached_property
    def strata(self) -> Strata:
        return Strata(self.y, self.weights, len(self.classes))

    @cached_property
    def cases(self) -> np.ndarray:
        """By row, how many new cases it stands for, whatever an error on them costs. They average 1."""
        cases, weights = self.stands_for[self.y], self.worth.weights
        return cases if weights is None else cases * weights / (cases * weights).mean()

    def weigh(self, rows: int) -> np.ndarray:
        """The weight that each class has in a bitset of rows."""
        return self.strata.weigh(self.strata.count(rows))

    def sample(self, most_rows: int) -> "Training":
        """About `most_rows` at most, weighted to stand for all. The largest classes give up rows first."""
        rising = np.sort(self.class_sizes)
        # The quota if the smallest 0, 1, 2, ... classes stay whole and the others share what is left.
        quotas = (most_rows - (np.cumsum(rising) - rising)) // np.arange(len(rising), 0, -1)
        kept = np.minimum(self.class_sizes, max(quotas.max(), 1)).tolist()
        rows, factors = sample_by_class(self.y, kept, np.random.default_rng(self.seed), by_shuffling=True)
        features = Features(self.features.columns, self.features.matrix.take(rows, axis=1))
        weights = self.weights[rows] * factors * (len(rows) / len(self))
        return Training(features, self.y[rows], self.classes, weights=weights)

    def recast(self, encode: Callable[[Features], Features]) -> "Training":
        """The same rows, classes and weights, in other columns."""
        other = copy(self)
        other.features = encode(self.features)
        other.rows, other._forest, other._shared = RowSets(other.features), None, {}
        if (rows := self.validation) is not None:
            other.validation = LabelledRows(
                encode(rows.features), rows.y, rows.classes, rows.groups, rows.worth, rows.amounts
            )
        return other

    @cached_property
    def majority(self) -> int:
        """The weighted majority; where the weights make the classes level, the commonest class."""
        totals = self.strata.class_totals.round(6)
        return max(range(len(totals)), key=lambda label: (totals[label], self.class_sizes[label]))

    @property
    def forest(self) -> Forest:
        if self._forest is None:
            raise RuntimeError("An approximator needs an ensemble, and none was attached to these rows.")
        return self._forest

    @property
    def has_forest(self) -> bool:
        return self._forest is not None

    def attach(self, forest: Forest) -> None:
        if forest is not self._forest:
            self._forest = forest
            self._shared.clear()

    def shared(self, key: Hashable, build: Callable[[], T]) -> T:
        """`build()`, once per key. The key must name everything besides these rows that the result rests on."""
        if key not in self._shared:
            self._shared[key] = build()
        return cast(T, self._shared[key])
