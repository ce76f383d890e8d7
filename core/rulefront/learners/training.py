"""The training rows of one split, with the costly work that trials and methods share."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from functools import cached_property
from numbers import Real
from typing import Any, TypeAlias, TypeVar, cast

import numpy as np

from rulefront.data.features import Features
from rulefront.data.labels import Label, find_label, plain
from rulefront.ensembles.forest import Forest
from rulefront.errors import InputError, listing
from rulefront.metrics.rows import LabelledRows

ClassWeight: TypeAlias = str | Mapping[Any, float] | None
T = TypeVar("T")


class Training(LabelledRows):
    """`y` holds positions in `classes`, every one of which occurs. Weights average 1 over the rows.

    `categories` says how tree libraries see categorical columns: "whole" or "one_hot". `validation` is
    given by a search, for early stopping alone. `forest` is the ensemble that approximators explain.
    """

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
        forest: Forest | None = None,
    ) -> None:
        super().__init__(features, y, classes)
        self.class_sizes = np.bincount(y, minlength=len(classes))
        self.class_weights = weights_by_class(class_weight, self.classes, self.class_sizes)
        self.seed = seed
        self.categories = categories
        self.validation = validation
        self._forest = forest
        self._shared: dict[Hashable, Any] = {}

    @cached_property
    def weights(self) -> np.ndarray:
        return self.class_weights[self.y]

    @cached_property
    def majority(self) -> int:
        """The weighted majority; where the weights make the classes level, the commonest class."""
        totals = (self.class_sizes * self.class_weights).round(6)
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


def weights_by_class(class_weight: ClassWeight, classes: Sequence[Label], sizes: np.ndarray) -> np.ndarray:
    weights = np.ones(len(classes))
    if isinstance(class_weight, Mapping):
        for label, weight in class_weight.items():
            position = find_label(plain(label), classes)
            if position is None or not isinstance(weight, Real) or not 0 < float(weight) < np.inf:
                raise InputError(f"class_weight needs positive weights for classes among {listing(classes)}.")
            weights[position] = weight
    elif class_weight == "balanced":
        weights = sizes.sum() / (len(classes) * sizes)
    elif class_weight is not None:
        raise InputError(f'class_weight must be "balanced", none or a weight by class, not {class_weight!r}.')
    return weights * sizes.sum() / (weights * sizes).sum()
