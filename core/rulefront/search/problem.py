"""A table divided and prepared once, for all methods and trials of a search."""

from collections.abc import Callable, Sequence
from functools import cached_property

import numpy as np

from rulefront.data.features import Features
from rulefront.data.labels import Label
from rulefront.learners.training import Training
from rulefront.learners.weights import ClassWeight
from rulefront.metrics.costs import position_of
from rulefront.metrics.rows import LabelledRows
from rulefront.rules.constraints.bound import BoundConstraints
from rulefront.search.basis import packed, packed_amounts
from rulefront.search.dataset import Dataset
from rulefront.search.settings import Settings
from rulefront.validation.partition import Fold, Split
from rulefront.validation.stratified import stratified_sample

_SHARE_KEPT_FOR_RARE_CLASSES = 0.2
_MOST_ANSWERS_KEPT = 30_000


class Problem:
    """The rows of a partition, as learners and measures need them. Of a large table, learners see a sample."""

    def __init__(self, dataset: Dataset, settings: Settings, split: Split | None = None) -> None:
        self.dataset = dataset
        self.settings = settings
        as_released = settings.paper or not settings.same_classes
        self._nameless = dataset if as_released else dataset.rarest_first(len(dataset) - settings.test_rows)
        self.split = split or settings.design.split(self._nameless.splitter)
        self.partition = settings.design.partition(self._nameless.splitter, self.split)
        self.row_numbers = self.partition.measured
        self.class_weight = class_weight_for(settings, dataset.classes)
        self._prepared: dict[Fold, Training] = {}
        named = settings.class_of_interest if settings.constraints else None
        flagged = None if named is None else dataset.classes[position_of(named, dataset.classes)]
        self.constraints = BoundConstraints.of(
            settings.constraints, dataset.features, dataset.classes, flagged, settings.task
        )

    @property
    def positive(self) -> int:
        """The position of the class of interest: the one that the user has named, or else the rarest."""
        named, dataset = self.settings.class_of_interest, self.dataset
        return int(np.bincount(dataset.y).argmin()) if named is None else position_of(named, dataset.classes)

    @cached_property
    def judges(self) -> LabelledRows:
        """The rows that judge the trials, fold after fold."""
        return self.dataset.rows(self.partition.judged) if self.partition.folds else self.parts["validation"]

    def kept(self, answers: Callable[[], np.ndarray]) -> str | None:
        """A number for each of the judges, packed. With very many, the test rows alone are evidence enough."""
        if len(self.judges) > _MOST_ANSWERS_KEPT:
            return None
        return (
            packed(answers()) if self.dataset.amounts is None else packed_amounts(self.judges.standardised(answers()))
        )

    def prepared(self, fold: Fold) -> Training:
        """A fold's rows to learn from, with those that it holds out for early stopping."""
        if fold not in self._prepared:
            held_out = self.dataset.rows(self._sample(fold.held_out)) if len(fold.held_out) else None
            self._prepared[fold] = self.learning_on(fold.kept, held_out)
        return self._prepared[fold]

    @property
    def learning(self) -> Training:
        """What the sets that are shown learn from."""
        return self.prepared(self.partition.final)

    @cached_property
    def training(self) -> Training:
        """All the training rows, of which `learning` may be a sample."""
        rows = self.partition.final.kept
        if not self._is_large(rows):
            return self.learning
        return self._training_of(rows, self.dataset.features.take(rows), self.class_weight)

    @cached_property
    def parts(self) -> dict[str, LabelledRows]:
        return {
            part: self.training if rows is self.partition.final.kept else self.dataset.rows(rows)
            for part, rows in self.row_numbers.items()
        }

    @cached_property
    def folds(self) -> list[tuple[Training, LabelledRows]]:
        """The rows that judge a fold play no part in its learning, not even to stop it early."""
        return [(self.learning_on(fold.kept), self.dataset.rows(fold.held_out)) for fold in self.partition.folds]

    def learning_on(
        self,
        rows: np.ndarray,
        validation: LabelledRows | None = None,
        altered: Callable[[Features], Features] = lambda features: features,
    ) -> Training:
        """These rows, or a sample of them in which each class weighs what it does in the whole."""
        sample, dataset = self._sample(rows), self.dataset
        sizes = np.bincount(dataset.y[rows], minlength=len(dataset.classes)) if len(sample) < len(rows) else None
        return self._training_of(sample, altered(dataset.features.take(sample)), self.class_weight, validation, sizes)

    def _is_large(self, rows: np.ndarray) -> bool:
        return 0 < self.settings.sample_rows < len(rows)

    def _sample(self, rows: np.ndarray) -> np.ndarray:
        if not self._is_large(rows):
            return rows
        most = self.settings.sample_rows
        least = int(most * _SHARE_KEPT_FOR_RARE_CLASSES) // len(self.dataset.classes)
        return rows[stratified_sample(self._nameless.y[rows], most, self.settings.seed, least)]

    def _training_of(
        self,
        rows: np.ndarray,
        features: Features,
        class_weight: ClassWeight,
        validation: LabelledRows | None = None,
        sampled_from: np.ndarray | None = None,
    ) -> Training:
        training = Training(
            features,
            self.dataset.y[rows],
            self.dataset.classes,
            class_weight=class_weight,
            seed=self.settings.seed,
            categories="one_hot" if self.settings.paper else "whole",
            validation=validation,
            sampled_from=sampled_from,
            worth=self.dataset.worth.take(rows),
            amounts=self.dataset.amounts_of(rows),
        )
        training.groups = None if self.dataset.groups is None else self.dataset.groups[rows]
        training.constraints, training.costs = self.constraints, self.dataset.costs
        return training


def class_weight_for(settings: Settings, classes: Sequence[Label]) -> ClassWeight:
    """Costs that vary by row are in the rows' own weights."""
    costs, positive = settings.costs, settings.class_of_interest
    if positive is None or not (costs or settings.goal):
        return settings.class_weight
    weights = costs.by_class(classes) if costs and not costs.columns else np.ones(len(classes))
    weights[position_of(positive, classes)] *= settings.lean
    return dict(zip(classes, weights, strict=True))
